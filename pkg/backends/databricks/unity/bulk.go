package unity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

// notInherited only makes results smaller: takeGrant decides.
const notInherited = "(inherited_from IS NULL OR (inherited_from <> 'CATALOG' AND inherited_from <> 'SCHEMA'))"

// bulk is the backend with a SQL warehouse.
type bulk struct {
	*backend
	warehouse string
}

func (b *bulk) ReadMany(ctx context.Context, parts []acl.Part) (map[int]acl.Snapshot, error) {
	slots, err := b.eligible(ctx, parts)
	if err != nil {
		return nil, err
	}
	if err := b.fill(ctx, parts, slots); err != nil {
		return nil, err
	}
	result := make(map[int]acl.Snapshot, len(slots))
	for i, s := range slots {
		if s == nil || s.unread {
			continue
		}
		found, exists, err := b.covered(ctx, s.node)
		if err != nil {
			return nil, err
		}
		seen, err := s.snapshot(s.rows)
		if parts[i].WithOwner {
			seen.Owner = foldLive(cmp.Or(s.owner, found.Owner))
		}
		if exists && err == nil && (seen.Owner != "" || !parts[i].WithOwner) {
			result[i] = seen
		}
	}
	return result, nil
}

// covered looks up an object that the views speak for. One without grants has
// no row, so only a listing shows that it exists. A model may be listed among
// the functions, and still be in no view.
func (b *bulk) covered(ctx context.Context, n node) (item, bool, error) {
	found, exists, err := b.listed(ctx, n)
	if err != nil || !exists || n.securable != function {
		return found, exists, err
	}
	_, isModel, err := b.listed(ctx, node{model, n.name})
	return found, !isModel, err
}

// eligible gives, by index, a slot for each part that information_schema shows
// completely. There a holder of MANAGE sees only its own grants, and catalogs
// that are shared, foreign or bound elsewhere may be missing.
func (b *bulk) eligible(ctx context.Context, parts []acl.Part) ([]*slot, error) {
	catalogs, err := b.listBound(ctx, catalog)
	if err != nil && !hidden(err) {
		return nil, err
	}
	slots, taken := make([]*slot, len(parts)), make(map[node]bool, len(parts))
	for i, p := range parts {
		n, err := locate(p.Kind, p.Name)
		if err != nil || n.view == "" || taken[n] {
			continue
		}
		name, rest, _ := strings.Cut(n.name, ".")
		top, bound := catalogs.find(name)
		ordinary := bound && !catalog.builtIn(top) && cmp.Or(top.CatalogType, "MANAGED_CATALOG") == "MANAGED_CATALOG" &&
			!strings.HasPrefix(rest+".", "information_schema.")
		if ordinary && (b.admin || b.isSelf(foldLive(top.Owner))) {
			slots[i], taken[n] = &slot{node: n}, true
		}
	}
	return slots, nil
}

// fill runs all statements, and the listings, at once.
func (b *bulk) fill(ctx context.Context, parts []acl.Part, slots []*slot) error {
	byKind := map[*securable][]*slot{}
	var owned []*slot // Only the listing of tables has no owners.
	for i, s := range slots {
		if s != nil {
			byKind[s.securable] = append(byKind[s.securable], s)
			if s.securable == table && parts[i].WithOwner {
				owned = append(owned, s)
			}
		}
	}
	group, statements := errgroup.WithContext(ctx)
	turns := make(chan struct{}, statementsAtOnce)
	start := func(kind *securable, s scan, slots []*slot) {
		slices.SortFunc(slots, func(a, b *slot) int { return cmp.Compare(a.name, b.name) })
		s.bulk, s.keys, s.turns = b, strings.Fields(kind.columns), turns
		group.Go(func() error { return b.blameWarehouse(ctx, s.run(statements, pack(slots))) })
	}
	start(table, scan{view: "tables", values: []string{"table_owner"},
		take: func(s *slot, values []string) { s.owner = values[0] }, giveUp: func(*slot) {}}, owned)
	for kind, slots := range byKind {
		start(kind, scan{view: kind.view, values: []string{"grantee", "privilege_type", "inherited_from"}, filter: notInherited,
			take: takeGrant, giveUp: func(s *slot) { s.unread = true }}, slots)
		// Listings are remembered, so a failed statement must not cut them short.
		group.Go(func() error { return b.listAhead(ctx, slots) })
	}
	return group.Wait()
}

func takeGrant(s *slot, values []string) {
	if from := values[2]; from == "" || strings.EqualFold(from, "NONE") {
		s.rows = append(s.rows, assignment{values[0], values[1:2]})
	}
}

// listAhead makes the listings that will show which of the slots exist.
func (b *bulk) listAhead(ctx context.Context, slots []*slot) error {
	firsts := families(slots)
	if slots[0].securable == table {
		firsts = slices.CompactFunc(firsts, func(a, b []*slot) bool { return a[0].parent().parent() == b[0].parent().parent() })
	}
	_, err := gather(firsts, func(family []*slot) ([]item, error) {
		_, _, err := b.covered(ctx, family[0].node)
		return nil, err
	})
	return err
}

// blameWarehouse drops the error's class: a missing warehouse is no missing object.
func (b *bulk) blameWarehouse(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return fmt.Errorf("cannot read grants through SQL warehouse %q: %s; check the id and that the caller has CAN_USE on it, or run without --sql-warehouse", b.warehouse, err.Error())
}
