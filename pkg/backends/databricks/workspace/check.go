package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func (b *backend) Check(ctx context.Context, p acl.Part, seen acl.Snapshot, edits []acl.Edit, _ []acl.Ref) error {
	t, err := typeOf(p)
	if err != nil {
		return err
	}
	var refusals []error
	for _, e := range edits {
		switch e.Op {
		case acl.Transfer:
			refusals = append(refusals, b.checkOwner(e.Subject))
		case acl.Add, acl.Change:
			refusals = append(refusals, b.checkGrant(ctx, t, p.ID, e.Entry))
		}
	}
	transfers := slices.ContainsFunc(edits, func(e acl.Edit) bool { return e.Op == acl.Transfer })
	if t.owned && t.name != kindWarehouse && seen.Owner == "" && len(edits) > 0 && !transfers {
		refusals = append(refusals, fmt.Errorf("the %s has no owner, and accepts no change until it has one; declare an `owner:`", t.name))
	}
	return errors.Join(refusals...)
}

func (b *backend) checkOwner(owner string) error {
	switch {
	case login.Parse(owner).Type == login.Group:
		return fmt.Errorf("the group %q cannot be the owner; name a user, or a service principal by its application id", owner)
	case !b.admin() && !b.allowUnproven:
		return acl.Classify(acl.ErrDenied, errors.New("only a workspace admin can change an owner; add the caller to the group admins, or leave `owner:` out"))
	}
	return nil
}

func (b *backend) checkGrant(ctx context.Context, t *objectType, id string, e acl.Entry) error {
	switch {
	case e.Subject == "account users":
		return errors.New(`"account users" is not a group of the workspace; write "users"`)
	case t.name == kindTokens && e.Value == canManage && e.Subject != admins:
		return fmt.Errorf("only the group admins can hold CAN_MANAGE on tokens; give %q CAN_USE", e.Subject)
	case t.name == kindProject && e.Value == "CAN_CREATE":
		return fmt.Errorf("all users inherit CAN_CREATE, and it cannot be granted; give %q CAN_USE or CAN_MANAGE", e.Subject)
	case t.name == kindQuery && e.Value == "CAN_EDIT":
		c, err := b.catalogue(ctx, t)
		if err == nil && c.runAsOwner[id] {
			err = fmt.Errorf("a query that runs as its owner cannot be shared with CAN_EDIT; give %q CAN_RUN, or set the query to run as viewer", e.Subject)
		}
		return err
	}
	return nil
}

func (b *backend) Needs(ctx context.Context, p acl.Part, seen acl.Snapshot) ([]acl.Need, error) {
	t, err := typeOf(p)
	if err != nil || b.admin() {
		return nil, err
	}
	level := t.top()
	need := acl.Need{What: level + " on " + p.Label()}
	if t.name == kindTokens {
		need.What, level = "CAN_USE on tokens to log in with a token", canUse
	}
	parents, err := b.parents(ctx, t, p.Name)
	if err != nil {
		return nil, err
	}
	for _, self := range b.client.Self {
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

func sourcesOf(handle string) []source {
	var sources []source
	for _, text := range slices.Sorted(strings.FieldsSeq(handle)) {
		sources = append(sources, parseSource(text))
	}
	return sources
}

// same takes a Git folder for the directory that it may be reported as.
func (s source) same(o source) bool {
	return s.id == o.id && (s.kind == o.kind || isFolder(s.kind) && isFolder(o.kind))
}
