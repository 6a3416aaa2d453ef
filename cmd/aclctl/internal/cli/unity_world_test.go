package cli_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/estate"
)

const (
	ucAna    = "ana@example.com"
	ucBen    = "ben@example.com"
	ucDeploy = "deploy@example.com"
)

var (
	ucGroups = []string{"Analysts", "Builders", "Contractors", "Loaders", "Platform", "Stewards", "Trainers"}

	ucMetastore = ucObject{unity.Metastore, unity.MetastoreID}
	ucShop      = ucObject{unity.Catalog, "shop"}
	ucSales     = ucObject{unity.Schema, "shop.sales"}
	ucOrders    = ucObject{unity.Table, "shop.sales.orders"}
	ucRefunds   = ucObject{unity.Table, "shop.sales.refunds"}
	ucLanding   = ucObject{unity.ExternalLocation, "landing"}
)

type ucObject struct {
	kind unity.Kind
	name string
}

// A ucWorld has a small metastore without grants.
type ucWorld struct{ *world }

func newUCWorld(t *testing.T) ucWorld {
	w := ucWorld{newWorld(t, estate.Empty())}
	for _, user := range []string{ucAna, ucBen, ucDeploy} {
		w.Databricks.AddUser(user)
	}
	for _, group := range ucGroups {
		w.Databricks.AddGroup(group)
	}
	for _, o := range []ucObject{ucOrders, ucRefunds, ucLanding} {
		w.add(o)
	}
	return w
}

func (w ucWorld) add(o ucObject) { w.Unity.Add(unity.Object{Kind: o.kind, Name: o.name}) }

func (w ucWorld) grant(o ucObject, principal string, privileges ...string) {
	w.Unity.Grant(o.kind, o.name, principal, privileges...)
}

func (w ucWorld) logIn(principal string) {
	w.system.Env = w.Databricks.EnvFor(w.DatabricksServer.URL, principal)
}

// declare writes a spec with one resource for each flow mapping's inside.
func (w ucWorld) declare(mode string, resources ...string) {
	w.t.Helper()
	var lines strings.Builder
	for _, r := range resources {
		fmt.Fprintf(&lines, "  - {%s, mode: %s}\n", r, mode)
	}
	w.spec("databricks-uc", lines.String())
}

// holds fails the test unless these are all the direct grants on the object.
func (w ucWorld) holds(o ucObject, want ...string) {
	w.t.Helper()
	var got []string
	grants := w.Unity.Grants(o.kind, o.name)
	for _, principal := range slices.Sorted(maps.Keys(grants)) {
		got = append(got, principal+" "+strings.Join(grants[principal], " "))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("%s has %q, want %q", o.name, got, want)
	}
}

func (w ucWorld) wrote(want int) {
	w.t.Helper()
	if got := writes(w.Estate); got != want {
		w.t.Fatalf("%d write requests, want %d", got, want)
	}
}

// shows fails the test unless the output has each line, however it is aligned.
func (w ucWorld) shows(o outcome, lines ...string) {
	w.t.Helper()
	w.contains(outcome{stdout: strings.Join(strings.Fields(o.String()), " ")}, lines...)
}

// access is the simulator's own verdict on who holds what.
func (w ucWorld) access() map[string]bool {
	verdicts := map[string]bool{}
	for _, who := range append([]string{ucAna, ucBen, ucDeploy}, ucGroups...) {
		for _, o := range []ucObject{ucShop, ucSales, ucOrders, ucRefunds, ucLanding} {
			for _, p := range strings.Fields("USE_CATALOG USE_SCHEMA CREATE_SCHEMA SELECT MODIFY MANAGE BROWSE READ_FILES WRITE_FILES") {
				verdicts[who+" "+p+" on "+o.name] = w.Unity.Holds(who, o.kind, o.name, p)
			}
		}
	}
	return verdicts
}

// settle is converge, and proves that after every single write all access was
// as before the run or as after it.
func (w ucWorld) settle(args ...string) outcome {
	w.t.Helper()
	var mu sync.Mutex
	var between []map[string]bool
	w.DatabricksServer.SetHooks(sim.Hooks{After: func(c sim.Call) {
		mu.Lock()
		defer mu.Unlock()
		if c.Write {
			between = append(between, w.access())
		}
	}})
	before := w.access()
	applied := w.converge(args...)
	for what, after := range w.access() {
		for i, then := range between {
			if before[what] == after && then[what] != after {
				w.t.Fatalf("%s was %t after write %d, and %t before and after the run", what, then[what], i+1, after)
			}
		}
	}
	return applied
}

// roundTrip makes an export the spec, and proves that its authoritative plan is empty.
func (w ucWorld) roundTrip(args ...string) outcome {
	w.t.Helper()
	exported := w.run(0, append([]string{"export", "--backend", "databricks-uc"}, args...)...)
	w.write("acl.yaml", exported.stdout)
	w.run(0, "plan", "--authoritative", "--detailed-exitcode")
	return exported
}
