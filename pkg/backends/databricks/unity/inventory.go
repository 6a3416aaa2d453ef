package unity

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func (b *backend) Inventory(ctx context.Context, under *acl.Object) ([]acl.Object, []string, error) {
	if under == nil {
		return b.everything(ctx)
	}
	found, err := b.beneath(ctx, []acl.Object{*under})
	return found, nil, err
}

// beneath lists all that lies in the catalogs and schemas among the objects.
func (b *backend) beneath(ctx context.Context, objects []acl.Object) ([]acl.Object, error) {
	type place struct {
		kind   *securable
		parent node
	}
	var places []place
	for _, o := range objects {
		n, err := locate(o.Kind, o.Name)
		if err != nil {
			return nil, err
		}
		for _, s := range securables {
			if (n.securable == catalog || n.securable == schema) && s.parts == n.parts+1 {
				places = append(places, place{s, n})
			}
		}
	}
	found, err := gather(places, func(p place) ([]acl.Object, error) { return b.match(ctx, p.kind, p.parent, "*") })
	if len(found) == 0 {
		return nil, err
	}
	deeper, err := b.beneath(ctx, found)
	return append(found, deeper...), err
}

// A census is the objects of one kind in the metastore, and what was left out.
type census struct {
	objects []acl.Object
	notices []string
}

func (b *backend) everything(ctx context.Context) ([]acl.Object, []string, error) {
	counted, err := gather(securables, func(s *securable) ([]census, error) {
		if s.parts > 1 || s == metastore {
			return nil, nil
		}
		c, err := b.count(ctx, s)
		return []census{c}, err
	})
	if err != nil {
		return nil, nil, err
	}
	top := []acl.Object{root.object()}
	var notices []string
	for _, c := range counted {
		top, notices = append(top, c.objects...), append(notices, c.notices...)
	}
	deeper, err := b.beneath(ctx, top)
	if err != nil {
		return nil, nil, err
	}
	return append(top, deeper...), notices, nil
}

func (b *backend) count(ctx context.Context, s *securable) (census, error) {
	found, err := b.match(ctx, s, root, "*")
	switch {
	case s.bindable && len(found) > 0:
		return b.withinReach(ctx, s, found)
	case !s.optional:
		return census{objects: found}, err
	case unavailable(err):
		return census{}, nil
	case len(found) > 0:
		_, err = b.readGrants(ctx, node{s, found[0].Name})
	}
	// A workspace may refuse a feature that is turned off.
	if hidden(err) || login.Status(err) == http.StatusBadRequest {
		return census{notices: []string{fmt.Sprintf("skipped the kind %s: %v", s.kind, err)}}, nil
	}
	return census{objects: found}, err
}

// withinReach leaves out the objects that are bound to other workspaces, where
// this one is refused their grants or their content.
func (b *backend) withinReach(ctx context.Context, s *securable, found []acl.Object) (census, error) {
	bound, err := b.listBound(ctx, s)
	if err != nil {
		return census{}, err
	}
	refused, err := gather(found, func(o acl.Object) ([]string, error) {
		if _, here := bound.find(o.Name); here {
			return nil, nil
		}
		_, err := b.readGrants(ctx, node{s, o.Name})
		if err == nil && s == catalog {
			_, err = b.list(ctx, schema, node{s, o.Name})
		}
		if hidden(err) {
			return []string{o.Name}, nil
		}
		return nil, err
	})
	var c census
	for _, o := range found {
		if _, out := slices.BinarySearch(refused, o.Name); out {
			c.notices = append(c.notices, fmt.Sprintf("%s is left out: it is bound to other workspaces; export it through one of them", o))
		} else {
			c.objects = append(c.objects, o)
		}
	}
	return c, err
}
