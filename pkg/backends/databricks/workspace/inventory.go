package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

func (b *backend) Inventory(ctx context.Context, under *acl.Object) ([]acl.Object, []string, error) {
	if under != nil && !isFolder(under.Kind) {
		return nil, nil, nil
	}
	if err := b.prove("cannot list every object"); err != nil {
		return nil, nil, err
	}
	found := make([][]acl.Object, len(types))
	notices := make([]string, len(types))
	var group errgroup.Group
	for i, t := range types {
		if under != nil && !t.byPath {
			continue
		}
		group.Go(func() error {
			objects, err := b.allOf(ctx, t, under)
			if err == nil && len(objects) > 0 {
				err = b.probe(ctx, t, objects[0])
			}
			switch {
			case errors.Is(err, errDisabled), t.name == kindTokens && errors.Is(err, acl.ErrNotFound):
				notices[i] = fmt.Sprintf("skipped the kind %s: %v", t.name, err)
				return nil
			case err == nil:
				found[i] = objects
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	return slices.Concat(found...), slices.DeleteFunc(notices, func(n string) bool { return n == "" }), nil
}

func (b *backend) allOf(ctx context.Context, t *objectType, under *acl.Object) ([]acl.Object, error) {
	switch {
	case t.name == kindTokens:
		return []acl.Object{t.object(tokensName, tokensID)}, nil
	case t.inTree && under != nil:
		nodes, err := b.walk(ctx, under.Name, deleted)
		return t.among(nodes), err
	case t.inTree:
		root, _ := b.status(ctx, "/")
		nodes, err := b.walk(ctx, root.path, deleted)
		return t.among(append([]node{root}, nodes...)), err
	}
	c, err := b.catalogue(ctx, t)
	if err != nil {
		return nil, err
	}
	if under != nil {
		return c.prefixed(strings.TrimSuffix(under.Name, "/") + "/"), nil
	}
	objects, err := b.withIDs(ctx, t, c.sorted)
	if err != nil || !t.hasRoot {
		return objects, err
	}
	// Not every workspace has the root, and one without it takes the word for a bad id.
	_, err = b.Read(ctx, acl.Part{Object: t.root()})
	if errors.Is(err, acl.ErrNotFound) || errors.Is(err, errDisabled) || isBadRequest(err) {
		return objects, nil
	}
	return append(objects, t.root()), err
}

// probe reads one object for its whole type, because a workspace can list a
// type and still have its permissions switched off. Any fault of that one
// object is left for its own read to report.
func (b *backend) probe(ctx context.Context, t *objectType, o acl.Object) error {
	_, err := b.probes.Get(t, func() (acl.Snapshot, error) { return b.Read(ctx, acl.Part{Object: o}) })
	if errors.Is(err, errDisabled) || t.name == kindTokens {
		return err
	}
	return nil
}
