package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

func object(t *objectType, name string) acl.Object {
	return acl.Object{Ref: acl.Ref{Backend: backendName, Kind: t.kind.Name, Name: name}, ID: name}
}

func (b *backend) Find(ctx context.Context, s acl.Selector) ([]acl.Object, error) {
	t := typeShown(s.Kind.Name)
	if t == accountType {
		return []acl.Object{object(t, "")}, nil
	}
	if s.Wild() {
		return b.findMatches(ctx, t, s)
	}
	name, err := t.parse(acl.Unescape(s.Name))
	if err != nil {
		return nil, err
	}
	o := object(t, name.String())
	it, err := b.lookup(ctx, t, name)
	lacking, absent := errors.AsType[*absence](err)
	switch {
	case err == nil:
		o.Unfit, err = b.unfit(ctx, s.Kind, it)
	case absent && lacking.typ == t && t.kind.Creatable:
		o.Missing, err = true, b.creatable(ctx, principal{t, name})
	case absent || !t.kind.Creatable:
		err = b.confirm(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	return []acl.Object{o}, nil
}

func (b *backend) creatable(ctx context.Context, role principal) error {
	shared, err := b.sharedPlace(ctx, role.typ, role.name)
	if shared {
		return acl.Classify(acl.ErrNotFound, errors.New("the shared database has no such role, and only its provider can create one; correct the name"))
	}
	return errors.Join(err, b.reachable(ctx, role.name))
}

func (b *backend) findMatches(ctx context.Context, t *objectType, s acl.Selector) ([]acl.Object, error) {
	pattern, only := cutOnly(s.Name, t)
	listed := only
	if only == viewType {
		listed = tableType
	}
	items, err := b.match(ctx, listed, ident.Split(pattern))
	if err != nil {
		return nil, err
	}
	plain := only == tableType && pattern != s.Name
	var found []acl.Object
	for _, it := range items {
		if it.typ.family() != t || only == viewType && !strings.HasSuffix(it.typ.name, "VIEW") || plain && it.typ.granted() != tableType {
			continue
		}
		if err := it.name.Check(); err != nil {
			return nil, fmt.Errorf("the wildcard matches %q, whose name aclctl will not send; rename it or narrow the wildcard", it.name)
		}
		o := object(t, it.name.String())
		if o.Unfit, err = b.unfit(ctx, s.Kind, it); err != nil {
			return nil, err
		}
		found = append(found, o)
	}
	return found, nil
}

// match lists the objects that the parts of a pattern match.
func (b *backend) match(ctx context.Context, t *objectType, pattern []string) ([]item, error) {
	if !slices.ContainsFunc(pattern, acl.HasWildcard) {
		name := ident.Name{}
		for _, part := range pattern {
			name = name.Child(acl.Unescape(part))
		}
		it, err := b.lookup(ctx, t, name)
		return []item{it}, err
	}
	parents, err := b.matchParents(ctx, t, pattern[:len(pattern)-1])
	if err != nil {
		return nil, err
	}
	found := make([][]item, len(parents))
	var g errgroup.Group
	g.SetLimit(maxLookups)
	for i, parent := range parents {
		g.Go(func() error {
			items, err := b.children(ctx, t, parent.name)
			found[i] = matching(items, pattern[len(pattern)-1])
			return err
		})
	}
	err = g.Wait()
	return slices.Concat(found...), err
}

// matchParents keeps a wildcard from leading into shared databases.
func (b *backend) matchParents(ctx context.Context, t *objectType, pattern []string) ([]item, error) {
	if len(pattern) == 0 {
		return []item{{}}, nil
	}
	parents, err := b.match(ctx, t.containers()[len(pattern)-1], pattern)
	if err != nil || !acl.HasWildcard(pattern[0]) {
		return parents, err
	}
	return slices.DeleteFunc(parents, func(it item) bool {
		// The match has loaded the databases, so this cannot fail.
		shared, _ := b.shared(ctx, it.name.Parts[0])
		return shared
	}), nil
}

// matching scans only the items that start as the pattern does.
func matching(items []item, pattern string) []item {
	prefix := pattern[:strings.IndexAny(pattern+"*", `*\`)]
	start, _ := seek(items, prefix)
	var found []item
	for _, it := range items[start:] {
		if !strings.HasPrefix(it.leaf, prefix) {
			break
		}
		if acl.Glob(pattern, it.leaf) && !it.builtIn() {
			found = append(found, it)
		}
	}
	return found
}

func (it item) builtIn() bool {
	switch it.typ {
	case roleType:
		return slices.Contains(builtInRoles, it.leaf)
	case databaseType, userType:
		return it.leaf == systemDatabase
	case schemaType:
		return it.leaf == "INFORMATION_SCHEMA"
	}
	return isSearchIndex(it.typ, it.name)
}

// isSearchIndex spots the hidden views behind search optimization.
func isSearchIndex(t *objectType, name ident.Name) bool {
	return t.name == "MATERIALIZED VIEW" && strings.HasSuffix(name.Leaf(), "IDX_MV_")
}

var (
	internalStageOnly = withOptions([]string{"READ", "WRITE"})
	externalStageOnly = withOptions([]string{"USAGE"})
)

// unfit lists the kind's values that the object does not take. For a future
// grant, the object is the container.
func (b *backend) unfit(ctx context.Context, kind *acl.Kind, it item) ([]string, error) {
	shared, err := b.sharedPlace(ctx, it.typ, it.name)
	switch stage := it.row.Get("type"); {
	case shared:
		return without(kind.Privileges, importedPrivileges), nil
	case it.typ == databaseType:
		return []string{importedPrivileges}, err
	case it.typ == stageType && strings.HasPrefix(stage, "INTERNAL"):
		return externalStageOnly, err
	case it.typ == stageType && strings.HasPrefix(stage, "EXTERNAL"):
		return internalStageOnly, err
	}
	return it.typ.unfit, err
}
