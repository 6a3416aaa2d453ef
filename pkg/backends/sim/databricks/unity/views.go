package unity

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A view of information_schema starts each row with the parts of an object's name.
type view struct {
	kind       Kind
	columns    []string
	privileges bool
}

func objectView(kind Kind, columns string) view {
	return view{kind: kind, columns: strings.Fields(columns)}
}

func privilegeView(kind Kind, keys string) view {
	return view{kind, strings.Fields(keys + " grantor grantee privilege_type is_grantable inherited_from"), true}
}

// Models are in no view.
var views = map[string]view{
	"catalogs": objectView(Catalog, "catalog_name catalog_owner"),
	"schemata": objectView(Schema, "catalog_name schema_name schema_owner"),
	"tables":   objectView(Table, "table_catalog table_schema table_name table_owner table_type"),
	"volumes":  objectView(Volume, "volume_catalog volume_schema volume_name volume_owner"),
	"routines": objectView(Function, "specific_catalog specific_schema specific_name routine_owner routine_catalog routine_schema routine_name"),

	"catalog_privileges": privilegeView(Catalog, "catalog_name"),
	"schema_privileges":  privilegeView(Schema, "catalog_name schema_name"),
	"table_privileges":   privilegeView(Table, "table_catalog table_schema table_name"),
	"volume_privileges":  privilegeView(Volume, "volume_catalog volume_schema volume_name"),
	"routine_privileges": privilegeView(Function, "specific_catalog specific_schema specific_name"),
}

func (s *Service) evaluate(q query, c caller) ([][]*string, error) {
	scope := s.objects[keyOf(Catalog, q.catalog)]
	switch {
	case scope == nil:
		return nil, fmt.Errorf("[NO_SUCH_CATALOG_EXCEPTION] Catalog '%s' was not found", q.catalog)
	case q.catalog == "system":
		scope = s.metastore
	case !c.admin && !c.has(scope, usePrivilege(scope)):
		return nil, fmt.Errorf("[INSUFFICIENT_PERMISSIONS] %s", c.refusal(scope, usePrivilege(scope)).Message)
	}
	var positions []int
	for _, name := range q.columns {
		positions = append(positions, slices.Index(q.view.columns, name))
	}
	var result [][]*string
	q.walk(scope, func(o *object) {
		for _, row := range s.rows(q.view, o, c) {
			if q.where(row) {
				result = append(result, project(row, positions))
			}
		}
	})
	return result, nil
}

// walk visits the objects at or below o whose names the condition allows.
func (q query) walk(o *object, visit func(*object)) {
	if o.Kind != Metastore && !q.where(strings.Split(o.Name, ".")) {
		return
	}
	next := q.view.kind
	if o.Kind == next {
		visit(o)
		return
	}
	for kinds[next].parent != o.Kind {
		next = kinds[next].parent
	}
	for _, child := range o.descendants(next) {
		q.walk(child, visit)
	}
}

func project(row []string, positions []int) []*string {
	cells := make([]*string, len(positions))
	for i, position := range positions {
		if row[position] != "" {
			cells[i] = &row[position]
		}
	}
	return cells
}

func (s *Service) rows(v view, o *object, c caller) [][]string {
	name := strings.Split(o.Name, ".")
	switch {
	case !c.sees(o):
		return nil
	case v.privileges:
		return s.privilegeRows(name, o, c)
	case o.Kind == Function:
		return [][]string{slices.Concat(name, []string{s.holderName(o.ownerID)}, name)}
	}
	return [][]string{append(name, s.holderName(o.ownerID), o.Type)}
}

// privilegeRows shows other people's grants to owners and admins only: unlike
// in the REST API, MANAGE is not enough.
func (s *Service) privilegeRows(name []string, o *object, c caller) [][]string {
	var rows [][]string
	held := s.holdings(o, s.sqlGrants)
	for _, id := range slices.Sorted(maps.Keys(held)) {
		if !s.shows(id) || !c.rules(o) && !c.ids[id] {
			continue
		}
		grantors := []string{s.holderName(o.ownerID)}
		// The grantor is part of the key, so some grants come twice.
		if scramble(o.rank, id)>>61 == 0 {
			grantors = append(grantors, "former.admin@example.com")
		}
		for _, h := range held[id] {
			for _, grantor := range grantors {
				rows = append(rows, slices.Concat(name, []string{grantor, s.holderName(id), h.privilege, "NO", inheritedFrom(o, h.source)}))
			}
		}
	}
	return rows
}

func (s *Service) sqlGrants(o *object) grants {
	if old, kept := s.stale[o]; kept {
		return old
	}
	return o.grants
}

func inheritedFrom(o, source *object) string {
	switch {
	case source != o:
		return strings.ToUpper(string(source.Kind))
	case o.Kind == Function:
		return ""
	}
	return "NONE"
}
