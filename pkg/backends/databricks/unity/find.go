package unity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

const listingsAtOnce = 16

func (b *backend) Find(ctx context.Context, s acl.Selector) ([]acl.Object, error) {
	n, err := locate(s.Kind.Name, acl.Unescape(s.Name))
	if err != nil {
		return nil, err
	}
	if s.Wild() {
		return b.expand(ctx, node{n.securable, s.Name})
	}
	o := n.object()
	if s.Fit && n.securable == table {
		found, _, err := b.listed(ctx, n)
		if err != nil {
			return nil, err
		}
		o.Unfit = found.unfit()
	}
	return []acl.Object{o}, nil
}

// expand resolves a pattern with a wildcard, one part at a time.
func (b *backend) expand(ctx context.Context, pattern node) ([]acl.Object, error) {
	above := pattern.parent()
	part := strings.TrimPrefix(pattern.name, above.prefix())
	if !acl.HasWildcard(above.name) {
		return b.match(ctx, pattern.securable, node{above.securable, acl.Unescape(above.name)}, part)
	}
	parents, err := b.expand(ctx, above)
	if err != nil {
		return nil, err
	}
	return gather(parents, func(parent acl.Object) ([]acl.Object, error) {
		return b.match(ctx, pattern.securable, node{above.securable, parent.Name}, part)
	})
}

// match lists the objects of a kind in one parent whose last part matches.
func (b *backend) match(ctx context.Context, s *securable, parent node, part string) ([]acl.Object, error) {
	if err := b.prove(ctx, parent, s); err != nil {
		return nil, err
	}
	all, err := b.list(ctx, s, parent)
	if err == nil && len(all) == 0 && parent != root {
		// An empty listing does not show that the parent exists.
		_, err = b.detail(ctx, parent)
	}
	if err != nil {
		return nil, b.explain(ctx, parent, err)
	}
	fixed := part
	if i := strings.IndexAny(part, `*\`); i >= 0 {
		fixed = part[:i]
	}
	var found []acl.Object
	prefix, wild := parent.prefix(), acl.HasWildcard(part)
	for _, it := range all.starting(prefix + fixed) {
		if acl.Glob(part, it.FullName[len(prefix):]) && (!wild || !s.builtIn(it)) {
			o := node{s, it.FullName}.object()
			o.Unfit = it.unfit()
			found = append(found, o)
		}
	}
	return found, nil
}

// gather joins, in order, what concurrent calls give.
func gather[In, Out any](inputs []In, call func(In) ([]Out, error)) ([]Out, error) {
	results, errs := make([][]Out, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	group.SetLimit(listingsAtOnce)
	for i, input := range inputs {
		group.Go(func() error {
			results[i], errs[i] = call(input)
			return nil
		})
	}
	_ = group.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(results...), nil
}

func (b *backend) Inventory(ctx context.Context, under *acl.Object) ([]acl.Object, []string, error) {
	if under == nil {
		return b.everything(ctx)
	}
	n, err := locate(under.Kind, under.Name)
	if err != nil {
		return nil, nil, err
	}
	found, err := b.beneath(ctx, n)
	return found, nil, err
}

// children lists everything that lies directly in n, of the kinds that pass.
func (b *backend) children(ctx context.Context, n node, pass func(*securable) bool) ([]acl.Object, error) {
	return gather(securables, func(s *securable) ([]acl.Object, error) {
		if !pass(s) {
			return nil, nil
		}
		return b.match(ctx, s, n, "*")
	})
}

func (b *backend) beneath(ctx context.Context, n node) ([]acl.Object, error) {
	if n.securable != catalog && n.securable != schema {
		return nil, nil
	}
	found, err := b.children(ctx, n, func(s *securable) bool { return s.parts == n.parts+1 })
	if err != nil || n.securable == schema {
		return found, err
	}
	deeper, err := gather(found, func(o acl.Object) ([]acl.Object, error) { return b.beneath(ctx, node{schema, o.Name}) })
	return append(found, deeper...), err
}

func (b *backend) everything(ctx context.Context) ([]acl.Object, []string, error) {
	top, err := b.children(ctx, root, func(s *securable) bool { return s.parts == 1 && s != metastore && !s.optional })
	if err != nil {
		return nil, nil, err
	}
	extras, notices, err := b.optionalObjects(ctx)
	if err != nil {
		return nil, nil, err
	}
	catalogs := slices.DeleteFunc(slices.Clone(top), func(o acl.Object) bool { return o.Kind != catalog.kind })
	deeper, err := gather(catalogs, func(o acl.Object) ([]acl.Object, error) { return b.beneath(ctx, node{catalog, o.Name}) })
	if err != nil {
		return nil, nil, err
	}
	return slices.Concat([]acl.Object{root.object()}, top, extras, deeper), notices, nil
}

// optionalObjects passes over the features that the workspace lacks or refuses.
func (b *backend) optionalObjects(ctx context.Context) (all []acl.Object, notices []string, err error) {
	for _, s := range securables {
		if !s.optional {
			continue
		}
		found, err := b.match(ctx, s, root, "*")
		if len(found) > 0 {
			_, err = b.readGrants(ctx, node{s, found[0].Name})
		}
		switch {
		case err == nil:
			all = append(all, found...)
		case unavailable(err) && len(found) == 0:
		case unavailable(err) || errors.Is(err, acl.ErrDenied) || status(err) == http.StatusBadRequest:
			notices = append(notices, fmt.Sprintf("every %s is left out: %v", s.kind, err))
		default:
			return nil, nil, err
		}
	}
	return all, notices, nil
}
