package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/snowflake"
)

func TestSnowflakeFirstFutureGrantCoversOnlyItsType(t *testing.T) {
	for plural, revoked := range map[string]string{"tables": `VIEW "D"."S"."V"`, "views": `TABLE "D"."S"."T"`} {
		t.Run(plural, func(t *testing.T) {
			onSnowReleases(t, func(w snowWorld) {
				w.Create("ROLE", "R")
				w.Create("TABLE", "D.S.T")
				w.Create("VIEW", "D.S.V")
				w.MustExec("GRANT SELECT ON TABLE D.S.T TO ROLE R", "GRANT SELECT ON VIEW D.S.V TO ROLE R")
				w.applies("authoritative", "- {role: R, privileges: {future "+plural+" in schema D.S: [SELECT]}}",
					"GRANT SELECT ON FUTURE "+strings.ToUpper(plural)+` IN SCHEMA "D"."S" TO ROLE "R"`, "REVOKE SELECT ON "+revoked+` FROM ROLE "R"`)
			})
		})
	}
}

func TestSnowflakeProducedGrantsAreNotDrift(t *testing.T) {
	for _, c := range []struct{ typ, name, plural, privilege string }{
		{"TABLE", "D.S.X", "tables", "SELECT WITH GRANT OPTION"},
		{"HYBRID TABLE", "D.S.X", "tables", "INSERT"},
		{"VIEW", "D.S.X", "views", "SELECT"},
		{"MATERIALIZED VIEW", "D.S.X", "materialized views", "SELECT"},
		{"ICEBERG TABLE", "D.S.X", "iceberg tables", "SELECT"},
		{"DYNAMIC TABLE", "D.S.X", "dynamic tables", "OPERATE"},
		{"FUNCTION", "D.S.X(NUMBER)", "functions", "USAGE"},
		{"STAGE", "D.S.X", "stages", "WRITE"},
		{"SCHEMA", "D.X", "schemas", "USAGE"},
	} {
		t.Run(c.typ, func(t *testing.T) {
			onSnowReleases(t, func(w snowWorld) {
				w.Create("SCHEMA", "D.S")
				w.roles(fmt.Sprintf("- {database_role: D.R, privileges: {future %s in database D: [%s]}}", c.plural, c.privilege))
				w.converge()
				before := len(w.Privileges("DATABASE ROLE D.R"))
				if w.Create(c.typ, c.name); len(w.Privileges("DATABASE ROLE D.R")) == before {
					w.t.Fatal("the future grant produced nothing")
				}
				if o := w.run(0, "plan", "--authoritative", "--detailed-exitcode"); strings.Contains(o.stdout, "undeclared") {
					w.t.Fatal(o)
				}
				w.roles("- {database_role: D.R, privileges: {}}")
				w.converge("--authoritative")
				w.same(w.Privileges("DATABASE ROLE D.R"), "USAGE ON DATABASE D")
			})
		})
	}
}

func TestSnowflakeEmptyListBeatsAFutureGrant(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.Create("ROLE", "R")
	w.Create("SCHEMA", "D.S")
	w.MustExec("GRANT SELECT ON FUTURE TABLES IN SCHEMA D.S TO ROLE R")
	w.Create("TABLE", "D.S.ORDERS", "D.S.PAYROLL")
	w.applies("additive", "- {role: R, privileges: {future tables in schema D.S: [SELECT], table D.S.PAYROLL: []}}",
		`REVOKE SELECT ON TABLE "D"."S"."PAYROLL" FROM ROLE "R"`)
}

func TestSnowflakeWildcardsReachWhatTheyName(t *testing.T) {
	for subject, want := range map[string][]string{
		`table D.S.*: [SELECT]`:              {`SELECT ON TABLE D.S."a*b"`, `SELECT ON TABLE D.S."a.b"`, "SELECT ON VIEW D.S.V"},
		`table D.S.*: [INSERT]`:              {`INSERT ON TABLE D.S."a*b"`, `INSERT ON TABLE D.S."a.b"`},
		`table D.S.* (tables only): SELECT`:  {`SELECT ON TABLE D.S."a*b"`, `SELECT ON TABLE D.S."a.b"`},
		`view d.*.*: [SELECT]`:               {`SELECT ON VIEW D."x.*".V`, "SELECT ON VIEW D.S.V"},
		`table D.S."a*b": [SELECT]`:          {`SELECT ON TABLE D.S."a*b"`, `SELECT ON TABLE D.S."a.b"`},
		`table D.S."a\*b": [SELECT]`:         {`SELECT ON TABLE D.S."a*b"`},
		`table D."x.\*".*: [SELECT]`:         {`SELECT ON VIEW D."x.*".V`},
		`function D.S.*: [USAGE]`:            {"USAGE ON FUNCTION D.S.F()", "USAGE ON FUNCTION D.S.F(NUMBER)", "USAGE ON FUNCTION D.S.G(NUMBER)"},
		`function D.S.F(*): [USAGE]`:         {"USAGE ON FUNCTION D.S.F()", "USAGE ON FUNCTION D.S.F(NUMBER)"},
		`function D.S.*(INT): [USAGE]`:       {"USAGE ON FUNCTION D.S.F(NUMBER)", "USAGE ON FUNCTION D.S.G(NUMBER)"},
		`future views in schema D.*: SELECT`: {`SELECT ON FUTURE VIEWS IN SCHEMA D."x.*"`, "SELECT ON FUTURE VIEWS IN SCHEMA D.S"},
		`database *: [USAGE]`:                {"USAGE ON DATABASE D"},
		`account: [CREATE ROLE]`:             {"CREATE ROLE ON ACCOUNT"},
	} {
		t.Run(subject, func(t *testing.T) {
			w := newSnowWorld(t, snowReleases["older"])
			w.Create("TABLE", `D.S."a*b"`, `D.S."a.b"`)
			w.Create("VIEW", "D.S.V", `D."x.*".V`)
			w.Create("FUNCTION", "D.S.F()", "D.S.F(NUMBER)", "D.S.G(NUMBER)")
			w.Create("IMPORTED DATABASE", "FEED")
			w.roles("- role: R\n  privileges:\n    " + subject)
			w.converge("--authoritative")
			w.same(w.Privileges("ROLE R"), want...)
		})
	}
}

func TestSnowflakeWildcardThatCannotBeListedTakesNothing(t *testing.T) {
	for name, quirks := range map[string]snowflake.Quirks{
		"refused":      {Unknown: regexp.MustCompile("^SHOW OBJECTS")},
		"column short": {Omitted: []string{"schema_name"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newSnowWorld(t, quirks)
			w.Create("ROLE", "R")
			w.Create("TABLE", "D.S.T")
			w.MustExec("GRANT SELECT ON TABLE D.S.T TO ROLE R")
			w.roles("- {role: R, optional: true, privileges: {table D.S.*: [SELECT]}}")
			w.contains(w.run(1, "apply", "--authoritative", "--keep-going"), "SHOW OBJECTS IN DATABASE")
			w.same(w.sent())
		})
	}
}

func TestSnowflakeReadsTakeThreeStatementsARole(t *testing.T) {
	reads := func(roles int) int {
		w := newSnowWorld(t, snowflake.Quirks{Before202606: true})
		for i := range roles {
			w.Create("ROLE", fmt.Sprint("R", i))
			w.Create("TABLE", fmt.Sprintf("D%d.S.T", i))
			w.MustExec(fmt.Sprintf("GRANT SELECT ON TABLE D%d.S.T TO ROLE R%[1]d", i), fmt.Sprintf("GRANT SELECT ON FUTURE TABLES IN DATABASE D%d TO ROLE R%[1]d", i))
		}
		w.write("acl.yaml", w.run(0, "export", "role:R*").stdout)
		w.run(0, "plan", "--authoritative", "--detailed-exitcode")
		return w.SnowflakeServer.Counts().Reads
	}
	if more := reads(11) - reads(1); more != 2*10*3 {
		t.Errorf("an export and a plan of 10 more roles took %d more statements", more)
	}
}
