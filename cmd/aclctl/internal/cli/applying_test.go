package cli_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/estate"
)

// rejecting fails for good the writes whose key has the text.
func rejecting(text string) func(sim.Call) sim.Fault {
	return func(c sim.Call) sim.Fault {
		if c.Write && strings.Contains(c.Key, text) {
			return sim.Rejected
		}
		return sim.None
	}
}

func TestAFailedAdditionHoldsBackRemovals(t *testing.T) {
	s := unityDrill.stage(t)
	s.watch(unityDrill.access, unityDrill.rehearse(t).access)
	s.disturb(rejecting("shop.sales.orders"))
	s.contains(s.must(1, "apply"), "an addition for this principal was not made", "1 failed, 1 not tried")

	s = unityDrill.stage(t)
	s.watch(unityDrill.access, unityDrill.rehearse(t).access)
	s.disturb(rejecting(`"owner":"data-scientists"`))
	s.contains(s.must(1, "apply"), "an addition on this object was not made", "1 failed, 2 not tried")
}

func TestKeepGoingAppliesOnlyWhatIsSafe(t *testing.T) {
	s := workspaceDrill.stage(t)
	want := workspaceDrill.rehearse(t)
	s.watch(workspaceDrill.access, want.access)
	s.Workspace.Fail(s.Workspace.Find(workspace.Notebooks, "/Reports/Weekly sales"), workspace.TimedOut())
	s.refuses(1, "Nothing was written. --keep-going applies", "apply")
	s.refuses(1, "The plan is not saved", "plan", "--keep-going", "--out", "saved.json")
	s.refuses(3, "above the limit", "apply", "--keep-going", "--max-revokes", "1")
	s.contains(s.must(1, "apply", "--keep-going"), "an entry that gives to this principal has an error", "0 failed, 1 not tried")
	s.same("an object that could be read", want.state["Analytics"], workspaceDrill.state(s.Estate)["Analytics"])

	s.write("acl.yaml", s.content("acl.yaml")+"  - {job: nightly-load, grants: {finance: CAN_VEIW}}\n")
	s.refuses(1, "CAN_VEIW", "apply", "--keep-going")
}

func TestKeepGoingSparesWhatAnUnresolvedEntryMayName(t *testing.T) {
	s := newStage(t)
	s.spec("databricks-uc", `
  - {table: shop.sales.customers, mode: authoritative, grants: {finance: [SELECT]}}
  - {table: shop.sales.*, grants: {contractors: [SELECT]}}`)
	s.disturb(func(c sim.Call) sim.Fault {
		if strings.Contains(c.Key, "/tables?") || strings.Contains(c.Key, "/table-summaries?") {
			return sim.InternalError
		}
		return sim.None
	})
	s.contains(s.must(1, "apply", "--keep-going"), "1 done, 0 failed, 1 not tried")
	s.same("grants", map[string][]string{"contractors": {"SELECT"}, "finance": {"SELECT"}}, s.Unity.Grants(unity.Table, "shop.sales.customers"))
}

func TestAServiceThatTakesNoWritesIsGivenUp(t *testing.T) {
	s := newStage(t)
	for i := range 100 {
		s.Unity.Add(unity.Object{Kind: unity.Table, Name: fmt.Sprint("shop.bulk.t", i)})
	}
	s.spec("databricks-uc", "  - {table: shop.bulk.*, grants: {finance: [SELECT]}}")
	s.disturb(func(c sim.Call) sim.Fault {
		if c.Write {
			return sim.Unavailable
		}
		return sim.None
	})
	s.contains(s.must(1, "apply"), "the service keeps failing", "Not tried:")
}

func TestOneLostAppendOpensNothing(t *testing.T) {
	s := cloudStackDrill.stage(t)
	s.watch(cloudStackDrill.access, cloudStackDrill.rehearse(t).access)
	var drop sync.Once
	s.disturb(func(c sim.Call) sim.Fault {
		var quirks cloudstack.Quirks
		if c.Write && strings.Contains(c.Key, "deleteRole") {
			drop.Do(func() { quirks.DropWrites = true })
		}
		s.CloudStack.SetQuirks(quirks)
		return sim.None
	})
	s.converge("--only", "role:Open")
}

func TestTwoRolesChangePlaces(t *testing.T) {
	s := newStage(t)
	// The caller inherits both roles, as it does wherever roles roll up to SYSADMIN.
	s.Snowflake.MustExec("GRANT ROLE ANALYST TO ROLE SYSADMIN", "GRANT ROLE SALES_READER TO ROLE SYSADMIN")
	s.spec("snowflake", `
  - {role: ANALYST, members: [role:SALES_READER, role:SYSADMIN]}
  - {role: SALES_READER, members: [user:ANN, role:SYSADMIN]}`)
	s.watch(func(e *estate.Estate) map[string]bool {
		return map[string]bool{
			"Ann is a reader":   e.Snowflake.Holds("USER ANN", "USAGE", "ROLE", "SALES_READER"),
			"Ann is an analyst": e.Snowflake.Holds("USER ANN", "USAGE", "ROLE", "ANALYST"),
		}
	}, map[string]bool{"Ann is a reader": true, "Ann is an analyst": true})
	s.converge("--authoritative")
}

func TestAnOwnershipThatTheCallerNeedsGoesLast(t *testing.T) {
	s := newStage(t)
	ownerOfModels(s)
	s.Unity.Grant(unity.Model, "shop.ml.demand_forecast", "contractors", "EXECUTE")
	s.Unity.SetOwner(unity.Model, "shop.ml.demand_forecast", "finance")
	s.spec("databricks-uc", `
  - {schema: shop.ml, owner: platform}
  - {model: shop.ml.demand_forecast, grants: {contractors: []}}`)
	s.must(0, "apply", "--allow", "lockout")
	s.same("grants", map[string][]string{}, s.Unity.Grants(unity.Model, "shop.ml.demand_forecast"))
}

func TestAnOwnerThatMayHideTheCallerIsReplacedLast(t *testing.T) {
	s := newStage(t)
	ownerOfModels(s)
	s.Databricks.SetQuirks(databricks.Quirks{HideAccountGroups: true})
	s.spec("databricks-uc", "  - {schema: shop.ml, owner: platform, grants: {contractors: []}}")
	s.must(0, "apply", "--allow", "unproven-view,lockout")
	s.same("grants", map[string][]string{}, s.Unity.Grants(unity.Schema, "shop.ml"))
}

func TestAnEditSinceThePlanIsNotDestroyed(t *testing.T) {
	t.Run("a new entry survives a replaced list", func(t *testing.T) {
		s := workspaceDrill.stage(t)
		s.meanwhile(func() { workspaceDrill.meddle(s.Estate) })
		s.must(0, "apply", "--receipt", "receipt")
		s.same("level", "CAN_MANAGE", s.Workspace.Direct(s.Workspace.Find(workspace.Warehouses, "Analytics"))["finance"])
	})
	t.Run("a changed level fails its object", func(t *testing.T) {
		s := workspaceDrill.stage(t)
		analytics := s.Workspace.Find(workspace.Warehouses, "Analytics")
		s.meanwhile(func() { s.Workspace.Grant(analytics, "gus@example.com", "CAN_USE") })
		s.contains(s.must(1, "apply", "--receipt", "receipt"), `changed since the plan: "gus@example.com" now holds CAN_USE`)
		s.same("level", "CAN_USE", s.Workspace.Direct(analytics)["gus@example.com"])
	})
	t.Run("a changed rule list fails its role", func(t *testing.T) {
		s, untouched := cloudStackDrill.stage(t), cloudStackDrill.stage(t)
		cloudStackDrill.meddle(untouched.Estate)
		s.meanwhile(func() { cloudStackDrill.meddle(s.Estate) })
		s.contains(s.must(1, "apply", "--receipt", "receipt"), "changed since the plan: "+cloudStackDrill.meddled)
		s.same("rules", drillRules(untouched.Estate, "Operators"), drillRules(s.Estate, "Operators"))
	})
	t.Run("a revoke beside the write is not written back", func(t *testing.T) {
		s := newStage(t)
		s.spec("databricks-uc", "  - {schema: shop.sales, grants: {analysts: {privileges: [SELECT], expires: 2030-01-01}}}")
		s.afterWrite = func() { s.Unity.Revoke(unity.Schema, "shop.sales", "analysts", "USE_SCHEMA") }
		s.disturb(nil)
		s.contains(s.must(1, "apply"), "more is gone than the plan took away: analysts lacks USE_SCHEMA")
		s.same("writes", 1, writes(s.Estate))
	})
}

// The second apply runs whole while one write of the first is on its way.
func TestTwoAppliesAtOnce(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		want := d.rehearse(t)
		for n, overlapped := int32(1), true; overlapped; n++ {
			s := d.stage(t)
			s.watch(d.access, want.access)
			var sent atomic.Int32
			second := make(chan outcome, 1)
			s.disturb(func(c sim.Call) sim.Fault {
				if c.Write && sent.Add(1) == n {
					second <- s.try(t.Context(), "apply")
				}
				return sim.None
			})
			first := s.try(t.Context(), "apply")
			if overlapped = len(second) > 0; overlapped {
				s.same(fmt.Sprintf("overlap at write %d\n%s\n%s", n, first, <-second), want.state, d.state(s.Estate))
			}
		}
	})
}

func TestTheConfirmationPrompt(t *testing.T) {
	const prompt = "This takes access away. Apply it? [y/N]"
	onTerminal := func(typed io.Reader) *stage {
		s := unityDrill.stage(t)
		s.system.Stdin, s.system.StdinTTY = typed, true
		return s
	}
	for _, typed := range []string{"", "\n", "n\n", "yesterday\n"} {
		s := onTerminal(strings.NewReader(typed))
		s.contains(s.refuses(1, prompt, "apply", "--receipt", "receipt"), "not confirmed, so nothing was written")
		s.same("receipt", "", s.content("receipt"))
	}
	for _, typed := range []string{"y\n", " YES \r\n"} {
		s := onTerminal(strings.NewReader(typed))
		s.contains(s.must(0, "apply"), prompt, "Applied and read back")
	}
	for _, args := range [][]string{{"apply", "--yes"}, {"apply", "--only", "table:shop.sales.orders"}} {
		s := onTerminal(strings.NewReader("n\n"))
		s.same("a prompt", false, strings.Contains(s.must(0, args...).stderr, prompt))
	}

	s := onTerminal(strings.NewReader("n\n"))
	declined := s.refuses(1, prompt, "apply", "-o", "json")
	s.same("the plan is shown beside the prompt", true, strings.Contains(declined.stderr, "contractors"))
	s.same("revokes in the document", 7, s.tally(declined).Revokes)

	// Ctrl-C while the prompt waits.
	ctx, cancel := context.WithCancel(t.Context())
	s = onTerminal(interruptingReader{cancel, t.Context().Done()})
	s.contains(s.try(ctx, "apply"), prompt, "interrupted; nothing was written")
	s.same("writes", 0, writes(s.Estate))
}

type interruptingReader struct {
	interrupt func()
	end       <-chan struct{}
}

func (r interruptingReader) Read([]byte) (int, error) {
	r.interrupt()
	<-r.end
	return 0, io.EOF
}
