package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/estate"
)

func newUCBasicDemo(t *testing.T) ucWorld {
	w := ucWorld{newWorld(t, estate.Demo())}
	published, err := os.ReadFile("../../../../testdata/specs/unity-basic-demo.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w.write("acl.yaml", string(published))
	return w
}

func TestUnityPublishedSetUpAppliesAndExports(t *testing.T) {
	w := newUCBasicDemo(t)
	w.converge()
	for layer, readers := range map[string]int{"bronze": 1, "silver": 2, "gold": 3} {
		for i, group := range []string{"data_engineer", "data_scientist", "data_analyst"} {
			can := func(privilege string) bool { return w.Unity.Can(group, unity.Schema, "dev_catalog."+layer, privilege) }
			if can("SELECT") != (i < readers) || can("MODIFY") != (i == 0) {
				t.Errorf("%s on %s: reads %t, writes %t", group, layer, can("SELECT"), can("MODIFY"))
			}
		}
	}
	w.shows(w.roundTrip("--owners", "catalog:dev_catalog"), "owner: account_unity_admin", "data_analyst: [SELECT, USE_SCHEMA]")
	w.roundTrip("--owners")
}

func TestUnityBulkReadPrintsWhatRESTPrints(t *testing.T) {
	w := newUCBasicDemo(t)
	for _, command := range [][]string{{"plan", "-o", "json"}, {"export", "--owners", "--backend", "databricks-uc"}} {
		rest := w.run(0, command...)
		w.DatabricksServer.ResetCounts()
		if bulk := w.run(0, append(command, "--sql-warehouse", unity.Warehouse)...); bulk != rest {
			t.Errorf("in bulk:\n%s\nover REST:\n%s", bulk, rest)
		}
		if slices.ContainsFunc(w.DatabricksServer.Calls(), func(c sim.Call) bool { return strings.Contains(c.Key, "/permissions/schema/") }) {
			t.Errorf("%s read schemas over REST", command[0])
		}
	}
}

func TestUnityApplyDoesNotWriteFromALaggingWarehouse(t *testing.T) {
	w := newUCWorld(t)
	w.grant(ucOrders, "Analysts", "ALL_PRIVILEGES", "SELECT", "MANAGE")
	w.Unity.SetQuirks(unity.Quirks{StaleSQL: true})
	w.Unity.Revoke(unity.Table, ucOrders.name, "Analysts", "MANAGE")
	w.declare("per-principal", "table: shop.sales.orders, grants: {Analysts: SELECT}")
	w.run(0, "apply", "--sql-warehouse", unity.Warehouse)
	w.holds(ucOrders, "Analysts SELECT")
	w.wrote(1)
}

func TestUnityWrongWarehouseIsSaidOnce(t *testing.T) {
	w := newUCBasicDemo(t)
	for _, command := range [][]string{{"apply"}, {"export", "catalog:shop"}} {
		if failed := w.run(1, append(command, "--sql-warehouse", "typo")...); strings.Count(failed.stderr, "CAN_USE") != 1 {
			t.Errorf("%s:\n%s", command[0], failed)
		}
	}
	w.wrote(0)
}
