package workspace

import "aclctl/pkg/backends/sim/databricks"

// Demo mounts the workspace of a small retail company on databricks.Demo().
// Its strays are gus on the "Analytics" warehouse and contractors on the
// "payments" scope.
func Demo(host *databricks.Host) *Workspace {
	const (
		ann, cara, eli, gus   = "ann@example.com", "cara@example.com", "eli@example.com", "gus@example.com"
		engineers, scientists = "data-engineers", "data-scientists"
		loader                = databricks.DemoLoader
	)
	w := New(host)
	w.Add(Warehouses, "Analytics", Grants{cara: isOwner, "analysts": "CAN_USE", engineers: "CAN_MONITOR", gus: canManage})
	w.Add(Warehouses, "Finance", Grants{cara: isOwner, "finance": "CAN_USE"})
	w.Add(Clusters, "shared-etl", Grants{engineers: "CAN_RESTART", "platform": canManage})
	w.AddObject(Object{Type: Clusters, Name: "job-nightly-load-run-88", JobCluster: true})
	w.Add(ClusterPolicies, "Small clusters", Grants{engineers: "CAN_USE", scientists: "CAN_USE"})
	w.Add(Jobs, "nightly-load", Grants{loader: isOwner, engineers: "CAN_MANAGE_RUN", "analysts": "CAN_VIEW"})
	w.Add(Jobs, "month-end-close", Grants{cara: isOwner, "finance": "CAN_MANAGE_RUN"})
	w.Add(Pipelines, "orders", Grants{loader: isOwner, engineers: "CAN_RUN"})
	w.Add(Directories, "/Reports", Grants{"analysts": "CAN_RUN"})
	w.Add(Notebooks, "/Reports/Weekly sales", Grants{ann: "CAN_EDIT"})
	w.Add(Notebooks, "/Users/"+ann+"/Scratch", nil)
	w.Add(Repos, "/Repos/data/etl", Grants{engineers: "CAN_EDIT"})
	w.AddObject(Object{Type: Dashboards, Name: "Store revenue", Folder: "/Reports", Grants: Grants{"finance": "CAN_EDIT"}})
	w.Add(Experiments, "/Models/churn", Grants{scientists: "CAN_EDIT"})
	w.Add(ServingEndpoints, "churn", Grants{eli: canManage, "analysts": "CAN_QUERY"})
	w.AddObject(Object{Type: ServingEndpoints, Name: "databricks-embeddings", Foundation: true})
	w.Add(SecretScopes, "payments", Grants{"platform": "MANAGE", loader: "READ", "contractors": "READ"})
	w.Grant(Tokens, loader, "CAN_USE")
	w.Grant(Tokens, engineers, "CAN_USE")
	return w
}
