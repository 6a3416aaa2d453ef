package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func (b *backend) Check(ctx context.Context, p acl.Part, seen acl.Snapshot, edits []acl.Edit, _ []acl.Ref) error {
	t, err := typeOf(p)
	if err != nil {
		return err
	}
	refusals := []error{b.checkRoute(ctx, t, p, seen, edits)}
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
	case t.name == kindScope:
		// The request names a principal without its type, so a wrong one would reach a namesake.
		stated := login.Parse(e.Subject)
		found, err := b.identify(ctx, stated.Name)
		if err == nil && found.Type != stated.Type {
			err = fmt.Errorf("a secret scope takes %q for a %s; write %s", stated.Name, found.Type, found)
		}
		return err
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
