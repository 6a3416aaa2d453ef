package importer

import (
	"path"
	"strings"

	"aclctl/pkg/acl"
)

const grantsKey = "grants"

// securables leads from an attribute of a grant resource to a kind.
var securables = map[string]string{
	"metastore": "metastore", "catalog": "catalog", "schema": "schema",
	"table": "table", "view": "table", "materialized_view": "table",
	"volume": "volume", "function": "function", "model": "model",
	"external_location": "external_location", "storage_credential": "storage_credential",
	"credential": "service_credential", "foreign_connection": "connection",
	"share": "share", "recipient": "recipient", "pipeline": "pipeline",
	"mcp_service": "mcp_service", "model_service": "model_service", "model_provider_service": "model_provider_service",
}

const unknownObject = "it is on a sort of object that aclctl does not know"

func (r resource) securable(mode acl.Mode) *claim {
	field, ok := oneOf(r.attributes, securables)
	if !ok {
		r.lose(unknownObject)
		return &claim{from: r.source}
	}
	t := target{backend: unityCatalog, kind: securables[field], pattern: acl.Escape(r.text(field))}
	if field == "metastore" {
		// The provider takes only the id of the workspace's own metastore.
		t.pattern, t.id = "current", r.text(field)
	}
	return r.claim(t, grantsKey, mode)
}

func (r resource) databricksGrant() {
	c := r.securable(acl.PerPrincipal)
	c.give(c.untyped(r.text("principal")), r.texts("privileges")...)
}

func (r resource) databricksGrants() {
	c := r.securable(acl.Authoritative)
	grants := r.blocks("grant")
	if len(grants) == 0 {
		c.lose(emptyInState)
	}
	for _, grant := range grants {
		c.give(c.untyped(grant.text("principal")), grant.texts("privileges")...)
	}
}

// emptyInState is for a list that the provider never leaves empty. It must not
// read as "revoke all".
const emptyInState = "the state lists no entries for it; run `terraform apply` first"

func (r resource) databricksSecretACL() {
	c := r.claim(target{backend: workspace, kind: "secret_scope", pattern: acl.Escape(r.text("scope"))}, grantsKey, acl.PerPrincipal)
	c.give(c.untyped(r.text("principal")), r.text("permission"))
}

// untyped keeps a group that is called "user:x" from being read as a user.
func (c *claim) untyped(name string) string {
	switch prefix, _, typed := strings.Cut(name, ":"); {
	case !typed || c.list == nil || c.selector.Kind.Name == "share":
	case prefix == "user" || prefix == "group" || prefix == "sp":
		return "group:" + name
	}
	return name
}

// A workspaceField is an attribute that names the object of a databricks_permissions.
type workspaceField struct {
	kind  string
	named bool
	// keepsCaller marks a kind on which the provider gives its own identity
	// CAN_MANAGE, and hides that entry from the state.
	keepsCaller bool
}

var workspaceFields = map[string]workspaceField{
	"authorization":       {kind: "tokens", named: true},
	"cluster_policy_id":   {kind: "cluster_policy"},
	"dashboard_id":        {kind: "dashboard"},
	"directory_id":        {kind: "directory"},
	"directory_path":      {kind: "directory", named: true},
	"experiment_id":       {kind: "experiment"},
	"job_id":              {kind: "job"},
	"notebook_id":         {kind: "notebook"},
	"notebook_path":       {kind: "notebook", named: true},
	"pipeline_id":         {kind: "pipeline"},
	"repo_id":             {kind: "git_folder"},
	"repo_path":           {kind: "git_folder", named: true},
	"workspace_file_id":   {kind: "file"},
	"workspace_file_path": {kind: "file", named: true},

	"alert_v2_id":               {kind: "alert", keepsCaller: true},
	"app_name":                  {kind: "app", named: true, keepsCaller: true},
	"cluster_id":                {kind: "cluster", keepsCaller: true},
	"database_instance_name":    {kind: "database_instance", named: true, keepsCaller: true},
	"database_project_name":     {kind: "database_project", named: true, keepsCaller: true},
	"instance_pool_id":          {kind: "instance_pool", keepsCaller: true},
	"knowledge_assistant_id":    {kind: "knowledge_assistant", keepsCaller: true},
	"registered_model_id":       {kind: "registered_model", keepsCaller: true},
	"serving_endpoint_id":       {kind: "serving_endpoint", keepsCaller: true},
	"sql_alert_id":              {kind: "legacy_alert", keepsCaller: true},
	"sql_dashboard_id":          {kind: "legacy_dashboard", keepsCaller: true},
	"sql_endpoint_id":           {kind: "warehouse", keepsCaller: true},
	"sql_query_id":              {kind: "query", keepsCaller: true},
	"supervisor_agent_id":       {kind: "supervisor_agent", keepsCaller: true},
	"vector_search_endpoint_id": {kind: "vector_search_endpoint", keepsCaller: true},
}

func (r resource) databricksPermissions() {
	name, ok := oneOf(r.attributes, workspaceFields)
	field, value := workspaceFields[name], r.text(name)
	t := target{backend: workspace, kind: field.kind, id: value}
	switch id := r.text("id"); {
	case !ok || field.kind == "tokens" && value != "tokens":
		r.lose(unknownObject)
		return
	case field.kind == "tokens":
		t.pattern = "workspace"
	case strings.HasSuffix(name, "_path") && strings.HasPrefix(id, "/"):
		t.pattern, t.id = acl.Escape(value), path.Base(id)
	case field.named:
		t.pattern, t.id = acl.Escape(value), ""
	}
	c := r.claim(t, grantsKey, acl.Authoritative)
	entries := r.blocks("access_control")
	if len(entries) == 0 {
		c.lose(emptyInState)
	}
	for _, entry := range entries {
		c.giveLevel(entry)
	}
	c.keepsCaller = field.keepsCaller
}

var principalTypes = map[string]string{"user_name": "user:", "group_name": "group:", "service_principal_name": "sp:"}

func (c *claim) giveLevel(entry attributes) {
	field, ok := oneOf(entry, principalTypes)
	principal, level := principalTypes[field]+entry.text(field), entry.text("permission_level")
	switch {
	case c.list == nil:
	case !ok:
		c.lose("an access_control block does not name exactly one principal")
	case level != "IS_OWNER" || c.selector.Kind.Ownership == acl.NoOwner:
		c.give(principal, level)
	default:
		owner, err := c.list.Subject(principal)
		if err != nil || field == "group_name" || c.owner != "" && c.owner != owner {
			c.lose("the owner %s, because an object has one owner, which is a user or a service principal", principal)
			return
		}
		c.owner = owner
	}
}
