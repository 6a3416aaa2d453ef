package workspace

import (
	"fmt"
	"slices"
	"strconv"
)

// The object types, each named by its segment of the permissions URL.
const (
	Clusters              = "clusters"
	ClusterPolicies       = "cluster-policies"
	InstancePools         = "instance-pools"
	Jobs                  = "jobs"
	Pipelines             = "pipelines"
	Warehouses            = "warehouses"
	Directories           = "directories"
	Notebooks             = "notebooks"
	Files                 = "files"
	Repos                 = "repos"
	Dashboards            = "dashboards"
	LegacyDashboards      = "dbsql-dashboards"
	Queries               = "queries"
	LegacyAlerts          = "alerts"
	Alerts                = "alertsv2"
	GenieSpaces           = "genie"
	Experiments           = "experiments"
	RegisteredModels      = "registered-models"
	ServingEndpoints      = "serving-endpoints"
	VectorSearchEndpoints = "vector-search-endpoints"
	Apps                  = "apps"
	DatabaseInstances     = "database-instances"
	DatabaseProjects      = "database-projects"
	KnowledgeAssistants   = "knowledge-assistants"
	SupervisorAgents      = "supervisor-agents"
	FeatureTables         = "feature-tables"
	Authorization         = "authorization"
	// SecretScopes have an API of their own, and the levels READ, WRITE and MANAGE.
	SecretScopes = "secret-scopes"
)

const (
	canManage = "CAN_MANAGE"
	isOwner   = "IS_OWNER"
)

// An objectType states one type's rules and wire shapes.
type objectType struct {
	replyType string
	levels    []string // weakest first
	newID     func(serial int64, name string) string
	// treeType is the object_type under which the folder listing shows it.
	treeType string

	// Paths are under /api/. A listing without a size parameter still pages
	// unless it is whole.
	list, array, sizeParameter string
	whole                      bool
	// get ends in "/" before a key, or in "?parameter".
	get, getWrapper string
	getByName       bool

	idField, nameField, creatorField string
}

var (
	treeLevels  = []string{"CAN_READ", "CAN_RUN", "CAN_EDIT", canManage}
	useLevels   = []string{"CAN_USE", canManage}
	agentLevels = []string{"CAN_QUERY", canManage}

	aliases = map[string]string{"sql/warehouses": Warehouses, "sql/queries": Queries, "sql/alerts": LegacyAlerts}
)

var types = map[string]*objectType{
	Clusters: {
		replyType: "cluster", levels: []string{"CAN_ATTACH_TO", "CAN_RESTART", canManage}, newID: patternID("0101-120000-%08x"),
		list: "2.1/clusters/list", array: "clusters", sizeParameter: "page_size", get: "2.1/clusters/get?cluster_id",
		idField: "cluster_id", nameField: "cluster_name", creatorField: "creator_user_name",
	},
	ClusterPolicies: {
		replyType: "cluster-policy", levels: []string{"CAN_USE"}, newID: patternID("E%015X"),
		list: "2.0/policies/clusters/list", array: "policies", whole: true, get: "2.0/policies/clusters/get?policy_id",
		idField: "policy_id", nameField: "name", creatorField: "creator_user_name",
	},
	InstancePools: {
		replyType: "instance-pool", levels: []string{"CAN_ATTACH_TO", canManage}, newID: patternID("0101-120000-pool-%08x"),
		list: "2.0/instance-pools/list", array: "instance_pools", whole: true, get: "2.0/instance-pools/get?instance_pool_id",
		idField: "instance_pool_id", nameField: "instance_pool_name",
	},
	Jobs: {
		replyType: "job", levels: []string{"CAN_VIEW", "CAN_MANAGE_RUN", canManage, isOwner}, newID: numberID,
		list: "2.2/jobs/list", array: "jobs", sizeParameter: "limit", get: "2.2/jobs/get?job_id",
		creatorField: "creator_user_name",
	},
	Pipelines: {
		replyType: "pipelines", levels: []string{"CAN_VIEW", "CAN_RUN", canManage, isOwner}, newID: uuidID,
		list: "2.0/pipelines", array: "statuses", sizeParameter: "max_results", get: "2.0/pipelines/",
		idField: "pipeline_id", nameField: "name", creatorField: "creator_user_name",
	},
	Warehouses: {
		replyType: "warehouses", levels: []string{"CAN_VIEW", "CAN_USE", "CAN_MONITOR", canManage, isOwner}, newID: patternID("a%015x"),
		list: "2.0/sql/warehouses", array: "warehouses", sizeParameter: "page_size", get: "2.0/sql/warehouses/",
		idField: "id", nameField: "name", creatorField: "creator_name",
	},
	Directories: {replyType: "directory", levels: treeLevels, newID: numberID, treeType: "DIRECTORY"},
	Notebooks:   {replyType: "notebook", levels: treeLevels, newID: numberID, treeType: "NOTEBOOK"},
	Files:       {replyType: "file", levels: treeLevels, newID: numberID, treeType: "FILE"},
	Repos:       {replyType: "repo", levels: treeLevels, newID: numberID, treeType: "REPO"},
	Dashboards: {
		replyType: "dashboard", levels: treeLevels, newID: hexID, treeType: "DASHBOARD",
		list: "2.0/lakeview/dashboards", array: "dashboards", sizeParameter: "page_size", get: "2.0/lakeview/dashboards/",
		idField: "dashboard_id", nameField: "display_name",
	},
	LegacyDashboards: {
		replyType: "dbsql-dashboard", levels: treeLevels, newID: uuidID, get: "2.0/preview/sql/dashboards/",
		idField: "id", nameField: "name",
	},
	Queries: {
		replyType: "query", levels: treeLevels, newID: uuidID,
		list: "2.0/sql/queries", array: "results", sizeParameter: "page_size", get: "2.0/sql/queries/",
		idField: "id", nameField: "display_name", creatorField: "owner_user_name",
	},
	LegacyAlerts: {
		replyType: "alert", levels: treeLevels, newID: uuidID,
		list: "2.0/sql/alerts", array: "results", sizeParameter: "page_size", get: "2.0/sql/alerts/",
		idField: "id", nameField: "display_name", creatorField: "owner_user_name",
	},
	Alerts: {
		replyType: "alertv2", levels: treeLevels, newID: numberID,
		list: "2.0/alerts", array: "alerts", sizeParameter: "page_size", get: "2.0/alerts/",
		idField: "id", nameField: "display_name", creatorField: "owner_user_name",
	},
	GenieSpaces: {
		replyType: "genie", levels: treeLevels, newID: hexID,
		list: "2.0/genie/spaces", array: "spaces", sizeParameter: "page_size", get: "2.0/genie/spaces/",
		idField: "space_id", nameField: "title",
	},
	Experiments: {
		replyType: "mlflowExperiment", levels: []string{"CAN_READ", "CAN_EDIT", canManage}, newID: numberID, treeType: "MLFLOW_EXPERIMENT",
		list: "2.0/mlflow/experiments/list", array: "experiments", sizeParameter: "max_results",
		get: "2.0/mlflow/experiments/get?experiment_id", getWrapper: "experiment",
		idField: "experiment_id", nameField: "name",
	},
	RegisteredModels: {
		replyType: "registered-model", newID: hexID,
		levels: []string{"CAN_READ", "CAN_EDIT", "CAN_MANAGE_STAGING_VERSIONS", "CAN_MANAGE_PRODUCTION_VERSIONS", canManage},
		list:   "2.0/mlflow/registered-models/list", array: "registered_models", sizeParameter: "max_results",
		get: "2.0/mlflow/databricks/registered-models/get?name", getWrapper: "registered_model_databricks", getByName: true,
		nameField: "name", creatorField: "user_id",
	},
	ServingEndpoints: {
		replyType: "serving-endpoint", levels: []string{"CAN_VIEW", "CAN_QUERY", canManage}, newID: hexID,
		list: "2.0/serving-endpoints", array: "endpoints", whole: true, get: "2.0/serving-endpoints/", getByName: true,
		idField: "id", nameField: "name", creatorField: "creator",
	},
	VectorSearchEndpoints: {
		replyType: "vector-search-endpoints", levels: useLevels, newID: uuidID,
		list: "2.0/vector-search/endpoints", array: "endpoints", get: "2.0/vector-search/endpoints/", getByName: true,
		idField: "id", nameField: "name", creatorField: "creator",
	},
	Apps: {
		replyType: "apps", levels: useLevels, newID: nameID,
		list: "2.0/apps", array: "apps", sizeParameter: "page_size", get: "2.0/apps/",
		nameField: "name", creatorField: "creator",
	},
	DatabaseInstances: {
		replyType: "database-instances", levels: useLevels, newID: nameID,
		list: "2.0/database/instances", array: "database_instances", sizeParameter: "page_size", get: "2.0/database/instances/",
		nameField: "name", creatorField: "creator",
	},
	DatabaseProjects: {
		replyType: "database-projects", levels: useLevels, newID: nameID,
		list: "2.0/postgres/projects", array: "projects", sizeParameter: "page_size", get: "2.0/postgres/projects/",
		idField: "project_id",
	},
	KnowledgeAssistants: {
		replyType: "knowledge-assistants", levels: agentLevels, newID: uuidID,
		list: "2.1/knowledge-assistants", array: "knowledge_assistants", sizeParameter: "page_size", get: "2.1/knowledge-assistants/",
		nameField: "display_name", creatorField: "creator",
	},
	SupervisorAgents: {
		replyType: "supervisor-agents", levels: agentLevels, newID: uuidID,
		list: "2.1/supervisor-agents", array: "supervisor_agents", sizeParameter: "page_size", get: "2.1/supervisor-agents/",
		idField: "supervisor_agent_id", nameField: "display_name", creatorField: "creator",
	},
	FeatureTables: {
		replyType: "feature-table", levels: []string{"CAN_VIEW_METADATA", "CAN_EDIT_METADATA", canManage}, newID: hexID,
		list: "2.0/feature-store/feature-tables/search", array: "feature_tables", sizeParameter: "max_results",
		idField: "id", nameField: "name",
	},
	Authorization: {replyType: "tokens", levels: useLevels, newID: nameID},
	SecretScopes: {
		levels: []string{"READ", "WRITE", "MANAGE"}, newID: nameID,
		list: "2.0/secrets/scopes/list", array: "scopes", whole: true, nameField: "name",
	},
}

var (
	hexID  = patternID("01f0%028x")
	uuidID = patternID("d0c0ffee-0000-4000-8000-%012x")
)

func numberID(serial int64, _ string) string { return strconv.FormatInt(serial, 10) }

func nameID(_ int64, name string) string { return name }

func patternID(pattern string) func(int64, string) string {
	return func(serial int64, _ string) string { return fmt.Sprintf(pattern, serial) }
}

// rank is -1 for a level that the type lacks.
func (t *objectType) rank(level string) int { return slices.Index(t.levels, level) }

// covers says whether holding one level gives another.
func (t *objectType) covers(held, wanted string) bool {
	if held == "CAN_USE" && wanted == "CAN_VIEW" {
		return false // on a warehouse, neither includes the other
	}
	return held == wanted || t.rank(wanted) >= 0 && t.rank(held) > t.rank(wanted)
}
