package cli_test

import (
	"fmt"
	"maps"
	"strconv"
	"testing"

	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
)

// guarded expects plan and apply to refuse in the same words.
func (s *stage) guarded(text string, args ...string) {
	s.t.Helper()
	planned := s.refuses(3, text, append([]string{"plan", "--detailed-exitcode"}, args...)...)
	applied := s.refuses(3, "Nothing was written.", append([]string{"apply", "--yes", "--keep-going"}, args...)...)
	s.contains(applied, planned.stdout, planned.stderr)
}

func TestTheRevokeLimit(t *testing.T) {
	revokes := map[string]int{"databricks-uc": 7, "databricks-workspace": 8, "cloudstack": 3, "snowflake": 6}
	eachDrill(t, func(t *testing.T, d drill) {
		s, n := d.stage(t), revokes[d.backend]
		refusal := fmt.Sprintf("the plan has %d revokes, above the limit of %d; if they are all meant, pass --max-revokes %d", n, n-1, n)
		s.guarded(refusal, "--max-revokes", strconv.Itoa(n-1))
		s.must(0, "plan", "--out", "saved.json")

		s.write("aclctl.yaml", fmt.Sprintf("version: 1\nguards: {max_revokes: %d}\n", n-1))
		s.guarded(refusal, "--allow", "lockout,token-deletion")
		s.refuses(3, refusal, "apply", "--plan", "saved.json")
		s.refuses(3, "The plan is not saved", "plan", "--out", "refused.json")
		s.same("the refused plan", "", s.content("refused.json"))

		s.must(0, "apply", "--max-revokes", strconv.Itoa(n), "--receipt", "receipt")
		s.refuses(3, "above the limit of 0", "rollback", "receipt", "--apply", "--max-revokes", "0")
	})
}

func TestTheDefaultLimitIsFiftyAndSparesExpiries(t *testing.T) {
	s := newStage(t)
	for i := range 51 {
		name := fmt.Sprint("shop.bulk.t", i)
		s.Unity.Add(unity.Object{Kind: unity.Table, Name: name})
		s.Unity.Grant(unity.Table, name, "contractors", "SELECT")
	}
	s.spec("databricks-uc", "  - {table: shop.bulk.*, grants: {contractors: []}}")
	s.guarded("51 revokes, above the limit of 50")
	s.refuses(1, "--max-revokes cannot be negative", "apply", "--max-revokes", "-1")
	s.spec("databricks-uc", "  - {table: shop.bulk.*, except: [shop.bulk.t0], grants: {contractors: []}}")
	s.must(0, "plan")
	s.spec("databricks-uc", "  - {table: shop.bulk.*, grants: {contractors: {privileges: [SELECT], expires: 2030-05-09}}}")
	s.same("expired grants removed", 51, s.tally(s.must(0, "apply", "--max-revokes", "0", "-o", "json")).Applied.Done)
}

func TestAProtectedPrincipalLosesNothing(t *testing.T) {
	// Each loser stands for one way of losing, and the gainer loses nothing.
	cast := map[string]struct {
		losers []string
		gainer string
	}{
		"databricks-uc":        {[]string{"contractors", "user:Ben@Example.com", "data-engineers", "group:contract*"}, "data-scientists"},
		"databricks-workspace": {[]string{"gus@example.com", "data-engineers", "cara@example.com"}, "fay@example.com"},
		"cloudstack":           {[]string{"operators", "role:Operators"}, "Interns"},
		"snowflake":            {[]string{"user:raj", "FINANCE"}, "user:TOM"},
	}
	eachDrill(t, func(t *testing.T, d drill) {
		s := d.stage(t)
		protect := func(name string) {
			s.write("aclctl.yaml", fmt.Sprintf("version: 1\nguards: {protected: [%q]}\n", name))
		}
		s.must(0, "plan", "--out", "saved.json")
		for _, loser := range cast[d.backend].losers {
			protect(loser)
			s.guarded("would lose access, and is protected", "--allow", "lockout,token-deletion", "--max-revokes", "99")
			s.refuses(3, "is protected", "apply", "--plan", "saved.json")
		}
		protect(cast[d.backend].gainer)
		s.must(0, "apply")
	})
}

func TestTokenPermissionIsTakenOnlyOnRequest(t *testing.T) {
	s := newStage(t)
	s.spec("databricks-workspace", "  - {tokens: workspace, grants: {analysts: CAN_USE}}")
	s.must(0, "apply")
	s.guarded("can delete its tokens for good; pass --allow token-deletion", "--authoritative", "--allow", "lockout")
	s.must(0, "plan", "--authoritative", "--allow", "token-deletion", "--out", "saved.json")
	s.refuses(3, "--allow token-deletion", "apply", "--plan", "saved.json")

	s.must(0, "apply", "--plan", "saved.json", "--allow", "token-deletion", "--receipt", "receipt")
	s.same("the loader may use tokens", false, s.Workspace.Can(databricks.DemoLoader, "CAN_USE", workspace.Tokens))
	s.contains(s.must(0, "rollback", "receipt", "--apply"), "tokens that were deleted with the permission do not come back")
	s.same("the loader may use tokens", true, s.Workspace.Can(databricks.DemoLoader, "CAN_USE", workspace.Tokens))
}

// The callers of the lock-out tests. Each logs in, and tells whether it still
// has its authority.

func stewardOfSales(s *stage) func() bool {
	s.Unity.Grant(unity.Schema, "shop.sales", "analysts", "MANAGE")
	maps.Copy(s.system.Env, s.Databricks.EnvFor(s.DatabricksServer.URL, "ann@example.com"))
	return func() bool { return s.Unity.Can("ann@example.com", unity.Table, "shop.sales.customers", "MANAGE") }
}

func ownerOfModels(s *stage) func() bool {
	s.Unity.Grant(unity.Schema, "shop.ml", "contractors", "USE_SCHEMA")
	maps.Copy(s.system.Env, s.Databricks.EnvFor(s.DatabricksServer.URL, "eli@example.com"))
	return func() bool { return s.Unity.Can("eli@example.com", unity.Schema, "shop.ml", "MANAGE") }
}

func managerOfReports(s *stage) func() bool {
	reports := s.Workspace.Find(workspace.Directories, "/Reports")
	s.Workspace.Grant(reports, "data-engineers", "CAN_MANAGE")
	maps.Copy(s.system.Env, s.Databricks.EnvFor(s.DatabricksServer.URL, "dev@example.com"))
	return func() bool { return s.Workspace.Can("dev@example.com", "CAN_MANAGE", reports) }
}

func managerOfPayments(s *stage) func() bool {
	maps.Copy(s.system.Env, s.Databricks.EnvFor(s.DatabricksServer.URL, "cara@example.com"))
	return func() bool {
		return s.Workspace.Can("cara@example.com", "MANAGE", s.Workspace.Find(workspace.SecretScopes, "payments"))
	}
}

func cloudStackRobot(s *stage) func() bool {
	s.CloudStack.AddAccount("robot", s.CloudStack.AddRole(cloudstack.Role{Name: "Robot", Type: cloudstack.Admin}, cloudstack.Allow("*")))
	maps.Copy(s.system.Env, s.CloudStack.EnvFor(s.CloudStackServer.URL, "robot"))
	return func() bool { return s.CloudStack.Can("robot", "listRolePermissions") }
}

func snowflakeRobot(s *stage) func() bool {
	caller := s.Snowflake.AddCaller("ROBOT", "GRANTER")
	s.Snowflake.MustExec("GRANT MANAGE GRANTS ON ACCOUNT TO ROLE GRANTER", "GRANT ROLE GRANTER TO USER TOM")
	maps.Copy(s.system.Env, caller.Env(s.SnowflakeServer.URL))
	return func() bool { return s.Snowflake.Holds("USER ROBOT", "MANAGE GRANTS", "ACCOUNT", "") }
}

func TestTheCallerIsNotLockedOut(t *testing.T) {
	const kept, refused = "since the caller needs", "this would lock the caller out"
	for name, c := range map[string]struct {
		caller             func(*stage) func() bool
		backend, resources string
		verdict            string
		// changes is what an apply with --allow lockout makes.
		changes int
	}{
		"a group's grant on a parent": {stewardOfSales, "databricks-uc", `
  - {schema: shop.sales, grants: {analysts: [USE_SCHEMA]}}
  - {table: shop.sales.customers, grants: {}}`, kept, 6},
		"ownership":              {ownerOfModels, "databricks-uc", "  - {schema: shop.ml, owner: platform, grants: {}}", refused, 2},
		"a level on a folder":    {managerOfReports, "databricks-workspace", "  - {directory: /Reports, grants: {data-engineers: CAN_READ}}", kept, 2},
		"a secret scope":         {managerOfPayments, "databricks-workspace", "  - {secret_scope: payments, grants: {analysts: MANAGE}}", kept, 4},
		"a command":              {cloudStackRobot, "cloudstack", `  - {role: Robot, rules: [{deny: "listRole*"}, {allow: "*"}]}`, refused, 1},
		"the caller's role":      {snowflakeRobot, "snowflake", "  - {role: GRANTER, members: []}", kept, 2},
		"the role's own mandate": {snowflakeRobot, "snowflake", "  - {role: GRANTER, privileges: {}}\n  - {role: LOADER, members: []}", kept, 3},
	} {
		t.Run(name, func(t *testing.T) {
			begin := func() (*stage, func() bool) {
				s := newStage(t)
				s.spec(c.backend, c.resources)
				return s, c.caller(s)
			}
			s, hasAuthority := begin()
			s.must(0, "plan", "--authoritative", "--allow", "lockout", "--out", "saved.json")
			if c.verdict == refused {
				s.guarded(refused, "--authoritative")
				s.refuses(3, refused, "apply", "--plan", "saved.json")
			} else {
				s.contains(s.must(0, "apply", "--plan", "saved.json"), kept)
				s.contains(s.must(0, "plan", "--authoritative", "--detailed-exitcode"), kept, "--allow lockout")
			}
			s.same("the caller has its authority", true, hasAuthority())

			s, hasAuthority = begin()
			applied := s.must(0, "apply", "--authoritative", "--allow", "lockout", "-o", "json")
			s.same("changes made", c.changes, s.tally(applied).Applied.Done)
			s.same("the caller has its authority", false, hasAuthority())
		})
	}
}

func TestADenialConfirmsOnlyALockOut(t *testing.T) {
	s := newStage(t)
	snowflakeRobot(s)
	s.Snowflake.MustExec("GRANT USAGE ON WAREHOUSE LOADING_WH TO ROLE GRANTER")
	s.spec("snowflake", "  - {role: GRANTER, mode: authoritative, privileges: {account: [MANAGE GRANTS]}}")
	s.afterWrite = func() { s.Snowflake.MustExec("REVOKE ROLE GRANTER FROM USER ROBOT") }
	s.disturb(nil)
	s.contains(s.must(1, "apply"), "the write was sent but could not be read back")
}

func TestTheCallersAuthorityMayMove(t *testing.T) {
	s := newStage(t)
	hasAuthority := stewardOfSales(s)
	s.spec("databricks-uc", "  - {schema: shop.sales, mode: per-principal, grants: {analysts: [USE_SCHEMA], ann@example.com: [MANAGE]}}")
	s.afterWrite = func() {
		if !hasAuthority() {
			t.Error("the caller lost its authority on the way")
		}
	}
	s.disturb(nil)
	s.converge()
	s.same("the group's privileges", []string{"USE_SCHEMA"}, s.Unity.Grants(unity.Schema, "shop.sales")["analysts"])
}
