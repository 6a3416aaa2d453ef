package snowflake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const grantColumns = "created_on privilege granted_on name granted_to grantee_name grant_option granted_by " +
	"is_inherited inherited_from inherited_from_database inherited_from_schema"

func timestamp(serial int) string { return strconv.Itoa(1_700_000_000+serial) + ".000000000" }

func (x *session) showGrants() table {
	var columns string
	var grants []*grant
	switch {
	case x.accept("TO"):
		to := x.find(x.principal())
		columns, grants = grantColumns, fanOut(to.grantsTo())
		if to.typ.name == "USER" {
			columns += " role expires_on"
		}
	case x.accept("OF"):
		x.require(x.atRole())
		columns = "created_on role granted_to grantee_name granted_by expires_on"
		grants = slices.DeleteFunc(x.find(x.principal()).grantsOn(), func(g *grant) bool { return !g.isMembership() })
	default:
		x.expect("ON")
		columns, grants = grantColumns+" granted_by_role_type", x.findVisible(x.ref(x.objectType(singulars))).grantsOn()
	}
	return x.grantTable(columns, slices.DeleteFunc(grants, func(g *grant) bool { return g.on.scope == "FUTURE" }))
}

func (x *session) showFutureGrants() table {
	var grants []*grant
	if x.accept("TO") {
		x.require(x.atRole())
		grants = x.find(x.principal()).grantsTo()
	} else {
		x.expect("IN")
		in := x.findVisible(x.container())
		for _, t := range objectTypes {
			if scope := x.objects[scopeKey("FUTURE", t.name, in)]; scope != nil {
				grants = append(grants, scope.grantsOn()...)
			}
		}
	}
	grants = slices.DeleteFunc(grants, func(g *grant) bool { return g.on.scope != "FUTURE" })
	return x.grantTable("created_on privilege grant_on name grant_to grantee_name grant_option", grants)
}

// fanOut adds the row that IMPORTED PRIVILEGES shows for each shared object.
func fanOut(grants []*grant) []*grant {
	for _, g := range grants {
		if g.privilege != "IMPORTED PRIVILEGES" {
			continue
		}
		for _, o := range g.on.inside(3, func(o *object) bool { return !o.typ.isRole() }) {
			grants = append(grants, &grant{privilege: o.sharedPrivilege(), on: o, to: g.to, by: g.by, serial: g.serial})
		}
	}
	return grants
}

func (o *object) sharedPrivilege() string {
	if o.typ.family == "TABLE" {
		return "SELECT"
	}
	return "USAGE"
}

func (x *session) grantTable(columns string, grants []*grant) table {
	limit := len(grants)
	if x.accept("LIMIT") {
		limit = x.number()
	}
	x.end()
	result := table{columns: strings.Fields(columns)}
	for _, g := range grants {
		visible := x.manages || x.active[g.to] || g.on != x.account && x.sees(g.on)
		if visible && len(result.rows) < limit {
			result.rows = append(result.rows, x.grantRow(g))
		}
	}
	shuffle(x.quirks.Shuffle, result.rows)
	return result
}

// grantRow has the cells of every form of SHOW GRANTS.
func (x *session) grantRow(g *grant) row {
	r := make(row, 14)
	r["created_on"], r["privilege"], r["grant_option"] = timestamp(g.serial), g.privilege, strconv.FormatBool(g.option)
	r["granted_on"], r["name"] = x.shownType(g.on), x.shownName(g.on)
	r["granted_to"], r["grantee_name"] = g.to.typ.shown, x.granteeName(g.to)
	r["granted_by"], r["granted_by_role_type"], r["is_inherited"] = "", "", "false"
	if g.by != nil {
		r["granted_by"], r["granted_by_role_type"] = g.by.key.name, g.by.typ.shown
	}
	if g.privilege == "IMPORTED PRIVILEGES" {
		r["privilege"] = "USAGE"
	}
	if g.isMembership() {
		r["role"] = g.on.key.name
	}
	if g.expires {
		r["expires_on"] = timestamp(2_000_000_000)
	}
	switch g.on.scope {
	case "FUTURE":
		r["grant_on"], r["grant_to"] = g.on.typ.shown, g.to.typ.shown
		r["name"] = g.on.key.name + ".<" + g.on.typ.shown + ">"
	case "INHERITED":
		r["name"], r["is_inherited"], r["inherited_from"] = "", "true", g.on.parent.typ.name
		r["inherited_from_database"] = quote(g.on.parts[0])
		if len(g.on.parts) == 2 {
			r["inherited_from_schema"] = quote(g.on.parts[1])
		}
	}
	return r
}

func (x *session) shownType(o *object) string {
	switch {
	case o.shared == "APPLICATION":
		return o.shared
	case o.scope == "" && (o.typ.name == "ICEBERG TABLE" || o.typ.isView() && x.quirks.Before202606):
		return "TABLE"
	}
	return o.typ.shown
}

func (x *session) shownName(o *object) string {
	if o == x.account {
		return Locator
	}
	if !o.typ.isRoutine() || o.scope != "" {
		return o.key.name
	}
	args, returns := slices.Clone(o.args), ""
	if !x.quirks.BareSignatures {
		returns = ":VARCHAR(16777216)"
		for i, arg := range args {
			args[i] = fmt.Sprintf("ARG%d %s", i+1, arg)
		}
	}
	return o.parent.key.name + "." + quote(o.leaf()+"("+strings.Join(args, ", ")+")"+returns)
}

func (x *session) granteeName(o *object) string {
	switch {
	case o.typ.name == "DATABASE ROLE" && x.quirks.Before202606:
		return o.key.name
	case x.quirks.BareGrantees:
		return o.leaf()
	}
	return quote(o.leaf())
}
