package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/estate"
)

// The outcomes of one entry under a boundary or a policy.
const (
	passes = iota
	refusedOffline
	refusedByPlan
)

type ruledEntry struct {
	backend, resource string
	outcome           int
}

const (
	ucDoc        = "databricks-uc"
	workspaceDoc = "databricks-workspace"
)

func checkRules(t *testing.T, w *world, config string, entries []ruledEntry) {
	w.write("aclctl.yaml", "version: 1\nbundles: {all: [ALL_PRIVILEGES]}\nenvironments: {e: {far: finance, any: '*'}}\n"+config)
	for _, e := range entries {
		t.Log(e.resource)
		w.write("acl/team/a.yaml", fmt.Sprintf("version: 1\nbackend: %s\nresources:\n  - {%s}\n", e.backend, e.resource))
		switch e.outcome {
		case passes:
			w.run(0, "plan", "--env", "e")
			continue
		case refusedOffline:
			w.contains(w.run(3, "validate", "--env", "e"), "refused: acl/team/a.yaml:4: ", "(aclctl.yaml:")
		case refusedByPlan:
			w.run(0, "validate", "--env", "e")
		}
		w.contains(w.run(3, "apply", "--env", "e", "--keep-going"), "refused: acl/team/a.yaml:4: ")
	}
	if n := writes(w.Estate); n > 0 {
		t.Fatalf("%d writes", n)
	}
}

// jobID asks for the id of a job, as a user would.
func (w *world) jobID(name string) string {
	w.write("probe.yaml", "version: 1\nbackend: databricks-workspace\nresources: [{job: "+name+", grants: {contractors: CAN_VIEW}}]")
	return regexp.MustCompile(`"id": "(\d+)"`).FindStringSubmatch(w.run(0, "plan", "probe.yaml", "-o", "json").stdout)[1]
}

func TestBoundariesCannotBeDodged(t *testing.T) {
	w := newWorld(t, estate.Demo())
	inside, outside := w.jobID("nightly-load"), w.jobID("month-end-close")
	checkRules(t, w, `boundaries:
  acl/team/: ["databricks-uc/schema:shop.sales", "job:nightly-*", "directory:/Reports", "snowflake/role:SALES_*", "database:SALES"]`, []ruledEntry{
		{ucDoc, `table: Shop.Sales.*, grants: {}`, passes},
		{ucDoc, `catalog: shop, grants: {}`, refusedOffline},
		{ucDoc, `table: shop.sales*.*, grants: {}`, refusedOffline},
		{ucDoc, `table: shop.*.orders, except: [shop.stock.*], grants: {}`, refusedOffline},
		{ucDoc, `view: "${far}.ledger.payroll", optional: true, grants: {}`, refusedOffline},
		{ucDoc, `table: "shop.${any}.orders", grants: {}`, refusedOffline},
		{ucDoc, `schema: shop.stock, owner: analysts`, refusedOffline},
		{ucDoc, `metastore: current, grants: {}`, refusedOffline},
		{workspaceDoc, `job: {id: ` + inside + `}, grants: {}`, passes},
		{workspaceDoc, `job: {id: ` + outside + `}, grants: {analysts: CAN_MANAGE}`, refusedByPlan},
		{workspaceDoc, `job: "*-load", grants: {}`, refusedOffline},
		{workspaceDoc, `notebook: /Workspace/Reports/*, grants: {}`, passes},
		{workspaceDoc, `directory: /Reports2, grants: {}`, refusedOffline},
		{"snowflake", `role: sales_reader, privileges: {table SALES.CORE.*: SELECT, future views in schema SALES.CORE: SELECT}`, passes},
		{"snowflake", `role: SALES_READER, privileges: {table FINANCE.LEDGER.PAYROLL: SELECT}`, refusedOffline},
		{"snowflake", `role: SALES_READER, privileges: {future tables in database FINANCE: SELECT}`, refusedOffline},
		{"snowflake", `role: SALES_READER, privileges: {account: MANAGE GRANTS}`, refusedOffline},
		{"snowflake", `role: '"sales_reader"', members: []`, refusedOffline},
		{"snowflake", `role: FINANCE, members: [role:SALES_READER]`, refusedOffline},
		{"cloudstack", `role: SALES_READER, type: Admin, rules: []`, refusedOffline},
	})

	w.write("acl/team/a.yaml", "version: 1\nbackend: databricks-uc\nprofile: prod\nresources: [{schema: shop.sales, grants: {}}]")
	w.contains(w.run(3, "validate"), "acl/team/a.yaml:3", "would have to list profile:prod")
	w.contains(w.run(3, "plan", "probe.yaml"), "outside the spec set")
}

func TestPolicyCannotBeDodged(t *testing.T) {
	w := newWorld(t, estate.Demo())
	checkRules(t, w, `policy:
  - {name: personal, forbid: {principals: ["user:*"], objects: ["catalog:finance", "job:month-*", "database:FINANCE"]}, unless: expires}
  - {name: blanket, forbid: {privileges: [ALL_PRIVILEGES, deleteAccount, "MANAGE GRANTS"]}}
  - {name: read-only, forbid: {principals: [contractors], privileges: [MODIFY, CAN_MANAGE_RUN]}}
  - {name: secret, forbid: {principals: ["role:LOADER"], objects: ["snowflake/schema:FINANCE.LEDGER"]}}`, []ruledEntry{
		{ucDoc, `table: shop.sales.orders, grants: {ann@example.com: SELECT, contractors: SELECT}`, passes},
		{ucDoc, `table: finance.ledger.invoices, grants: {ann@example.com: {privileges: SELECT, expires: 2031-01-01}}`, passes},
		{ucDoc, `table: finance.ledger.invoices, grants: {ann@example.com: []}`, passes},
		{ucDoc, `table: FINANCE.ledger.invoices, grants: {"user:Ann@Example.com": SELECT}`, refusedOffline},
		{ucDoc, `table: finance.ledger.invoices, grants: {"group:ann@example.com": SELECT}`, refusedOffline},
		{ucDoc, `table: "*.ledger.*", grants: {ann@example.com: SELECT}`, refusedOffline},
		{ucDoc, `table: "*.*.*", except: [shop.*.*], grants: {ann@example.com: SELECT}`, refusedByPlan},
		{ucDoc, `table: "*.*.*", except: [finance.*.*], grants: {ann@example.com: SELECT}`, passes},
		{ucDoc, `catalog: "${far}", owner: ann@example.com`, refusedOffline},
		{ucDoc, `catalog: shop, grants: {analysts: all privileges}`, refusedOffline},
		{ucDoc, `catalog: shop, grants: {analysts: "raw:all_privileges"}`, refusedOffline},
		{ucDoc, `catalog: shop, grants: {analysts: "bundle:all"}`, refusedOffline},
		{workspaceDoc, `job: nightly-load, grants: {contractors: CAN_VIEW}`, passes},
		{workspaceDoc, `job: nightly-load, grants: {contractors: CAN_MANAGE}`, refusedOffline},
		{workspaceDoc, `job: {id: ` + w.jobID("month-end-close") + `}, grants: {ann@example.com: CAN_VIEW}`, refusedByPlan},
		{"cloudstack", `role: Backup, rules: [{deny: deleteAccount}, {allow: delete*}]`, passes},
		{"cloudstack", `role: Backup, rules: [{deny: deleteAccount, expires: 2031-01-01}, {allow: delete*, expires: 2031-01-01}]`, passes},
		{"cloudstack", `role: Backup, rules: [{deny: deleteAccount, expires: 2031-01-01}, {allow: delete*}]`, refusedOffline},
		{"cloudstack", `role: Backup, rules: [{allow: DELETE*}]`, refusedOffline},
		{"snowflake", `role: LOADER, privileges: {account: manage grants with grant option}`, refusedOffline},
		{"snowflake", `role: loader, privileges: {table FINANCE.*.*: SELECT}`, refusedOffline},
		{"snowflake", `role: LOAD*, privileges: {table FINANCE.LEDGER.PAYROLL: SELECT}`, refusedByPlan},
		{"snowflake", `role: LOADER, privileges: {future tables in database FINANCE: SELECT}`, refusedOffline},
	})

	w.write("acl/team/a.yaml", "version: 1\nbackend: databricks-uc\nresources: [{table: finance.ledger.payroll, grants: {}}]")
	w.contains(w.run(0, "plan"), `the undeclared ALL_PRIVILEGES for ben@example.com breaks the policy "blanket"`)
}

// A grant on a container reaches all that lies in it.
func TestPolicyCannotBeDodgedFromAbove(t *testing.T) {
	checkRules(t, newWorld(t, estate.Demo()), `policy:
  - {name: payroll, forbid: {principals: [contractors], objects: ["databricks-uc/table:finance.ledger.payroll", "notebook:/Reports/Weekly sales"]}}
  - {name: read-only, forbid: {principals: [analysts], privileges: [MODIFY]}}`, []ruledEntry{
		{ucDoc, `catalog: finance, grants: {contractors: [USE_CATALOG, USE_SCHEMA]}`, passes},
		{ucDoc, `catalog: shop, grants: {contractors: SELECT}`, passes},
		{ucDoc, `catalog: finance, grants: {contractors: SELECT}`, refusedOffline},
		{ucDoc, `schema: finance.*, grants: {contractors: ALL_PRIVILEGES}`, refusedOffline},
		{ucDoc, `catalog: shop, grants: {analysts: ALL_PRIVILEGES}`, refusedOffline},
		{workspaceDoc, `directory: /Reports, grants: {contractors: CAN_READ}`, refusedOffline},
	})
}

func TestAStatedTypeCannotReachANamesake(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.spec(workspaceDoc, `  - {secret_scope: payments, grants: {"group:ann@example.com": READ, finance: READ}}`)
	w.contains(w.run(1, "apply", "--keep-going"), `takes "ann@example.com" for a user`, "1 done, 0 failed, 1 not tried")
	if exported := w.run(0, "export", "secret_scope:payments").stdout; strings.Contains(exported, "ann@") || !strings.Contains(exported, "finance: READ") {
		t.Fatal(exported)
	}
}
