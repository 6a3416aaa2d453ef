package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

func (b *backend) Inventory(ctx context.Context, under *acl.Object) ([]acl.Object, []string, error) {
	var roles, databases []item
	var err error
	switch {
	case under == nil:
		if roles, err = b.children(ctx, roleType, ident.Name{}); err == nil {
			databases, err = b.children(ctx, databaseType, ident.Name{})
		}
	case under.Kind == databaseType.kind.Name:
		databases = make([]item, 1)
		databases[0].name, err = databaseType.parse(under.Name)
	}
	if err != nil {
		return nil, nil, err
	}
	inside, notices, err := b.databaseRoles(ctx, databases)
	if under != nil {
		notices = append(notices, "Snowflake keeps grants by role; to export what an account role holds, name the role, as in role:ANALYST")
	}
	var objects []acl.Object
	for _, it := range slices.Concat(roles, inside) {
		if problem := it.name.Check(); problem != nil {
			notices = append(notices, fmt.Sprintf("skipped %s %q, whose name aclctl will not send", it.typ.word(), it.name))
		} else {
			objects = append(objects, object(it.typ, it.name.String()))
		}
	}
	return objects, notices, err
}

func (b *backend) databaseRoles(ctx context.Context, databases []item) ([]item, []string, error) {
	found, notices := make([][]item, len(databases)), make([]string, len(databases))
	var g errgroup.Group
	g.SetLimit(maxLookups)
	for i, db := range databases {
		g.Go(func() (err error) {
			if found[i], err = b.children(ctx, databaseRoleType, db.name); !sqlapi.Refused(err) {
				return err
			}
			// Shares and applications need not show their roles.
			if shared, _ := b.shared(ctx, db.name.Leaf()); !shared && !errors.Is(err, errors.ErrUnsupported) {
				return err
			}
			notices[i] = fmt.Sprintf("skipped the roles of database %s, which cannot be listed: %v", db.name, err)
			return nil
		})
	}
	err := g.Wait()
	return slices.Concat(found...), without(notices, ""), err
}
