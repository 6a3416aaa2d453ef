package cli_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/estate"
)

const (
	wsAna, wsBen = "ana@example.com", "ben@example.com"
	wsBot        = "11111111-2222-3333-4444-555555555555"
)

type wsGrants = workspace.Grants

// An office is a world with a few people and groups in its workspace.
type office struct{ *world }

func newOffice(t *testing.T) office {
	o := office{newWorld(t, estate.Empty())}
	o.Databricks.AddUser(wsAna)
	o.Databricks.AddUser(wsBen)
	o.Databricks.AddServicePrincipal(wsBot, "runner")
	o.Databricks.AddGroup("eng", wsBen)
	o.Databricks.AddGroup("ops")
	o.Databricks.AddGroup("interns")
	o.Workspace.SetQuirks(workspace.Quirks{RefuseDuplicates: true})
	return o
}

// declare writes a spec of resources in flow style, the first on line 4.
func (o office) declare(resources ...string) {
	o.spec("databricks-workspace", "  - {"+strings.Join(resources, "}\n  - {")+"}\n")
}

func (o office) logIn(caller string) {
	o.system.Env = o.Databricks.EnvFor(o.DatabricksServer.URL, caller)
}

func (o office) export(code int, args ...string) outcome {
	o.t.Helper()
	return o.run(code, append([]string{"export", "--backend", "databricks-workspace"}, args...)...)
}

func (o office) holds(ref workspace.Ref, want wsGrants) {
	o.t.Helper()
	if got := o.Workspace.Direct(ref); !maps.Equal(got, want) {
		o.t.Fatalf("%v holds %v, want %v", ref, got, want)
	}
}

// wrote checks the methods of all writes so far.
func (o office) wrote(want string) {
	o.t.Helper()
	var got []string
	for _, call := range o.DatabricksServer.Calls() {
		if call.Write {
			got = append(got, strings.Fields(call.Key)[0])
		}
	}
	if strings.Join(got, " ") != want {
		o.t.Fatalf("the writes were %v, want [%s]", got, want)
	}
}

func (o office) asked(text string, want int) {
	o.t.Helper()
	got := 0
	for _, call := range o.DatabricksServer.Calls() {
		got += strings.Count(call.Key, text)
	}
	if got != want {
		o.t.Fatalf("%d requests held %q, want %d", got, text, want)
	}
}

func TestWorkspaceAuthoritativeApply(t *testing.T) {
	for _, test := range []struct {
		name, typ, object, declared string
		live, want                  wsGrants
		writes, says                string
	}{
		{"the owner is sent again", workspace.Jobs, "x", "job: x, grants: {ops: CAN_MANAGE_RUN}",
			wsGrants{wsAna: "IS_OWNER", "interns": "CAN_VIEW"}, wsGrants{wsAna: "IS_OWNER", "ops": "CAN_MANAGE_RUN"}, "PATCH PUT", "1 to add, 0 to change, 1 to remove"},
		{"a declared owner is a transfer", workspace.Jobs, "x", "job: x, owner: " + wsBot + ", grants: {ops: CAN_VIEW}",
			wsGrants{databricks.Admin: "IS_OWNER"}, wsGrants{wsBot: "IS_OWNER", "ops": "CAN_VIEW"}, "PATCH PUT", "transfer from " + databricks.Admin},
		{"the old owner keeps a declared level", workspace.Pipelines, "x", "pipeline: x, owner: " + wsBen + ", grants: {" + wsAna + ": CAN_RUN}",
			wsGrants{wsAna: "IS_OWNER", wsBen: "CAN_VIEW"}, wsGrants{wsBen: "IS_OWNER", wsAna: "CAN_RUN"}, "PUT", "becomes the owner"},
		{"an owner satisfies a level", workspace.Jobs, "x", "job: x, grants: {Ana@Example.com: CAN_VIEW}",
			wsGrants{wsAna: "IS_OWNER"}, wsGrants{wsAna: "IS_OWNER"}, "", "No changes"},
		{"a job without an owner gets one first", workspace.Jobs, "x", "job: x, owner: " + wsAna + ", grants: {ops: CAN_VIEW}",
			wsGrants{"eng": "CAN_VIEW"}, wsGrants{wsAna: "IS_OWNER", "ops": "CAN_VIEW"}, "PUT PUT", "transfer from nobody"},
		{"a warehouse's owner is no drift", workspace.Warehouses, "x", "warehouse: x, grants: {users: CAN_MONITOR}",
			wsGrants{wsBen: "IS_OWNER", "users": "CAN_MONITOR"}, wsGrants{wsBen: "IS_OWNER", "users": "CAN_MONITOR"}, "", "No changes"},
		{"a warehouse keeps its owner", workspace.Warehouses, "x", "warehouse: x, grants: {users: CAN_MONITOR}",
			wsGrants{wsBen: "IS_OWNER", "ops": "CAN_USE"}, wsGrants{wsBen: "IS_OWNER", "users": "CAN_MONITOR"}, "PATCH PUT", "replacing the whole list"},
		{"a warehouse stays without an owner", workspace.Warehouses, "x", "warehouse: x, grants: {}",
			wsGrants{"ops": "CAN_USE"}, wsGrants{}, "PUT", "1 to remove"},
		{"admins stay on the root", workspace.Directories, "/", "directory: /, grants: {eng: CAN_READ}",
			wsGrants{"interns": "CAN_READ"}, wsGrants{"admins": "CAN_MANAGE", "eng": "CAN_READ"}, "PATCH PUT", "1 to add, 0 to change, 1 to remove"},
		{"a home folder keeps its user", workspace.Directories, "/Users/" + wsAna, "directory: /Users/" + wsAna + ", grants: {}",
			wsGrants{"ops": "CAN_READ"}, wsGrants{wsAna: "CAN_MANAGE"}, "PUT", "0 to add, 0 to change, 1 to remove"},
		{"an application id is no user", workspace.Jobs, "x", `job: x, grants: {"user:` + wsBot + `": CAN_VIEW}`,
			wsGrants{wsAna: "IS_OWNER", wsBot: "CAN_VIEW"}, wsGrants{wsAna: "IS_OWNER", wsBot: "CAN_VIEW"}, "", "No changes"},
		{"a level is lowered", workspace.Clusters, "x", "cluster: x, grants: {eng: can attach to}",
			wsGrants{"eng": "CAN_MANAGE"}, wsGrants{"eng": "CAN_ATTACH_TO"}, "PUT", "CAN_MANAGE -> CAN_ATTACH_TO"},
	} {
		t.Run(test.name, func(t *testing.T) {
			o := newOffice(t)
			ref := o.Workspace.Add(test.typ, test.object, test.live)
			o.declare(test.declared)
			o.contains(o.converge("--authoritative"), test.says)
			o.holds(ref, test.want)
			o.wrote(test.writes)
		})
	}
}

func TestWorkspaceRefusesBeforeAnyWrite(t *testing.T) {
	o := newOffice(t)
	o.Workspace.Add(workspace.Clusters, "shared", wsGrants{"eng": "CAN_RESTART"})
	o.Workspace.Add(workspace.Directories, "/Users/"+wsAna, nil)
	for id, name := range map[string]string{"1": "twin", "2": "twin", "3": "billing"} {
		o.Workspace.AddObject(workspace.Object{Type: workspace.Jobs, Name: name, ID: id, Grants: wsGrants{wsAna: "IS_OWNER"}})
	}
	for _, test := range []struct{ resources, says []string }{
		{[]string{"cluster: shared, grants: {eng: CAN_RESTART}", "cluster: shared, grants: {eng: CAN_ATTACH_TO}"}, []string{"acl.yaml:4", "acl.yaml:5"}},
		{[]string{"cluster: shared, grants: {eng: [CAN_RESTART, CAN_ATTACH_TO]}"}, []string{"acl.yaml:4", "CAN_RESTART", "CAN_ATTACH_TO"}},
		{[]string{"job: billing, grants: {eng: CAN_VIEW}", "job: {id: 3}, grants: {eng: CAN_MANAGE}"}, []string{"acl.yaml:4", "acl.yaml:5"}},
		{[]string{"job: billing, owner: " + wsBot, "job: billing, owner: " + wsBen}, []string{"acl.yaml:4", "acl.yaml:5"}},
		{[]string{"job: billing, grants: {" + wsBen + ": IS_OWNER}"}, []string{"`owner:`"}},
		{[]string{"job: billing, owner: eng"}, []string{"cannot be the owner"}},
		{[]string{"job: twin, grants: {eng: CAN_VIEW}"}, []string{"with the ids 1, 2"}},
		{[]string{"job: billing, grants: {admins: []}"}, []string{`the service fixes CAN_MANAGE for "admins"`}},
		{[]string{"directory: /Shared, grants: {users: CAN_READ}"}, []string{`the service fixes CAN_MANAGE for "users"`}},
		{[]string{"directory: /Shared, grants: {eng: CAN_READ}"}, []string{"refuses every change to /Shared"}},
		{[]string{"directory: /Users/" + wsAna + ", grants: {" + wsAna + ": CAN_READ}"}, []string{"cannot become CAN_READ"}},
		{[]string{"tokens: workspace, grants: {eng: CAN_MANAGE}"}, []string{"only the group admins"}},
	} {
		o.declare(test.resources...)
		o.contains(o.run(1, "apply", "--authoritative"), test.says...)
	}
	o.wrote("")
}

func TestWorkspaceEntriesOfSeveralFilesMerge(t *testing.T) {
	o := newOffice(t)
	cluster := o.Workspace.Add(workspace.Clusters, "shared", wsGrants{"interns": "CAN_ATTACH_TO"})
	for team, name := range map[string]string{"eng": "shared", "ops": "{id: " + cluster.ID + "}", wsAna: "sha*"} {
		o.write("acl/"+team+".yaml", "version: 1\nbackend: databricks-workspace\nresources:\n  - cluster: "+name+"\n    grants: {"+team+": CAN_RESTART}\n")
	}
	o.converge("--authoritative")
	o.contains(o.converge("--authoritative", "acl/eng.yaml"), "No changes")
	o.holds(cluster, wsGrants{"eng": "CAN_RESTART", "ops": "CAN_RESTART", wsAna: "CAN_RESTART"})
}

func TestWorkspaceModes(t *testing.T) {
	for mode, want := range map[string]wsGrants{
		"additive":      {"eng": "CAN_MANAGE", "ops": "CAN_RESTART", wsAna: "CAN_RESTART"},
		"per-principal": {"eng": "CAN_ATTACH_TO", "ops": "CAN_RESTART", wsAna: "CAN_RESTART"},
		"authoritative": {"eng": "CAN_ATTACH_TO", wsAna: "CAN_RESTART"},
	} {
		o := newOffice(t)
		o.Workspace.SetQuirks(workspace.Quirks{PatchOverwrites: true})
		cluster := o.Workspace.Add(workspace.Clusters, "x", wsGrants{"eng": "CAN_MANAGE", "ops": "CAN_RESTART", "interns": "CAN_RESTART"})
		o.declare("cluster: x, mode: " + mode + ", grants: {eng: CAN_ATTACH_TO, interns: [], " + wsAna + ": CAN_RESTART}")
		o.converge()
		o.holds(cluster, want)
	}
}

func TestWorkspaceReplaceKeepsAnEntryMadeSinceThePlan(t *testing.T) {
	o := newOffice(t)
	cluster := o.Workspace.Add(workspace.Clusters, "x", wsGrants{"eng": "CAN_MANAGE"})
	o.DatabricksServer.SetHooks(sim.Hooks{After: func(call sim.Call) {
		if strings.HasPrefix(call.Key, "PATCH") {
			o.Workspace.Grant(cluster, "interns", "CAN_RESTART")
		}
	}})
	o.declare("cluster: x, mode: per-principal, grants: {eng: CAN_ATTACH_TO, ops: CAN_RESTART}")
	o.converge()
	o.holds(cluster, wsGrants{"eng": "CAN_ATTACH_TO", "ops": "CAN_RESTART", "interns": "CAN_RESTART"})
}

func TestWorkspaceInheritedAccessSatisfiesNothingAndOutlivesARevoke(t *testing.T) {
	o := newOffice(t)
	o.Workspace.Add(workspace.Directories, "/a", wsGrants{"eng": "CAN_RUN", "ops": "CAN_READ", "interns": "CAN_READ"})
	notebook := o.Workspace.Add(workspace.Notebooks, "/a/n", wsGrants{"ops": "CAN_READ"})
	o.declare("notebook: /Workspace/a/n, grants: {eng: CAN_RUN, interns: []}")
	o.contains(o.converge("--authoritative"), `taking CAN_READ from "ops" changes nothing`, `"interns" still inherits CAN_READ`)
	o.holds(notebook, wsGrants{"eng": "CAN_RUN"})
}

func TestWorkspaceUnknownPrincipalFailsAlone(t *testing.T) {
	o := newOffice(t)
	cluster := o.Workspace.Add(workspace.Clusters, "x", wsGrants{"interns": "CAN_RESTART"})
	o.declare("cluster: x, grants: {Eng: CAN_RESTART, nobody@example.com: CAN_RESTART, ops: CAN_RESTART}")
	o.contains(o.run(1, "apply", "--authoritative"), "GroupName(Eng) does not exist", "UserName(nobody@example.com) does not exist", "case-sensitive")
	o.holds(cluster, wsGrants{"interns": "CAN_RESTART", "ops": "CAN_RESTART"})
}

func TestWorkspaceSecretPutIsRepeatedUntilItShows(t *testing.T) {
	o := newOffice(t)
	scope := o.Workspace.Add(workspace.SecretScopes, "payments", wsGrants{databricks.Admin: "MANAGE"})
	o.Workspace.DropSecretPuts("eng", 1)
	o.declare("secret_scope: payments, grants: {eng: WRITE, ops: READ}")
	o.converge()
	o.holds(scope, wsGrants{databricks.Admin: "MANAGE", "eng": "WRITE", "ops": "READ"})
	o.asked(`"principal":"eng"`, 2)
	o.asked(`"principal":"ops"`, 1)

	o.Workspace.DropSecretPuts("interns", 1000)
	o.declare("secret_scope: payments, grants: {interns: READ}")
	o.contains(o.run(1, "apply"), "did not keep it", "interns")
}

func TestWorkspacePurgedClusterIsMissingAndHidesNothingElse(t *testing.T) {
	o := newOffice(t)
	old := o.Workspace.Add(workspace.Clusters, "old", nil)
	o.Workspace.Purge(old)
	etl := o.Workspace.Add(workspace.Clusters, "etl", nil)
	o.declare("cluster: {id: "+old.ID+"}, grants: {eng: CAN_RESTART}", "cluster: etl, grants: {eng: CAN_RESTART}")
	o.contains(o.run(1, "plan"), "more than 30 days ago", "cluster:etl", "+ eng", "Incomplete plan")
	o.asked(old.ID, 1)

	o.declare("cluster: {id: "+old.ID+"}, optional: true, grants: {eng: CAN_RESTART}", "cluster: etl, grants: {eng: CAN_RESTART}")
	o.converge()
	o.holds(etl, wsGrants{"eng": "CAN_RESTART"})
}

func TestWorkspacePlanListsJobsOnce(t *testing.T) {
	o := newOffice(t)
	resources := make([]string, 1000)
	for i := range resources {
		o.Workspace.Add(workspace.Jobs, fmt.Sprint("job ", i), wsGrants{wsAna: "IS_OWNER", "eng": "CAN_VIEW"})
		resources[i] = fmt.Sprintf("job: job %d, grants: {eng: CAN_VIEW}", i)
	}
	o.declare(resources...)
	o.contains(o.run(0, "plan"), "No changes. 1000 objects read")
	o.asked("/jobs/list", 10)
	o.asked("/permissions/", 1000)
}
