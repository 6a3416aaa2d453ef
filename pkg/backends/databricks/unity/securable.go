package unity

import (
	"net/url"
	"strings"
)

const (
	api = "/api/2.1/unity-catalog/"

	allPrivileges = "ALL_PRIVILEGES"
	manage        = "MANAGE"
	readMetadata  = "READ_METADATA"
	useCatalog    = "USE_CATALOG"
	useSchema     = "USE_SCHEMA"

	common   = "ALL_PRIVILEGES MANAGE READ_METADATA "
	onSchema = common + `USE_SCHEMA APPLY_TAG CREATE_TABLE CREATE_VOLUME CREATE_FUNCTION CREATE_MODEL CREATE_MODEL_VERSION
		CREATE_MATERIALIZED_VIEW EXTERNAL_USE_SCHEMA SELECT MODIFY REFRESH EXECUTE READ_VOLUME WRITE_VOLUME `
)

// A securable says how the API treats one kind of object.
type securable struct {
	kind    string
	aliases []string
	parts   int
	// grantType is the type in the path of its grants, where that is not the kind.
	grantType string
	// path is the collection. A listing takes query, and answers under key.
	path, query, key string
	privileges       string
	// legacy maps the old names that the service rewrites to the new ones.
	legacy map[string]string
	// seenWith is the privilege on the metastore that shows all objects of a
	// kind which READ_METADATA does not reach.
	seenWith string
	// bindable kinds can be bound to some workspaces only.
	bindable bool
	// optional kinds belong to features that a workspace may not have.
	optional bool
	// view is the information_schema view of its grants, and columns are
	// those that hold the parts of the name.
	view, columns string
}

var (
	metastore = &securable{kind: "metastore", parts: 1, path: api + "metastores",
		privileges: `CREATE_CATALOG CREATE_CLEAN_ROOM CREATE_CONNECTION CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_METADATA
		CREATE_PROVIDER CREATE_RECIPIENT CREATE_SHARE CREATE_SERVICE_CREDENTIAL CREATE_STORAGE_CREDENTIAL MANAGE_ALLOWLIST
		SET_SHARE_PERMISSION USE_MARKETPLACE_ASSETS USE_PROVIDER USE_RECIPIENT USE_SHARE READ_METADATA`}
	catalog = &securable{kind: "catalog", parts: 1, path: api + "catalogs", query: "max_results=0", key: "catalogs", bindable: true,
		privileges: onSchema + "USE_CATALOG BROWSE CREATE_SCHEMA",
		legacy:     map[string]string{"USAGE": useCatalog, "CREATE": "CREATE_SCHEMA"},
		view:       "catalog_privileges", columns: "catalog_name"}
	schema = &securable{kind: "schema", parts: 2, path: api + "schemas", query: "max_results=0", key: "schemas",
		privileges: onSchema,
		legacy:     map[string]string{"USAGE": useSchema, "CREATE": "CREATE_TABLE"},
		view:       "schema_privileges", columns: "catalog_name schema_name"}
	table = &securable{kind: "table", aliases: []string{"view", "materialized_view"}, parts: 3, path: api + "tables", key: "tables",
		privileges: common + "APPLY_TAG SELECT MODIFY REFRESH",
		view:       "table_privileges", columns: "table_catalog table_schema table_name"}
	volume = &securable{kind: "volume", parts: 3, path: api + "volumes", key: "volumes",
		privileges: common + "APPLY_TAG READ_VOLUME WRITE_VOLUME",
		view:       "volume_privileges", columns: "volume_catalog volume_schema volume_name"}
	function = &securable{kind: "function", parts: 3, path: api + "functions", query: "max_results=0", key: "functions",
		privileges: common + "EXECUTE",
		view:       "routine_privileges", columns: "specific_catalog specific_schema specific_name"}
	model = &securable{kind: "model", parts: 3, grantType: "function", path: api + "models", key: "registered_models",
		privileges: common + "EXECUTE APPLY_TAG CREATE_MODEL_VERSION"}
	share = &securable{kind: "share", parts: 1, path: api + "shares", query: "max_results=0", key: "shares",
		privileges: "SELECT", seenWith: "USE_SHARE"}
	cleanRoom = &securable{kind: "clean_room", parts: 1, path: "/api/2.0/clean-rooms", key: "clean_rooms", optional: true,
		privileges: common + "BROWSE EXECUTE_CLEAN_ROOM_TASK MODIFY_CLEAN_ROOM"}
	externalMetadata = &securable{kind: "external_metadata", parts: 1, path: "/api/2.0/lineage-tracking/external-metadata",
		key: "external_metadata", optional: true, privileges: common + "BROWSE MODIFY"}

	securables = []*securable{
		metastore, catalog, schema, table, volume, function, model,
		{kind: "external_location", parts: 1, path: api + "external-locations", query: "max_results=0", key: "external_locations", bindable: true,
			privileges: common + `BROWSE READ_FILES WRITE_FILES CREATE_EXTERNAL_TABLE CREATE_EXTERNAL_VOLUME CREATE_MANAGED_STORAGE
			CREATE_FOREIGN_SECURABLE EXTERNAL_USE_LOCATION`},
		{kind: "storage_credential", parts: 1, path: api + "storage-credentials", query: "max_results=0", key: "storage_credentials", bindable: true,
			privileges: common + "CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_TABLE READ_FILES WRITE_FILES"},
		{kind: "service_credential", aliases: []string{"credential"}, parts: 1, grantType: "credential",
			path: api + "credentials", query: "purpose=SERVICE", key: "credentials", bindable: true,
			privileges: common + "ACCESS CREATE_CONNECTION"},
		{kind: "connection", parts: 1, path: api + "connections", query: "max_results=0", key: "connections",
			privileges: common + "USE_CONNECTION CREATE_FOREIGN_CATALOG"},
		share,
		{kind: "recipient", parts: 1, path: api + "recipients", query: "max_results=0", key: "recipients", seenWith: "USE_RECIPIENT", optional: true},
		{kind: "provider", parts: 1, path: api + "providers", query: "max_results=0", key: "providers", seenWith: "USE_PROVIDER", optional: true},
		cleanRoom, externalMetadata,
	}
)

// A node is one object, by its folded full name.
type node struct {
	*securable
	name string
}

var root = node{metastore, "current"}

func (n node) String() string { return n.kind + " " + n.name }

// parent is the schema, catalog or metastore that holds n.
func (n node) parent() node {
	dot := strings.LastIndexByte(n.name, '.')
	switch {
	case n.parts == 1 || dot < 0:
		return root
	case n.parts == 2:
		return node{catalog, n.name[:dot]}
	}
	return node{schema, n.name[:dot]}
}

// lineage lists n's catalog and schema, then n.
func (n node) lineage() []node {
	if parent := n.parent(); parent != root {
		return append(parent.lineage(), n)
	}
	return []node{n}
}

// segment is the name as the last part of a path. The SDK escapes nothing, so
// a.b.c#d would address a.b.c.
func (b *backend) segment(n node) string {
	if n == root {
		return url.PathEscape(b.metastoreID)
	}
	return url.PathEscape(n.name)
}
