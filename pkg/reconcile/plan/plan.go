// Package plan decides what should change, and in which order. It is pure: no
// context, no clock, no I/O.
package plan

import (
	"cmp"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan/ordered"
)

// A Plan is all that one run saw, and all that it would change.
type Plan struct {
	Services []*Service
	// Items has every list that was read, changed or not.
	Items []*Item

	Notices acl.Findings
	// Errors make the plan incomplete.
	Errors acl.Findings
	// Invalid is set if some error is a mistake in the spec, which no flag
	// passes over.
	Invalid bool
	// Refusals come from guards, policy and boundaries.
	Refusals acl.Findings
}

// A Service is one login, and where it led.
type Service struct {
	Login  acl.Login
	Driver *acl.Driver
	acl.Session
	// shared is Self with that of the other logins that reach the same service.
	shared []string
}

// Callers lists all as whom the run acts on the service, with their groups or roles.
func (s *Service) Callers() []string {
	if s.shared == nil {
		return s.Self
	}
	return s.shared
}

// ShareCallers tells each service of the other logins that reach it, whose
// authority its changes can take away.
func (p *Plan) ShareCallers() {
	for _, s := range p.Services {
		s.shared = nil
		for _, other := range p.Services {
			if other.Driver == s.Driver && other.Service == s.Service {
				s.shared = append(s.shared, other.Self...)
			}
		}
	}
}

// An Item is the plan for one list of one object.
type Item struct {
	acl.Part
	Service *Service
	// Of is the object's kind, and Spec the rules of its list.
	Of   *acl.Kind
	Spec *acl.List

	// Matches are the declarations that name the object, and Base those that
	// named it at the base revision.
	Matches, Base []Match
	Live          acl.Snapshot
	// Needs is filled only where the plan takes something from the caller.
	Needs []acl.Need

	Mode acl.Mode
	Pos  acl.Pos
	// Via is the wildcard that names the object, if nothing names it exactly.
	Via string
	// Declared holds the merged entries that are in force.
	Declared   []acl.Grant
	Changes    []Change
	Undeclared acl.State
	// Order is set for an Ordered list with changes.
	Order *Order
}

// An Order is where an Ordered list is going, and what that means.
type Order struct {
	Target acl.State
	// Shifts are the calls whose outcome changes, as far as calls are known.
	Shifts          []ordered.Shift
	Widens, Narrows bool
	// Replaces is set if the list will be written whole.
	Replaces bool
}

// A Match is a declaration as it applies to one object.
type Match struct {
	*acl.Declaration
	// Entries are its grants with literal subjects, less those that do not fit.
	Entries []acl.Grant
}

// A Reason says why a change is wanted.
type Reason string

// The reasons. The values appear in JSON output and in stored files.
const (
	Declared   Reason = "declared"
	Emptied    Reason = "declared-empty"
	Expired    Reason = "expired"
	Withdrawn  Reason = "removed-since-base"
	Undeclared Reason = "undeclared"
	// Absorbed is a level that gives way to its holder's ownership.
	Absorbed Reason = "becomes-owner"
	Undone   Reason = "rollback"
)

// An Origin tells the changes that an edit of the spec causes from the rest.
type Origin string

// The origins. A plan without a base has none.
const (
	FromEdit  Origin = "edit"
	FromDrift Origin = "drift"
)

// A Change is an edit with its cause and its turn.
type Change struct {
	acl.Edit
	Reason Reason `json:"reason"`
	Origin Origin `json:"origin,omitempty"`
	acl.Pos

	Phase Phase `json:"-"`
	// Held says why the change will not be tried.
	Held string `json:"-"`
	// Outcome is set by an apply.
	Outcome Outcome `json:"-"`
}

// An Outcome is what became of a change.
type Outcome string

// The outcomes. The values appear in JSON output and in stored files.
const (
	Done     Outcome = "done"
	Failed   Outcome = "failed"
	NotTried Outcome = "not-tried"
)

// Sort puts the plan in the one order that all output has.
func (p *Plan) Sort() {
	slices.SortFunc(p.Services, func(a, b *Service) int {
		return cmp.Or(cmp.Compare(a.Driver.Name, b.Driver.Name), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Login.Profile, b.Login.Profile))
	})
	slices.SortFunc(p.Items, compareItems)
	p.Notices, p.Errors, p.Refusals = p.Notices.Sorted(), p.Errors.Sorted(), p.Refusals.Sorted()
}

func compareItems(a, b *Item) int {
	if a.Service != b.Service {
		if c := cmp.Or(cmp.Compare(a.Backend, b.Backend), cmp.Compare(a.Service.Host, b.Service.Host)); c != 0 {
			return c
		}
	}
	if a.Of != b.Of {
		kinds := a.Service.Driver.Kinds
		return cmp.Compare(slices.Index(kinds, a.Of), slices.Index(kinds, b.Of))
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID), cmp.Compare(a.List, b.List))
}

// Changed lists the items that have changes.
func (p *Plan) Changed() []*Item {
	var items []*Item
	for _, it := range p.Items {
		if len(it.Changes) > 0 {
			items = append(items, it)
		}
	}
	return items
}

// Finding makes a finding about the item. A zero pos stands for the item's own.
func (it *Item) Finding(code string, pos acl.Pos, format string, args ...any) acl.Finding {
	return acl.Findingf(code, cmp.Or(pos, it.Pos), format, args...).About(it.Label())
}

// Edits lists the edits of the item's changes.
func (it *Item) Edits() []acl.Edit {
	edits := make([]acl.Edit, len(it.Changes))
	for i, c := range it.Changes {
		edits[i] = c.Edit
	}
	return edits
}
