package importer

import (
	"cmp"
	"encoding/csv"
	"strings"

	"aclctl/pkg/acl"
)

// quoted spells names as the provider sends them: it quotes every part, so that
// "analyst" is not ANALYST.
func quoted(parts ...string) string {
	spelled := make([]string, len(parts))
	for i, part := range parts {
		spelled[i] = `"` + strings.ReplaceAll(strings.Trim(part, `"`), `"`, `""`) + `"`
	}
	return strings.Join(spelled, ".")
}

// qualified is quoted for a dotted name whose parts may have quotes already.
func qualified(name string) string {
	reader := csv.NewReader(strings.NewReader(name))
	reader.Comma = '.'
	parts, err := reader.Read()
	if err != nil || strings.ContainsAny(name, "\r\n") {
		return quoted(name)
	}
	return quoted(parts...)
}

// routine is qualified for a name with argument types, which stand after the
// last part's quotes or inside them.
func routine(name string) string {
	head, arguments, ok := strings.Cut(name, "(")
	if !ok {
		return qualified(name)
	}
	if strings.Count(head, `"`)%2 == 1 {
		head, arguments = head+`"`, strings.TrimSuffix(arguments, `"`)
	}
	return qualified(head) + "(" + arguments
}

func (r resource) snowflakeRole() {
	declared := role{accountRole, quoted(r.text("name"))}
	if r.instance.typ == "snowflake_database_role" {
		declared = role{databaseRole, quoted(r.text("database"), r.text("name"))}
	}
	r.declareRole(r.claimRole(declared, privilegesKey))
}

// subjectRole is the role that the resource grants, or grants to.
func (r resource) subjectRole() role {
	if name := r.text("database_role_name"); name != "" {
		return role{databaseRole, qualified(name)}
	}
	return role{accountRole, quoted(cmp.Or(r.text("account_role_name"), r.text("role_name")))}
}

const toShare = "aclctl does not manage grants to shares"

func (r resource) snowflakeMembership() {
	user, parent, sibling := r.text("user_name"), r.text("parent_role_name"), r.text("parent_database_role_name")
	switch {
	case user != "":
		r.grantRole(r.subjectRole(), "user:"+quoted(user))
	case parent != "":
		r.grantRole(r.subjectRole(), role{accountRole, quoted(parent)}.member())
	case sibling != "":
		r.grantRole(r.subjectRole(), role{databaseRole, qualified(sibling)}.member())
	case r.text("share_name") != "":
		r.lose(toShare)
	default:
		r.lose("it is for a sort of grantee that aclctl does not know")
	}
}

func (r resource) snowflakePrivileges() {
	subject, ok := r.snowflakeSubject()
	if !ok {
		r.lose("it is an inherited grant, or on a sort of object that aclctl does not know")
		return
	}
	privileges := r.texts("privileges")
	if r.flag("all_privileges") {
		privileges = []string{"ALL PRIVILEGES"}
	}
	if r.flag("strict_privilege_management") {
		r.differs("additive, because no mode is strict about one object alone; other privileges there show as undeclared")
	}
	r.grantPrivileges(r.subjectRole(), subject, privileges...)
}

func (r resource) grantPrivileges(to role, subject string, privileges ...string) {
	if r.flag("with_grant_option") {
		for i := range privileges {
			privileges[i] += " WITH GRANT OPTION"
		}
	}
	c := r.claimRole(to, privilegesKey)
	c.give(subject, privileges...)
	if len(c.entries) > 0 && acl.HasWildcard(subject) && !r.flag("always_apply") {
		r.note(Differs, "ON ALL became %q, which also reaches objects made since Terraform granted it; the first plan shows them", c.entries[0].Subject)
	}
}

func (r resource) snowflakeSubject() (subject string, ok bool) {
	account, _ := r.block("on_account_object")
	schema, _ := r.block("on_schema")
	object, _ := r.block("on_schema_object")
	all, onAll := object.block("all")
	future, onFuture := object.block("future")
	literal := func(a attributes, name string) string { return acl.Escape(quoted(a.text(name))) }
	switch typ := object.text("object_type"); {
	case r.flag("on_account"):
		return "account", true
	case r.text("on_database") != "":
		return "database " + literal(r.attributes, "on_database"), true
	case account.text("object_name") != "":
		return account.text("object_type") + " " + literal(account, "object_name"), true
	case schema.text("schema_name") != "":
		return "schema " + acl.Escape(qualified(schema.text("schema_name"))), true
	case schema.text("all_schemas_in_database") != "":
		return container{"database", literal(schema, "all_schemas_in_database")}.every("schema"), true
	case schema.text("future_schemas_in_database") != "":
		return container{"database", literal(schema, "future_schemas_in_database")}.future("schemas"), true
	case isRoutine(typ):
		return typ + " " + acl.Escape(routine(object.text("object_name"))), true
	case typ != "":
		return typ + " " + acl.Escape(qualified(object.text("object_name"))), true
	case onAll:
		return containerOf(all).every(singularOf(all.text("object_type_plural"))), true
	case onFuture:
		return containerOf(future).future(future.text("object_type_plural")), true
	}
	return "", false
}

func isRoutine(typ string) bool {
	typ = strings.ToLower(typ)
	return strings.HasSuffix(typ, "function") || typ == "procedure"
}

func singularOf(plural string) string {
	if stem, ok := strings.CutSuffix(strings.ToLower(plural), "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(strings.ToLower(plural), "s")
}

func containerOf(block attributes) container {
	if schema := block.text("in_schema"); schema != "" {
		return container{"schema", acl.Escape(qualified(schema))}
	}
	return container{"database", acl.Escape(quoted(block.text("in_database")))}
}
