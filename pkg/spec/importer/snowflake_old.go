package importer

import (
	"strings"

	"aclctl/pkg/acl"
)

// An objectGrant is one of the resources with which the Snowflake provider gave
// one privilege to many roles, until its release 0.93.
type objectGrant struct {
	typ string
	// field is the attribute with the object's own name, and parts the number
	// of parts in its full name.
	field string
	parts int
}

var objectGrants = func() map[string]objectGrant {
	grants := map[string]objectGrant{"snowflake_resource_monitor_grant": {"resource monitor", "monitor_name", 1}}
	for parts, types := range []string{
		"account",
		"database failover_group integration user warehouse",
		"schema",
		"external_table file_format function masking_policy materialized_view pipe procedure row_access_policy sequence stage stream table tag task view",
	} {
		for typ := range strings.FieldsSeq(types) {
			grants["snowflake_"+typ+"_grant"] = objectGrant{strings.ReplaceAll(typ, "_", " "), typ + "_name", parts}
		}
	}
	return grants
}()

func (r resource) snowflakeObjectGrant() {
	roles, shares := r.texts("roles"), r.texts("shares")
	if len(shares) > 0 {
		r.lose(toShare)
	} else if len(roles) == 0 {
		r.lose(emptyInState)
	}
	subject := objectGrants[r.instance.typ].subject(r.attributes)
	for _, name := range roles {
		r.grantPrivileges(role{accountRole, quoted(name)}, subject, r.text("privilege"))
	}
	if !r.lost && !r.flag("enable_multiple_grants") && !r.flag("on_future") && !r.flag("on_all") {
		r.differs("additive, while Terraform also took this privilege from all other roles; no mode does just that")
	}
}

func (g objectGrant) subject(a attributes) string {
	database, schema := a.text("database_name"), a.text("schema_name")
	in := container{"database", acl.Escape(quoted(database))}
	if g.parts == 3 && schema != "" {
		in = container{"schema", acl.Escape(quoted(database, schema))}
	}
	switch {
	case g.parts == 0:
		return g.typ
	case a.flag("on_future"):
		return in.future(g.typ + "s")
	case a.flag("on_all"):
		return in.every(g.typ)
	}
	name := quoted(append([]string{database, schema}[:g.parts-1], a.text(g.field))...)
	if isRoutine(g.typ) {
		types := a.texts("argument_data_types")
		if len(types) == 0 {
			for _, argument := range a.blocks("arguments") {
				types = append(types, argument.text("type"))
			}
		}
		name += "(" + strings.Join(types, ", ") + ")"
	}
	return g.typ + " " + acl.Escape(name)
}

func (r resource) snowflakeRoleGrants() {
	users, roles := r.texts("users"), r.texts("roles")
	if len(users)+len(roles) == 0 {
		r.lose(emptyInState)
	}
	for _, name := range users {
		r.grantRole(r.subjectRole(), "user:"+quoted(name))
	}
	for _, name := range roles {
		r.grantRole(r.subjectRole(), role{accountRole, quoted(name)}.member())
	}
}
