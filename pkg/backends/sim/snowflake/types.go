package snowflake

import (
	"cmp"
	"slices"
	"strings"
)

// An objectType is one kind of securable object.
type objectType struct {
	name   string // as GRANT spells it
	shown  string // as SHOW spells it, if that is more than adding underscores
	family string // the namespace that it shares with other types, if any
	parts  int    // in a full name
	// The privileges, apart from OWNERSHIP, with commas between them.
	privileges       string
	noFuture, noBulk bool
}

const (
	tablePrivileges = "SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,EVOLVE SCHEMA,APPLYBUDGET,REBUILD"
	// Only ACCOUNTADMIN can grant or revoke these on the account.
	adminOnlyPrivileges = "CREATE ACCOUNT,CREATE INTEGRATION,CREATE SHARE,EXECUTE TASK,EXECUTE MANAGED TASK,EXECUTE ALERT," +
		"IMPORT SHARE,MONITOR EXECUTION,MONITOR USAGE"
	accountPrivileges = adminOnlyPrivileges + ",MANAGE GRANTS,MANAGE WAREHOUSES,CREATE ROLE,CREATE USER,CREATE DATABASE," +
		"CREATE WAREHOUSE,CREATE NETWORK POLICY,CREATE EXTERNAL VOLUME,CREATE COMPUTE POOL,CREATE APPLICATION," +
		"CREATE APPLICATION PACKAGE,CREATE FAILOVER GROUP,CREATE REPLICATION GROUP,APPLY MASKING POLICY," +
		"APPLY ROW ACCESS POLICY,APPLY SESSION POLICY,APPLY PASSWORD POLICY,APPLY AUTHENTICATION POLICY,APPLY TAG," +
		"ATTACH POLICY,AUDIT,BIND SERVICE ENDPOINT,MONITOR,MONITOR SECURITY,OVERRIDE SHARE RESTRICTIONS,RESOLVE ALL"
)

var objectTypes = []objectType{
	{name: "ACCOUNT", privileges: accountPrivileges},
	{name: "ROLE", parts: 1},
	{name: "USER", parts: 1, privileges: "MONITOR,IMPERSONATE,MODIFY PROGRAMMATIC AUTHENTICATION METHODS"},
	{name: "DATABASE", parts: 1, privileges: "USAGE,MONITOR,MODIFY,CREATE SCHEMA,CREATE DATABASE ROLE,APPLYBUDGET"},
	{name: "WAREHOUSE", parts: 1, privileges: "USAGE,OPERATE,MONITOR,MODIFY,APPLYBUDGET"},
	{name: "INTEGRATION", parts: 1, privileges: "USAGE,USE_ANY_ROLE"},
	{name: "RESOURCE MONITOR", parts: 1, privileges: "MONITOR,MODIFY"},
	{name: "COMPUTE POOL", parts: 1, privileges: "USAGE,OPERATE,MONITOR,MODIFY"},
	{name: "EXTERNAL VOLUME", shown: "VOLUME", parts: 1, privileges: "USAGE"},
	{name: "NETWORK POLICY", parts: 1, privileges: "USAGE"},
	{name: "CONNECTION", parts: 1, privileges: "FAILOVER"},
	{name: "FAILOVER GROUP", parts: 1, privileges: "FAILOVER,MODIFY,MONITOR,REPLICATE"},
	{name: "REPLICATION GROUP", parts: 1, privileges: "MODIFY,MONITOR,REPLICATE"},
	{name: "DATABASE ROLE", parts: 2, noFuture: true, noBulk: true},
	{name: "SCHEMA", parts: 2, privileges: "USAGE,MONITOR,MODIFY,ADD SEARCH OPTIMIZATION,APPLYBUDGET," +
		"CREATE SNAPSHOT POLICY,CREATE BACKUP POLICY,CREATE SNOWFLAKE.ML.FORECAST,CREATE SNOWFLAKE.ML.ANOMALY_DETECTION,CREATE SNOWFLAKE.CORE.BUDGET"},
	{name: "TABLE", parts: 3, privileges: tablePrivileges},
	{name: "ICEBERG TABLE", family: "TABLE", parts: 3, privileges: tablePrivileges},
	{name: "HYBRID TABLE", family: "TABLE", parts: 3, privileges: tablePrivileges},
	{name: "INTERACTIVE TABLE", family: "TABLE", parts: 3, privileges: tablePrivileges},
	{name: "EVENT TABLE", family: "TABLE", parts: 3, privileges: "SELECT,INSERT,DELETE,TRUNCATE,REFERENCES"},
	{name: "EXTERNAL TABLE", family: "TABLE", parts: 3, privileges: "SELECT,REFERENCES"},
	{name: "DYNAMIC TABLE", family: "TABLE", parts: 3, privileges: "SELECT,OPERATE,MONITOR"},
	{name: "VIEW", family: "TABLE", parts: 3, privileges: tablePrivileges},
	{name: "MATERIALIZED VIEW", family: "TABLE", parts: 3, privileges: "SELECT,REFERENCES,APPLYBUDGET"},
	{name: "SEMANTIC VIEW", parts: 3, privileges: "SELECT,REFERENCES,MONITOR"},
	{name: "STAGE", parts: 3, privileges: "USAGE,READ,WRITE"},
	{name: "FILE FORMAT", parts: 3, privileges: "USAGE"},
	{name: "SEQUENCE", parts: 3, privileges: "USAGE"},
	{name: "FUNCTION", parts: 3, privileges: "USAGE"},
	{name: "PROCEDURE", parts: 3, privileges: "USAGE"},
	{name: "STREAM", parts: 3, privileges: "SELECT"},
	{name: "TASK", parts: 3, privileges: "MONITOR,OPERATE,APPLYBUDGET"},
	{name: "ALERT", parts: 3, privileges: "MONITOR,OPERATE"},
	{name: "PIPE", parts: 3, privileges: "MONITOR,OPERATE,APPLYBUDGET", noBulk: true},
	{name: "SECRET", parts: 3, privileges: "USAGE,READ"},
	{name: "STREAMLIT", parts: 3, privileges: "USAGE"},
	{name: "NOTEBOOK", parts: 3, privileges: "USAGE"},
	{name: "NETWORK RULE", parts: 3, privileges: "USAGE"},
	{name: "SERVICE", parts: 3, privileges: "USAGE,MONITOR,OPERATE"},
	{name: "CORTEX SEARCH SERVICE", parts: 3, privileges: "USAGE,MONITOR,OPERATE"},
	{name: "GIT REPOSITORY", parts: 3, privileges: "READ,WRITE"},
	{name: "IMAGE REPOSITORY", parts: 3, privileges: "READ,WRITE"},
	{name: "MODEL", shown: "MODULE", parts: 3, privileges: "USAGE,READ"},
	{name: "MODEL MONITOR", shown: "QUALITY_MONITOR", parts: 3, privileges: "USAGE,MODIFY"},
	{name: "AGENT", shown: "CORTEX_AGENT", parts: 3, privileges: "USAGE,MODIFY,MONITOR"},
	{name: "MCP SERVER", shown: "CORTEX_AGENT_SERVER", parts: 3, privileges: "USAGE,MODIFY"},
	{name: "TAG", parts: 3, privileges: "APPLY,READ", noFuture: true, noBulk: true},
	{name: "MASKING POLICY", parts: 3, privileges: "APPLY", noFuture: true},
	{name: "ROW ACCESS POLICY", parts: 3, privileges: "APPLY", noFuture: true},
	{name: "SESSION POLICY", parts: 3, privileges: "APPLY", noFuture: true},
	{name: "AGGREGATION POLICY", parts: 3, privileges: "APPLY", noFuture: true},
	{name: "PROJECTION POLICY", parts: 3, privileges: "APPLY", noFuture: true},
	{name: "AUTHENTICATION POLICY", parts: 3, privileges: "APPLY", noFuture: true},
	{name: "PASSWORD POLICY", parts: 3, privileges: "APPLY"},
}

// The types and their privileges by name, and the types that SQL can name.
var typeNamed, privilegesOf, singulars, plurals = indexTypes()

func indexTypes() (named map[string]*objectType, privileges map[string][]string, one, many map[string]*objectType) {
	named, one, many = map[string]*objectType{}, map[string]*objectType{}, map[string]*objectType{}
	privileges = map[string][]string{}
	for i := range objectTypes {
		t := &objectTypes[i]
		t.family = cmp.Or(t.family, t.name)
		t.shown = cmp.Or(t.shown, strings.ReplaceAll(t.name, " ", "_"))
		named[t.name] = t
		privileges[t.name] = strings.FieldsFunc(t.privileges, func(r rune) bool { return r == ',' })
		if t.bulkType() != t.name {
			continue
		}
		one[t.name] = t
		many[t.plural()] = t
		if t.parts == 3 {
			privileges["SCHEMA"] = append(privileges["SCHEMA"], "CREATE "+t.name)
		}
	}
	return named, privileges, one, many
}

func (t *objectType) plural() string {
	if stem, ok := strings.CutSuffix(t.name, "Y"); ok {
		return stem + "IES"
	}
	return t.name + "S"
}

// bulkType is the type under which ON ALL and ON FUTURE reach an object.
func (t *objectType) bulkType() string {
	if t.name == "HYBRID TABLE" || t.name == "INTERACTIVE TABLE" {
		return "TABLE"
	}
	return t.name
}

func (t *objectType) isRole() bool    { return t.name == "ROLE" || t.name == "DATABASE ROLE" }
func (t *objectType) isRoutine() bool { return t.name == "FUNCTION" || t.name == "PROCEDURE" }
func (t *objectType) isView() bool    { return t.family == "TABLE" && strings.HasSuffix(t.name, "VIEW") }

func adminOnly(on *object, privilege string) bool {
	return on.typ.name == "ACCOUNT" && slices.Contains(strings.Split(adminOnlyPrivileges, ","), privilege)
}

// Privileges that are accepted under one name and kept under another.
var renamedPrivileges = map[string]string{"CREATE SNAPSHOT POLICY": "CREATE BACKUP POLICY"}

// Each line is a data type and its synonyms.
var dataTypes = indexSynonyms(
	"NUMBER,INT,INTEGER,BIGINT,SMALLINT,TINYINT,BYTEINT,DECIMAL,DEC,NUMERIC",
	"VARCHAR,STRING,TEXT,CHAR,CHARACTER,NCHAR,NVARCHAR,NVARCHAR2,CHAR VARYING",
	"FLOAT,FLOAT4,FLOAT8,DOUBLE,DOUBLE PRECISION,REAL",
	"BINARY,VARBINARY", "TIMESTAMP_NTZ,TIMESTAMP,DATETIME", "TIMESTAMP_LTZ", "TIMESTAMP_TZ",
	"BOOLEAN", "DATE", "TIME", "VARIANT", "OBJECT", "ARRAY", "GEOGRAPHY", "GEOMETRY",
)

func indexSynonyms(lines ...string) map[string]string {
	index := map[string]string{}
	for _, line := range lines {
		words := strings.Split(line, ",")
		for _, word := range words {
			index[word] = words[0]
		}
	}
	return index
}
