package unity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"aclctl/pkg/acl"
)

// Unity Catalog answers a caller without authority with only its own grants
// and only the objects that it can use, and does not mark such a reply.

// hidden reports whether the service would not show what was asked for.
func hidden(err error) bool {
	return errors.Is(err, acl.ErrDenied) || errors.Is(err, acl.ErrNotFound) || unavailable(err)
}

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
		if errors.Is(err, acl.ErrDenied) && n.securable != share {
			seen, err = b.readOwnGrants(ctx, n)
		}
		if hidden(err) {
			return nil, nil
		}
		return b.own(seen.Direct), err
	})
}

// readOwnGrants asks only about the caller, which a service may answer where it
// refuses the whole list.
func (b *backend) readOwnGrants(ctx context.Context, n node) (acl.Snapshot, error) {
	type effective struct {
		Principal  string
		Privileges []struct {
			Privilege string
			From      string `json:"inherited_from_type"`
		}
	}
	query := url.Values{"max_results": {"0"}, "principal": {n.grantee(b.self[0])}}
	rows, err := pages[effective](ctx, b, api+"effective-permissions/"+b.securablePath(n), query.Encode(), "privilege_assignments")
	if err != nil {
		return acl.Snapshot{}, err
	}
	var direct []assignment
	for _, row := range rows {
		for _, p := range row.Privileges {
			if p.From == "" {
				direct = append(direct, assignment{row.Principal, []string{p.Privilege}})
			}
		}
	}
	return n.snapshot(direct)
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
		if owner, err := b.owner(ctx, n); err != nil || b.isSelf(owner) {
			return err == nil, err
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
	if slices.ContainsFunc(held, func(e acl.Entry) bool { return e.Value == cmp.Or(subject.seenWith, readMetadata) }) {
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
		return b.unproven("every grant here", n.advice())
	}
	if n == root {
		return b.unproven("every "+within.kind, within.adviceToList())
	}
	if _, err := b.detail(ctx, n); errors.Is(err, acl.ErrNotFound) {
		return b.explain(ctx, n, err)
	}
	return b.unproven(fmt.Sprintf("every %s in %s", within.kind, n), within.adviceOn(n))
}
