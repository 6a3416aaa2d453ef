package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/wire"
)

func TestWorkspaceExportOfTheDemoPlansEmpty(t *testing.T) {
	for _, flags := range []string{"", "--owners", "--out acl", "--owners --out acl"} {
		o := office{newWorld(t, estate.Demo())}
		if exported := o.export(0, strings.Fields(flags)...); !strings.Contains(flags, "--out") {
			o.write("acl.yaml", exported.stdout)
		}
		o.contains(o.converge("--authoritative"), "No changes. 17 objects read.")
		o.wrote("")

		o.Workspace.Grant(o.Workspace.Find(workspace.Jobs, "nightly-load"), "contractors", "CAN_VIEW")
		o.contains(o.run(0, "plan", "--authoritative"), "- contractors", "1 to remove")
	}
}

func TestWorkspaceExportNamesWhatItCan(t *testing.T) {
	o := newOffice(t)
	o.Workspace.SetQuirks(workspace.Quirks{PageSize: 1, EmptyPages: true})
	for id, name := range map[string]string{"1": "twin", "2": "twin", "3": "a*b ${c}", "4": ""} {
		o.Workspace.AddObject(workspace.Object{Type: workspace.Jobs, Name: name, ID: id, Grants: wsGrants{wsAna: "IS_OWNER", wsBot: "CAN_VIEW"}})
	}
	exported := o.export(0)
	o.contains(exported, "job: {id: 1}  # twin", "job: {id: 2}  # twin", "job: {id: 4}\n", `$${c}`, "CAN_VIEW  # runner")
	o.write("acl.yaml", exported.stdout)
	o.contains(o.run(0, "plan", "--authoritative"), "No changes")
}

func TestWorkspaceExportLeavesOutFixedAndInheritedEntries(t *testing.T) {
	o := newOffice(t)
	o.Workspace.Add(workspace.Directories, "/Shared/reports", wsGrants{"eng": "CAN_EDIT"})
	o.Workspace.Add(workspace.Notebooks, "/Shared/reports/n", nil)
	o.Workspace.Add(workspace.Notebooks, "/Users/"+wsAna+"/n", nil)
	exported := o.export(0).stdout
	o.contains(outcome{stdout: exported}, "  - directory: /Shared/reports\n    grants:\n      eng: CAN_EDIT\n")
	if strings.Count(exported, "CAN_") != 1 || strings.Count(exported, "/Shared") != 1 {
		t.Fatalf("exported\n%s", exported)
	}
	o.write("acl.yaml", exported)
	o.converge("--authoritative")
	o.wrote("")
}

func TestWorkspaceExportSkipsOnlyWhatIsNotOffered(t *testing.T) {
	for failure, code := range map[*databricks.Error]int{
		workspace.FeatureDisabled("serving"):      0,
		{Status: 403, Code: "FEATURE_DISABLED"}:   0,
		{Status: 404, Code: "ENDPOINT_NOT_FOUND"}: 0,
		{Status: 404}:                          0,
		{Status: 501, Code: "NOT_IMPLEMENTED"}: 0,
		databricks.Denied("no"):                1,
		databricks.Invalid("no"):               1,
		{Status: 500, Code: "INTERNAL_ERROR", Message: "it broke"}: 1,
	} {
		o := newOffice(t)
		o.Workspace.Add(workspace.Jobs, "billing", wsGrants{wsAna: "IS_OWNER", "ops": "CAN_VIEW"})
		o.Workspace.Fail(workspace.Ref{Type: workspace.ServingEndpoints}, failure)
		hurried := wire.WithBackoff(t.Context(), 0)
		exported := runIn(hurried, o.system, "export", "--backend", "databricks-workspace")
		o.contains(exported, "serving_endpoint")
		if exported.code != code || strings.Contains(exported.stdout, "job: billing") != (code == 0) {
			t.Errorf("with %v, the export is\n%s", failure, exported)
		}
		// A kind that is not offered does not show that an object is absent.
		o.declare("serving_endpoint: x, optional: true, grants: {}")
		if planned := runIn(hurried, o.system, "plan"); planned.code != 1 {
			t.Errorf("with %v, the plan is\n%s", failure, planned)
		}
	}
}

// answers replaces what the workspace says under a path.
func (o office) answers(path string, reply func(*http.Request) (int, string)) {
	o.Databricks.Mount("/api/"+path, func(w http.ResponseWriter, r *http.Request, _ databricks.Identity) {
		status, body := reply(r)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestWorkspaceExportFailsOnALostPage(t *testing.T) {
	o := newOffice(t)
	o.answers("2.0/apps", func(r *http.Request) (int, string) {
		if r.FormValue("page_token") == "" {
			return 200, `{"apps":[{"name":"a"}],"next_page_token":"2"}`
		}
		return 404, `{"error_code":"ENDPOINT_NOT_FOUND"}`
	})
	o.contains(o.export(1), "listing every app")
}

func TestWorkspaceDoesWithoutOptionalEndpoints(t *testing.T) {
	for _, status := range []int{400, 403, 404, 501} {
		o := newOffice(t)
		for _, path := range []string{"Users", "Groups", "ServicePrincipals"} {
			o.answers("2.0/preview/scim/v2/"+path, func(*http.Request) (int, string) { return status, "" })
		}
		o.answers("2.1/clusters/get", func(*http.Request) (int, string) { return status, "" })
		scope := o.Workspace.Add(workspace.SecretScopes, "x", wsGrants{wsBen: "MANAGE", wsBot: "READ"})
		cluster := o.Workspace.AddObject(workspace.Object{Type: workspace.Clusters, Name: "run", JobCluster: true, Grants: wsGrants{wsBen: "CAN_MANAGE"}})
		o.logIn(wsBen)
		o.declare("secret_scope: x, grants: {"+wsBot+": WRITE}", "cluster: {id: "+cluster.ID+"}, grants: {ops: CAN_RESTART}")
		o.converge()
		o.holds(scope, wsGrants{wsBen: "MANAGE", wsBot: "WRITE"})
		o.holds(cluster, wsGrants{wsBen: "CAN_MANAGE", "ops": "CAN_RESTART"})
	}
}

func TestWorkspaceDoesWithoutOptionalFields(t *testing.T) {
	o := newOffice(t)
	o.Workspace.Add(workspace.Apps, "a", nil)
	o.answers("2.0/permissions/apps/a", func(*http.Request) (int, string) {
		return 200, `{"access_control_list":[{"service_principal_name":"` + wsBot + `","all_permissions":[{"permission_level":"CAN_USE"}]}]}`
	})
	o.contains(o.export(0, "app:a"), "CAN_USE  # runner")
	o.declare("app: a, grants: {admins: CAN_MANAGE, " + wsBot + ": CAN_USE}")
	o.contains(o.run(0, "plan", "--authoritative"), "No changes")
}

func TestWorkspaceScopeIsWrittenInItsOwnSpelling(t *testing.T) {
	o := newOffice(t)
	scope := o.Workspace.Add(workspace.SecretScopes, "x", wsGrants{wsAna: "READ"})
	o.answers("2.0/secrets/acls/list", func(*http.Request) (int, string) {
		if len(o.Workspace.Direct(scope)) == 0 {
			return 200, `{}`
		}
		return 200, `{"items":[{"principal":"Ana@Example.com","permission":"READ"}]}`
	})
	o.declare("secret_scope: x, grants: {" + wsAna + ": []}")
	o.converge()
	o.asked(`"principal":"Ana@Example.com"`, 1)
}
