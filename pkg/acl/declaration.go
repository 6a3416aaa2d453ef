package acl

import (
	"cmp"
	"time"
)

// A Mode decides how much of the live state a declaration takes away.
type Mode string

// The modes, weakest first. The zero Mode is one that the spec does not state.
const (
	Additive      Mode = "additive"
	PerPrincipal  Mode = "per-principal"
	Authoritative Mode = "authoritative"
)

// Modes lists the modes, weakest first.
var Modes = []Mode{Additive, PerPrincipal, Authoritative}

// A Login says how one document reaches its service.
type Login struct {
	Backend string `json:"backend"`
	Profile string `json:"profile,omitempty"`
	// Pin is the host that the credentials must point at.
	Pin string `json:"host,omitempty"`
}

// A Declaration is one list of one resource in a spec, checked and folded. A
// resource with both members and privileges makes two.
type Declaration struct {
	Pos   Pos
	Login Login
	// LoginPos is the document's host line, else its profile or backend line.
	LoginPos Pos

	Selector Selector
	Except   []Exception
	Optional bool

	Mode    Mode
	ModePos Pos
	// KeepCaller spares the caller's own undeclared entry in Authoritative mode.
	KeepCaller bool

	Owner    string
	OwnerPos Pos

	List *List
	// OwnerOnly marks a resource that manages no entries, in any mode.
	OwnerOnly bool
	// Grants are in the order written.
	Grants []Grant

	// Aside marks a declaration outside the files that the run was narrowed
	// to. It counts only on objects that the run covers.
	Aside bool
	// Bounds holds every boundary that covers the file, under any of its paths.
	// Each of them must allow the declaration.
	Bounds []*Boundary
}

// An Exception is one item of `except`: a folded pattern of the same kind.
type Exception struct {
	Name string
	Pos  Pos
}

// A Grant is one declared entry. An empty Value says that the subject holds
// nothing. In a Held list, the subject is a pattern.
type Grant struct {
	Entry
	Pos Pos
	// Loose marks what a bundle or a wildcard gave: it is no duplicate, and is
	// skipped where it does not apply.
	Loose bool
	// Expires is the last day that the entry holds, as YYYY-MM-DD in UTC.
	Expires string
	Reason  string
}

// LongestFirst orders the Expires of two grants by how long they last.
func LongestFirst(a, b string) int {
	const never = "~"
	return cmp.Compare(cmp.Or(b, never), cmp.Or(a, never))
}

// Expired reports whether the grant's last day is over.
func (g Grant) Expired(now time.Time) bool {
	return g.Expires != "" && g.Expires < now.UTC().Format(time.DateOnly)
}
