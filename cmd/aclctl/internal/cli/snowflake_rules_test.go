package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"aclctl/pkg/backends"
	"aclctl/pkg/backends/sim/snowflake"
)

// snowScopes says how what a role holds lies to an object of aclctl.yaml.
var snowScopes = []struct {
	object, subject  string
	inside, overlaps bool
}{
	{"database:d", "view D.S.*", true, true},
	{"database:D", "view *.S.*", false, true},
	{"database:D", "future schemas in database D", true, true},
	{"database:D", `table "D.S".X.T`, false, false},
	{"database:D", "account", false, false},
	{"schema:D.S", "future tables in schema D.S", true, true},
	{"schema:D.S", "future tables in database D", false, true},
	{"schema:D.S", "function D.S.*", true, true},
	{"schema:D.S", "database D", false, false},
	{"table:D.S.*", "view D.S.*", true, true},
	{"table:D.S.*", "future views in schema D.S", true, true},
	{"table:D.S.*", "future stages in schema D.S", false, false},
	{"table:D.S.PAYROLL", "future tables in schema D.S", false, true},
	{"table:D.S.PAYROLL", "table D.S.* (tables only)", false, true},
	{"view:D.S.V", "view D.S.V", true, true},
	{"iceberg_table:D.S.T", "table D.S.T", true, true},
	{`table:D.S."a\*"`, `table D.S."a\*"`, true, true},
	{`table:D.S."a\*"`, `table D.S."a*"`, false, true},
	{`table:D.S."a\*"`, `table D.S."ab"`, false, false},
	{"function:D.S.*", "function D.S.F(INT)", true, true},
	{"function:D.S.F", "function D.S.F(INT)", true, true},
	{"function:D.S.F", "function D.S.*", false, true},
	{"function:D.S.F(NUMBER)", "function D.S.F(VARCHAR)", false, false},
	{"account:current", "account", true, true},
	{"account:current", "database D", false, false},
}

func snowValidates(w snowWorld, rules, subject string, allowed bool) {
	w.t.Helper()
	w.write("aclctl.yaml", "version: 1\n"+rules)
	w.roles("- role: R\n  privileges:\n    " + subject + ": [raw:ANY]")
	if o := runIn(w.t.Context(), w.system, "validate"); o.code != map[bool]int{false: 3}[allowed] {
		w.t.Errorf("%s with %s: exit %d\n%s", subject, rules, o.code, o)
	}
}

func snowBoundary(object string) string {
	return fmt.Sprintf("boundaries: {acl.yaml: [role:R, %q]}", object)
}

func snowPolicy(object string) string {
	return fmt.Sprintf("policy: [{name: p, forbid: {objects: [%q]}}]", object)
}

func TestSnowflakeBoundariesAndPolicy(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	for _, c := range snowScopes {
		snowValidates(w, snowBoundary(c.object), c.subject, c.inside)
		snowValidates(w, snowPolicy(c.object), c.subject, !c.overlaps)
	}
}

func TestSnowflakeEveryKindCanBeNamed(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	for _, kind := range backends.Drivers().Named("snowflake").Kinds {
		if kind.Parts == 0 || kind.Holder {
			continue
		}
		name := strings.Join([]string{"D", "S", "X*"}[3-kind.Parts:], ".")
		snowValidates(w, snowBoundary(kind.Name+":"+name), kind.Name+" "+name, true)
		snowValidates(w, snowPolicy("snowflake/"+kind.Name+":"+name), kind.Name+" "+name, false)
	}
}

func TestSnowflakePolicyOnLiveGrants(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.Create("ROLE", "R")
	w.Create("TABLE", `D.S."a*"`)
	w.MustExec(`GRANT SELECT ON TABLE D.S."a*" TO ROLE R WITH GRANT OPTION`, "GRANT ROLE R TO USER ADMIN")
	w.write("aclctl.yaml", `version: 1
policy:
- {name: no-reading, forbid: {privileges: [SELECT], objects: [schema:D.S]}}
- {name: no-users, forbid: {principals: ["user:*"], objects: [role:R]}}`)
	w.roles("- {role: R, members: [], privileges: {}}")
	w.contains(w.run(0, "plan"), `breaks the policy "no-reading"`, `breaks the policy "no-users"`)
}
