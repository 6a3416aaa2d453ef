package cli_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/wire"
)

type auditPlan struct {
	Changes []struct{ Object, List, Action, Subject, Value, From string }
	Notices []struct{ Code, Object, Message string }
}

func (w *world) auditPlan(args ...string) (p auditPlan) {
	w.t.Helper()
	if err := json.Unmarshal([]byte(w.run(0, append(args, "-o", "json")...).stdout), &p); err != nil {
		w.t.Fatal(err)
	}
	return p
}

func (p auditPlan) expect(t *rapid.T, want bool, code, object, principal, value string) {
	start := fmt.Sprintf("taking %s from %q ", value, principal)
	if code == "unusable-grant" {
		start = fmt.Sprintf("%q cannot use %s without", principal, value)
	}
	got := false
	for _, n := range p.Notices {
		folded := want && n.Object < object && strings.Contains(n.Message, "(the same on ")
		got = got || (n.Code == code && (n.Object == object || folded) && strings.HasPrefix(n.Message, start))
	}
	if got != want {
		t.Fatalf("%s for %s %s on %s: %v, but the service says %v\n%+v", code, principal, value, object, got, want, p)
	}
}

// auditSpec makes each object hold exactly one drawn grant, so that a plan
// changes parents and children at once.
func auditSpec(t *rapid.T, objects []auditObject, grantees []string) (resources string) {
	for i, o := range objects {
		if i == 0 || rapid.Bool().Draw(t, "declared") {
			value := strings.Replace(o.draw(t), "EXTERNAL_USE_SCHEMA", "SELECT", 1)
			resources += fmt.Sprintf("  - %s: %s\n    mode: authoritative\n    grants: {%q: %s}\n", o.kind, o.name, auditPick(t, grantees...), value)
		}
	}
	return resources
}

func TestNoticesForetellUnityCatalog(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		w.spec("databricks-uc", auditSpec(t, auditUnityObjects[:6], auditUnity(t, w)))
		p := w.auditPlan("apply")
		for _, c := range p.Changes {
			kind, name, _ := strings.Cut(c.Object, ":")
			// A plan reads no owner that it does not declare, and the service counts no group among "account users".
			if !slices.Contains(auditUsers, c.Subject) || c.Value == "MANAGE" || c.Value == "READ_METADATA" {
				continue
			}
			owns := w.Databricks.Identity(c.Subject).IDs[w.Databricks.Identity(w.Unity.Owner(unity.Kind(kind), name)).ID]
			if c.Action == "add" {
				p.expect(t, !w.Unity.Can(c.Subject, unity.Kind(kind), name, c.Value), "unusable-grant", c.Object, c.Subject, c.Value)
			} else if !owns {
				p.expect(t, w.Unity.Holds(c.Subject, unity.Kind(kind), name, c.Value), "still-inherited", c.Object, c.Subject, c.Value)
			}
		}
	})
}

func TestNoticesForetellTheWorkspace(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		refs, grantees := auditWorkspace(t, w)
		objects := slices.Concat(auditWorkspaceObjects[:3], auditWorkspaceObjects[5:])
		w.spec("databricks-workspace", auditSpec(t, objects, grantees))
		p := w.auditPlan("apply")
		for _, c := range p.Changes {
			i := slices.IndexFunc(auditWorkspaceObjects, func(o auditObject) bool { return o.String() == c.Object })
			levels := strings.Split(auditWorkspaceObjects[i].values, ",")
			switch {
			case !slices.Contains(auditUsers, c.Subject):
			case c.Action == "remove":
				p.expect(t, w.Workspace.Can(c.Subject, c.Value, refs[i]), "still-inherited", c.Object, c.Subject, c.Value)
			case c.Action == "change" && slices.Index(levels, c.Value) < slices.Index(levels, c.From):
				p.expect(t, w.Workspace.Can(c.Subject, c.From, refs[i]), "still-inherited", c.Object, c.Subject, c.From)
			}
		}
	})
}

func TestNoticesForetellSnowflake(t *testing.T) {
	auditProperty(t, func(t *rapid.T, w *world) {
		auditSnowflake(t, w)
		var resources string
		for _, role := range []string{"A", "B", "NEW"} {
			o := auditPick(t, auditSnowflakeObjects[:3]...)
			members := auditPick(t, "", "user:ANN", map[bool]string{true: "role:A"}[role == "NEW"])
			resources += fmt.Sprintf("  - role: %s\n    mode: authoritative\n    members: [%s]\n    privileges: {'%s %s': [%s]}\n", role, members, o.kind, o.name, o.draw(t))
		}
		w.spec("snowflake", resources)
		p := w.auditPlan("apply")
		for _, c := range p.Changes {
			role := strings.Replace(c.Object, "role:", "ROLE ", 1)
			kind, name, _ := strings.Cut(c.Subject, " ")
			switch {
			case c.List == "members" && c.Action == "remove":
				member := strings.NewReplacer("user:", "USER ", "role:", "ROLE ").Replace(c.Subject)
				p.expect(t, w.Snowflake.Holds(member, "USAGE", "ROLE", role[len("ROLE "):]), "still-inherited", c.Object, c.Subject, c.Value)
			case c.List == "members" || strings.HasSuffix(c.Value, "OPTION"):
			case c.Action == "remove":
				p.expect(t, w.Snowflake.Holds(role, c.Value, strings.ToUpper(kind), name), "still-inherited", kind+":"+name, c.Object, c.Value)
			case c.Action == "add":
				p.expect(t, !w.Snowflake.Can(role, c.Value, strings.ToUpper(kind), name), "unusable-grant", kind+":"+name, c.Object, c.Value)
			}
		}
	})
}

func TestNoticesCostNoRequestForEachObject(t *testing.T) {
	const schemas = 150
	w := newWorld(t, estate.Demo())
	w.Unity.Add(unity.Object{Kind: unity.Catalog, Name: "big"})
	resources := ""
	for i := range schemas {
		w.Unity.Add(unity.Object{Kind: unity.Schema, Name: fmt.Sprint("big.s", i)})
		w.Unity.Add(unity.Object{Kind: unity.Table, Name: fmt.Sprintf("big.s%d.t", i)})
		resources += fmt.Sprintf("  - table: big.s%d.t\n    grants: {contractors: SELECT}\n", i)
	}
	w.spec("databricks-uc", resources)
	reads := func() int {
		w.DatabricksServer.ResetCounts()
		w.run(0, "plan")
		return w.DatabricksServer.Counts().Reads
	}
	changed := reads()
	w.contains(w.run(0, "plan"), "without USE_CATALOG on catalog:big and USE_SCHEMA on schema:big.s0")
	w.run(0, "apply")
	if unchanged := reads(); unchanged > schemas+3 || changed > unchanged+40 {
		t.Errorf("%d requests with every object changed, and %d with none", changed, unchanged)
	}
	w.Unity.Revoke(unity.Table, "big.s7.t", "contractors", "SELECT")
	if n := reads(); n > schemas+12 {
		t.Errorf("%d requests with one object changed", n)
	}
	w.contains(w.run(0, "plan"), `"contractors" cannot use SELECT without USE_CATALOG on catalog:big and USE_SCHEMA on schema:big.s7`)
}

func TestNoticesNeverFailAPlan(t *testing.T) {
	for _, fault := range []sim.Fault{sim.Rejected, sim.Unavailable, sim.HTMLSuccess} {
		w := newWorld(t, estate.Demo())
		w.spec("databricks-uc", "  - table: shop.sales.orders\n    grants: {contractors: SELECT}\n")
		failed := false
		w.DatabricksServer.SetHooks(sim.Hooks{Before: func(c sim.Call) sim.Fault {
			if strings.Contains(c.Key, "/permissions/catalog/") {
				failed = true
				return fault
			}
			return sim.None
		}})
		o := runIn(wire.WithBackoff(t.Context(), 1), w.system, "apply")
		if !failed || o.code != 0 || strings.Contains(o.String(), "notice") || !w.Unity.Holds("contractors", unity.Table, "shop.sales.orders", "SELECT") {
			t.Errorf("fault %d: exit %d\n%s", fault, o.code, o)
		}
	}
}

func TestNoticesDoNotReadARoleAgain(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.spec("snowflake", "  - {role: FINANCE, privileges: {table SALES.CORE.ORDERS: [], table SALES.RAW.TILL_EVENTS: [SELECT]}}\n")
	w.Snowflake.MustExec("GRANT SELECT ON TABLE SALES.CORE.ORDERS TO ROLE FINANCE")
	w.contains(w.run(0, "plan"), "it keeps that access (through role:SALES_READER)", "without USAGE on schema:SALES.RAW")
	for role, want := range map[string]int{"FINANCE": 2, "SALES_READER": 1, "LOADER": 0} {
		calls := slices.DeleteFunc(w.SnowflakeServer.Calls(), func(c sim.Call) bool { return !strings.Contains(c.Key, `ROLE "`+role+`"`) })
		if len(calls) != want {
			t.Errorf("statements about %s: %v", role, calls)
		}
	}
}
