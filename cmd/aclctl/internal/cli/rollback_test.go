package cli_test

import (
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
)

func TestRollbackOfARollback(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		s := d.stage(t)
		start := d.state(s.Estate)
		s.contains(s.must(0, "apply"), "To undo: aclctl rollback .aclctl/receipts/20300510T120000Z.jsonl")
		applied := d.state(s.Estate)

		const first, second = ".aclctl/receipts/20300510T120000Z.jsonl", ".aclctl/receipts/20300510T120000Z_2.jsonl"
		planned := s.refuses(2, "the spec still says otherwise", "rollback", first, "--detailed-exitcode")
		if d.lasting != "" {
			s.contains(planned, d.lasting+": cannot be undone: the apply created it")
		}
		s.contains(s.must(0, "rollback", first, "--apply"), planned.stdout, second)
		s.same("after the rollback", start, d.state(s.Estate))
		s.refuses(0, "No changes", "rollback", first, "--apply")

		s.must(0, "rollback", second, "--apply")
		s.same("after its rollback", applied, d.state(s.Estate))
	})
}

func TestRollbackLeavesLaterGrantsAlone(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		s, untouched := d.stage(t), d.stage(t)
		s.must(0, "apply", "--receipt", "receipt")
		d.meddle(s.Estate)
		d.meddle(untouched.Estate)
		s.must(0, "rollback", "receipt", "--apply")
		s.same("state", d.state(untouched.Estate), d.state(s.Estate))
	})
}

func TestRollbackLeavesWhatWasChangedAgain(t *testing.T) {
	t.Run("levels", func(t *testing.T) {
		s := workspaceDrill.stage(t)
		s.must(0, "apply", "--receipt", "receipt")
		analytics := s.Workspace.Find(workspace.Warehouses, "Analytics")
		s.Workspace.Grant(analytics, "data-scientists", "CAN_MANAGE")
		s.Workspace.Revoke(analytics, "data-engineers")
		s.contains(s.must(0, "rollback", "receipt", "--apply"), `"data-scientists" now holds CAN_MANAGE`, `the level of "data-engineers" changed`)
		s.same("levels", workspace.Grants{
			"cara@example.com": "IS_OWNER", "analysts": "CAN_USE", "gus@example.com": "CAN_MANAGE", "data-scientists": "CAN_MANAGE",
		}, s.Workspace.Direct(analytics))
	})
	t.Run("an owner, and a dropped table", func(t *testing.T) {
		s := unityDrill.stage(t)
		s.must(0, "apply", "--receipt", "receipt")
		s.Unity.SetOwner(unity.Table, "shop.sales.customers", "finance")
		s.Unity.Drop(unity.Table, "finance.ledger.payroll")
		s.contains(s.must(0, "rollback", "receipt", "--apply"), `the owner is now "finance"`, "payroll: cannot be undone: it no longer exists")
		s.same("owner", "finance", s.Unity.Owner(unity.Table, "shop.sales.customers"))
	})
	t.Run("a privilege whose grant option was taken", func(t *testing.T) {
		s := snowflakeDrill.stage(t)
		s.must(0, "apply", "--receipt", "receipt")
		s.Snowflake.MustExec("REVOKE USAGE ON WAREHOUSE LOADING_WH FROM ROLE LOADER")
		s.contains(s.must(0, "rollback", "receipt", "--apply"), "more was revoked on warehouse LOADING_WH")
		s.same("usage", false, s.Snowflake.Holds("ROLE LOADER", "USAGE", "WAREHOUSE", "LOADING_WH"))
	})
}

func TestRollbackSparesWhatTheApplyDidNotWrite(t *testing.T) {
	s := newStage(t)
	s.spec("databricks-uc", `
  - {table: shop.sales.orders, grants: {finance: [SELECT]}}
  - {table: shop.sales.refunds, grants: {newcomers: [SELECT]}}`)
	s.meanwhile(func() { s.Unity.Grant(unity.Table, "shop.sales.orders", "finance", "SELECT") })
	s.contains(s.must(1, "apply", "--receipt", "receipt"), "1 done, 1 failed")
	s.Databricks.AddGroup("newcomers")
	s.Unity.Grant(unity.Table, "shop.sales.refunds", "newcomers", "SELECT")
	s.refuses(0, "No changes", "rollback", "receipt", "--apply")
}

func TestRollbackClaimsNothingThatWasRefused(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		s := d.stage(t)
		s.disturb(rejecting(""))
		s.must(1, "apply", "--receipt", "receipt")
		s.disturb(nil)
		s.must(0, "apply")
		o := s.refuses(0, "No changes", "rollback", "receipt", "--apply")
		s.same("a notice in\n"+o.String(), false, strings.Contains(o.String(), "cannot be undone"))
	})
}

func TestAnIncompleteRollbackKeepsAccessThatMoved(t *testing.T) {
	s := workspaceDrill.stage(t)
	s.must(0, "apply", "--receipt", "receipt")
	s.Workspace.Fail(s.Workspace.Find(workspace.Directories, "/Reports"), workspace.TimedOut())
	s.refuses(1, "--keep-going", "rollback", "receipt", "--apply")
	s.contains(s.must(1, "rollback", "receipt", "--apply", "--keep-going"), "Apply incomplete")
	s.same("Ben can run the notebook", true, s.Workspace.Can("ben@example.com", "CAN_RUN", s.Workspace.Find(workspace.Notebooks, "/Reports/Weekly sales")))
}

func TestRollbackNeedsOnlyTheServicesThatWereWritten(t *testing.T) {
	s := unityDrill.stage(t)
	s.write("acl.yaml", s.content("acl.yaml")+"---\nversion: 1\nbackend: snowflake\nresources: [{role: ANALYST, members: [user:ANN]}]\n")
	s.must(0, "apply", "--receipt", "receipt")
	s.system.Env = s.Databricks.Env(s.DatabricksServer.URL)
	s.contains(s.must(0, "rollback", "receipt", "--apply"), "Applied and read back")
}

func TestATornReceiptStillServes(t *testing.T) {
	s := unityDrill.stage(t)
	s.must(0, "apply", "--receipt", "receipt")
	receipt := s.content("receipt")
	whole := s.must(0, "rollback", "receipt")
	for _, torn := range []string{receipt[:len(receipt)-1], receipt[:len(receipt)-30], receipt + `{"object":0,"sen`, receipt + "\x00\x00\x00"} {
		s.write("torn", torn)
		s.same("the plan", whole.stdout, s.must(0, "rollback", "torn").stdout)
	}
	head, events, _ := strings.Cut(receipt, "\n")
	for content, want := range map[string]string{
		head[:100]:                    "the file is cut short",
		head + "\n{\"obj\n" + events:  "line 2 is not a record of this apply",
		head + "\n{\"object\": 99}\n": "line 2 is not a record of this apply",
		head + "\n" + strings.ReplaceAll(events, "contractors", "finance"): "is not a record of this apply",
		strings.ReplaceAll(receipt, "contractors", "finance"):              "its checksum does not match",
	} {
		s.write("bad", content)
		s.refuses(1, want, "rollback", "bad", "--apply")
	}
	s.refuses(1, "this is a receipt, not a saved plan", "apply", "--plan", "receipt")
}

func TestNoWriteWithoutAReceipt(t *testing.T) {
	s := unityDrill.stage(t)
	s.refuses(1, "cannot write the receipt, so nothing was changed", "apply", "--receipt", ".")
	s.write(".aclctl", "a file in the way")
	s.same("changes in the document", 2, s.tally(s.refuses(1, "name another place with --receipt", "apply", "-o", "json")).Change)
}

func TestAnEarlierReceiptIsKept(t *testing.T) {
	s := unityDrill.stage(t)
	s.must(0, "apply", "--receipt", "out/receipt")
	first := s.content("out/receipt")
	s.must(0, "apply", "--receipt", "out/receipt")
	s.same("the receipt after an apply without changes", first, s.content("out/receipt"))
	s.contains(s.must(0, "rollback", "out/receipt", "--apply", "--receipt", "out/receipt"), "The earlier out/receipt is now out/receipt.old.")
	s.same("the earlier receipt", first, s.content("out/receipt.old"))
}
