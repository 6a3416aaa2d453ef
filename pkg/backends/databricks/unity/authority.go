package unity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// Unity Catalog answers a caller without authority with only its own grants
// and only the objects that it can use, and does not mark such a reply.

const (
	toApply = "MANAGE on the object or a parent, with USE_CATALOG and USE_SCHEMA on its parents, or ownership of the object or a parent"
	toPlan  = "READ_METADATA on the object, a parent or the metastore"
)

// hidden reports whether the service would not show an object.
func hidden(err error) bool { return errors.Is(err, acl.ErrDenied) || errors.Is(err, acl.ErrNotFound) }

func (b *backend) own(state acl.State) acl.State {
	var own acl.State
	for _, principal := range b.self {
		own = append(own, state.Of(principal)...)
	}
	return own.Sorted()
}

// holdings lists the direct grants on n to the caller and its groups.
func (b *backend) holdings(ctx context.Context, n node) (acl.State, error) {
	return b.held.Get(n, func() (acl.State, error) {
		seen, err := b.readGrants(ctx, n)
		if hidden(err) {
			return nil, nil
		}
		return b.own(seen.Direct), err
	})
}

// owner is empty where the caller may not see it.
func (b *backend) owner(ctx context.Context, n node) (string, error) {
	detail, err := b.detail(ctx, n)
	if hidden(err) {
		return "", nil
	}
	return foldLive(detail.Owner), err
}

// controls reports whether the caller may change the grants on the last object
// of a lineage, or holds one of the other privileges on any of them. An object
// without a name stands for all of its kind in that place. It works from the
// outside in, so that a parent's proof spares the requests for each child.
func (b *backend) controls(ctx context.Context, lineage []node, others ...string) (bool, error) {
	uses := []string{useCatalog, useSchema}[:len(lineage)-1]
	have := map[string]bool{}
	enough := func() bool {
		lacksUse := slices.ContainsFunc(uses, func(use string) bool { return !have[use] && !have[allPrivileges] })
		return (have[manage] && !lacksUse) || slices.ContainsFunc(others, func(p string) bool { return have[p] })
	}
	for i, n := range lineage {
		if n.name == "" || n == root {
			break
		}
		if owner, err := b.owner(ctx, n); err != nil || b.isSelf(owner) {
			return err == nil, err
		}
		held, err := b.holdings(ctx, n)
		if err != nil {
			return false, err
		}
		for _, e := range held {
			// ALL_PRIVILEGES gives nothing on the parents, so it counts only
			// while the uses that it cannot give are in hand.
			if e.Value != allPrivileges || i == 0 || (i == 1 && have[useCatalog]) {
				have[e.Value] = true
			}
		}
		if enough() {
			return true, nil
		}
	}
	return false, nil
}

// sees reports whether the caller is shown all grants on n or, given a kind,
// all objects of that kind in n.
func (b *backend) sees(ctx context.Context, n node, within *securable) (bool, error) {
	if b.admin || b.allowUnproven {
		return true, nil
	}
	lineage, subject := n.lineage(), n.securable
	if within != nil {
		lineage, subject = append(lineage, node{securable: within}), within
	}
	held, err := b.holdings(ctx, root)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(held, func(e acl.Entry) bool { return e.Value == readMetadata || e.Value == subject.seenWith }) {
		return true, nil
	}
	return b.controls(ctx, lineage, readMetadata)
}

// prove fails unless the caller sees.
func (b *backend) prove(ctx context.Context, n node, within *securable) error {
	if ok, err := b.sees(ctx, n, within); ok || err != nil {
		return err
	}
	if within == nil {
		return b.unproven(n, "every grant here")
	}
	if n != root {
		if _, err := b.detail(ctx, n); errors.Is(err, acl.ErrNotFound) {
			return b.explain(ctx, n, err)
		}
	}
	return b.unproven(n, fmt.Sprintf("every %s in %s", within.kind, n))
}

func (b *backend) unproven(n node, what string) error {
	return acl.Classify(acl.ErrDenied, fmt.Errorf(
		"cannot prove that %s sees %s, and Unity Catalog hides the rest without a word; %s. If its authority comes through a nested group, pass --allow unproven-view",
		b.self[0], what, advice(n)))
}

func advice(n node) string {
	switch n.securable {
	case metastore:
		return "to plan, grant READ_METADATA on the metastore; to apply, use a metastore admin"
	case share:
		return "to plan, grant USE_SHARE on the metastore; to apply, use the share's owner or a metastore admin"
	}
	return "to plan, grant " + toPlan + "; to apply, " + toApply
}

// explain adds the mend to a failed read of n. It lets an absence stand only
// if the caller would have been shown the object.
func (b *backend) explain(ctx context.Context, n node, err error) error {
	switch {
	case errors.Is(err, acl.ErrDenied):
		return fmt.Errorf("%w; %s", err, advice(n))
	case !errors.Is(err, acl.ErrNotFound):
		return err
	case n.name == "hive_metastore" || strings.HasPrefix(n.name, "hive_metastore."):
		return fmt.Errorf("%w; hive_metastore is outside Unity Catalog", err)
	case strings.Contains(n.name, "`"):
		err = fmt.Errorf("%w; write names without SQL's backticks", err)
	}
	proof := b.prove(ctx, n.parent(), n.securable)
	switch {
	case proof == nil || errors.Is(proof, acl.ErrNotFound):
		return err
	case errors.Is(proof, acl.ErrDenied):
		return fmt.Errorf("%s; check the name, or it may be hidden: %w", err.Error(), proof)
	}
	return proof
}
