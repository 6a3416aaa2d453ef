// Package workspace simulates the permissions of Databricks workspace objects
// and secret scopes, with the listings that lead to them.
//
// Builders skip the API's rules, so they can set up what no request could.
// They panic on an object or principal that does not exist.
package workspace

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"aclctl/pkg/backends/sim/databricks"
)

// A Ref names an object as the permissions URL does.
type Ref struct{ Type, ID string }

// The objects that every workspace has, besides /Shared, /Users and /Repos.
var (
	RootFolder   = Ref{Directories, "0"}
	Tokens       = Ref{Authorization, "tokens"}
	AllModels    = Ref{RegisteredModels, "root"}
	AllEndpoints = Ref{ServingEndpoints, "root"}
)

// Grants maps the names of principals to their direct levels.
type Grants map[string]string

// Quirks switch between behaviours that have each been seen or are unconfirmed.
type Quirks struct {
	// DropWrites acknowledges writes but does not keep them.
	DropWrites bool
	// RefuseDuplicates refuses a write that repeats a principal. Otherwise the last entry wins.
	RefuseDuplicates bool
	// PatchOverwrites lets PATCH lower a level.
	PatchOverwrites bool
	// WarehouseNeedsOwner refuses a PUT that leaves the owner out. Otherwise the owner stays.
	WarehouseNeedsOwner bool
	// OwnerlessRefusesPut makes a warehouse without an owner refuse any PUT, not only one that names an owner.
	OwnerlessRefusesPut bool
	// WarehouseOwnerIsUser refuses to hand a warehouse to a service principal.
	WarehouseOwnerIsUser bool
	// RestrictAdmins lets admins transfer a job only to themselves.
	RestrictAdmins bool
	// KeepClusterCreator silently keeps CAN_MANAGE for a cluster's creator.
	KeepClusterCreator bool
	// DeleteTokens makes the loss of a token final. Otherwise it works again once the permission is back.
	DeleteTokens bool
	// NoTokensYet hides Tokens, as before the workspace's first token.
	NoTokensYet bool
	// GoneIs400 reports a missing job or cluster as a bad parameter.
	GoneIs400 bool
	// DroppedKeepACL lets dropped jobs, pipelines and Genie spaces go on serving permissions.
	DroppedKeepACL bool
	// SecretWriteWindow is the time between a secret write's read of the scope
	// and its store. Of writes that overlap, only the last survives.
	SecretWriteWindow time.Duration
	// PageSize caps every page. Zero means 100.
	PageSize int
	// EmptyPages starts each paged listing with a page that holds only a token.
	EmptyPages bool
}

// A Workspace holds the objects. Serve its Host.
type Workspace struct {
	host *databricks.Host

	mu     sync.Mutex
	quirks Quirks
	serial int64

	objects map[Ref]*object
	listed  map[string][]*object // by type, in order of serial
	named   map[nameKey][]*object
	paths   map[string]*object
	roots   map[string]*object // by type: what its objects inherit from

	failures    map[Ref]*databricks.Error
	droppedPuts map[string]int  // by principal id
	suspended   map[string]bool // principals whose token is switched off
}

// New mounts an empty workspace on host.
func New(host *databricks.Host) *Workspace {
	w := &Workspace{
		host: host, serial: 1000,
		objects: map[Ref]*object{}, listed: map[string][]*object{}, named: map[nameKey][]*object{},
		paths: map[string]*object{}, roots: map[string]*object{},
		failures: map[Ref]*databricks.Error{}, droppedPuts: map[string]int{}, suspended: map[string]bool{},
	}
	w.addBuiltIns()
	w.mountRoutes()
	return w
}

// Env gives the environment that makes a client call url as the admin.
func (w *Workspace) Env(url string) map[string]string { return w.host.Env(url) }

// SetQuirks replaces the switches.
func (w *Workspace) SetQuirks(q Quirks) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.quirks = q
}

// Direct gives an object's direct entries, the owner among them.
func (w *Workspace) Direct(ref Ref) Grants {
	w.mu.Lock()
	defer w.mu.Unlock()
	grants := Grants{}
	for id, level := range w.must(ref).direct {
		if p, ok := w.host.ByID(id); ok {
			grants[p.Name] = level
		}
	}
	return grants
}

// Set replaces an object's direct entries, as an outside editor would.
func (w *Workspace) Set(ref Ref, grants Grants) {
	w.edit(ref, func(direct entries) {
		clear(direct)
		maps.Copy(direct, w.entries(grants))
	})
}

// Grant sets one principal's direct level.
func (w *Workspace) Grant(ref Ref, principal, level string) {
	w.edit(ref, func(direct entries) { direct[w.principalID(principal)] = level })
}

// Revoke removes one principal's direct entry.
func (w *Workspace) Revoke(ref Ref, principal string) {
	w.edit(ref, func(direct entries) { delete(direct, w.principalID(principal)) })
}

func (w *Workspace) edit(ref Ref, change func(entries)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	o := w.must(ref)
	direct := maps.Clone(o.direct)
	change(direct)
	w.store(o, direct)
}

// Can says whether a principal has at least a level on an object: directly, by
// inheritance, through nested groups, as the owner or as an admin.
func (w *Workspace) Can(principal, level string, ref Ref) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.must(ref).allows(w.host.Identity(principal), level)
}

// Fail makes requests for an object's permissions answer with err, until it is
// called with nil. A Ref without an ID stands for a whole type and its listing.
func (w *Workspace) Fail(ref Ref, err *databricks.Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures[ref] = err
}

// DropSecretPuts acknowledges and forgets the next n secret ACL puts for a
// principal, as happens to a new group.
func (w *Workspace) DropSecretPuts(principal string, n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.droppedPuts[w.principalID(principal)] = n
}

func (w *Workspace) must(ref Ref) *object {
	o := w.objects[ref]
	if o == nil {
		panic(fmt.Sprintf("no object is at %s/%s", ref.Type, ref.ID))
	}
	return o.holder()
}

func (w *Workspace) principalID(name string) string {
	p, ok := w.host.Lookup(name)
	if !ok {
		panic(fmt.Sprintf("no principal is named %q", name))
	}
	return p.ID
}

func (w *Workspace) entries(grants Grants) entries {
	byID := entries{}
	for name, level := range grants {
		byID[w.principalID(name)] = level
	}
	return byID
}
