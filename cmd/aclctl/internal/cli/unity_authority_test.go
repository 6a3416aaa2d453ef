package cli_test

import (
	"testing"

	"aclctl/pkg/backends/sim/databricks/unity"
)

func newUCDeployer(t *testing.T) ucWorld {
	w := newUCWorld(t)
	w.Unity.SetOwner(unity.Catalog, "shop", "Stewards")
	w.logIn(ucDeploy)
	return w
}

func TestUnityCallerKeepsItsAuthorityUnlessAllowed(t *testing.T) {
	w := newUCDeployer(t)
	w.grant(ucShop, ucDeploy, "MANAGE", "USE_CATALOG")
	w.declare("authoritative", "catalog: shop, grants: {Analysts: USE_CATALOG}")
	w.shows(w.settle(), "kept MANAGE for "+ucDeploy, "--allow lockout")
	w.holds(ucShop, "Analysts USE_CATALOG", ucDeploy+" MANAGE USE_CATALOG")

	w.run(0, "apply", "--allow", "lockout")
	w.holds(ucShop, "Analysts USE_CATALOG")
}

func TestUnityCallerKeepsWhatItsGroupHoldsOnParents(t *testing.T) {
	w := newUCDeployer(t)
	w.Databricks.AddMembers("Platform", ucDeploy)
	w.grant(ucShop, "Platform", "MANAGE", "ALL_PRIVILEGES", "SELECT")
	w.declare("authoritative", "catalog: shop, grants: {}", "table: shop.sales.*, grants: {Analysts: SELECT}")
	w.settle()
	w.holds(ucOrders, "Analysts SELECT")
	w.holds(ucShop, "Platform ALL_PRIVILEGES MANAGE")
}

func TestUnityOwnerCannotGiveItsAuthorityAwayUnlessAllowed(t *testing.T) {
	w := newUCDeployer(t)
	w.Databricks.AddMembers("Stewards", ucDeploy)
	w.declare("additive", "catalog: shop, owner: Platform", "schema: shop.sales, owner: Platform, grants: {Analysts: SELECT}")
	w.shows(w.run(3, "apply"), "--allow lockout")
	w.wrote(0)

	w.run(0, "apply", "--allow", "lockout")
	w.holds(ucSales, "Analysts SELECT")
	for _, o := range []ucObject{ucShop, ucSales} {
		if owner := w.Unity.Owner(o.kind, o.name); owner != "Platform" {
			t.Errorf("%s belongs to %s", o.name, owner)
		}
	}
}

func TestUnityFirstErrorNamesTheLeastPrivilege(t *testing.T) {
	w := newUCDeployer(t)
	w.grant(ucOrders, ucAna, "SELECT")
	w.grant(ucShop, ucDeploy, "USE_CATALOG", "USE_SCHEMA", "SELECT")
	w.declare("authoritative", "table: shop.sales.*, grants: {}")
	for _, command := range [][]string{{"plan"}, {"plan", "--sql-warehouse", unity.Warehouse}, {"export", "schema:shop.sales"}} {
		w.shows(w.run(1, command...), "to plan, grant READ_METADATA on schema shop.sales or a parent")
	}

	w.grant(ucSales, ucDeploy, "READ_METADATA")
	w.shows(w.run(0, "plan"), "- "+ucAna+" SELECT")
	w.shows(w.run(1, "apply"), "to apply, ownership or MANAGE there, with USE_CATALOG and USE_SCHEMA")

	w.grant(ucSales, ucDeploy, "MANAGE")
	w.settle("--sql-warehouse", unity.Warehouse)
	w.holds(ucOrders)
}
