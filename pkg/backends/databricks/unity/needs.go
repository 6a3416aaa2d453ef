package unity

import (
	"context"
	"slices"

	"aclctl/pkg/acl"
)

// A standing is what the caller has on one object.
type standing struct {
	node
	owner string
	held  acl.State
}

func (b *backend) Needs(ctx context.Context, p acl.Part, seen acl.Snapshot) ([]acl.Need, error) {
	n, err := locate(p.Kind, p.Name)
	if err != nil || (b.admin && n != root) {
		return nil, err
	}
	var line []standing
	for _, at := range n.lineage() {
		s := standing{at, seen.Owner, b.own(seen.Direct)}
		if at != n || !p.WithOwner {
			if s.owner, err = b.owner(ctx, at); err != nil {
				return nil, err
			}
		}
		if at != n {
			if s.held, err = b.holdings(ctx, at); err != nil {
				return nil, err
			}
		}
		line = append(line, s)
	}
	needs := []acl.Need{b.need("MANAGE on "+n.String()+", or ownership", line, manage)}
	if n == root || n.securable == share {
		needs[0] = b.need("ownership of "+n.String(), line)
	}
	// Older metastores want the USE privilege on the managed object itself too.
	for i, s := range line {
		if use := map[*securable]string{catalog: useCatalog, schema: useSchema}[s.securable]; use != "" {
			needs = append(needs, b.need(use+" on "+s.String(), line[:i+1], use, allPrivileges))
		}
	}
	// What the caller does without now, it cannot lose.
	return slices.DeleteFunc(needs, func(need acl.Need) bool {
		return !slices.ContainsFunc(need.Any, func(h acl.Hold) bool { return h.Live })
	}), nil
}

// need is met by ownership of, or one of the privileges on, any of the objects.
func (b *backend) need(what string, on []standing, privileges ...string) acl.Need {
	need := acl.Need{What: what}
	for _, s := range on {
		for _, principal := range b.self {
			for _, value := range slices.Concat(privileges, []string{acl.Owner}) {
				e := acl.Entry{Subject: principal, Value: value}
				live := s.held.Has(e) || (value == acl.Owner && s.owner == principal)
				need.Any = append(need.Any, acl.Hold{Kind: s.kind, ID: s.name, List: listKey, Entry: e, Live: live})
			}
		}
	}
	return need
}
