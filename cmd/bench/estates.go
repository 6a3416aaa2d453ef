//go:build unix

package main

import (
	"fmt"
	"strings"

	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
)

// Each builder fills a service and writes its spec. As a rule, one object in
// ten lacks something that the spec declares.

const (
	specFile        = "acl.yaml"
	specHead        = "version: 1\nbackend: %s\nresources:\n"
	tableEntry      = "  - table: %q\n    grants:\n      analysts: [SELECT]\n      auditors: [SELECT]\n      engineers: [MODIFY]\n"
	tablesPerSchema = 100
)

// tableGrants are those of tableEntry.
var tableGrants = [][2]string{{"analysts", "SELECT"}, {"auditors", "SELECT"}, {"engineers", "MODIFY"}}

func lacking(i int) bool { return i%10 == 0 }

func schemaName(i int) string { return fmt.Sprintf("c%d.s%d", i/10_000, i/tablesPerSchema) }
func tableName(i int) string  { return fmt.Sprintf("%s.t%06d", schemaName(i), i) }

func (w *world) addGroups() {
	for _, grant := range tableGrants {
		w.Databricks.AddGroup(grant[0])
	}
}

func (w *world) addTables(n int) {
	w.addGroups()
	for i := range n {
		w.Unity.Add(unity.Object{Kind: unity.Table, Name: tableName(i)})
		for g, grant := range tableGrants {
			if g > 0 || !lacking(i) {
				w.Unity.Grant(unity.Table, tableName(i), grant[0], grant[1])
			}
		}
	}
}

// tablesAs declares the tables by one entry for every so many.
func tablesAs(every int, name func(i int) string) func(*world, int) {
	return func(w *world, n int) {
		w.addTables(n)
		w.write(specFile, specHead, "databricks-uc")
		for i := 0; i < n; i += every {
			w.write(specFile, tableEntry, name(i))
		}
	}
}

var (
	namedTables   = tablesAs(1, tableName)
	oneWildcard   = tablesAs(1<<30, func(int) string { return "*.*.*" })
	manyWildcards = tablesAs(10, func(i int) string { return fmt.Sprintf("%s.t%05d*", schemaName(i), i/10) })
	wideWildcards = tablesAs(10, func(i int) string { return fmt.Sprintf("*.*.t%05d*", i/10) })
)

func smallFiles(w *world, n int) {
	const tablesPerFile = 50
	w.addTables(n * tablesPerFile)
	for i := range n * tablesPerFile {
		name := fmt.Sprintf("acl/%d.yaml", i/tablesPerFile)
		if i%tablesPerFile == 0 {
			w.write(name, specHead, "databricks-uc")
		}
		w.write(name, tableEntry, tableName(i))
	}
}

func crowdedCatalog(w *world, n int) {
	w.Unity.Add(unity.Object{Kind: unity.Catalog, Name: "shop"})
	w.write(specFile, specHead+"  - catalog: shop\n    grants:\n", "databricks-uc")
	for i := range n {
		group := w.Databricks.AddGroup(fmt.Sprint("team", i)).Name
		w.write(specFile, "      %s: [SELECT]\n", group)
		if !lacking(i) {
			w.Unity.Grant(unity.Catalog, "shop", group, "SELECT")
		}
	}
}

func namedJobs(w *world, n int) {
	w.addGroups()
	owner := w.Databricks.AddUser("ann@example.com").Name
	w.write(specFile, specHead, "databricks-workspace")
	for i := range n {
		grants := workspace.Grants{owner: "IS_OWNER", "engineers": "CAN_MANAGE"}
		if !lacking(i) {
			grants["analysts"] = "CAN_VIEW"
		}
		w.Workspace.Add(workspace.Jobs, fmt.Sprint("job", i), grants)
		w.write(specFile, "  - job: job%d\n    grants: {analysts: CAN_VIEW, engineers: CAN_MANAGE}\n", i)
	}
}

// cloudRoles spreads n rules over roles of 600. The first rule is the one that is lacking.
func cloudRoles(w *world, n int) {
	perRole := min(n, 600)
	for r := range perRole {
		w.CloudStack.AddAPI(fmt.Sprint("manageThing", r), cloudstack.User)
	}
	w.write(specFile, specHead, "cloudstack")
	for i := range n / perRole {
		w.write(specFile, "  - role: team%d\n    type: User\n    rules:\n", i)
		var rules []cloudstack.Rule
		for r := range perRole - 1 {
			rules = append(rules, cloudstack.Allow(fmt.Sprint("manageThing", r)))
			w.write(specFile, "      - allow: manageThing%d\n", r)
		}
		w.write(specFile, "      - deny: \"*\"\n")
		if lacking(i) {
			rules = rules[1:]
		}
		w.CloudStack.AddRole(cloudstack.Role{Name: fmt.Sprint("team", i), Type: cloudstack.User}, append(rules, cloudstack.Deny("*"))...)
	}
}

func crowdedRole(w *world, n int) {
	w.write(specFile, specHead+"  - role: team\n    rules:\n", "cloudstack")
	var rules []cloudstack.Rule
	for i := range n {
		rules = append(rules, cloudstack.Allow(fmt.Sprint("manageThing", i)))
		if w.CloudStack.AddAPI(rules[i].Pattern); i%2 == 0 {
			w.write(specFile, "      - allow: %s\n", rules[i].Pattern)
		}
	}
	w.CloudStack.AddRole(cloudstack.Role{Name: "team", Type: cloudstack.User}, rules...)
}

// snowflakeRoles spreads n grants over roles of 125, each with one member.
func snowflakeRoles(w *world, n int) {
	perRole := min(n, 125)
	w.Snowflake.Create("USER", "ANN")
	w.write(specFile, specHead, "snowflake")
	for i := range n / perRole {
		role := fmt.Sprint("TEAM", i)
		w.Snowflake.Create("ROLE", role)
		w.Snowflake.MustExec("GRANT ROLE " + role + " TO USER ANN")
		w.write(specFile, "  - role: %s\n    members: [user:ANN]\n    privileges:\n", role)
		for t := range perRole {
			table := fmt.Sprintf("RAW.S%d.T%d", i%40, t)
			if i < 40 {
				w.Snowflake.Create("TABLE", table)
			}
			if t > 0 || !lacking(i) {
				w.Snowflake.MustExec("GRANT SELECT ON TABLE " + table + " TO ROLE " + role)
			}
			w.write(specFile, "      table %s: [SELECT]\n", table)
		}
	}
}

func terraformState(w *world, n int) {
	resources := make([]string, n)
	for i := range resources {
		resources[i] = fmt.Sprintf(`{"mode": "managed", "type": "databricks_grants", "name": "t%d", "provider": "provider[\"databricks/databricks\"]",
			"instances": [{"attributes": {"id": "table/%[2]s", "table": %[2]q, "grant": [{"principal": "analysts", "privileges": ["SELECT"]}]}}]}`, i, tableName(i))
	}
	w.write("state.json", `{"version": 4, "resources": [%s]}`, strings.Join(resources, ",\n"))
}

func permifrostRoles(w *world, n int) {
	w.write("roles.yml", "version: \"1.0\"\ndatabases:\n  - raw: {shared: no}\nroles:\n")
	for i := range n {
		w.write("roles.yml", "  - team%d:\n      privileges:\n        databases: {read: [raw]}\n        schemas: {read: [raw.s%[1]d]}\n        tables: {read: [raw.s%[1]d.*]}\n", i)
	}
}
