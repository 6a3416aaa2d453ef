package workspace

import (
	"maps"
	"slices"
	"time"

	"aclctl/pkg/backends/sim/databricks"
)

type secretACL struct {
	Scope      string `json:"scope"`
	Principal  string `json:"principal"`
	Permission string `json:"permission"`
}

func (w *Workspace) scope(r request, name string) (*object, *databricks.Error) {
	ref := Ref{SecretScopes, name}
	if err := w.failure(ref); err != nil {
		return nil, err
	}
	switch o := w.objects[ref]; {
	case name == "":
		return nil, databricks.Invalid("Missing required field: scope")
	case o == nil || o.dropped:
		return nil, notFound("Scope %s does not exist!", name)
	case !o.allows(r.caller, "MANAGE"):
		return nil, databricks.Denied("%s does not have MANAGE permission on scope %s", r.caller.Name, name)
	default:
		return o, nil
	}
}

// scopeEntry finds the scope and the principal, whose name here has no type.
func (w *Workspace) scopeEntry(r request, acl secretACL) (*object, databricks.Principal, *databricks.Error) {
	o, err := w.scope(r, acl.Scope)
	p, found := w.host.Lookup(acl.Principal)
	if err == nil && (!found || p.Name == databricks.AccountUsers) {
		err = notFound("User or Group %s does not exist.", acl.Principal)
	}
	return o, p, err
}

func noSecretACL(o *object, p databricks.Principal) *databricks.Error {
	return notFound("ACL for principal %s does not exist in scope %s.", p.Name, o.Name)
}

func (w *Workspace) listSecretACLs(r request) (fields, *databricks.Error) {
	o, err := w.scope(r, r.parameter("scope"))
	if err != nil {
		return nil, err
	}
	var items []fields
	for _, id := range slices.Sorted(maps.Keys(o.direct)) {
		if p, ok := w.host.ByID(id); ok {
			items = append(items, fields{"principal": p.Name, "permission": o.direct[id]})
		}
	}
	return listing("items", shuffled(o.random(), items)), nil
}

func (w *Workspace) getSecretACL(r request) (fields, *databricks.Error) {
	o, p, err := w.scopeEntry(r, secretACL{Scope: r.parameter("scope"), Principal: r.parameter("principal")})
	if err != nil {
		return nil, err
	}
	if o.direct[p.ID] == "" {
		return nil, noSecretACL(o, p)
	}
	return fields{"principal": p.Name, "permission": o.direct[p.ID]}, nil
}

func (w *Workspace) putSecretACL(r request) (fields, *databricks.Error) {
	var acl secretACL
	if err := databricks.Decode(r.Request, &acl); err != nil {
		return nil, err
	}
	o, p, err := w.scopeEntry(r, acl)
	switch {
	case err != nil:
		return nil, err
	case o.rules.rank(acl.Permission) < 0:
		return nil, databricks.Invalid("Unknown permission '%s'", acl.Permission)
	case w.droppedPuts[p.ID] > 0:
		w.droppedPuts[p.ID]--
	default:
		w.rewriteScope(o, func(direct entries) { direct[p.ID] = acl.Permission })
	}
	return fields{}, nil
}

func (w *Workspace) deleteSecretACL(r request) (fields, *databricks.Error) {
	var acl secretACL
	if err := databricks.Decode(r.Request, &acl); err != nil {
		return nil, err
	}
	o, p, err := w.scopeEntry(r, acl)
	if err != nil {
		return nil, err
	}
	if o.direct[p.ID] == "" {
		return nil, noSecretACL(o, p)
	}
	w.rewriteScope(o, func(direct entries) { delete(direct, p.ID) })
	return fields{}, nil
}

// rewriteScope reads, changes and stores the whole list. It gives up the lock
// in between, which is how parallel writes get lost.
func (w *Workspace) rewriteScope(o *object, change func(entries)) {
	next := maps.Clone(o.direct)
	change(next)
	if window := w.quirks.SecretWriteWindow; window > 0 {
		w.mu.Unlock()
		time.Sleep(window)
		w.mu.Lock()
	}
	if !w.quirks.DropWrites {
		w.store(o, next)
	}
}
