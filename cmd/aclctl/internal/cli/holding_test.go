package cli_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
)

func TestAMemberKeepsItsOldRoleWhileTheNewOneIsShort(t *testing.T) {
	const move = `
  - {role: FINANCE, mode: authoritative, members: []}
  - {role: TREASURY, members: [role:CLERKS], privileges: {%s: [SELECT]}}
  - {role: CLERKS, members: [user:LEA]}`
	keeps := func(s *stage) {
		s.same("Lea's access", true, s.Snowflake.Holds("USER LEA", "SELECT", "TABLE", "FINANCE.LEDGER.INVOICES"))
	}
	t.Run("a write fails", func(t *testing.T) {
		s := newStage(t)
		s.spec("snowflake", fmt.Sprintf(move, "table FINANCE.LEDGER.INVOICES"))
		s.disturb(rejecting("GRANT SELECT"))
		s.must(1, "apply")
		keeps(s)
	})
	t.Run("an entry is unresolved", func(t *testing.T) {
		s := newStage(t)
		s.spec("snowflake", fmt.Sprintf(move, "table FINANCE.LEGDER.*"))
		s.must(1, "apply", "--keep-going")
		keeps(s)
	})
}

func TestAPrivilegeStaysWithOneRoleUntilTheOtherHasIt(t *testing.T) {
	const move = `
  - {role: FINANCE, privileges: {table FINANCE.LEDGER.INVOICES: [], warehouse REPORTING_WH: []}}
  - {role: SALES_READER, privileges: {table FINANCE.LEDGER.%s: [SELECT], warehouse REPORTING_WH: [USAGE]}}`
	for name, c := range map[string]struct{ tables, fails string }{
		"a write fails":               {"INVOICES", "GRANT SELECT"},
		"a listing fails":             {"INV*", "SHOW OBJECTS"},
		"a listing of one sort fails": {"INV* (tables only)", "SHOW OBJECTS"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.spec("snowflake", fmt.Sprintf(move, c.tables))
			s.disturb(func(call sim.Call) sim.Fault {
				if strings.Contains(call.Key, c.fails) {
					return sim.Rejected
				}
				return sim.None
			})
			s.contains(s.must(1, "apply", "--keep-going"), "2 done", "1 not tried")
			s.same("Lea's access", true, s.Snowflake.Holds("USER LEA", "SELECT", "TABLE", "FINANCE.LEDGER.INVOICES"))
		})
	}
}

func TestKeepGoingSparesWhomAFailedEntryGivesTo(t *testing.T) {
	const held = "held back: an entry that gives to this principal has an error"
	for name, c := range map[string]struct{ backend, resources string }{
		"a role": {"snowflake", `
  - {role: SALES_READER, mode: authoritative, members: [role:FINANCE]}
  - {role: ANALYST, privileges: {table SALES.COER.*: [SELECT]}}`},
		"an owner": {"databricks-uc", `
  - {table: shop.sales.customers, grants: {contractors: []}}
  - {table: shop.sales.clients, owner: contractors}`},
		"a level that cannot be given": {"databricks-workspace", `
  - {directory: /Reports, grants: {analysts: []}}
  - {warehouse: Analytics, grants: {analysts: CAN_VIEW}}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.Workspace.Grant(s.Workspace.Find(workspace.Warehouses, "Analytics"), "analysts", "CAN_USE")
			s.spec(c.backend, c.resources)
			s.refuses(1, held, "apply", "--keep-going")
		})
	}
}

func TestOnlyDoesNotBlameItsArgumentForAFailedListing(t *testing.T) {
	s := newStage(t)
	s.spec("databricks-uc", "  - {table: shop.nope.*, grants: {finance: SELECT}}")
	o := s.must(1, "plan", "--only", "table:shop.nope.orders")
	s.same("errors", "error: acl.yaml:4: table:shop.nope.*: Schema 'shop.nope' does not exist (404 SCHEMA_DOES_NOT_EXIST). Correct or remove the entry, or give it `optional: true`\n", o.stderr)
}

func TestOneLoginDoesNotLockOutAnother(t *testing.T) {
	s := newStage(t)
	s.Unity.Grant(unity.Schema, "shop.sales", "ann@example.com", "MANAGE")
	ann := s.Databricks.EnvFor(s.DatabricksServer.URL, "ann@example.com")
	s.system.Home = s.system.Dir
	s.write(".databrickscfg", fmt.Sprintf("[ann]\nauth_type = pat\nhost = %s\ntoken = %s\n", ann["DATABRICKS_HOST"], ann["DATABRICKS_TOKEN"]))
	s.spec("databricks-uc", `
  - {schema: shop.sales, grants: {ann@example.com: []}}
---
version: 1
backend: databricks-uc
profile: ann
resources:
  - {table: shop.sales.customers, grants: {contractors: []}}`)
	s.contains(s.converge(), "kept MANAGE for ann@example.com")
}

func TestARefusedReorderNamesOnlyTheOtherEdit(t *testing.T) {
	s := newStage(t)
	role := s.CloudStack.AddRole(cloudstack.Role{Name: "Pair", Type: cloudstack.User}, cloudstack.Allow("listZones"), cloudstack.Allow("listHosts"))
	s.spec("cloudstack", "  - {role: Pair, rules: [{allow: listHosts}, {allow: listZones}]}")
	meddle := sync.OnceFunc(func() {
		s.CloudStack.SetRules(role, append(s.CloudStack.Rules(role), cloudstack.Allow("listVolumes"))...)
	})
	s.disturb(func(c sim.Call) sim.Fault {
		if c.Write {
			meddle()
		}
		return sim.None
	})
	s.contains(s.must(1, "apply"), `a write: rule "allow: listVolumes" is new; plan again`)
}
