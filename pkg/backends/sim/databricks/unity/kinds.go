package unity

import (
	"slices"
	"strings"
)

// A Kind is a kind of securable.
type Kind string

// The kinds. Views are Tables. A Model is addressed as a function in grants.
const (
	Metastore         Kind = "metastore"
	Catalog           Kind = "catalog"
	Schema            Kind = "schema"
	Table             Kind = "table"
	Volume            Kind = "volume"
	Function          Kind = "function"
	Model             Kind = "model"
	ExternalLocation  Kind = "external_location"
	StorageCredential Kind = "storage_credential"
	Credential        Kind = "credential"
	Connection        Kind = "connection"
	Share             Kind = "share"
	Recipient         Kind = "recipient"
	Provider          Kind = "provider"
	CleanRoom         Kind = "clean_room"
	ExternalMetadata  Kind = "external_metadata"
)

const (
	allPrivileges       = "ALL_PRIVILEGES"
	manage              = "MANAGE"
	readMetadata        = "READ_METADATA"
	externalUseSchema   = "EXTERNAL_USE_SCHEMA"
	externalUseLocation = "EXTERNAL_USE_LOCATION"

	commonPrivileges = "ALL_PRIVILEGES MANAGE READ_METADATA "
	schemaPrivileges = commonPrivileges + `USE_SCHEMA APPLY_TAG CREATE_TABLE CREATE_VOLUME CREATE_FUNCTION CREATE_MODEL
		CREATE_MODEL_VERSION CREATE_MATERIALIZED_VIEW EXTERNAL_USE_SCHEMA SELECT MODIFY REFRESH EXECUTE READ_VOLUME WRITE_VOLUME `
)

type traits struct {
	title      string
	collection string
	parent     Kind
	privileges []string
}

var kinds = map[Kind]traits{
	Metastore: {"Metastore", "metastores", "", strings.Fields(`CREATE_CATALOG CREATE_CLEAN_ROOM CREATE_CONNECTION
		CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_METADATA CREATE_PROVIDER CREATE_RECIPIENT CREATE_SHARE
		CREATE_SERVICE_CREDENTIAL CREATE_STORAGE_CREDENTIAL MANAGE_ALLOWLIST SET_SHARE_PERMISSION
		USE_MARKETPLACE_ASSETS USE_PROVIDER USE_RECIPIENT USE_SHARE READ_METADATA`)},
	Catalog:  {"Catalog", "catalogs", Metastore, strings.Fields(schemaPrivileges + "USE_CATALOG BROWSE CREATE_SCHEMA")},
	Schema:   {"Schema", "schemas", Catalog, strings.Fields(schemaPrivileges)},
	Table:    {"Table", "tables", Schema, strings.Fields(commonPrivileges + "APPLY_TAG SELECT MODIFY REFRESH")},
	Volume:   {"Volume", "volumes", Schema, strings.Fields(commonPrivileges + "APPLY_TAG READ_VOLUME WRITE_VOLUME")},
	Function: {"Function", "functions", Schema, strings.Fields(commonPrivileges + "EXECUTE")},
	Model:    {"Registered Model", "models", Schema, strings.Fields(commonPrivileges + "EXECUTE APPLY_TAG CREATE_MODEL_VERSION")},
	ExternalLocation: {"External Location", "external-locations", Metastore, strings.Fields(commonPrivileges + `BROWSE READ_FILES
		WRITE_FILES CREATE_EXTERNAL_TABLE CREATE_EXTERNAL_VOLUME CREATE_MANAGED_STORAGE CREATE_FOREIGN_SECURABLE EXTERNAL_USE_LOCATION`)},
	StorageCredential: {"Storage Credential", "storage-credentials", Metastore, strings.Fields(commonPrivileges +
		"CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_TABLE READ_FILES WRITE_FILES")},
	Credential: {"Credential", "credentials", Metastore, strings.Fields(commonPrivileges + "ACCESS CREATE_CONNECTION")},
	Connection: {"Connection", "connections", Metastore, strings.Fields(commonPrivileges + "USE_CONNECTION CREATE_FOREIGN_CATALOG")},
	Share:      {"Share", "shares", Metastore, []string{"SELECT"}},
	Recipient:  {"Recipient", "recipients", Metastore, nil},
	Provider:   {"Provider", "providers", Metastore, nil},

	// These have their collections in other APIs.
	CleanRoom:        {"Clean Room", "", Metastore, strings.Fields(commonPrivileges + "BROWSE EXECUTE_CLEAN_ROOM_TASK MODIFY_CLEAN_ROOM")},
	ExternalMetadata: {"External Metadata", "", Metastore, strings.Fields(commonPrivileges + "BROWSE MODIFY")},
}

var oldNames = map[key]string{
	{Catalog, "USAGE"}: "USE_CATALOG", {Catalog, "CREATE"}: "CREATE_SCHEMA",
	{Schema, "USAGE"}: "USE_SCHEMA", {Schema, "CREATE"}: "CREATE_TABLE",
}

// stored gives privileges as the service spells them on a kind of object.
func stored(kind Kind, privileges []string) []string {
	var out []string
	for _, p := range privileges {
		p = strings.ToUpper(strings.ReplaceAll(p, " ", "_"))
		if modern, ok := oldNames[key{kind, p}]; ok {
			p = modern
		}
		out = append(out, p)
	}
	return out
}

// covered says whether ALL_PRIVILEGES includes a privilege.
func covered(privilege string) bool {
	return privilege != manage && privilege != readMetadata && privilege != externalUseSchema && privilege != externalUseLocation
}

func (s *Service) applies(o *object, privilege string) bool {
	if o.Kind == Table && privilege == "MODIFY" {
		return !o.isView() && o.Type != "FOREIGN"
	}
	if o.Kind == Table && privilege == "REFRESH" {
		return o.Type == "MATERIALIZED_VIEW"
	}
	return slices.Contains(kinds[o.Kind].privileges, privilege) || s.newer[key{o.Kind, privilege}]
}
