package workspace

import (
	"net/url"
	"strings"
)

const (
	canManage   = "CAN_MANAGE"
	canUse      = "CAN_USE"
	isOwner     = "IS_OWNER"
	scopeManage = "MANAGE"
)

// The kinds that have a rule of their own somewhere.
const (
	kindDirectory = "directory"
	kindGitFolder = "git_folder"
	kindNotebook  = "notebook"
	kindFile      = "file"
	kindQuery     = "query"
	kindWarehouse = "warehouse"
	kindProject   = "database_project"
	kindScope     = "secret_scope"
	kindTokens    = "tokens"
)

// An objectType states one kind's rules, and where the service keeps it.
type objectType struct {
	name    string
	aliases []string
	// segment is the type in the permissions URL.
	segment string
	// levels are weakest first.
	levels []string
	apart  [][2]string
	owned  bool
	// viewIsRead marks a type whose CAN_READ used to be called CAN_VIEW.
	viewIsRead bool

	// inTree objects are found through the folder tree, and have no listing.
	inTree bool
	// byPath objects are named by a path, as those in the tree are.
	byPath bool
	// hasRoot types have an object with the id "root", which all others inherit from.
	hasRoot bool

	// list is a path under /api/, and array the reply's key for the items.
	list, array string
	query       url.Values
	// numbered listings go by page number, not by token.
	numbered bool
	// idField and nameField are dotted paths into an item.
	idField, nameField string
	// idFrom is asked by name where the listing has no id. Then idField is a
	// path into its reply.
	idFrom string
	// unlisted is asked by idField for an object that the listing can lack.
	unlisted string
	// skip says why a listed item has no permissions of its own, if it has none.
	skip func(record) string
}

var (
	treeLevels  = []string{"CAN_READ", "CAN_RUN", "CAN_EDIT", canManage}
	useLevels   = []string{canUse, canManage}
	agentLevels = []string{"CAN_QUERY", canManage}

	pageSize   = url.Values{"page_size": {"100"}}
	maxResults = url.Values{"max_results": {"100"}}
)

var types = []*objectType{
	{
		name: "cluster", segment: "clusters", levels: []string{"CAN_ATTACH_TO", "CAN_RESTART", canManage},
		list: "2.1/clusters/list", array: "clusters", idField: "cluster_id", nameField: "cluster_name",
		query:    url.Values{"page_size": {"100"}, "filter_by.cluster_sources": {"UI", "API"}},
		unlisted: "2.1/clusters/get", skip: skipJobCluster,
	},
	{
		name: "cluster_policy", segment: "cluster-policies", levels: []string{canUse},
		list: "2.0/policies/clusters/list", array: "policies", idField: "policy_id", nameField: "name",
	},
	{
		name: "instance_pool", aliases: []string{"pool"}, segment: "instance-pools", levels: []string{"CAN_ATTACH_TO", canManage},
		list: "2.0/instance-pools/list", array: "instance_pools", idField: "instance_pool_id", nameField: "instance_pool_name",
	},
	{
		name: "job", segment: "jobs", levels: []string{"CAN_VIEW", "CAN_MANAGE_RUN", canManage}, owned: true,
		list: "2.2/jobs/list", array: "jobs", query: url.Values{"limit": {"100"}}, idField: "job_id", nameField: "settings.name",
	},
	{
		name: "pipeline", segment: "pipelines", levels: []string{"CAN_VIEW", "CAN_RUN", canManage}, owned: true,
		list: "2.0/pipelines", array: "statuses", query: maxResults, idField: "pipeline_id", nameField: "name",
	},
	{
		name: kindWarehouse, aliases: []string{"sql_warehouse"}, segment: "warehouses", owned: true,
		levels: []string{"CAN_VIEW", canUse, "CAN_MONITOR", canManage}, apart: [][2]string{{"CAN_VIEW", canUse}},
		list: "2.0/sql/warehouses", array: "warehouses", query: pageSize, idField: "id", nameField: "name",
	},
	{name: kindDirectory, aliases: []string{"folder"}, segment: "directories", levels: treeLevels, inTree: true, byPath: true},
	{name: kindNotebook, segment: "notebooks", levels: treeLevels, inTree: true, byPath: true},
	{name: kindFile, segment: "files", levels: treeLevels, inTree: true, byPath: true},
	{name: kindGitFolder, aliases: []string{"repo"}, segment: "repos", levels: treeLevels, inTree: true, byPath: true},
	{
		name: "dashboard", segment: "dashboards", levels: treeLevels,
		list: "2.0/lakeview/dashboards", array: "dashboards", query: pageSize, idField: "dashboard_id", nameField: "display_name",
	},
	{
		name: "legacy_dashboard", segment: "dbsql-dashboards", levels: treeLevels, viewIsRead: true,
		list: "2.0/preview/sql/dashboards", array: "results", query: pageSize, numbered: true, idField: "id", nameField: "name",
	},
	{
		name: kindQuery, segment: "queries", levels: treeLevels, viewIsRead: true,
		list: "2.0/sql/queries", array: "results", query: pageSize, idField: "id", nameField: "display_name",
	},
	{
		name: "alert", segment: "alertsv2", levels: treeLevels,
		list: "2.0/alerts", array: "alerts", query: pageSize, idField: "id", nameField: "display_name",
	},
	{
		name: "legacy_alert", segment: "alerts", levels: treeLevels, viewIsRead: true,
		list: "2.0/sql/alerts", array: "results", query: pageSize, idField: "id", nameField: "display_name",
	},
	{
		name: "genie_space", segment: "genie", levels: treeLevels,
		list: "2.0/genie/spaces", array: "spaces", query: pageSize, idField: "space_id", nameField: "title",
	},
	{
		name: "experiment", segment: "experiments", levels: []string{"CAN_READ", "CAN_EDIT", canManage}, byPath: true,
		list: "2.0/mlflow/experiments/list", array: "experiments", query: maxResults, idField: "experiment_id", nameField: "name",
		skip: skipNotebookExperiment,
	},
	{
		name: "registered_model", segment: "registered-models", hasRoot: true,
		levels: []string{"CAN_READ", "CAN_EDIT", "CAN_MANAGE_STAGING_VERSIONS", "CAN_MANAGE_PRODUCTION_VERSIONS", canManage},
		list:   "2.0/mlflow/registered-models/list", array: "registered_models", query: maxResults, nameField: "name",
		idFrom: "2.0/mlflow/databricks/registered-models/get", idField: "registered_model_databricks.id",
	},
	{
		name: "serving_endpoint", segment: "serving-endpoints", levels: []string{"CAN_VIEW", "CAN_QUERY", canManage}, hasRoot: true,
		list: "2.0/serving-endpoints", array: "endpoints", idField: "id", nameField: "name", skip: skipFoundationModel,
	},
	{
		name: "vector_search_endpoint", segment: "vector-search-endpoints", levels: useLevels,
		list: "2.0/vector-search/endpoints", array: "endpoints", idField: "id", nameField: "name",
	},
	{
		name: "app", segment: "apps", levels: useLevels,
		list: "2.0/apps", array: "apps", query: pageSize, idField: "name", nameField: "name",
	},
	{
		name: "database_instance", segment: "database-instances", levels: useLevels,
		list: "2.0/database/instances", array: "database_instances", query: pageSize, idField: "name", nameField: "name",
	},
	{
		name: kindProject, segment: "database-projects", levels: useLevels,
		list: "2.0/postgres/projects", array: "projects", query: pageSize, idField: "project_id", nameField: "project_id",
	},
	{
		name: "knowledge_assistant", segment: "knowledge-assistants", levels: agentLevels,
		list: "2.1/knowledge-assistants", array: "knowledge_assistants", query: pageSize, idField: "name", nameField: "display_name",
	},
	{
		name: "supervisor_agent", segment: "supervisor-agents", levels: agentLevels,
		list: "2.1/supervisor-agents", array: "supervisor_agents", query: pageSize, idField: "supervisor_agent_id", nameField: "display_name",
	},
	{
		name: "feature_table", segment: "feature-tables", levels: []string{"CAN_VIEW_METADATA", "CAN_EDIT_METADATA", canManage},
		list: "2.0/feature-store/feature-tables/search", array: "feature_tables", query: maxResults, idField: "id", nameField: "name",
	},
	{
		name: kindScope, levels: []string{"READ", "WRITE", scopeManage},
		list: "2.0/secrets/scopes/list", array: "scopes", idField: "name", nameField: "name",
	},
	{name: kindTokens, segment: "authorization", levels: useLevels},
}

func skipJobCluster(r record) string {
	switch r.text("cluster_source") {
	case "", "UI", "API":
		return ""
	}
	return "a job or a pipeline started this cluster; name that instead"
}

func skipFoundationModel(r record) string {
	if r.text("id") == "" {
		return "a foundation model endpoint has no permissions of its own; remove this entry"
	}
	return ""
}

func skipNotebookExperiment(r record) string {
	for _, tag := range r.records("tags") {
		if tag.text("key") == "mlflow.experimentType" && strings.HasSuffix(tag.text("value"), "NOTEBOOK") {
			return "this experiment shares its notebook's permissions; write it as a notebook"
		}
	}
	return ""
}
