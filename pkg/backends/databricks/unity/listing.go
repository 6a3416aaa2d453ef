package unity

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sort"
	"strings"

	"aclctl/pkg/backends/databricks/login"
)

// A listing holds items sorted by FullName, which is always set and folded.
type listing []item

type listingKey struct{ path, query string }

// starting narrows a listing to the names with a prefix, without a scan.
func (l listing) starting(prefix string) listing {
	l = l[sort.Search(len(l), func(i int) bool { return l[i].FullName >= prefix }):]
	return l[:sort.Search(len(l), func(i int) bool { return !strings.HasPrefix(l[i].FullName, prefix) })]
}

func (l listing) find(name string) (item, bool) {
	if l = l.starting(name); len(l) > 0 && l[0].FullName == name {
		return l[0], true
	}
	return item{}, false
}

// prefix starts the name of everything in n.
func (n node) prefix() string {
	if n == root {
		return ""
	}
	return n.name + "."
}

// list gives the objects of a kind that the caller is shown in their parent.
func (b *backend) list(ctx context.Context, s *securable, parent node) (listing, error) {
	query, err := url.ParseQuery(s.query)
	if err != nil {
		return nil, err
	}
	if s == table {
		// The summaries cover a whole catalog, 10,000 tables a page.
		query.Set("catalog_name", parent.parent().name)
		all, err := b.listOnce(ctx, listingKey{api + "table-summaries", query.Encode()}, s.key, "")
		return all.starting(parent.prefix()), err
	}
	if s.bindable {
		query.Set("include_unbound", "true")
	}
	if parent != root {
		for i, part := range strings.SplitN(parent.name, ".", 2) {
			query.Set([]string{"catalog_name", "schema_name"}[i], part)
		}
	}
	return b.listOnce(ctx, listingKey{s.path, query.Encode()}, s.key, parent.prefix())
}

// listBound leaves out the objects that only other workspaces can use.
func (b *backend) listBound(ctx context.Context, s *securable) (listing, error) {
	return b.listOnce(ctx, listingKey{s.path, s.query}, s.key, "")
}

func (b *backend) listOnce(ctx context.Context, at listingKey, key, prefix string) (listing, error) {
	return b.listings.Get(at, func() (listing, error) {
		items, err := pages[item](ctx, b, at.path, at.query, key)
		if err != nil {
			return nil, err
		}
		for i, it := range items {
			if it.FullName == "" && it.Name == "" {
				return nil, login.ErrMalformed
			}
			items[i].FullName = strings.ToLower(cmp.Or(it.FullName, prefix+it.Name))
		}
		slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.FullName, b.FullName) })
		return slices.CompactFunc(items, func(a, b item) bool { return a.FullName == b.FullName }), nil
	})
}

// listed looks an object up in its parent's listing. It is not found where the
// listing is not shown.
func (b *backend) listed(ctx context.Context, n node) (item, bool, error) {
	all, err := b.list(ctx, n.securable, n.parent())
	if hidden(err) {
		return item{}, false, nil
	}
	found, ok := all.find(n.name)
	return found, ok, err
}

// builtIn reports whether the service made the object for itself.
func (s *securable) builtIn(it item) bool {
	name := it.FullName[strings.LastIndexByte(it.FullName, '.')+1:]
	switch {
	case strings.EqualFold(it.Owner, "System user"), strings.HasPrefix(name, "__databricks_internal"):
		return true
	case s == catalog:
		return it.CatalogType == "SYSTEM_CATALOG" || it.CatalogType == "INTERNAL_CATALOG" || name == "samples" || name == "hive_metastore"
	}
	return s == schema && name == "information_schema"
}

func (it item) isView() bool { return strings.HasSuffix(it.TableType, "VIEW") }

// unfit lists the privileges of tables that this type of table does not take.
func (it item) unfit() []string {
	switch {
	case it.TableType == "":
		return nil
	case it.TableType == "MATERIALIZED_VIEW":
		return []string{"MODIFY"}
	case it.isView() || it.TableType == "FOREIGN":
		return []string{"MODIFY", "REFRESH"}
	}
	return []string{"REFRESH"}
}
