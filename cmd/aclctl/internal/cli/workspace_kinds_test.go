package cli_test

import (
	"fmt"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/backends/sim/databricks/workspace"
)

// wsSegments places each kind in the simulator. Tokens have a test of their own.
var wsSegments = map[string]string{
	"cluster": workspace.Clusters, "cluster_policy": workspace.ClusterPolicies, "instance_pool": workspace.InstancePools,
	"job": workspace.Jobs, "pipeline": workspace.Pipelines, "warehouse": workspace.Warehouses,
	"directory": workspace.Directories, "notebook": workspace.Notebooks, "file": workspace.Files, "git_folder": workspace.Repos,
	"dashboard": workspace.Dashboards, "legacy_dashboard": workspace.LegacyDashboards, "query": workspace.Queries,
	"alert": workspace.Alerts, "legacy_alert": workspace.LegacyAlerts, "genie_space": workspace.GenieSpaces,
	"experiment": workspace.Experiments, "registered_model": workspace.RegisteredModels, "feature_table": workspace.FeatureTables,
	"serving_endpoint": workspace.ServingEndpoints, "vector_search_endpoint": workspace.VectorSearchEndpoints, "app": workspace.Apps,
	"database_instance": workspace.DatabaseInstances, "database_project": workspace.DatabaseProjects,
	"knowledge_assistant": workspace.KnowledgeAssistants, "supervisor_agent": workspace.SupervisorAgents, "secret_scope": workspace.SecretScopes,
}

func TestWorkspaceEveryKindIsAppliedExportedAndRolledBack(t *testing.T) {
	for _, kind := range backends.Drivers().Named("databricks-workspace").Kinds {
		if kind.Name == "tokens" {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			o := newOffice(t)
			o.Workspace.SetQuirks(workspace.Quirks{PageSize: 1, EmptyPages: true, RefuseDuplicates: true, WarehouseNeedsOwner: true})
			levels, folder := kind.Lists[0].Values, ""
			low, top := levels[0], levels[len(levels)-1]
			if kind.Split != nil {
				folder = "/f/"
			}
			live, want := wsGrants{"eng": top, "ops": low, "interns": low}, wsGrants{"eng": low, "ops": top, wsBen: low, wsBot: low}
			if kind.Ownership != acl.NoOwner {
				live[wsAna], want[wsAna] = "IS_OWNER", "IS_OWNER"
			}
			other := o.Workspace.Add(wsSegments[kind.Name], folder+"other", live)
			ref := o.Workspace.Add(wsSegments[kind.Name], folder+"Süd #1", live)
			o.declare(
				fmt.Sprintf(`%s: "%sSüd #1", mode: authoritative, grants: {eng: %s, ops: %s}`, kind.Name, folder, low, top),
				fmt.Sprintf(`%s: "%sS*", grants: {%s: %s}`, kind.Name, folder, wsBen, low),
				fmt.Sprintf(`%s: {id: %q}, grants: {%s: %s}`, kind.Name, ref.ID, wsBot, low))
			o.run(0, "apply", "--receipt", "receipt")
			o.run(0, "plan", "--detailed-exitcode")
			o.holds(ref, want)

			o.write("acl.yaml", o.export(0, "--owners").stdout)
			o.run(0, "plan", "--authoritative", "--detailed-exitcode")

			o.run(0, "rollback", "receipt", "--apply")
			o.holds(ref, live)
			o.holds(other, live)
			o.run(2, "plan", "--authoritative", "--detailed-exitcode")
		})
	}
}
