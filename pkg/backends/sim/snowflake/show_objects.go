package snowflake

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func (x *session) show() table {
	switch {
	case x.accept("GRANTS"):
		return x.showGrants()
	case x.accept("FUTURE GRANTS"):
		return x.showFutureGrants()
	}
	terse := x.accept("TERSE")
	userDefined := x.accept("USER")
	t, everyKind := typeNamed["TABLE"], x.accept("OBJECTS")
	if !everyKind {
		t = x.objectType(plurals)
	}
	x.require(t.parts > 0 && (!userDefined || t.isRoutine()))
	in := x.account
	if t.parts > 1 && !x.accept("IN ACCOUNT") && x.accept("IN") {
		in = x.findVisible(x.container())
	}
	x.require(in.typ.parts < t.parts && (t.name != "DATABASE ROLE" || in != x.account))

	found := in.inside(t.parts, func(o *object) bool {
		return o.typ.family == t.family && (everyKind || listedUnder(t, o.typ)) && (t.isRole() || x.sees(o))
	})
	found = x.page(append(found, builtIn(t, in, everyKind, userDefined)...))
	result := table{columns: strings.Fields(listingColumns(t, terse))}
	for _, o := range found {
		result.rows = append(result.rows, x.objectRow(o))
	}
	return result
}

// listedUnder says whether SHOW <plural of t> lists a kind from t's family.
func listedUnder(t, kind *objectType) bool {
	return t == kind || t.name == "TABLE" && !kind.isView() || t.name == "VIEW" && kind.isView()
}

// builtIn lists what shows up in a listing though it takes no grants.
func builtIn(t *objectType, in *object, everyKind, userDefined bool) []*object {
	switch {
	case t.isRoutine() && !userDefined:
		return []*object{{ref: ref{typ: t, parts: []string{"", "", "SYSTEM$WAIT"}, args: []string{"NUMBER"}}}}
	case in.typ.name != "DATABASE":
		return nil
	case t.name == "SCHEMA":
		return []*object{{ref: ref{typ: t, parts: []string{in.leaf(), "INFORMATION_SCHEMA"}}}}
	case everyKind || t.name == "VIEW":
		return []*object{{ref: ref{typ: typeNamed["VIEW"], parts: []string{in.leaf(), "INFORMATION_SCHEMA", "TABLES"}}}}
	}
	return nil
}

// page applies LIMIT n FROM 'name'. The cursor is a bare name, so it cannot
// page reliably through the objects of several schemas.
func (x *session) page(found []*object) []*object {
	slices.SortStableFunc(found, func(a, b *object) int { return slices.Compare(a.parts, b.parts) })
	if x.accept("LIMIT") {
		limit := x.number()
		if x.accept("FROM") {
			from := x.literal()
			found = slices.DeleteFunc(found, func(o *object) bool {
				return o.leaf() < from || o.leaf() == from && !x.quirks.InclusiveCursor
			})
		}
		found = found[:min(limit, len(found))]
	}
	x.end()
	if most := cmp.Or(x.quirks.MaxListRows, 10_000); len(found) > most {
		fail("090153", "22000", "The result set size exceeded the max number of rows(%d) supported for SHOW statements. Use LIMIT option to limit result set to a smaller number of rows.", most)
	}
	return found
}

func listingColumns(t *objectType, terse bool) string {
	switch {
	case t.name == "ROLE":
		return "created_on name is_default is_current is_inherited assigned_to_users granted_to_roles granted_roles owner comment"
	case t.name == "DATABASE ROLE":
		return "created_on name is_default is_current is_inherited granted_to_roles granted_to_database_roles granted_database_roles owner comment"
	case t.name == "USER" && terse:
		return "name created_on display_name email comment"
	case t.name == "USER":
		return "name created_on login_name display_name email comment disabled owner"
	case t.isRoutine():
		return "created_on name schema_name is_builtin arguments catalog_name"
	case terse:
		return "created_on name kind database_name schema_name"
	case t.name == "DATABASE":
		return "created_on name origin owner comment kind"
	case t.name == "STAGE":
		return "created_on name database_name schema_name owner comment type"
	case t.family == "TABLE":
		return "created_on name database_name schema_name kind comment owner is_dynamic is_iceberg is_hybrid is_external is_event is_materialized"
	}
	return "created_on name " + strings.Join([]string{"database_name", "schema_name"}[:t.parts-1], " ") + " owner comment"
}

func yesNo(yes bool) string {
	if yes {
		return "Y"
	}
	return "N"
}

// objectRow has the cells of every listing. Names in listings are bare.
func (x *session) objectRow(o *object) row {
	r := row{"created_on": timestamp(o.serial), "name": o.leaf(), "owner": "", "comment": ""}
	if owner := o.owner(); owner != nil {
		r["owner"] = owner.leaf()
	}
	for i, part := range o.parts[:len(o.parts)-1] {
		r[[]string{"database_name", "schema_name"}[i]] = part
	}
	switch {
	case o.typ.isRole():
		x.describeRole(o, r)
	case o.typ.isRoutine():
		r["catalog_name"], r["is_builtin"] = o.parts[0], yesNo(o.parent == nil)
		r["arguments"] = o.leaf() + "(" + strings.Join(o.args, ", ") + ") RETURN VARCHAR"
	case o.typ.name == "USER":
		r["login_name"], r["display_name"], r["disabled"] = strings.ToUpper(o.leaf())+"@LOGIN.EXAMPLE.COM", o.leaf(), "false"
	case o.typ.name == "DATABASE":
		r["kind"], r["origin"] = cmp.Or(o.shared, "STANDARD"), ""
		if o.shared != "" {
			r["origin"] = "PROVIDER.ACCOUNT." + o.leaf()
		}
	case o.typ.name == "STAGE":
		r["type"] = "INTERNAL"
		if o.external {
			r["type"] = "EXTERNAL"
		}
	case o.typ.family == "TABLE":
		describeTable(o.typ, r)
	}
	return r
}

func describeTable(t *objectType, r row) {
	r["kind"] = "TABLE"
	if t.isView() {
		r["kind"] = "VIEW"
	}
	for _, word := range []string{"dynamic", "iceberg", "hybrid", "external", "event"} {
		r["is_"+word] = yesNo(t.name == strings.ToUpper(word)+" TABLE")
	}
	r["is_materialized"] = strconv.FormatBool(t.name == "MATERIALIZED VIEW")
}

func (x *session) describeRole(o *object, r row) {
	holders, held := map[string]int{}, map[string]int{}
	for to := range o.grants {
		if to.roles[o] {
			holders[to.typ.name]++
		}
	}
	for role := range o.roles {
		held[role.typ.name]++
	}
	r["is_default"], r["is_current"], r["is_inherited"] = "N", yesNo(o == x.current), yesNo(o != x.current && x.active[o])
	r["assigned_to_users"] = strconv.Itoa(holders["USER"])
	r["granted_to_roles"] = strconv.Itoa(holders["ROLE"])
	r["granted_to_database_roles"] = strconv.Itoa(holders["DATABASE ROLE"])
	r["granted_roles"] = strconv.Itoa(held["ROLE"])
	r["granted_database_roles"] = strconv.Itoa(held["DATABASE ROLE"])
}
