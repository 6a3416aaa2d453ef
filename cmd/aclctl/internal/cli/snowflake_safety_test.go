package cli_test

import (
	"strings"
	"sync"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/snowflake"
)

func TestSnowflakeCreatesRolesAndDropsNone(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("SCHEMA", "D.S")
		w.roles(`
- {role: NEW, members: [user:ADMIN]}
- {database_role: D.INNER, members: [database_role:D.OUTER], privileges: {database D: USAGE, schema D.S: USAGE}}
- {database_role: D.OUTER, members: [role:NEW]}`)
		w.run(0, "apply", "--receipt", "receipt")
		w.run(0, "plan", "--authoritative", "--detailed-exitcode")
		if !w.Can("USER ADMIN", "USAGE", "SCHEMA", "D.S") {
			w.t.Fatal("the chain of new roles gives nothing")
		}
		w.contains(w.run(0, "rollback", "receipt", "--apply"), "role:NEW: cannot be undone")
		w.same(append(w.Members("NEW"), w.Members("DATABASE ROLE D.INNER")...))
	})
}

func TestSnowflakeNeverRevokesSystemRowsOrOwnership(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "R")
		w.Create("DATABASE ROLE", "D.READER")
		w.Create("TABLE", "D.S.T")
		w.Put(snowflake.Row{Privilege: "USAGE", Type: "GADGET", Name: "D.S.G", To: "R", By: "SYSADMIN"})
		w.MustExec("GRANT OWNERSHIP ON TABLE D.S.T TO ROLE R", "GRANT OWNERSHIP ON FUTURE VIEWS IN SCHEMA D.S TO ROLE R",
			"GRANT INHERITED SELECT ON ALL TABLES IN SCHEMA D.S TO ROLE R", "GRANT ROLE SYSADMIN TO USER ADMIN", "GRANT DATABASE ROLE D.READER TO ROLE R")
		o := w.applies("authoritative", `
- {role: R, privileges: {}}
- {role: SYSADMIN, members: [user:ADMIN], privileges: {}}
- {role: PUBLIC, members: [], privileges: {}}
- {database_role: D.READER, privileges: {}}`)
		w.contains(o, "REVOKE INHERITED", "GADGET")
	})
}

func TestSnowflakeTemporaryMemberNeverBecomesPermanent(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.Create("USER", "ANN", "TEMP")
	w.Put(snowflake.Row{Privilege: "USAGE", Type: "ROLE", Name: "R", To: "USER TEMP", By: "USERADMIN", Expires: true})
	w.MustExec("GRANT ROLE R TO USER ANN")
	exported := w.run(0, "export", "role:R")
	w.contains(exported, "- {member: user:TEMP, expires: 2087-04-01}")
	w.write("acl.yaml", exported.stdout)
	w.run(0, "plan", "--authoritative", "--detailed-exitcode")

	w.roles("- {role: R, mode: authoritative, members: []}")
	w.run(0, "plan", "--out", "saved")
	w.run(0, "apply", "--plan", "saved", "--receipt", "receipt")
	w.contains(w.run(0, "rollback", "receipt", "--apply"), "cannot be undone: user:TEMP held it only until 2087-04-01")
	w.same(w.Members("R"), "USER ANN")
}

func TestSnowflakeSavedPlanAndRollback(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "R")
		w.Create("VIEW", "D.S.V")
		w.Create("STAGE", "D.S.ST")
		w.MustExec("GRANT SELECT ON VIEW D.S.V TO ROLE R WITH GRANT OPTION", "GRANT READ, WRITE ON STAGE D.S.ST TO ROLE R",
			"GRANT IMPORTED PRIVILEGES ON DATABASE SNOWFLAKE TO ROLE R", "GRANT SELECT ON FUTURE TABLES IN DATABASE D TO ROLE R")
		before := w.Privileges("ROLE R")
		w.roles("- {role: R, mode: authoritative, privileges: {schema D.S: USAGE, stage D.S.ST: READ WITH GRANT OPTION}}")
		w.run(0, "plan", "--out", "saved")
		w.MustExec("GRANT USAGE ON DATABASE D TO ROLE R")
		w.contains(w.run(1, "apply", "--plan", "saved"), "stale")
		w.same(w.sent())

		w.MustExec("REVOKE USAGE ON DATABASE D FROM ROLE R")
		w.run(0, "apply", "--plan", "saved", "--receipt", "receipt")
		w.same(w.Privileges("ROLE R"), "READ ON STAGE D.S.ST WITH GRANT OPTION", "USAGE ON SCHEMA D.S")
		w.run(0, "rollback", "receipt", "--apply")
		w.same(w.Privileges("ROLE R"), before...)
	})
}

func TestSnowflakeReversesAnEdge(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.Create("ROLE", "A", "B")
	w.MustExec("GRANT ROLE A TO ROLE B")
	const reversed = "- {role: A, members: []}\n- {role: B, members: [role:A]}"
	w.roles(reversed)
	w.contains(w.run(1, "apply"), "the role would hold itself")
	w.applies("authoritative", reversed, `REVOKE ROLE "A" FROM ROLE "B"`, `GRANT ROLE "B" TO ROLE "A"`)
}

func TestSnowflakeDependentGrants(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.Create("ROLE", "LEAD", "TEAM")
	w.Put(snowflake.Row{Privilege: "USAGE", Type: "WAREHOUSE", Name: "W", To: "LEAD", By: "SYSADMIN", Option: true})
	w.Put(snowflake.Row{Privilege: "USAGE", Type: "WAREHOUSE", Name: "W", To: "TEAM", By: "LEAD"})
	w.roles("- {role: LEAD, privileges: {}}")
	w.contains(w.run(1, "apply", "--authoritative"), "never uses CASCADE")
	w.same(w.Privileges("ROLE TEAM"), "USAGE ON WAREHOUSE W")

	// The revokes arrive in the order that fails, then LEAD's again.
	refused, freed := make(chan struct{}), make(chan struct{})
	refuse, free := sync.OnceFunc(func() { close(refused) }), sync.OnceFunc(func() { close(freed) })
	w.SnowflakeServer.SetHooks(sim.Hooks{
		Before: func(c sim.Call) sim.Fault {
			if c.Write && strings.Contains(c.Key, "TEAM") {
				<-refused
			}
			return sim.None
		},
		After: func(c sim.Call) {
			if c.Write && strings.Contains(c.Key, "TEAM") {
				free()
			} else if c.Write {
				refuse()
				<-freed
			}
		},
	})
	w.roles("- {role: LEAD, privileges: {}}\n- {role: TEAM, privileges: {}}")
	w.converge("--authoritative")
}

func TestSnowflakeGuards(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.loginAs()
	w.Create("ROLE", "GRANTER", "R")
	w.Create("USER", "BREAK_GLASS")
	w.MustExec("GRANT MANAGE GRANTS ON ACCOUNT TO ROLE GRANTER", "GRANT ROLE GRANTER TO ROLE DEPLOY", "GRANT ROLE R TO USER BREAK_GLASS")

	w.roles("- {role: DEPLOY, members: []}\n- {role: GRANTER, members: [], privileges: {}}")
	w.contains(w.converge("--authoritative"), "kept member for user:CI", "kept member for role:DEPLOY", "kept MANAGE GRANTS")
	w.roles("- {role: R, members: []}")
	w.contains(w.run(3, "apply", "--authoritative", "--max-revokes", "0"), "--max-revokes 1")
	w.write("aclctl.yaml", "version: 1\nguards: {protected: [break_glass]}\n")
	w.contains(w.run(3, "apply", "--authoritative"), "user:BREAK_GLASS would lose access")
	w.same(w.sent())
}

func TestSnowflakeLockoutOnRequest(t *testing.T) {
	for name, resource := range map[string]string{"MANAGE GRANTS": "privileges: {}", "the token's role": "members: []", "OAUTH": "members: []"} {
		t.Run(name, func(t *testing.T) {
			w := newSnowWorld(t, snowflake.Quirks{})
			if caller := w.loginAs("MANAGE GRANTS"); name == "OAUTH" {
				w.system.Env["SNOWFLAKE_AUTHENTICATOR"], w.system.Env["SNOWFLAKE_TOKEN"] = name, caller.OAuthToken
			}
			w.Create("ROLE", "R")
			w.MustExec("GRANT ROLE R TO USER ADMIN")
			w.roles("- {role: DEPLOY, " + resource + "}\n- {role: R, members: []}")
			w.run(0, "apply", "--authoritative", "--allow", "lockout")
			w.same(w.Members("R"))
			if w.Holds("USER CI", "MANAGE GRANTS", "ACCOUNT", "") {
				t.Error("the caller kept its authority")
			}
		})
	}
}

func TestSnowflakeLeastPrivilege(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "R")
		w.Create("DATABASE ROLE", "D.READER")
		w.MustExec("GRANT MONITOR USAGE ON ACCOUNT TO ROLE R", "GRANT USAGE ON FUTURE SCHEMAS IN DATABASE D TO DATABASE ROLE D.READER")
		for _, step := range []struct{ resource, says, mend string }{
			{"role: R, members: [user:ADMIN]", "needs MANAGE GRANTS on the account", "MANAGE GRANTS ON ACCOUNT"},
			{"role: NEW, members: []", "also needs CREATE ROLE", "CREATE ROLE ON ACCOUNT"},
			{"database_role: D.READER, privileges: {}", "USAGE on their database", "USAGE ON DATABASE D"},
			{"database_role: D.NEW, members: []", "CREATE DATABASE ROLE on the database", "CREATE DATABASE ROLE ON DATABASE D"},
			{"role: R, privileges: {account: [MONITOR USAGE, EXECUTE TASK]}", "account privileges, ACCOUNTADMIN", ""},
			{"role: R, privileges: {}", "account privileges, ACCOUNTADMIN", "ROLE ACCOUNTADMIN"},
		} {
			w.loginAs()
			w.roles("- {" + step.resource + "}")
			_, first, _ := strings.Cut(w.run(1, "apply", "--authoritative").String(), "error: ")
			if first, _, _ = strings.Cut(first, "\n"); !strings.Contains(first, step.says) {
				w.t.Fatalf("%s: the first error lacks %q: %s", step.resource, step.says, first)
			}
			if step.mend != "" {
				w.MustExec("GRANT " + step.mend + " TO ROLE DEPLOY")
				w.converge("--authoritative")
			}
		}
	})
}

func TestSnowflakeReadsNothingWithoutManageGrants(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.loginAs()
	w.roles("- {role: DEPLOY, members: [user:CI]}")
	for _, command := range []string{"plan", "export"} {
		o := w.run(1, command)
		if w.contains(o, "MANAGE GRANTS", "--allow unproven-view"); strings.Contains(o.stdout, "No changes") || strings.Contains(o.stdout, "resources:") {
			t.Error(o)
		}
	}
	w.run(0, "plan", "--allow", "unproven-view", "--detailed-exitcode")
}

func TestSnowflakeAnswersLater(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{Polls: 1, PartitionRows: 2})
	w.Create("ROLE", "R")
	w.applies("additive", "- {role: R, members: [user:ADMIN]}", `GRANT ROLE "R" TO USER "ADMIN"`)
}
