package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func (b *backend) Needs(ctx context.Context, p acl.Part, seen acl.Snapshot) ([]acl.Need, error) {
	t, err := typeOf(p)
	if err != nil || b.admin() {
		return nil, err
	}
	level := t.top()
	need := acl.Need{What: level + " on " + p.Label()}
	switch {
	case t.name == kindTokens:
		need.What, level = "CAN_USE on tokens to log in with a token", canUse
	case t.adminsOnly():
		return nil, nil
	}
	parents, err := b.parents(ctx, t, p.Name)
	if err != nil {
		return nil, err
	}
	for _, self := range b.self {
		hold := func(on source, value string, live bool) {
			need.Any = append(need.Any, acl.Hold{Kind: on.kind, ID: on.id, List: grantsKey, Entry: acl.Entry{Subject: self, Value: value}, Live: live})
		}
		own, e := source{p.Kind, p.ID}, acl.Entry{Subject: self, Value: level}
		hold(own, level, seen.Direct.Has(e) || seen.Fixed.Has(e))
		if t.owned && login.Parse(self).Type != login.Group {
			hold(own, acl.Owner, seen.Owner == self)
		}
		live := sourcesOf(seen.Handles[managedFrom+self])
		for _, parent := range parents {
			hold(parent, canManage, slices.ContainsFunc(live, parent.same))
		}
		for _, from := range live {
			if !slices.ContainsFunc(parents, from.same) {
				hold(from, canManage, true)
			}
		}
	}
	return []acl.Need{need}, nil
}

// checkRoute stands in for the lock-out guard where no entry that is known to be
// the caller's lets it manage the object: any group that does may be its own.
func (b *backend) checkRoute(ctx context.Context, t *objectType, p acl.Part, seen acl.Snapshot, edits []acl.Edit) error {
	lost := slices.IndexFunc(edits, func(e acl.Edit) bool {
		return login.Parse(e.Subject).Type == login.Group && (e.From == t.top() || e.Op == acl.Remove && e.Value == t.top())
	})
	gained := slices.ContainsFunc(edits, func(e acl.Edit) bool {
		return e.Op != acl.Remove && e.Value == t.top() && slices.Contains(b.self, e.Subject)
	})
	if lost < 0 || gained || b.allowUnproven || t.adminsOnly() {
		return nil
	}
	needs, err := b.Needs(ctx, p, seen)
	if len(needs) == 0 || slices.ContainsFunc(needs[0].Any, func(h acl.Hold) bool { return h.Live }) {
		return err
	}
	return acl.Classify(acl.ErrDenied, fmt.Errorf(
		"taking %s from %q could lock the caller out, as it manages this through a nested group that the workspace does not show; give %s %s in the spec, or pass --allow unproven-view",
		t.top(), edits[lost].Subject, b.self[0], t.top()))
}

// parents gives what an object is known to inherit from, even where the caller
// holds nothing yet.
func (b *backend) parents(ctx context.Context, t *objectType, name string) ([]source, error) {
	if t.hasRoot {
		return []source{{t.name, rootID}}, nil
	}
	var parents []source
	for t.byPath && path.IsAbs(name) && name != "/" {
		name = path.Dir(name)
		switch n, err := b.status(ctx, name); {
		case err == nil:
			parents = append(parents, source{n.kind(), n.id})
		case !errors.Is(err, acl.ErrNotFound) && !errors.Is(err, acl.ErrDenied):
			return nil, err
		}
	}
	return parents, nil
}
