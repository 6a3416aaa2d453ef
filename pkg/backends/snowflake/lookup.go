package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

func seek(items []item, leaf string) (int, bool) {
	return slices.BinarySearchFunc(items, leaf, func(it item, leaf string) int { return strings.Compare(it.leaf, leaf) })
}

// lookup finds one object in its parent's listing, or by name where there is no
// such listing. The error for a missing one is an *absence.
func (b *backend) lookup(ctx context.Context, t *objectType, name ident.Name) (item, error) {
	parent := ident.New(name.Parts[:t.parts-1]...)
	if t.parts > 1 {
		if _, err := b.lookup(ctx, t.containers()[t.parts-2], parent); err != nil {
			return item{}, err
		}
	}
	items, err := b.children(ctx, t, parent)
	// Only a listing tells one sort of table from another.
	if errors.Is(err, errors.ErrUnsupported) && !t.tabular {
		switch probed := b.probe(ctx, t, name); {
		case probed == nil:
			return item{name: name, leaf: name.Leaf(), typ: t}, nil
		case errors.Is(probed, acl.ErrNotFound):
			return item{}, &absence{typ: t, name: name}
		case !sqlapi.Refused(probed):
			return item{}, probed
		}
	}
	if err != nil {
		return item{}, err
	}
	if i, ok := seek(items, name.Leaf()); ok {
		return items[i], nil
	}
	return item{}, &absence{t, name, items}
}

// probe asks for an object by name, once a run, and fails if Snowflake refuses.
func (b *backend) probe(ctx context.Context, t *objectType, name ident.Name) error {
	sql := "SHOW GRANTS ON " + t.name + " " + name.SQL()
	if t.kind.Creatable {
		sql = "SHOW GRANTS OF " + t.name + " " + name.SQL()
	}
	_, err := b.probes.Get(sql, func() (struct{}, error) {
		err := b.reachable(ctx, name)
		if err == nil {
			_, err = b.client.Query(ctx, sql)
		}
		return struct{}{}, err
	})
	return err
}

// confirm keeps a failed lookup only if it proves something. Some listings omit
// objects, so it asks for an absent one by name. A listing that is refused
// leaves the verdict to the write.
func (b *backend) confirm(ctx context.Context, lookupErr error) error {
	a, ok := errors.AsType[*absence](lookupErr)
	if !ok {
		return unlessRefused(lookupErr)
	}
	if a.typ.kind.Creatable || b.reachable(ctx, a.name) != nil {
		return a
	}
	if err := b.probe(ctx, a.typ, a.name); !sqlapi.Refused(err) {
		return err
	}
	return a
}

// An absence is an object that a lookup did not find.
type absence struct {
	typ      *objectType
	name     ident.Name
	siblings []item
}

func (a *absence) Is(class error) bool { return class == acl.ErrNotFound }

func (a *absence) Error() string {
	advice, leaf := "create it, or correct the name", a.name.Leaf()
	for _, other := range []string{strings.ToUpper(leaf), strings.ToLower(leaf)} {
		if i, ok := seek(a.siblings, other); ok {
			advice = fmt.Sprintf("did you mean %s?", a.siblings[i].name)
		}
	}
	return fmt.Sprintf("%s %s does not exist; %s", a.typ.word(), a.name, advice)
}
