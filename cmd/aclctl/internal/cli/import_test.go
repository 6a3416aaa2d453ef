package cli_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/estate"
)

// importWorld imports the state in testdata, and applies it. Terraform 1.15 wrote
// that state against the demo services, with release 1.128 of the provider.
func importWorld(t *testing.T) *world {
	state, err := os.ReadFile("testdata/demo.tfstate.json")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, estate.Demo())
	w.system.Stdin = bytes.NewReader(state)
	imported := w.run(0, "import", "terraform", "-")
	if strings.Contains(imported.String(), "hunter2") || strings.Contains(imported.stderr, "not imported") {
		t.Fatalf("a secret shows, or something is left out:\n%s", imported)
	}
	w.write("acl.yaml", imported.stdout)
	w.converge("--allow", "token-deletion")
	return w
}

func TestImportKeepsTheEntryThatTerraformHides(t *testing.T) {
	const caller, stray = "0a11c0de-0000-4000-8000-000000000001", "gus@example.com"
	w := importWorld(t)
	cluster, job := w.Workspace.Find(workspace.Clusters, "shared-etl"), w.Workspace.Find(workspace.Jobs, "nightly-load")
	w.Workspace.Grant(cluster, caller, "CAN_MANAGE")
	w.run(0, "plan", "--detailed-exitcode")

	w.Workspace.Grant(cluster, stray, "CAN_RESTART")
	w.Workspace.Grant(job, caller, "CAN_MANAGE")
	w.converge()
	if onCluster, onJob := w.Workspace.Direct(cluster), w.Workspace.Direct(job); onCluster[caller] != "CAN_MANAGE" || onCluster[stray] != "" || onJob[caller] != "" {
		t.Errorf("the cluster has %v and the job %v", onCluster, onJob)
	}
}

func TestImportOfAllTablesGivesNothingOnViews(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.write("state", `{"version": 4, "resources": [{"mode": "managed", "type": "snowflake_table_grant", "name": "all", "instances": [
		{"attributes": {"roles": ["LOADER"], "privilege": "SELECT", "database_name": "SALES", "on_all": true}}]}]}`)
	w.write("acl.yaml", w.run(0, "import", "terraform", "state").stdout)
	w.converge()
	held := strings.Join(w.Snowflake.Privileges("ROLE LOADER"), "\n")
	if !strings.Contains(held, "SALES.CORE.ORDERS") || strings.Contains(held, "DAILY_REVENUE") {
		t.Errorf("LOADER holds\n%s", held)
	}
}

func TestImportUsage(t *testing.T) {
	w := newWorld(t, estate.Empty())
	w.contains(w.run(1, "import", "roles.yml"), "say what to import")
	w.contains(w.run(1, "import", "permifrost"), "name one file")
	w.contains(w.run(1, "import", "terraform", "absent"), "cannot read absent")
	w.contains(w.run(1, "import", "terraform", "-"), "<stdin>:1: this is not plain JSON")
}
