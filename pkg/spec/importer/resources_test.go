package importer_test

import (
	"strings"
	"testing"

	"aclctl/pkg/spec/importer"
)

func permissions(name, object string, entries ...string) string {
	for i, entry := range entries {
		words := strings.Fields(entry)
		entries[i] = `{"` + words[0] + `_name": "` + words[1] + `", "permission_level": "` + words[2] + `"}`
	}
	return one("databricks_permissions."+name, object+`, "access_control": [`+strings.Join(entries, ",")+`]`)
}

func TestDatabricks(t *testing.T) {
	cluster := permissions("c", `"cluster_id": "01-ab"`, "group ops CAN_RESTART")
	runStateCases(t, []stateCase{{
		name: "names are literal and folded",
		state: []string{one("databricks_grants.v", `"view": "C.s.a*${x}", "table": null, "schema": "",
			"grant": [{"principal": "user:ops", "privileges": ["select", "NEWER THING"]}, {"principal": "Ann@X.com", "privileges": ["SELECT"]}]`)},
		spec:  []string{`table:c.s.a\*${x} authoritative [ann@x.com=SELECT; group:user:ops=NEWER_THING,SELECT]`},
		whole: []string{"databricks_grants.v"},
	}, {
		name:    "a privilege that is left out is not revoked",
		state:   []string{one("databricks_grants.g", `"catalog": "c", "grant": [{"principal": "ops", "privileges": ["USAGE", "SELECT"]}]`)},
		spec:    []string{"catalog:c additive [ops=SELECT]"},
		notices: []string{"catalog:c is additive, so that", "not imported: USAGE for ops"},
	}, {
		name:    "an empty list is not an order to revoke all",
		state:   []string{one("databricks_grants.g", `"catalog": "c", "grant": []`), permissions("p", `"job_id": "1"`)},
		notices: []string{"lists no entries", "lists no entries"},
	}, {
		name: "two metastores are not both current",
		state: []string{
			one("databricks_grant.a", `"metastore": "1", "principal": "a", "privileges": ["CREATE_CATALOG"]`),
			one("databricks_grant.b", `"metastore": "2", "principal": "b", "privileges": ["CREATE_CATALOG"]`),
		},
		notices: []string{"more than one object", "more than one object"},
	}, {
		name: "a path and an id of one object",
		state: []string{
			permissions("a", `"directory_id": "7"`, "group ops CAN_READ", "user svc CAN_RUN"),
			permissions("b", `"repo_path": "/Workspace/r", "id": "/repos/7"`, "group ops CAN_EDIT"),
		},
		spec:  []string{"git_folder:/r authoritative [ops=CAN_EDIT; user:svc=CAN_RUN]"},
		whole: []string{"databricks_permissions.a", "databricks_permissions.b"},
	}, {
		name:  "an owner alone still leaves no other entry",
		state: []string{permissions("j", `"job_id": "1"`, "user ann@x.com IS_OWNER")},
		spec:  []string{"job:{id: 1} authoritative owner ann@x.com []"},
		whole: []string{"databricks_permissions.j"},
	}, {
		name: "owners and levels that conflict",
		state: []string{
			permissions("a", `"sql_endpoint_id": "w"`, "user ann@x.com IS_OWNER", "group ops CAN_VIEW", "group bi CAN_USE"),
			permissions("b", `"sql_endpoint_id": "w"`, "user ben@x.com IS_OWNER", "group ops CAN_USE"),
		},
		spec:    []string{"warehouse:{id: w} additive [bi=CAN_USE]"},
		notices: []string{"CAN_VIEW for ops", "the owner ann@x.com", "is additive", "CAN_USE for ops", "the owner ben@x.com", "is additive"},
	}, {
		name:  "Terraform's hidden entry is left alone",
		state: []string{cluster, permissions("j", `"job_id": "1"`, "group ops CAN_VIEW")},
		spec:  []string{"cluster:{id: 01-ab} authoritative keep_caller [ops=CAN_RESTART]", "job:{id: 1} authoritative [ops=CAN_VIEW]"},
		whole: []string{"databricks_permissions.c", "databricks_permissions.j"},
	}, {
		name: "tokens, passwords and secrets",
		state: []string{
			permissions("t", `"authorization": "tokens"`, "group ops CAN_USE"), permissions("p", `"authorization": "passwords"`, "group ops CAN_USE"),
			one("databricks_secret_acl.a", `"scope": "s", "principal": "ops", "permission": "READ"`),
			one("databricks_secret_acl.b", `"scope": "s", "principal": "bi", "permission": "WRITE"`),
		},
		spec:    []string{"secret_scope:s per-principal [bi=WRITE; ops=READ]", "tokens:workspace authoritative [ops=CAN_USE]"},
		notices: []string{"databricks_permissions.p: not imported"},
		whole:   []string{"databricks_permissions.t", "databricks_secret_acl.a", "databricks_secret_acl.b"},
	}})
}

func rules(name, more string, entries ...string) string {
	for i, entry := range entries {
		verdict, rule, _ := strings.Cut(entry, " ")
		entries[i] = `{"permission": "` + verdict + `", "rule": "` + rule + `"}`
	}
	return one("cloudstack_role_permission."+name, more+`"role_id": "1", "permission": [`+strings.Join(entries, ",")+`]`)
}

func TestCloudStack(t *testing.T) {
	const exact, stays = `"authoritative": true,`, "cloudstack_role: the spec names these roles, but they stay"
	role := one("cloudstack_role.r", `"id": "1", "name": "Ops", "type": "User"`)
	lookedUp := block("cloudstack_role.r", `"mode": "data",`, `{"attributes": {"id": "1", "name": "Ops", "type": "User"}}`)
	runStateCases(t, []stateCase{{
		name:    "rules keep their order and their mode",
		state:   []string{role, rules("p", exact, "deny listUsers", "allow list*", "deny *")},
		spec:    []string{"role:Ops User authoritative [listUsers=deny; list*=allow; *=deny]"},
		notices: []string{stays},
		whole:   []string{"cloudstack_role_permission.p"},
	}, {
		name:    "a role without rules",
		state:   []string{role},
		spec:    []string{"role:Ops User additive []"},
		notices: []string{stays},
	}, {
		name:    "a role without a name",
		state:   []string{rules("p", "", "allow list*")},
		notices: []string{"does not have the name of its role"},
	}, {
		name: "lists whose order decides nothing",
		state: []string{lookedUp, rules("a", exact, "allow list*"),
			one("cloudstack_role_permission.b", `"role_id": "1", "rule": "delete*", "permission": "deny", "description": "why"`), rules("c", "", "allow LIST*")},
		spec:    []string{"role:Ops User additive [list*=allow; delete*=deny why]"},
		notices: []string{"the weaker mode wins"},
		whole:   []string{"cloudstack_role_permission.a", "cloudstack_role_permission.b", "cloudstack_role_permission.c"},
	}, {
		name:    "lists whose order matters",
		state:   []string{role, rules("a", exact, "allow list*"), rules("b", exact, "deny *Users")},
		spec:    []string{"role:Ops User additive []"},
		notices: []string{stays, "order matters", "order matters"},
	}, {
		name:    "no allow goes without the deny before it",
		state:   []string{lookedUp, rules("a", exact, "deny list_Users", "allow *")},
		notices: []string{`rule "list_Users"`},
	}})
}

func TestSnowflakeSubjects(t *testing.T) {
	const current, selects = "snowflake_grant_privileges_to_account_role", `"account_role_name": "\"R\"", "privileges": ["SELECT"], `
	const uses, old = `"account_role_name": "R", "privileges": ["USAGE"], `, `"roles": ["R"], "enable_multiple_grants": true, `
	for _, c := range [][3]string{
		{current, `"account_role_name": "R", "privileges": ["EXECUTE TASK"], "on_account": true, "with_grant_option": true`, "account=EXECUTE TASK WITH GRANT OPTION"},
		{current, uses + `"on_account_object": [{"object_type": "WAREHOUSE", "object_name": "w.h*"}]`, `warehouse "w.h\*"=USAGE`},
		{current, uses + `"on_schema": [{"schema_name": "\"D\".\"s.1\""}]`, `schema D."s.1"=USAGE`},
		{current, uses + `"on_schema": [{"all_schemas_in_database": "D"}]`, "schema D.*=USAGE"},
		{current, uses + `"on_schema": [{"future_schemas_in_database": "D"}]`, "future schemas in database D=USAGE"},
		{current, selects + `"on_schema_object": [{"object_type": "VIEW", "object_name": "D.S.v", "all": [], "future": []}]`, `table D.S."v"=SELECT`},
		{current, uses + `"on_schema_object": [{"object_type": "FUNCTION", "object_name": "\"D\".\"S\".\"F\"(INT, STRING)"}]`, "function D.S.F(NUMBER, VARCHAR)=USAGE"},
		{current, uses + `"on_schema_object": [{"object_type": "PROCEDURE", "object_name": "\"D\".\"S\".\"P(VARCHAR)\""}]`, "procedure D.S.P(VARCHAR)=USAGE"},
		{current, selects + `"on_schema_object": [{"all": [{"object_type_plural": "TABLES", "in_schema": "D.S"}]}]`, "table D.S.* (tables only)=SELECT"},
		{current, selects + `"on_schema_object": [{"all": [{"object_type_plural": "VIEWS", "in_database": "D"}]}]`, "table D.*.* (views only)=SELECT"},
		{current, `"account_role_name": "R", "privileges": ["APPLY"], "on_schema_object": [{"all": [{"object_type_plural": "MASKING POLICIES", "in_schema": "D.S"}]}]`, "masking policy D.S.*=APPLY"},
		{current, selects + `"on_schema_object": [{"future": [{"object_type_plural": "DYNAMIC TABLES", "in_schema": "D.S"}]}]`, "future dynamic tables in schema D.S=SELECT"},
		{"snowflake_grant_privileges_to_role", `"role_name": "R", "privileges": ["AUDIT"], "on_account": true`, "account=AUDIT"},
		{"snowflake_account_grant", old + `"privilege": "AUDIT"`, "account=AUDIT"},
		{"snowflake_database_grant", old + `"privilege": "USAGE", "database_name": "d"`, `database "d"=USAGE`},
		{"snowflake_resource_monitor_grant", old + `"privilege": "MONITOR", "monitor_name": "M"`, "resource monitor M=MONITOR"},
		{"snowflake_schema_grant", old + `"privilege": "USAGE", "database_name": "D", "schema_name": "S"`, "schema D.S=USAGE"},
		{"snowflake_schema_grant", old + `"privilege": "USAGE", "database_name": "D", "on_all": true`, "schema D.*=USAGE"},
		{"snowflake_table_grant", old + `"privilege": "SELECT", "database_name": "D", "on_future": true`, "future tables in database D=SELECT"},
		{"snowflake_file_format_grant", old + `"privilege": "USAGE", "database_name": "D", "schema_name": "S", "file_format_name": "F"`, "file format D.S.F=USAGE"},
		{"snowflake_function_grant", old + `"privilege": "USAGE", "database_name": "D", "schema_name": "S", "function_name": "F", "argument_data_types": ["int"]`, "function D.S.F(NUMBER)=USAGE"},
		{"snowflake_procedure_grant", old + `"privilege": "USAGE", "database_name": "D", "schema_name": "S", "procedure_name": "P", "arguments": [{"name": "a", "type": "text"}]`, "procedure D.S.P(VARCHAR)=USAGE"},
	} {
		r, err := importer.Terraform(drivers, stateOf(one(c[0]+".g", c[1])), importer.TerraformOptions{})
		if err != nil {
			t.Fatal(err)
		}
		same(t, c[1], digest(t, r), []string{"role:R additive [" + c[2] + "]"})
		same(t, c[1], r.Whole, []string{c[0] + ".g"})
	}
}

func TestSnowflake(t *testing.T) {
	const toRole = "snowflake_grant_privileges_to_account_role"
	runStateCases(t, []stateCase{{
		name: "roles and members keep their case",
		state: []string{
			one("snowflake_account_role.r", `"name": "analyst"`), one("snowflake_database_role.d", `"database": "D", "name": "R"`),
			one("snowflake_grant_account_role.u", `"role_name": "analyst", "user_name": "Ann.B@x.com"`),
			one("snowflake_role_grants.old", `"role_name": "analyst", "users": ["Ann.B@x.com"], "roles": ["SYSADMIN"]`),
			one("snowflake_grant_database_role.p", `"database_role_name": "\"D\".\"R\"", "parent_database_role_name": "D.P"`),
			one("snowflake_grant_privileges_to_database_role.g", `"database_role_name": "D.R", "on_database": "D", "privileges": ["MONITOR"]`),
		},
		spec: []string{`role:"analyst" additive [role:SYSADMIN; user:"Ann.B@x.com"]`, `role:"analyst" additive []`,
			"database_role:D.R additive [database_role:D.P]", "database_role:D.R additive [database D=MONITOR]"},
		notices: []string{"snowflake_account_role: the spec names", "snowflake_database_role: the spec names"},
		whole:   []string{"snowflake_grant_account_role.u", "snowflake_grant_database_role.p", "snowflake_grant_privileges_to_database_role.g", "snowflake_role_grants.old"},
	}, {
		name: "what a spec cannot say",
		state: []string{
			one("snowflake_database_grant.a", `"database_name": "D", "privilege": "USAGE", "roles": ["R"], "shares": ["S"]`),
			one("snowflake_database_grant.b", `"database_name": "D", "privilege": "OWNERSHIP", "roles": ["O"]`),
			one("snowflake_grant_database_role.c", `"database_role_name": "D.R", "share_name": "S"`),
			one(toRole+".d", `"account_role_name": "R", "all_privileges": true, "on_account": true`),
			one(toRole+".e", `"account_role_name": "R", "privileges": ["USAGE"], "on_schema": [{"inherited": [{"in_account": true}]}]`),
			one(toRole+".f", `"account_role_name": "R", "privileges": ["USAGE"], "on_schema_object": [{"object_type": "GATEWAY", "object_name": "D.S.G"}]`),
		},
		spec:    []string{"role:R additive [database D=USAGE]"},
		notices: []string{"shares", "OWNERSHIP", "shares", "ALL PRIVILEGES", "inherited", "GATEWAY"},
	}, {
		name: "what a spec says with another reach",
		state: []string{
			one("snowflake_database_grant.a", `"database_name": "D", "privilege": "USAGE", "roles": ["R"]`),
			one("snowflake_grant_account_role.b", `"role_name": "PUBLIC", "user_name": "U"`),
			one(toRole+".c", `"account_role_name": "R", "privileges": ["USAGE"], "strict_privilege_management": true, "on_schema": [{"all_schemas_in_database": "D"}]`),
		},
		spec:    []string{"role:R additive [database D=USAGE; schema D.*=USAGE]"},
		notices: []string{"from all other roles", "PUBLIC", "ON ALL became", "no mode is strict"},
		whole:   []string{"snowflake_database_grant.a", "snowflake_grant_account_role.b", toRole + ".c"},
	}})
}
