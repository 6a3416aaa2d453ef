package cli_test

import (
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/databricks/unity"
)

var ucModes = []string{"additive", "per-principal", "authoritative"}

func TestUnityFirstPlanShowsAGrantMadeByHand(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucOrders, ucAna, "SELECT")
	w.declare("additive", "table: shop.sales.*, grants: {Loaders: MODIFY}")
	w.shows(w.run(0, "plan"), ucAna+" SELECT", "undeclared", "2 to add, 0 to change, 0 to remove")

	w.declare("authoritative", "table: shop.sales.*, grants: {Loaders: MODIFY}")
	w.shows(w.run(0, "plan"), "- "+ucAna+" SELECT", "2 to add, 0 to change, 1 to remove")
	w.wrote(0)
	w.settle()
	w.holds(ucOrders, "Loaders MODIFY")
	w.holds(ucRefunds, "Loaders MODIFY")
}

func TestUnityAddingAGrantWipesOthersOnlyWhenAuthoritative(t *testing.T) {
	for _, mode := range ucModes {
		w := newUCWorld(t)
		w.grant(ucSales, ucAna, "USE_SCHEMA")
		w.declare(mode, "schema: shop.sales, grants: {ben@example.com: USE_SCHEMA}")
		if applied := w.settle(); mode == "authoritative" {
			w.shows(applied, "- "+ucAna+" USE_SCHEMA")
			w.holds(ucSales, ucBen+" USE_SCHEMA")
		} else {
			w.holds(ucSales, ucAna+" USE_SCHEMA", ucBen+" USE_SCHEMA")
		}
	}
}

func TestUnityDroppedTableIsAnErrorAndIsGrantedAgainOnceBack(t *testing.T) {
	for _, flags := range [][]string{nil, {"--sql-warehouse", unity.Warehouse}} {
		w := newUCWorld(t)
		w.declare("additive", "table: shop.sales.orders, grants: {Analysts: SELECT}")
		w.settle(flags...)

		w.Unity.Drop(unity.Table, ucOrders.name)
		failed := w.run(1, append([]string{"plan"}, flags...)...)
		w.shows(failed, "acl.yaml:4: table:shop.sales.orders", "does not exist")
		if strings.Contains(failed.stdout, "No changes") {
			t.Fatal(failed)
		}

		w.add(ucOrders)
		w.shows(w.settle(flags...), "+ Analysts SELECT")
		w.holds(ucOrders, "Analysts SELECT")
	}
}

func TestUnityReplacedViewGetsItsGrantsBack(t *testing.T) {
	w := newUCWorld(t)
	view := unity.Object{Kind: unity.Table, Name: "shop.sales.recent", Type: "VIEW"}
	recent := ucObject{view.Kind, view.Name}
	w.Unity.Add(view)
	w.grant(recent, "Analysts", "SELECT")
	w.Unity.Add(view)
	w.declare("additive", "view: shop.sales.recent, grants: {Analysts: SELECT}")
	w.shows(w.run(0, "plan"), "+ Analysts SELECT", "1 to add")
	w.wrote(0)
	w.settle()
	w.holds(recent, "Analysts SELECT")
}

func TestUnityRevokingAllPrivilegesNeverInterruptsWhatIsDeclared(t *testing.T) {
	for _, live := range [][]string{{"ALL_PRIVILEGES"}, {"ALL_PRIVILEGES", "READ_FILES"}, {"ALL_PRIVILEGES", "READ_FILES", "BROWSE", "WRITE_FILES"}} {
		w := newUCWorld(t)
		w.grant(ucLanding, "Loaders", live...)
		w.declare("per-principal", "external_location: landing, grants: {Loaders: [READ_FILES, BROWSE]}")
		w.settle()
		w.holds(ucLanding, "Loaders BROWSE READ_FILES")
	}
}

func TestUnityManageOutlastsAllPrivilegesComingAndGoing(t *testing.T) {
	for _, wipe := range []bool{false, true} {
		w := newUCWorld(t)
		w.Unity.SetQuirks(unity.Quirks{WipeManage: wipe})
		for _, privileges := range []string{"MANAGE", "ALL_PRIVILEGES, MANAGE", "MANAGE"} {
			w.declare("per-principal", "catalog: shop, grants: {Stewards: ["+privileges+"]}")
			w.settle()
			w.holds(ucShop, "Stewards "+strings.ReplaceAll(privileges, ",", ""))
		}
	}
}

func TestUnityAllPrivilegesDoesNotStandForManage(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucSales, "Stewards", "ALL_PRIVILEGES")
	w.declare("additive", "schema: shop.sales, grants: {Stewards: [ALL_PRIVILEGES, MANAGE]}")
	w.shows(w.settle(), "+ Stewards MANAGE")
	w.shows(w.roundTrip("schema:shop.sales"), "Stewards: [ALL_PRIVILEGES, MANAGE]")
}

func TestUnityRevokingEverythingTakesManageToo(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucSales, "Contractors", "ALL_PRIVILEGES", "MANAGE")
	w.grant(ucSales, "Analysts", "ALL_PRIVILEGES", "SELECT")
	w.declare("authoritative", "schema: shop.sales, grants: {Analysts: SELECT}")
	w.settle()
	w.holds(ucSales, "Analysts SELECT")
	w.wrote(1)
}

func TestUnityGrantMovesDownWithoutAGap(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucShop, "Analysts", "ALL_PRIVILEGES")
	w.declare("authoritative", "catalog: shop, grants: {Analysts: USE_CATALOG}",
		"schema: shop.sales, grants: {Analysts: USE_SCHEMA}", "table: shop.sales.*, grants: {Analysts: SELECT}")
	w.settle()
	w.holds(ucShop, "Analysts USE_CATALOG")
	w.holds(ucRefunds, "Analysts SELECT")
}

func TestUnitySpacesInAPrivilegeAreNoChange(t *testing.T) {
	for _, mode := range ucModes {
		w := newUCWorld(t)
		w.grant(ucLanding, "Loaders", "READ_FILES")
		w.grant(ucMetastore, "Platform", "MANAGE_ALLOWLIST")
		w.declare(mode, "external_location: Landing, grants: {Loaders: READ FILES}", "metastore: current, grants: {Platform: manage allowlist}")
		w.shows(w.settle(), "No changes")
		w.wrote(0)
	}
}

func TestUnityMixedCaseEmailIsTheSameUser(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucLanding, ucAna, "READ_FILES")
	w.declare("authoritative", "external_location: landing, grants: {Ana@Example.com: [READ_FILES, WRITE_FILES]}")
	w.shows(w.settle(), "+ "+ucAna+" WRITE_FILES", "1 to add, 0 to change, 0 to remove")
	w.holds(ucLanding, ucAna+" READ_FILES WRITE_FILES")
}

func TestUnityReadBackThatDisagreesSaysWhoLacksOrStillHoldsWhat(t *testing.T) {
	for grants, want := range map[string]string{
		"{Analysts: SELECT, Loaders: MODIFY}": "Loaders lacks MODIFY",
		"{}":                                  "Analysts still holds SELECT",
	} {
		w := newUCWorld(t)
		w.grant(ucOrders, "Analysts", "SELECT")
		w.Unity.SetQuirks(unity.Quirks{DropWrites: true})
		w.declare("authoritative", "table: shop.sales.orders, grants: "+grants)
		failed := w.run(1, "apply")
		w.shows(failed, "table:shop.sales.orders", want)
		if strings.ContainsAny(failed.stderr, "{}") {
			t.Errorf("not in words: %s", failed.stderr)
		}
	}
}

func TestUnityEntriesForOnePrincipalMergeInEitherOrder(t *testing.T) {
	first, second := "catalog: shop, grants: {Builders: CREATE_SCHEMA}", "catalog: shop, grants: {Builders: USE_CATALOG}"
	for _, resources := range [][]string{{first, second}, {second, first}} {
		w := newUCWorld(t)
		w.declare("per-principal", resources...)
		w.settle()
		w.holds(ucShop, "Builders CREATE_SCHEMA USE_CATALOG")
		w.wrote(1)
	}
}

func TestUnityOldPrivilegeNamesAreRefusedWithTheNewOnes(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucShop, "Builders", "USE_CATALOG", "CREATE_SCHEMA")
	w.declare("authoritative", "catalog: shop, grants: {Builders: [USAGE, CREATE]}")
	w.shows(w.run(1, "apply"), "acl.yaml:4", "write USE_CATALOG", "write CREATE_SCHEMA")
	w.wrote(0)
}

func TestUnityNewerPrivilegeIsExportedAndRevokedByName(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucSales, "Trainers", "USE_SCHEMA", "CREATE_MODEL_VERSION", "CREATE_AGENT")
	w.shows(w.roundTrip("schema:shop.sales"), "raw:CREATE_AGENT", "CREATE_MODEL_VERSION")
	w.declare("authoritative", "schema: shop.sales, grants: {Trainers: USE_SCHEMA}")
	w.settle()
	w.holds(ucSales, "Trainers USE_SCHEMA")
}

func TestUnityCorrectShareGetsNoWrite(t *testing.T) {
	w := newUCWorld(t)
	feed := ucObject{unity.Share, "partner_feed"}
	w.add(feed)
	w.add(ucObject{unity.Recipient, "example_partner"})
	w.grant(feed, "example_partner", "SELECT")
	for _, mode := range ucModes {
		w.declare(mode, "share: partner_feed, grants: {example_partner: SELECT}")
		w.settle()
	}
	w.wrote(0)
}

func TestUnityOwnerOfAShareIsAPrincipalAndNoRecipient(t *testing.T) {
	w := newUCWorld(t)
	w.add(ucObject{unity.Share, "partner_feed"})
	w.declare("additive", "share: partner_feed, owner: Stewards")
	w.settle()
	w.shows(w.roundTrip("--owners", "share:partner_feed"), "owner: Stewards")
}
