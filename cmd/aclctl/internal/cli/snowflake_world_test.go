package cli_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/sim/snowflake"
)

// A snowWorld is a world in which only Snowflake is configured.
type snowWorld struct {
	*world
	*snowflake.Service
}

func newSnowWorld(t testing.TB, quirks snowflake.Quirks) snowWorld {
	w := newWorld(t, estate.Empty())
	w.Snowflake.SetQuirks(quirks)
	w.system.Env = w.Snowflake.Env(w.SnowflakeServer.URL)
	return snowWorld{w, w.Snowflake}
}

// snowReleases are accounts on which every command must give the same result.
var snowReleases = map[string]snowflake.Quirks{
	"current": {},
	"older":   {Before202606: true, BareSignatures: true, BareGrantees: true, RefusedGrantsSucceed: true, Shuffle: 7, PartitionRows: 3},
	"sparse": {
		Before202606: true,
		Unknown: regexp.MustCompile(`CURRENT_ORG| AS |^SHOW FUTURE GRANTS TO DATABASE|` +
			`^SHOW (DATABASE ROLES|WAREHOUSES|STAGES|USER FUNCTIONS|PROCEDURES|EXTERNAL VOLUMES)`),
		Omitted: []string{"is_dynamic", "is_iceberg", "is_hybrid", "is_external", "is_event", "is_materialized", "granted_by_role_type"},
	},
}

func onSnowReleases(t *testing.T, test func(w snowWorld)) {
	for name, quirks := range snowReleases {
		t.Run(name, func(t *testing.T) { test(newSnowWorld(t, quirks)) })
	}
}

func (w snowWorld) roles(resources string) {
	w.t.Helper()
	w.spec("snowflake", resources)
}

// applies proves that an apply in the given mode sends exactly these writes, in
// any order, and that the next plan is empty.
func (w snowWorld) applies(mode, resources string, statements ...string) outcome {
	w.t.Helper()
	w.write("acl.yaml", "version: 1\nbackend: snowflake\nmode: "+mode+"\nresources:\n"+resources)
	w.SnowflakeServer.ResetCounts()
	o := w.converge()
	w.same(w.sent(), slices.Sorted(slices.Values(statements))...)
	return o
}

// sent lists, sorted, the writes since the counts were reset.
func (w snowWorld) sent() []string {
	var statements []string
	for _, call := range w.SnowflakeServer.Calls() {
		if call.Write {
			statements = append(statements, call.Key)
		}
	}
	slices.Sort(statements)
	return statements
}

func (w snowWorld) same(got []string, want ...string) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Fatalf("(-want +got)\n%s", diff)
	}
}

// loginAs makes user CI, in role DEPLOY with these privileges on the account, the caller.
func (w snowWorld) loginAs(privileges ...string) snowflake.Caller {
	caller := w.AddCaller("CI", "DEPLOY")
	w.system.Env = caller.Env(w.SnowflakeServer.URL)
	for _, privilege := range privileges {
		w.MustExec("GRANT " + privilege + " ON ACCOUNT TO ROLE DEPLOY")
	}
	return caller
}
