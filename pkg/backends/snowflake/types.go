package snowflake

import (
	"cmp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

// An objectType is one sort of securable object.
type objectType struct {
	// name is GRANT's spelling, and also lists what else SHOW or people call it.
	name, also string
	parts      int
	privileges string
	// tabular types share one namespace, and their subjects all say "table".
	tabular  bool
	routine  bool
	noFuture bool
	// grantedAs is the type that GRANT and future grants know this one by.
	grantedAs string

	kind *acl.Kind
	// futureKinds are the containers' kinds, with this type's privileges.
	futureKinds map[*objectType]*acl.Kind
	// unfit lists the values of the table kind that a tabular type does not take.
	unfit []string
}

const (
	policy = "APPLY"
	dml    = "SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,APPLYBUDGET"
)

var (
	accountType = &objectType{name: "ACCOUNT", privileges: accountPrivileges}
	userType    = &objectType{name: "USER", parts: 1,
		privileges: "MONITOR,MODIFY,IMPERSONATE,MODIFY PROGRAMMATIC AUTHENTICATION METHODS"}
	databaseType = &objectType{name: "DATABASE", parts: 1,
		privileges: "USAGE,MONITOR,MODIFY,CREATE SCHEMA,CREATE DATABASE ROLE,APPLYBUDGET,EXECUTE AUTO CLASSIFICATION,REFERENCE_USAGE," + importedPrivileges}
	schemaType = &objectType{name: "SCHEMA", parts: 2, privileges: schemaPrivileges}
	tableType  = &objectType{name: "TABLE", parts: 3, tabular: true, privileges: dml + ",EVOLVE SCHEMA,REBUILD,SELECT ERROR TABLE"}
	viewType   = &objectType{name: "VIEW", also: "SECURE VIEW", parts: 3, tabular: true, privileges: "SELECT,REFERENCES"}
	stageType  = &objectType{name: "STAGE", parts: 3, privileges: "USAGE,READ,WRITE"}

	roleType         = &objectType{name: "ROLE", parts: 1}
	databaseRoleType = &objectType{name: "DATABASE ROLE", parts: 2}
)

// securables are the types that a role can hold privileges on.
var securables = []*objectType{
	accountType, userType, databaseType, schemaType, tableType, viewType, stageType,

	{name: "APPLICATION PACKAGE", parts: 1, privileges: "ATTACH LISTING,DEVELOP,INSTALL,MANAGE RELEASES,MANAGE VERSIONS"},
	{name: "COMPUTE POOL", parts: 1, privileges: "USAGE,OPERATE,MONITOR,MODIFY,APPLYBUDGET"},
	{name: "CONNECTION", parts: 1, privileges: "FAILOVER"},
	{name: "EXTERNAL VOLUME", also: "VOLUME", parts: 1, privileges: "USAGE"},
	{name: "FAILOVER GROUP", parts: 1, privileges: "FAILOVER,MODIFY,MONITOR,REPLICATE"},
	{name: "INTEGRATION", parts: 1, privileges: "USAGE,USE_ANY_ROLE",
		also: "API INTEGRATION,CATALOG INTEGRATION,EXTERNAL ACCESS INTEGRATION,NOTIFICATION INTEGRATION,SECURITY INTEGRATION,STORAGE INTEGRATION"},
	{name: "NETWORK POLICY", parts: 1, privileges: "USAGE"},
	{name: "REPLICATION GROUP", parts: 1, privileges: "MODIFY,MONITOR,REPLICATE"},
	{name: "RESOURCE MONITOR", parts: 1, privileges: "MODIFY,MONITOR"},
	{name: "WAREHOUSE", parts: 1, privileges: "USAGE,OPERATE,MONITOR,MODIFY,APPLYBUDGET"},

	{name: "DYNAMIC TABLE", parts: 3, tabular: true, privileges: "SELECT,OPERATE,MONITOR"},
	{name: "EVENT TABLE", parts: 3, tabular: true, privileges: "SELECT,INSERT,DELETE,TRUNCATE,REFERENCES,APPLYBUDGET"},
	{name: "EXTERNAL TABLE", parts: 3, tabular: true, privileges: "SELECT,REFERENCES"},
	{name: "HYBRID TABLE", parts: 3, tabular: true, privileges: dml, grantedAs: "TABLE", noFuture: true},
	{name: "ICEBERG TABLE", parts: 3, tabular: true, privileges: dml + ",EVOLVE SCHEMA"},
	{name: "INTERACTIVE TABLE", parts: 3, tabular: true, privileges: dml, grantedAs: "TABLE", noFuture: true},
	{name: "MATERIALIZED VIEW", parts: 3, tabular: true, privileges: "SELECT,REFERENCES,APPLYBUDGET"},

	{name: "FUNCTION", also: "DATA METRIC FUNCTION,EXTERNAL FUNCTION", parts: 3, routine: true, privileges: "USAGE"},
	{name: "PROCEDURE", parts: 3, routine: true, privileges: "USAGE"},

	{name: "AGENT", also: "CORTEX AGENT", parts: 3, privileges: "USAGE,MODIFY,MONITOR"},
	{name: "ALERT", parts: 3, privileges: "MONITOR,OPERATE"},
	{name: "CONTACT", parts: 3, privileges: "APPLY,MODIFY"},
	{name: "CORTEX SEARCH SERVICE", parts: 3, privileges: "USAGE,OPERATE,MONITOR"},
	{name: "DATASET", parts: 3, privileges: "USAGE"},
	{name: "DBT PROJECT", parts: 3, privileges: "USAGE,MONITOR"},
	{name: "FILE FORMAT", parts: 3, privileges: "USAGE"},
	{name: "GIT REPOSITORY", parts: 3, privileges: "READ,WRITE"},
	{name: "IMAGE REPOSITORY", parts: 3, privileges: "READ,WRITE"},
	{name: "MCP SERVER", also: "CORTEX AGENT SERVER", parts: 3, privileges: "USAGE,MODIFY"},
	{name: "MODEL", also: "MODULE", parts: 3, privileges: "USAGE,READ"},
	{name: "MODEL MONITOR", also: "QUALITY MONITOR", parts: 3, privileges: "USAGE,MODIFY"},
	{name: "NETWORK RULE", parts: 3, privileges: "USAGE"},
	{name: "NOTEBOOK", parts: 3, privileges: "USAGE"},
	{name: "PIPE", parts: 3, privileges: "MONITOR,OPERATE,APPLYBUDGET"},
	{name: "SECRET", parts: 3, privileges: "USAGE,READ"},
	{name: "SEMANTIC VIEW", parts: 3, privileges: "SELECT,REFERENCES,MONITOR"},
	{name: "SEQUENCE", parts: 3, privileges: "USAGE"},
	{name: "SERVICE", parts: 3, privileges: "USAGE,MONITOR,OPERATE"},
	{name: "SNAPSHOT", parts: 3, privileges: "USAGE"},
	{name: "STREAM", parts: 3, privileges: "SELECT"},
	{name: "STREAMLIT", parts: 3, privileges: "USAGE"},
	{name: "TAG", parts: 3, privileges: "APPLY,READ,APPLYBUDGET", noFuture: true},
	{name: "TASK", parts: 3, privileges: "MONITOR,OPERATE,APPLYBUDGET"},
	{name: "WORKSPACE", parts: 3, privileges: "READ,WRITE"},

	{name: "AGGREGATION POLICY", parts: 3, privileges: policy, noFuture: true},
	{name: "AUTHENTICATION POLICY", parts: 3, privileges: policy},
	{name: "JOIN POLICY", parts: 3, privileges: policy, noFuture: true},
	{name: "MASKING POLICY", parts: 3, privileges: policy, noFuture: true},
	{name: "PACKAGES POLICY", parts: 3, privileges: policy + ",USAGE", noFuture: true},
	{name: "PASSWORD POLICY", parts: 3, privileges: policy},
	{name: "PRIVACY POLICY", parts: 3, privileges: policy},
	{name: "PROJECTION POLICY", parts: 3, privileges: policy, noFuture: true},
	{name: "ROW ACCESS POLICY", parts: 3, privileges: policy, noFuture: true},
	{name: "SESSION POLICY", parts: 3, privileges: policy, noFuture: true},
	{name: "STORAGE LIFECYCLE POLICY", parts: 3, privileges: policy},
}

// The types by every name and by plural, in lower case with spaces.
var singulars, plurals = indexTypes()

func indexTypes() (one, many map[string]*objectType) {
	one, many = map[string]*objectType{}, map[string]*objectType{}
	for _, t := range append([]*objectType{roleType, databaseRoleType}, securables...) {
		for _, name := range append(commaList(t.also), t.name) {
			one[strings.ToLower(name)] = t
		}
		many[t.plural()] = t
		t.kind = t.newKind()
	}
	shareTableKind()
	for _, t := range securables {
		t.futureKinds = map[*objectType]*acl.Kind{}
		for _, in := range t.containers() {
			kind := *in.kind
			kind.Privileges = withOptions(commaList(t.privileges))
			kind.Future = t.kind
			t.futureKinds[in] = &kind
		}
	}
	return one, many
}

func (t *objectType) newKind() *acl.Kind {
	k := &acl.Kind{
		Backend: backendName, Name: snake(t.name), Parts: t.parts,
		Fold: t.foldSelector, Split: ident.Split, Privileges: withOptions(commaList(t.privileges)),
	}
	for _, in := range t.containers() {
		k.Within = append(k.Within, snake(in.name))
	}
	return k
}

// shareTableKind gives all tabular types one kind, with the privileges of any.
func shareTableKind() {
	table := tableType.kind
	for _, t := range tabularTypes {
		table.Privileges = append(table.Privileges, without(t.kind.Privileges, table.Privileges...)...)
		if t != tableType {
			table.Aliases = append(table.Aliases, snake(t.name))
		}
	}
	for _, t := range tabularTypes {
		t.kind, t.unfit = table, without(table.Privileges, withOptions(commaList(t.privileges))...)
	}
}

// typeShown finds a type by any spelling, or returns nil.
func typeShown(text string) *objectType { return singulars[typeKey(text)] }

func typeKey(text string) string { return strings.ToLower(strings.ReplaceAll(text, "_", " ")) }

func snake(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "_")) }

func (t *objectType) word() string { return strings.ToLower(t.name) }

func (t *objectType) plural() string {
	if stem, ok := strings.CutSuffix(t.word(), "y"); ok {
		return stem + "ies"
	}
	return t.word() + "s"
}

// granted is the type that GRANT knows this one by.
func (t *objectType) granted() *objectType { return cmp.Or(typeShown(t.grantedAs), t) }

// family is the type that subjects and listings know this one by.
func (t *objectType) family() *objectType {
	if t.tabular {
		return tableType
	}
	return t
}

// containers lists the types that hold this one, outermost first.
func (t *objectType) containers() []*objectType {
	return []*objectType{databaseType, schemaType}[:max(t.parts-1, 0)]
}

func commaList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

func without(values []string, drop ...string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return slices.Contains(drop, v) })
}
