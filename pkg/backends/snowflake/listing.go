package snowflake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

const (
	// pageSize is the most rows that a SHOW of objects returns.
	pageSize       = 10_000
	systemDatabase = "SNOWFLAKE"
)

// An item is one row of a listing.
type item struct {
	name ident.Name
	// leaf is the name's, and orders the items.
	leaf string
	// typ is exact, also for tables and views.
	typ *objectType
	row sqlapi.Row
}

// A listing holds sorted items by the stored name of their schema, if any.
type listing map[string][]item

var errTooLong = errors.New("the listing is too long for one statement")

// children lists the objects of one type directly in a parent, once a run.
func (b *backend) children(ctx context.Context, t *objectType, parent ident.Name) ([]item, error) {
	if t.parts < 3 {
		all, err := b.list(ctx, t, parent, b.showPaged)
		return all[""], err
	}
	// The paging cursor is a bare name, so it cannot cross schemas.
	all, err := b.list(ctx, t, ident.New(parent.Parts[0]), b.showWhole)
	if errors.Is(err, errTooLong) {
		all, err = b.list(ctx, t, parent, b.showPaged)
	}
	return all[parent.Leaf()], err
}

func (b *backend) list(ctx context.Context, t *objectType, in ident.Name, show func(context.Context, string, []string) ([]sqlapi.Row, error)) (listing, error) {
	sql := "SHOW " + cmp.Or(listedAs[t.name], strings.ToUpper(t.plural()))
	if len(in.Parts) > 0 {
		sql += " IN " + t.containers()[len(in.Parts)-1].name + " " + in.SQL()
	}
	return b.listings.Get(sql, func() (listing, error) {
		if err := b.reachable(ctx, in); err != nil {
			return nil, err
		}
		rows, err := show(ctx, sql, t.nameColumns())
		if refusal, ok := errors.AsType[*sqlapi.Error](err); ok {
			// Every parent comes from a listing of its own.
			refusal.Exists = true
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", sql, explain(err))
		}
		return index(t, in, rows), nil
	})
}

var listedAs = map[string]string{"TABLE": "OBJECTS", "USER": "TERSE USERS", "FUNCTION": "USER FUNCTIONS"}

// nameColumns are those without which a listing would seem empty.
func (t *objectType) nameColumns() []string {
	switch {
	case t.routine:
		return []string{"name", "schema_name", "arguments"}
	case t.parts == 3:
		return []string{"name", "schema_name"}
	}
	return []string{"name"}
}

// showWhole gives errTooLong where Snowflake fails on the length, or may have
// cut the rows short.
func (b *backend) showWhole(ctx context.Context, sql string, columns []string) ([]sqlapi.Row, error) {
	table, err := b.client.Query(ctx, sql, columns...)
	switch {
	case err == nil && len(table.Rows) != pageSize:
		return table.Rows, nil
	case err == nil, sqlapi.Refused(err) && !errors.Is(err, acl.ErrNotFound) && !errors.Is(err, acl.ErrDenied) && !errors.Is(err, errors.ErrUnsupported):
		return nil, errTooLong
	}
	return nil, err
}

func (b *backend) showPaged(ctx context.Context, sql string, columns []string) ([]sqlapi.Row, error) {
	rows, err := b.showWhole(ctx, sql, columns)
	if !errors.Is(err, errTooLong) {
		return rows, err
	}
	for from := ""; ; {
		table, err := b.client.Query(ctx, fmt.Sprintf("%s LIMIT %d%s", sql, pageSize, from), columns...)
		if err != nil {
			return nil, err
		}
		page := table.Rows
		if rows = append(rows, page...); len(page) < pageSize {
			return rows, nil
		}
		// The last name may have overloads on the next page, so the pages overlap.
		last := page[len(page)-1].Get("name")
		first := slices.IndexFunc(page, func(r sqlapi.Row) bool { return r.Get("name") == last })
		next := " FROM " + ident.Literal(page[max(first-1, 0)].Get("name"))
		if next == from {
			return nil, errors.New("the listing does not get past one page")
		}
		from = next
	}
}

func index(t *objectType, in ident.Name, rows []sqlapi.Row) listing {
	all := listing{}
	for _, row := range rows {
		parent, schema := in, ""
		if t.parts == 3 {
			schema = ident.Unquote(row.Get("schema_name"))
			parent = ident.New(in.Parts[0], schema)
		}
		name := parent.Child(row.Get("name"))
		if t.routine {
			name.Args, _ = ident.Signature(strings.TrimPrefix(row.Get("arguments"), row.Get("name")))
		}
		if !row.Is("is_builtin") && t.checkShape(name) == nil {
			all[schema] = append(all[schema], item{name, name.Leaf(), exactType(t, row), row})
		}
	}
	for schema, items := range all {
		slices.SortFunc(items, func(a, b item) int { return strings.Compare(a.leaf, b.leaf) })
		all[schema] = slices.CompactFunc(items, func(a, b item) bool { return a.leaf == b.leaf })
	}
	return all
}

// shared reports whether a database comes from a share or an application,
// whose objects take no grants of their own.
func (b *backend) shared(ctx context.Context, database string) (bool, error) {
	if database == systemDatabase {
		return true, nil
	}
	databases, err := b.children(ctx, databaseType, ident.Name{})
	i, ok := seek(databases, database)
	if !ok {
		return false, err
	}
	// A replica has an origin too, so that counts only where there is no kind.
	kind, origin := databases[i].row.Get("kind"), databases[i].row.Get("origin")
	return kind == "IMPORTED DATABASE" || kind == "APPLICATION" || kind == "" && origin != "", nil
}

// sharedPlace is shared for the database that an object is, or lies in.
func (b *backend) sharedPlace(ctx context.Context, t *objectType, name ident.Name) (bool, error) {
	if t.parts < 2 && t != databaseType {
		return false, nil
	}
	return b.shared(ctx, name.Parts[0])
}
