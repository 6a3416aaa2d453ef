package unity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

var (
	usualPaging = paging{parameter: "max_results", absent: everything, usual: 1000, least: 1, most: 1000}
	largePaging = paging{parameter: "max_results", absent: 10000, usual: 10000, least: 1, most: 10000}
	// Models listed across the metastore come in smaller pages.
	modelPaging = paging{parameter: "max_results", absent: 100, usual: 100, least: 1, most: 1000}
)

func objectRank(o *object) uint64 { return o.rank }

func (s *Service) list(r request, kind Kind) (fields, *databricks.Error) {
	field, parent, p := strings.ReplaceAll(kinds[kind].collection, "-", "_"), kinds[kind].parent, usualPaging
	switch kind {
	case Volume:
		p = largePaging
	case Model:
		field, p = "registered_models", largePaging
		if r.query.Get("catalog_name") == "" && r.query.Get("schema_name") == "" {
			parent, p = Metastore, modelPaging
		}
	}
	c, err := s.cursor(r.query, p)
	if err != nil {
		return nil, err
	}
	scope, err := s.scope(r, parent)
	if err != nil {
		return nil, err
	}
	objects := scope.descendants(kind)
	if kind == Credential {
		objects = s.credentials(r.query.Get("purpose"))
	}
	if kind == Function && s.quirks.ModelsAsFunctions {
		objects = merged(objects, scope.descendants(Model))
	}
	return page(c, field, objects, objectRank, func(o *object) fields {
		if !r.sees(o) || o.Unbound && r.query.Get("include_unbound") != "true" {
			return nil
		}
		f := s.describe(o)
		if kind == Table && r.query.Get("omit_username") == "true" {
			delete(f, "owner")
		}
		return f
	}), nil
}

// scope finds the container that a listing's parameters name.
func (s *Service) scope(r request, kind Kind) (*object, *databricks.Error) {
	catalog, schema := r.query.Get("catalog_name"), r.query.Get("schema_name")
	switch {
	case kind == Metastore:
		return s.metastore, nil
	case catalog == "":
		return nil, databricks.Invalid("Missing required field: catalog_name")
	case kind == Catalog:
		return s.find(Catalog, catalog)
	case schema == "":
		return nil, databricks.Invalid("Missing required field: schema_name")
	}
	return s.find(Schema, catalog+"."+schema)
}

func (s *Service) credentials(purpose string) []*object {
	service, storage := s.metastore.descendants(Credential), s.metastore.descendants(StorageCredential)
	switch purpose {
	case "SERVICE":
		return service
	case "STORAGE":
		return storage
	}
	return merged(service, storage)
}

func merged(some, others []*object) []*object {
	both := slices.Concat(some, others)
	slices.SortFunc(both, func(a, b *object) int { return cmp.Compare(a.rank, b.rank) })
	return both
}

func (s *Service) listSummaries(r request) (fields, *databricks.Error) {
	c, err := s.cursor(r.query, largePaging)
	if err != nil {
		return nil, err
	}
	catalog, err := s.scope(r, Catalog)
	if err != nil {
		return nil, err
	}
	schemas, tables := like(r.query.Get("schema_name_pattern")), like(r.query.Get("table_name_pattern"))
	return page(c, "tables", catalog.descendants(Table), objectRank, func(o *object) fields {
		if !schemas.MatchString(o.parent.shortName()) || !tables.MatchString(o.shortName()) || !r.sees(o) {
			return nil
		}
		return fields{"full_name": o.Name, "table_type": o.Type}
	}), nil
}

// like compiles a SQL LIKE pattern. An empty one matches everything.
func like(pattern string) *regexp.Regexp {
	if pattern == "" {
		return regexp.MustCompile("")
	}
	var expression strings.Builder
	escaped := false
	for _, c := range strings.ToLower(pattern) {
		switch {
		case escaped || !strings.ContainsRune(`\%_`, c):
			expression.WriteString(regexp.QuoteMeta(string(c)))
		case c == '%':
			expression.WriteString(".*")
		case c == '_':
			expression.WriteString(".")
		}
		escaped = !escaped && c == '\\'
	}
	return regexp.MustCompile("^" + expression.String() + "$")
}
