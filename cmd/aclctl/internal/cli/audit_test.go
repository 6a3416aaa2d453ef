package cli_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/wire"
)

func (a auditAnswer) missed(text string) bool {
	return slices.ContainsFunc(a.Unseen, func(u struct{ What string }) bool { return strings.Contains(u.What, text) })
}

func TestWhoCanSaysWhichGroupsItCannotSee(t *testing.T) {
	const orders = "table:shop.sales.orders"
	for name, hide := range map[string]func(*world){
		"the members of analysts": func(w *world) { w.Databricks.SetQuirks(databricks.Quirks{HideAccountGroups: true}) },
		"only to its admins": func(w *world) {
			w.system.Env = w.Databricks.EnvFor(w.DatabricksServer.URL, "cara@example.com")
		},
		"the members of any group": func(w *world) { auditFail(w.DatabricksServer, "/scim/v2/Groups", sim.Rejected) },
	} {
		w := newWorld(t, estate.Demo())
		w.Unity.SetOwner(unity.Metastore, unity.MetastoreID, databricks.Admin)
		w.Unity.Grant(unity.Table, "shop.sales.orders", "ann@example.com", "SELECT")
		hide(w)
		// Ann may use the parents through analysts, so her grant must not be called unusable.
		answer := w.ask("who-can", "databricks-uc/"+orders, "SELECT")
		if !answer.missed(name) || !answer.has("analysts", orders, "yes") || !answer.has("ann@example.com", orders, "unknown") || answer.has("ben@example.com", orders) {
			t.Errorf("%s: %+v", name, answer)
		}
	}
}

func auditFail(server *sim.Server, key string, fault sim.Fault) {
	server.SetHooks(sim.Hooks{Before: func(c sim.Call) sim.Fault {
		if strings.Contains(c.Key, key) {
			return fault
		}
		return sim.None
	}})
}

func TestAFailedReadMakesAnAnswerIncomplete(t *testing.T) {
	for _, c := range []struct {
		key  string
		args []string
	}{
		{"/permissions/schema/", []string{"who-can", "table:shop.sales.orders"}},
		{"/scim/v2/Groups", []string{"who-can", "table:shop.sales.orders"}},
		{"/permissions/table/shop.sales.refunds", []string{"access", "ann@example.com", "catalog:shop"}},
		{"/permissions/table/shop.sales.refunds", []string{"report", "--out", "review.html", "catalog:shop"}},
		{`TO ROLE "LOADER"`, []string{"who-can", "snowflake/table:SALES.CORE.ORDERS"}},
		{"listAccounts", []string{"who-can", "api:listZones"}},
	} {
		w := newWorld(t, estate.Demo())
		for _, server := range w.Servers() {
			auditFail(server, c.key, sim.Unavailable)
		}
		if o := runIn(wire.WithBackoff(t.Context(), 1), w.system, c.args...); o.code != 1 || !strings.Contains(o.String(), "is incomplete") {
			t.Errorf("%v without %s: exit %d\n%s", c.args, c.key, o.code, o)
		}
	}
}

func TestAnswersKeepNamesAsText(t *testing.T) {
	w := newWorld(t, estate.Demo())
	names := []string{`=HYPERLINK("x")`, "+1", " -1", "group:@all", "a;=1", "\t=1", "a|`b`\n\x1b[2J"}
	for _, name := range names {
		name = strings.TrimPrefix(name, "group:")
		w.Databricks.AddGroup(name, "ann@example.com")
		w.Unity.Grant(unity.Catalog, "shop", name, "BROWSE")
	}
	args := []string{"who-can", "catalog:shop", "BROWSE", "-o"}

	records, err := csv.NewReader(strings.NewReader(w.run(0, append(args, "csv")...).stdout)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var principals []string
	for _, record := range records {
		principals = append(principals, record[3])
	}
	for _, want := range []string{`'=HYPERLINK("x")`, "'+1", "' -1", "'@all", "a;'=1", `\t=1`} {
		if !slices.Contains(principals, want) {
			t.Errorf("the CSV lacks %q: %q", want, principals)
		}
	}
	w.contains(w.run(0, append(args, "markdown")...), "| `` a\\|`b`\\n\\x1b[2J `` |")
	w.contains(w.run(0, append(args, "text")...), "a|`b`\\n\\x1b[2J")
}

func TestAccessFindsTheLineInAnotherTeamsFile(t *testing.T) {
	w := newWorld(t, estate.Demo())
	const head = "version: 1\nbackend: databricks-workspace\nresources:\n"
	w.write("acl/platform.yaml", head+"  - directory: /Reports\n    grants: {analysts: CAN_RUN}\n")
	w.write("acl/sales.yaml", head+"  - notebook: /Reports/Weekly sales\n    grants: {ann@example.com: CAN_READ}\n")
	var got []string
	for _, r := range w.ask("access", "Ann@Example.com", "-f", "acl/sales.yaml").Access {
		got = append(got, strings.Join([]string{r.Object, r.Privilege, r.Path, r.Spec, r.Source}, "|"))
	}
	want := []string{
		"notebook:/Reports/Weekly sales|CAN_EDIT|direct|undeclared|",
		"notebook:/Reports/Weekly sales|CAN_RUN|inherited from directory:/Reports, through analysts|declared|acl/platform.yaml:5",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestReportCoversWhatIsNamed(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.spec("snowflake", `
  - role: ANALYST
    members: [user:TOM]
    privileges:
      table FINANCE.LEDGER.PAYROLL: {privileges: [SELECT], expires: 2030-05-01}
      table SALES.CORE.ORDERS: [INSERT]
`)
	for args, want := range map[string][]string{
		"":                       {"<b>3</b> Drift", "<b>1</b> Expiring", "<b>1</b> Unusable", "warehouse:REPORTING_WH", "user:RAJ"},
		"database:FINANCE":       {"<b>1</b> Drift", "<b>1</b> Expiring", "<b>4</b> Undeclared", "user:LEA", "acl.yaml:7 (expired 2030-05-01)"},
		"api:listConfigurations": {"<b>0</b> Drift", "rule 1 (deny listConfigurations)", "account:audit"},
	} {
		w.run(0, strings.Fields("report --out review.html "+args)...)
		page, err := os.ReadFile(filepath.Join(w.system.Dir, "review.html"))
		if err != nil {
			t.Fatal(err)
		}
		w.contains(outcome{stdout: string(page)}, want...)
		if args != "" && strings.Contains(string(page), "SALES.CORE") {
			t.Errorf("the report on %s has other objects", args)
		}
	}
}

func TestARecipientIsNoHiddenGroup(t *testing.T) {
	answer := newWorld(t, estate.Demo()).ask("who-can", "databricks-uc/share:supplier_feed")
	if !answer.has("recipient:example_supplier", "share:supplier_feed") || answer.missed("example_supplier") {
		t.Errorf("%+v", answer)
	}
}
