package unity

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

const listingsAtOnce = 32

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
		parent := node{above.securable, acl.Unescape(above.name)}
		found, err := b.match(ctx, pattern.securable, parent, part)
		if err == nil && len(found) == 0 && parent != root {
			// An empty listing does not show that the parent exists.
			_, err = b.detail(ctx, parent)
			err = b.explain(ctx, parent, err)
		}
		return found, err
	}
	parents, err := b.expand(ctx, above)
	if err != nil {
		return nil, err
	}
	return gather(parents, func(parent acl.Object) ([]acl.Object, error) {
		found, err := b.match(ctx, pattern.securable, node{above.securable, parent.Name}, part)
		if errors.Is(err, acl.ErrNotFound) {
			return nil, nil // It was dropped since it was listed, and the others still count.
		}
		return found, err
	})
}

// match lists the objects of a kind in one parent whose last part matches.
func (b *backend) match(ctx context.Context, s *securable, parent node, part string) ([]acl.Object, error) {
	if err := b.prove(ctx, parent, s); err != nil {
		return nil, err
	}
	all, err := b.list(ctx, s, parent)
	if err != nil {
		return nil, b.explainListing(ctx, s, parent, err)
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

// gather joins, in order, what concurrent calls give. After a failure it
// starts no more.
func gather[In, Out any](inputs []In, call func(In) ([]Out, error)) ([]Out, error) {
	results, errs := make([][]Out, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	group.SetLimit(listingsAtOnce)
	var failed atomic.Bool
	for i := 0; i < len(inputs) && !failed.Load(); i++ {
		group.Go(func() error {
			if results[i], errs[i] = call(inputs[i]); errs[i] != nil {
				failed.Store(true)
			}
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
