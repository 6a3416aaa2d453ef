package cli_test

import (
	"testing"

	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/workspace"
)

func TestWorkspaceCallerKeepsItsOwnEntry(t *testing.T) {
	for _, test := range []struct{ typ, resource, level, manage string }{
		{workspace.RegisteredModels, "registered_model", "CAN_READ", "CAN_MANAGE"},
		{workspace.SecretScopes, "secret_scope", "READ", "MANAGE"},
	} {
		for _, holder := range []string{wsBen, "eng", "users"} {
			o := newOffice(t)
			ref := o.Workspace.Add(test.typ, "churn", wsGrants{holder: test.manage})
			o.logIn(wsBen)
			o.declare(test.resource + ": churn, mode: authoritative, grants: {ops: " + test.level + "}")
			o.contains(o.converge(), "kept "+test.manage+" for "+holder, "--allow lockout")
			o.holds(ref, wsGrants{holder: test.manage, "ops": test.level})

			o.run(0, "apply", "--allow", "lockout")
			o.holds(ref, wsGrants{"ops": test.level})
		}
	}
}

func TestWorkspaceCallerKeepsTheFolderThatItManagesThrough(t *testing.T) {
	o := newOffice(t)
	folder := o.Workspace.Add(workspace.Directories, "/a", wsGrants{"eng": "CAN_MANAGE"})
	notebook := o.Workspace.Add(workspace.Notebooks, "/a/n", wsGrants{wsBen: "CAN_MANAGE"})
	o.logIn(wsBen)
	o.declare("directory: /a, grants: {}", "notebook: /a/n, grants: {}")
	o.converge("--authoritative")
	o.holds(folder, wsGrants{"eng": "CAN_MANAGE"})
	o.holds(notebook, wsGrants{})
}

func TestWorkspaceCallerKeepsAGroupThatItCannotSeeItselfIn(t *testing.T) {
	o := newOffice(t)
	o.Databricks.AddMembers("ops", "eng")
	cluster := o.Workspace.Add(workspace.Clusters, "x", wsGrants{"ops": "CAN_MANAGE"})
	o.logIn(wsBen)
	o.declare("cluster: x, mode: authoritative, grants: {interns: CAN_RESTART}")
	o.contains(o.run(1, "apply"), `taking CAN_MANAGE from "ops" could lock the caller out`)
	o.wrote("")

	o.declare("cluster: x, mode: authoritative, grants: {" + wsBen + ": CAN_MANAGE}")
	o.converge()
	o.holds(cluster, wsGrants{wsBen: "CAN_MANAGE"})
}

func TestWorkspaceAdminThroughNestedGroups(t *testing.T) {
	o := newOffice(t)
	o.Databricks.AddMembers("ops", "eng")
	o.Databricks.AddMembers(databricks.Admins, "ops")
	job := o.Workspace.Add(workspace.Jobs, "x", wsGrants{wsAna: "IS_OWNER", wsBen: "CAN_MANAGE"})
	o.logIn(wsBen)
	o.declare(`job: "*", mode: authoritative, owner: ` + wsBot + `, grants: {}`)
	o.converge()
	o.holds(job, wsGrants{wsBot: "IS_OWNER"})
	o.contains(o.export(0), "job: x")
}

func TestWorkspaceTokenPermission(t *testing.T) {
	o := newOffice(t)
	o.Databricks.AddMembers(databricks.Admins, "eng")
	o.Databricks.SetQuirks(databricks.Quirks{HideAccountGroups: true})
	o.Workspace.Set(workspace.Tokens, wsGrants{"admins": "CAN_MANAGE", wsBen: "CAN_USE", "ops": "CAN_USE"})
	o.declare("tokens: workspace, mode: authoritative, grants: {}")
	o.contains(o.run(3, "apply"), "--allow token-deletion")
	o.wrote("")

	// Nothing shows that this caller is an admin, whose token needs no entry.
	o.logIn(wsBen)
	o.contains(o.converge("--allow", "token-deletion"), "kept CAN_USE for "+wsBen, "to log in with a token")
	o.holds(workspace.Tokens, wsGrants{"admins": "CAN_MANAGE", wsBen: "CAN_USE"})

	o.logIn(databricks.Admin)
	o.converge("--allow", "token-deletion")
	o.holds(workspace.Tokens, wsGrants{"admins": "CAN_MANAGE"})
}

func TestWorkspaceLeastPrivilege(t *testing.T) {
	o := newOffice(t)
	job := o.Workspace.Add(workspace.Jobs, "x", wsGrants{wsAna: "IS_OWNER"})
	scope := o.Workspace.Add(workspace.SecretScopes, "x", nil)
	folder := o.Workspace.Add(workspace.Directories, "/a", nil)
	o.Workspace.Add(workspace.Notebooks, "/a/n", nil)
	o.Workspace.Add(workspace.ClusterPolicies, "x", wsGrants{"eng": "CAN_USE"})
	o.logIn(wsBen)
	fails := func(resource string, says ...string) {
		t.Helper()
		o.declare(resource)
		o.contains(o.run(1, "plan"), says...)
	}
	const onJob, onScope, onNotebook = "job: x, grants: {ops: CAN_VIEW}", "secret_scope: x, grants: {ops: READ}", "notebook: /a/n, grants: {ops: CAN_RUN}"
	fails(onJob, "CAN_MANAGE on the object", "group admins")
	fails(onNotebook, "CAN_MANAGE on the object", "group admins")
	fails(onScope, "the caller needs MANAGE on the object")
	o.Workspace.Grant(job, "eng", "CAN_VIEW")
	fails(onJob, "the caller needs CAN_MANAGE on the object")

	o.Workspace.Grant(job, "eng", "CAN_MANAGE")
	o.Workspace.Grant(folder, "eng", "CAN_MANAGE")
	o.Workspace.Grant(scope, "eng", "MANAGE")
	o.declare(onJob, onScope, onNotebook)
	o.converge()
	o.contains(o.export(0, "job:x"), "ops: CAN_VIEW")

	for _, resource := range []string{
		"cluster_policy: x, grants: {}", "tokens: workspace, grants: {}", "job: x, owner: " + wsBen,
		`job: "*", grants: {}`, "job: absent, optional: true, grants: {}",
	} {
		fails(resource, "the group admins")
	}
	o.contains(o.export(1), "add the caller to the group admins")
}
