package acl

import (
	"context"
	"errors"
	"io"
	"slices"
)

// Backends wrap these with Classify, and callers test them with errors.Is.
var (
	// ErrNotFound means that the object, or its parent, does not exist.
	ErrNotFound = errors.New("not found")
	// ErrDenied means that the caller lacks authority, or cannot prove it.
	ErrDenied = errors.New("denied")
	// ErrTransient means that trying again may work. A write may have landed.
	ErrTransient = errors.New("temporary failure")
	// ErrUnconfigured means that no host or no credentials are set.
	ErrUnconfigured = errors.New("not configured")
	// ErrWrongHost means that the credentials point away from the pinned host.
	ErrWrongHost = errors.New("wrong host")
)

// Classify makes err match class under errors.Is, and keeps its text.
func Classify(class, err error) error { return classified{class, err} }

type classified struct{ class, err error }

func (c classified) Error() string        { return c.err.Error() }
func (c classified) Unwrap() error        { return c.err }
func (c classified) Is(target error) bool { return target == c.class }

// Config is all that a driver may take from the outside.
type Config struct {
	// Env stands in for the process environment.
	Env map[string]string
	// Home is where profile files are looked for. Empty means nowhere.
	Home string
	// Profile names a profile that supplies both host and credentials.
	Profile string
	// Pin, if set, is the spec's host. Open checks it before it sends anything.
	Pin string
	// AllowUnproven trusts reads without proof that the view is complete.
	AllowUnproven bool
	// SQLWarehouse permits bulk reads through that warehouse.
	SQLWarehouse string
	// MaxRate caps the requests a second. Zero leaves it to the service.
	MaxRate float64
	// Debug, if set, gets a line for each request.
	Debug io.Writer
}

// A Driver describes one service without a login, and opens it.
type Driver struct {
	Name  string
	Kinds []*Kind
	// Qualify spells a folded principal with its type, as in "user:ann@example.com".
	Qualify func(principal string) string
	// BulkHint is a line for users whose plan was slow, if a flag would help.
	BulkHint string
	// Access says how grants add up to effective access.
	Access Access
	// Open logs in. It fails within seconds, and says what to set.
	Open func(context.Context, Config) (Backend, error)
}

// Drivers is the set that a run knows.
type Drivers []*Driver

// Named finds a driver, or returns nil.
func (ds Drivers) Named(name string) *Driver {
	for _, d := range ds {
		if d.Name == name {
			return d
		}
	}
	return nil
}

// Kind finds a kind by its name or an alias, or returns nil.
func (d *Driver) Kind(name string) *Kind {
	for _, k := range d.Kinds {
		if k.Name == name || slices.Contains(k.Aliases, name) {
			return k
		}
	}
	return nil
}

// A Session says whom a backend talks to, and as whom.
type Session struct {
	// Host is the base URL, without credentials.
	Host string
	// Service is the same for all logins that reach the same objects: the
	// metastore's id, the account, or else the host.
	Service string
	// Self lists the caller, then its groups or roles, as folded principals.
	Self []string
}

// A Backend reads and writes one service, and decides nothing. It is safe for
// concurrent use. It retries reads by itself, and never resends a write that
// may have landed. Once the context ends it finishes the requests in flight
// and starts no more.
type Backend interface {
	Session() Session

	// Find resolves a selector. An exact one gives one object, or an error
	// that lists the candidates; its absence may be left for Read to report.
	// A wildcard gives the matches without the service's built-in objects, and
	// ErrNotFound under a missing parent. Listings are made once and shared.
	Find(ctx context.Context, s Selector) ([]Object, error)

	// Inventory lists every object worth exporting that lies beneath the given
	// one, or on the whole service if that is nil, and notices about what it
	// had to skip.
	Inventory(ctx context.Context, under *Object) ([]Object, []string, error)

	// Read returns all pages, fresh from the service, or an error. It needs no
	// earlier Find.
	Read(ctx context.Context, p Part) (Snapshot, error)

	// Check says, when planning, why the service would refuse these edits.
	// Several reasons come as errors.Join. Missing lists what the same plan
	// creates.
	Check(ctx context.Context, p Part, seen Snapshot, edits []Edit, missing []Ref) error

	// Needs lists what the caller's authority over the part rests on. It is
	// empty for a caller whose authority no edit can take.
	Needs(ctx context.Context, p Part, seen Snapshot) ([]Need, error)

	// Write makes one step. Seen is the read that the step was built from. A
	// step of several requests goes on past a refusal, and joins the errors.
	Write(ctx context.Context, p Part, seen Snapshot, s Step) error
}

// A BulkReader reads many parts in few requests, for plans and exports.
type BulkReader interface {
	// ReadMany returns what Read would, by index, for the parts that it can
	// see completely. It leaves the others out.
	ReadMany(ctx context.Context, parts []Part) (map[int]Snapshot, error)
}

// A Creator makes the objects of Creatable kinds.
type Creator interface {
	// Create makes the object unless it exists, and returns it with its id. It
	// may write a prefix of first in the same request.
	Create(ctx context.Context, o Object, first State) (Object, error)
}

// A HandleFinder gives the handles that cost requests beyond those of a read.
type HandleFinder interface {
	// FindHandle returns "" if the service will not say.
	FindHandle(ctx context.Context, subject string) (string, error)
}

// A CallLister knows the names that the rules of an Ordered list match.
type CallLister interface {
	// Calls returns nil if the service will not say.
	Calls(ctx context.Context) ([]string, error)
}

// A Need is one thing that the caller must keep. Any one Hold gives it.
type Need struct {
	// What completes "the caller needs …".
	What string
	Any  []Hold
}

// A Hold is an entry in one list of one object. Its Value is Owner for
// ownership. In an Ordered list, the Subject is a call that must not be denied.
type Hold struct {
	Kind, ID, List string
	Entry          Entry
	// Live tells a hold that the caller has from one that would also do.
	Live bool
}
