package snowflake

import (
	"errors"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

const (
	withOption         = " WITH GRANT OPTION"
	importedPrivileges = "IMPORTED PRIVILEGES"
	manageGrants       = "MANAGE GRANTS"
)

const accountPrivileges = "APPLY AGGREGATION POLICY,APPLY AUTHENTICATION POLICY,APPLY BACKUP RETENTION LOCK,APPLY CONTACT," +
	"APPLY FEATURE POLICY,APPLY JOIN POLICY,APPLY LEGAL HOLD,APPLY MASKING POLICY,APPLY PACKAGES POLICY," +
	"APPLY PASSWORD POLICY,APPLY PRIVACY POLICY,APPLY PROJECTION POLICY,APPLY ROW ACCESS POLICY,APPLY SESSION POLICY," +
	"APPLY STORAGE LIFECYCLE POLICY,APPLY TAG,ATTACH POLICY,AUDIT,BIND SERVICE ENDPOINT," +
	"CREATE ACCOUNT,CREATE API INTEGRATION,CREATE APPLICATION,CREATE APPLICATION PACKAGE,CREATE COMPUTE POOL," +
	"CREATE DATA EXCHANGE LISTING,CREATE DATABASE,CREATE EXTERNAL ACCESS INTEGRATION,CREATE EXTERNAL VOLUME," +
	"CREATE FAILOVER GROUP,CREATE INTEGRATION,CREATE LISTING,CREATE NETWORK POLICY,CREATE ORGANIZATION LISTING," +
	"CREATE ORGANIZATION PROFILE,CREATE REPLICATION GROUP,CREATE ROLE,CREATE SHARE,CREATE USER,CREATE WAREHOUSE," +
	"EXECUTE ALERT,EXECUTE AUTO CLASSIFICATION,EXECUTE DATA METRIC FUNCTION,EXECUTE MANAGED ALERT,EXECUTE MANAGED TASK," +
	"EXECUTE TASK,IMPORT ORGANIZATION LISTING,IMPORT ORGANIZATION USER GROUPS,IMPORT SHARE," +
	"MANAGE ACCOUNT SUPPORT CASES,MANAGE ACCOUNTS,MANAGE CALLER GRANTS,MANAGE EVENT SHARING,MANAGE GRANTS," +
	"MANAGE LISTING AUTO FULFILLMENT,MANAGE ORGANIZATION CONTACTS,MANAGE ORGANIZATION SUPPORT CASES," +
	"MANAGE ORGANIZATION TERMS,MANAGE ORGANIZATION USER GROUPS,MANAGE ORGANIZATION USERS,MANAGE POLARIS CONNECTIONS," +
	"MANAGE SHARE TARGET,MANAGE USER SUPPORT CASES,MANAGE VISIBILITY,MANAGE WAREHOUSES," +
	"MODIFY LOG LEVEL,MODIFY METRIC LEVEL,MODIFY SESSION LOG LEVEL,MODIFY SESSION METRIC LEVEL," +
	"MODIFY SESSION TRACE LEVEL,MODIFY TRACE LEVEL,MONITOR,MONITOR EXECUTION,MONITOR SECURITY,MONITOR USAGE," +
	"OVERRIDE SHARE RESTRICTIONS,PURCHASE DATA EXCHANGE LISTING,READ SESSION,RESOLVE ALL"

const schemaPrivileges = "USAGE,MONITOR,MODIFY,ADD SEARCH OPTIMIZATION,APPLYBUDGET,EXECUTE AUTO CLASSIFICATION," +
	"CREATE AGENT,CREATE AGGREGATION POLICY,CREATE ALERT,CREATE AUTHENTICATION POLICY,CREATE BACKUP POLICY," +
	"CREATE BACKUP SET,CREATE CONTACT,CREATE CORTEX SEARCH SERVICE,CREATE DATA METRIC FUNCTION,CREATE DATASET," +
	"CREATE DBT PROJECT,CREATE DYNAMIC TABLE,CREATE EVENT TABLE,CREATE EXPERIMENT,CREATE EXTERNAL TABLE," +
	"CREATE FEATURE POLICY,CREATE FILE FORMAT,CREATE FUNCTION,CREATE GIT REPOSITORY,CREATE HYBRID TABLE," +
	"CREATE ICEBERG TABLE,CREATE IMAGE REPOSITORY,CREATE INTERACTIVE TABLE,CREATE JOIN POLICY,CREATE MASKING POLICY," +
	"CREATE MATERIALIZED VIEW,CREATE MCP SERVER,CREATE MODEL,CREATE MODEL MONITOR,CREATE NETWORK RULE,CREATE NOTEBOOK," +
	"CREATE PACKAGES POLICY,CREATE PASSWORD POLICY,CREATE PIPE,CREATE PRIVACY POLICY,CREATE PROCEDURE," +
	"CREATE PROJECTION POLICY,CREATE ROW ACCESS POLICY,CREATE SECRET,CREATE SEMANTIC VIEW,CREATE SEQUENCE," +
	"CREATE SERVICE,CREATE SESSION POLICY,CREATE SNAPSHOT,CREATE STAGE,CREATE STORAGE LIFECYCLE POLICY,CREATE STREAM," +
	"CREATE STREAMLIT,CREATE TABLE,CREATE TAG,CREATE TASK,CREATE TEMPORARY TABLE,CREATE VIEW,CREATE WORKSPACE," +
	"CREATE SNOWFLAKE.CORE.BUDGET,CREATE SNOWFLAKE.DATA_PRIVACY.CLASSIFICATION_PROFILE," +
	"CREATE SNOWFLAKE.DATA_PRIVACY.CUSTOM_CLASSIFIER,CREATE SNOWFLAKE.ML.ANOMALY_DETECTION," +
	"CREATE SNOWFLAKE.ML.CLASSIFICATION,CREATE SNOWFLAKE.ML.DOCUMENT_INTELLIGENCE,CREATE SNOWFLAKE.ML.FORECAST," +
	"CREATE SNOWFLAKE.ML.TOP_INSIGHTS"

// spellings leads from a known privilege, with spaces for underscores, to the
// name under which it reads back.
var spellings = func() map[string]string {
	index := map[string]string{
		"CREATE SNAPSHOT POLICY": "CREATE BACKUP POLICY",
		"CREATE SNAPSHOT SET":    "CREATE BACKUP SET",
	}
	for _, t := range securables {
		for _, p := range commaList(t.privileges) {
			index[strings.ReplaceAll(p, "_", " ")] = p
		}
	}
	return index
}()

// withOptions adds each privilege's form with the grant option.
func withOptions(privileges []string) []string {
	values := slices.Clone(privileges)
	for _, p := range without(privileges, importedPrivileges) {
		values = append(values, p+withOption)
	}
	return values
}

func foldPrivilege(text string) (string, error) {
	privilege := strings.Join(strings.Fields(strings.ToUpper(text)), " ")
	key, option := strings.CutSuffix(strings.ReplaceAll(privilege, "_", " "), withOption)
	privilege = strings.TrimSpace(privilege[:len(key)])
	if known, ok := spellings[key]; ok {
		privilege = known
	} else if err := checkPrivilege(privilege); err != nil {
		return "", err
	}
	switch {
	case !option:
		return privilege, nil
	case privilege == importedPrivileges:
		return "", errors.New("IMPORTED PRIVILEGES takes no grant option; leave out WITH GRANT OPTION")
	}
	return privilege + withOption, nil
}

// checkPrivilege guards the one part of a statement that cannot be quoted.
func checkPrivilege(privilege string) error {
	words := strings.Split(strings.ReplaceAll(privilege, ".", " "), " ")
	switch {
	case words[0] == "ALL" || privilege == "ALL_PRIVILEGES":
		return errors.New("ALL PRIVILEGES reads back as single privileges, and its meaning grows with each release; list the privileges instead")
	case words[0] == "OWNERSHIP":
		return errors.New("OWNERSHIP can only be moved, never revoked, so aclctl leaves it alone; run GRANT OWNERSHIP yourself, and list the other privileges here")
	case slices.Contains([]string{"CALLER", "GRANT", "INHERITED", "ROLE"}, words[0]),
		slices.Contains(words, "OPTION"),
		slices.ContainsFunc(words, func(w string) bool { return !ident.IsWord(w) }):
		return errors.New("this is not a privilege's name; write one privilege an item, as in [USAGE, CREATE TABLE, SELECT WITH GRANT OPTION]")
	}
	return nil
}

// requires links a grant option to its privilege, and a stage's WRITE to READ.
func requires(e acl.Entry) (acl.Entry, bool) {
	if privilege, ok := strings.CutSuffix(e.Value, withOption); ok {
		return acl.Entry{Subject: e.Subject, Value: privilege}, true
	}
	if e.Value == "WRITE" {
		if s, err := cutSubject(e.Subject); err == nil && s.typ == stageType {
			return acl.Entry{Subject: e.Subject, Value: "READ"}, true
		}
	}
	return acl.Entry{}, false
}
