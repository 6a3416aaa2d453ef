package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/snowflake"
)

// An auditObject is a kind, a name, and the values worth granting and asking for.
type auditObject struct{ kind, name, values string }

func (o auditObject) String() string { return o.kind + ":" + o.name }

func (o auditObject) draw(t *rapid.T) string { return auditPick(t, strings.Split(o.values, ",")...) }

func auditAgree(t *rapid.T, what string, got, want bool, answer auditAnswer) {
	if got != want {
		t.Fatalf("%s: aclctl says %v, the service %v\n%+v", what, got, want, answer.Access)
	}
}

// auditBothWays requires access to give a principal the rows that who-can does.
func auditBothWays(t *rapid.T, w *world, principal, backend string, o auditObject) {
	who := w.ask("who-can", backend+"/"+o.String()).of(principal)
	access := slices.DeleteFunc(w.ask("access", principal, backend+"/"+o.String()).of(principal), func(row string) bool {
		return !strings.HasPrefix(row, o.String()+"|")
	})
	if !slices.Equal(who, access) {
		t.Fatalf("who-can has %q, but access has %q", who, access)
	}
}

var auditUnityObjects = []auditObject{
	{"catalog", "c", "USE_CATALOG,USE_SCHEMA,SELECT,MODIFY,READ_VOLUME,ALL_PRIVILEGES,MANAGE,EXTERNAL_USE_SCHEMA"},
	{"schema", "c.s", "USE_SCHEMA,SELECT,MODIFY,READ_VOLUME,ALL_PRIVILEGES,MANAGE,EXTERNAL_USE_SCHEMA"},
	{"schema", "c.z", "USE_SCHEMA,SELECT"},
	{"table", "c.s.t", "SELECT,MODIFY,ALL_PRIVILEGES,MANAGE,READ_METADATA"},
	{"table", "c.z.t", "SELECT,MODIFY"},
	{"volume", "c.s.v", "READ_VOLUME,ALL_PRIVILEGES,MANAGE"},
	{"external_location", "l", "READ_FILES,ALL_PRIVILEGES,EXTERNAL_USE_LOCATION,MANAGE,READ_METADATA"},
}

func auditUnity(t *rapid.T, w *world) (grantees []string) {
	auditPeople(t, w)
	grantees = slices.Concat(auditUsers, auditGroups, []string{databricks.AccountUsers})
	w.Databricks.AddGroup("stewards", databricks.Admin, auditPick(t, slices.Concat(auditUsers, auditGroups)...))
	w.Unity.SetOwner(unity.Metastore, unity.MetastoreID, "stewards")
	w.Unity.Grant(unity.Metastore, unity.MetastoreID, auditPick(t, grantees...), auditPick(t, "READ_METADATA", "CREATE_CATALOG"))
	for _, o := range auditUnityObjects {
		w.Unity.Add(unity.Object{Kind: unity.Kind(o.kind), Name: o.name, Owner: auditPick(t, append([]string{databricks.Admin}, grantees[:7]...)...)})
		auditTimes(t, 1, 4, func() { w.Unity.Grant(unity.Kind(o.kind), o.name, auditPick(t, grantees...), o.draw(t)) })
	}
	return grantees
}

func TestWhoCanAgreesWithUnityCatalog(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		auditUnity(t, w)
		for _, o := range auditUnityObjects {
			kind, privilege := unity.Kind(o.kind), o.draw(t)
			answer := w.ask("who-can", "databricks-uc/"+o.String(), privilege)
			for _, user := range append([]string{databricks.Admin}, auditUsers...) {
				what := fmt.Sprint(user, " ", privilege, " on ", o)
				can, holds := w.Unity.Can(user, kind, o.name, privilege), w.Unity.Holds(user, kind, o.name, privilege)
				// The service shows grants to READ_METADATA without the USE privileges.
				auditAgree(t, what, answer.has(user, o.String(), "yes"), can || (holds && privilege == "READ_METADATA"), answer)
				auditAgree(t, what+", usable or not", answer.has(user, o.String()), can || holds, answer)
			}
		}
		auditBothWays(t, w, auditPick(t, auditUsers...), "databricks-uc", auditPick(t, auditUnityObjects...))
	})
}

const auditTreeLevels = "CAN_READ,CAN_RUN,CAN_EDIT,CAN_MANAGE"

var auditWorkspaceObjects = []auditObject{
	{"directory", "/a", auditTreeLevels}, {"directory", "/a/b", auditTreeLevels}, {"notebook", "/a/b/n", auditTreeLevels},
	{"experiment", "/a/e", "CAN_READ,CAN_EDIT,CAN_MANAGE"}, {"dashboard", "d", auditTreeLevels},
	{"job", "j", "CAN_VIEW,CAN_MANAGE_RUN,CAN_MANAGE"}, {"warehouse", "w", "CAN_VIEW,CAN_USE,CAN_MONITOR,CAN_MANAGE"},
	{"serving_endpoint", "e", "CAN_VIEW,CAN_QUERY,CAN_MANAGE"}, {"secret_scope", "s", "READ,WRITE,MANAGE"},
}

func auditWorkspace(t *rapid.T, w *world) (refs []workspace.Ref, grantees []string) {
	auditPeople(t, w)
	grantees = slices.Concat(auditUsers, auditGroups, []string{databricks.Users})
	if rapid.Bool().Draw(t, "more admins") {
		w.Databricks.AddMembers(databricks.Admins, auditPick(t, grantees[:7]...))
	}
	w.Workspace.Grant(auditPick(t, workspace.AllEndpoints, workspace.RootFolder), auditPick(t, grantees...), "CAN_MANAGE")
	types := []string{
		workspace.Directories, workspace.Directories, workspace.Notebooks, workspace.Experiments, workspace.Dashboards,
		workspace.Jobs, workspace.Warehouses, workspace.ServingEndpoints, workspace.SecretScopes,
	}
	for i, o := range auditWorkspaceObjects {
		made := workspace.Object{Type: types[i], Name: o.name, Grants: workspace.Grants{}}
		auditTimes(t, 0, 3, func() { made.Grants[auditPick(t, grantees...)] = o.draw(t) })
		switch o.kind {
		case "job", "warehouse":
			made.Grants[auditPick(t, auditUsers...)] = "IS_OWNER"
		case "dashboard":
			made.Folder = "/a/b"
		}
		refs = append(refs, w.Workspace.AddObject(made))
	}
	return refs, grantees
}

func TestWhoCanAgreesWithTheWorkspace(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		refs, _ := auditWorkspace(t, w)
		for i, o := range auditWorkspaceObjects {
			level := o.draw(t)
			answer := w.ask("who-can", "databricks-workspace/"+o.String(), level)
			for _, principal := range slices.Concat(auditUsers, auditGroups, []string{databricks.Admin}) {
				auditAgree(t, fmt.Sprint(principal, " ", level, " on ", o), answer.has(principal, o.String(), "yes"), w.Workspace.Can(principal, level, refs[i]), answer)
			}
		}
		auditBothWays(t, w, auditPick(t, auditUsers...), "databricks-workspace", auditPick(t, auditWorkspaceObjects...))
	})
}

var (
	auditSnowflakeObjects = []auditObject{
		{"database", "D", "USAGE,USAGE,MONITOR"}, {"schema", `D."s.1"`, "USAGE,USAGE,CREATE TABLE"},
		{"table", `D."s.1".T`, "SELECT,INSERT"}, {"view", `D."s.1".V`, "SELECT"}, {"function", `D."s.1".F(NUMBER)`, "USAGE"},
		{"warehouse", "W", "USAGE,OPERATE"},
	}
	auditRoles          = []string{"ROLE A", "ROLE B", `ROLE "c"`, "ROLE PUBLIC", "DATABASE ROLE D.R"}
	auditSnowflakeUsers = []string{"USER ANN", `USER "ben@example.com"`}
)

func auditPrincipal(sql string) string {
	return strings.NewReplacer("DATABASE ROLE ", "database_role:", "ROLE ", "role:", "USER ", "user:").Replace(sql)
}

// auditSnowflake lets the service refuse the statements that make no sense, such as a cycle.
func auditSnowflake(t *rapid.T, w *world) {
	s := w.Snowflake
	s.Create("USER", "ANN", `"ben@example.com"`)
	s.Create("ROLE", "A", "B", `"c"`)
	s.Create("DATABASE ROLE", "D.R")
	for _, o := range auditSnowflakeObjects {
		s.Create(strings.ToUpper(o.kind), o.name)
		auditTimes(t, 1, 3, func() {
			_ = s.Exec(fmt.Sprintf("GRANT %s ON %s %s TO %s%s", o.draw(t), o.kind, o.name, auditPick(t, auditRoles...), auditPick(t, "", "", " WITH GRANT OPTION")))
		})
	}
	auditTimes(t, 2, 8, func() {
		_ = s.Exec("GRANT " + auditPick(t, auditRoles...) + " TO " + auditPick(t, slices.Concat(auditSnowflakeUsers, auditRoles)...))
	})
	s.SetQuirks(snowflake.Quirks{Before202606: rapid.Bool().Draw(t, "old"), BareGrantees: rapid.Bool().Draw(t, "bare"), Shuffle: 1})
}

func TestWhoCanAgreesWithSnowflake(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		auditSnowflake(t, w)
		s, role := w.Snowflake, func() string { return auditPick(t, auditRoles[:4]...) }
		s.Create("IMPORTED DATABASE", "FEED")
		s.Create("TABLE", "FEED.S.T")
		s.MustExec("GRANT IMPORTED PRIVILEGES ON DATABASE FEED TO " + role())
		if rapid.Bool().Draw(t, "inherited") {
			s.MustExec("GRANT INHERITED SELECT ON ALL " + auditPick(t, "TABLES", "VIEWS") + " IN " + auditPick(t, "DATABASE D", `SCHEMA D."s.1"`) + " TO " + role())
		}
		o := auditPick(t, auditSnowflakeObjects...)
		s.Put(snowflake.Row{Privilege: o.draw(t), Type: strings.ToUpper(o.kind), Name: o.name, To: auditPick(t, auditSnowflakeUsers...), By: "SYSADMIN"})
		o = auditPick(t, auditSnowflakeObjects...)
		s.Put(snowflake.Row{Privilege: "OWNERSHIP", Type: strings.ToUpper(o.kind), Name: o.name, To: role(), By: "SYSADMIN"})

		objects := append([]auditObject{{"table", "FEED.S.T", "SELECT"}, {"role", "A", "USAGE"}}, auditSnowflakeObjects...)
		for _, o := range objects {
			privilege, sqlType := o.draw(t), strings.ToUpper(o.kind)
			o.kind = strings.Replace(o.kind, "view", "table", 1)
			answer := w.ask("who-can", "snowflake/"+o.String(), map[bool]string{true: "member", false: privilege}[o.kind == "role"])
			for _, principal := range slices.Concat(auditSnowflakeUsers, auditRoles[:4], []string{"USER ADMIN"}) {
				if name := auditPrincipal(principal); name != o.String() {
					what := fmt.Sprint(principal, " ", privilege, " on ", o)
					auditAgree(t, what, answer.has(name, o.String(), "yes"), s.Can(principal, privilege, sqlType, o.name), answer)
					auditAgree(t, what+", usable or not", answer.has(name, o.String()), s.Holds(principal, privilege, sqlType, o.name), answer)
				}
			}
		}
		o = auditPick(t, objects...)
		o.kind = strings.Replace(o.kind, "view", "table", 1)
		auditBothWays(t, w, auditPrincipal(auditPick(t, auditSnowflakeUsers...)), "snowflake", o)
	})
}

func TestWhoCanAgreesWithCloudStack(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		s := w.CloudStack
		patterns := []string{"listZones", "LIST*", "*Zone*", "delete*", "createRole", "*", "*VirtualMachine"}
		roles := map[string]string{}
		for i, role := range []cloudstack.Role{{Name: "Ops", Type: cloudstack.User}, {Name: "Ops", Type: cloudstack.Admin}, {Name: "Root Admin", Type: cloudstack.User}} {
			var rules []cloudstack.Rule
			for _, pattern := range rapid.SliceOfNDistinct(rapid.SampledFrom(patterns), 0, 5, rapid.ID).Draw(t, "rules") {
				rules = append(rules, auditPick(t, cloudstack.Allow, cloudstack.Deny)(pattern))
			}
			account := fmt.Sprint("a", i)
			roles[account] = s.AddRole(role, rules...)
			s.AddAccount(account, roles[account])
		}
		answer := w.ask("who-can", "api:*")
		for _, api := range s.APIs() {
			auditAgree(t, "admin "+api, answer.has("account:admin", "api:"+api, "yes"), s.Can("admin", api), answer)
			for account, id := range roles {
				// No call tells the defaults of a role's type, so who-can must say just where they decide.
				open := cloudstack.Outcome(s.Rules(id), api) == "default"
				auditAgree(t, account+" "+api+" by default", answer.has("account:"+account, "api:"+api, "unknown"), open, answer)
				auditAgree(t, account+" "+api, answer.has("account:"+account, "api:"+api, "yes"), !open && s.Can(account, api), answer)
			}
		}
		account, api := auditPick(t, "a0", "a1", "a2"), auditPick(t, s.APIs()...)
		rows := w.ask("access", "account:"+account, "api:"+api).Access
		if want := cloudstack.Outcome(s.Rules(roles[account]), api); len(rows) != 1 || rows[0].Privilege != want {
			t.Fatalf("access gives %+v for %s, want %s", rows, api, want)
		}
	})
}
