package cli_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/snowflake"
)

// snowPieces are what names are made of: all that means something to SQL, YAML,
// a pattern or a subject.
var snowPieces = []string{
	"A", "a", "7", "_", "$", ".", `"`, "'", "*", `\`, `\*`, " ", "${x}", "$${", ": ", " #", "-", "@", ",", "[", "{", "&", "!", "%", "|", "?",
	"(", ")", "()", "(*)", ".<TABLE>", " (views only)", "; --", "é", "ß", "\u00a0", "\u2028", "\ufeff", "😀", "ROLE", "TABLE", "IN", "null", "NO",
	strings.Repeat("表", 80),
}

var snowObjects = []struct {
	typ, plural, args string
	parts             int
	privileges        []string
}{
	{"ACCOUNT", "", "", 0, []string{"CREATE ROLE", "EXECUTE TASK"}},
	{"USER", "", "", 1, []string{"MONITOR"}},
	{"WAREHOUSE", "", "", 1, []string{"USAGE", "OPERATE"}},
	{"EXTERNAL VOLUME", "", "", 1, []string{"USAGE"}},
	{"INTEGRATION", "", "", 1, []string{"USE_ANY_ROLE"}},
	{"DATABASE", "", "", 1, []string{"USAGE", "CREATE SCHEMA"}},
	{"SCHEMA", "SCHEMAS", "", 2, []string{"USAGE", "CREATE SNOWFLAKE.ML.FORECAST", "CREATE BACKUP POLICY"}},
	{"TABLE", "TABLES", "", 3, []string{"SELECT", "EVOLVE SCHEMA"}},
	{"VIEW", "VIEWS", "", 3, []string{"SELECT", "INSERT"}},
	{"ICEBERG TABLE", "ICEBERG TABLES", "", 3, []string{"SELECT"}},
	{"DYNAMIC TABLE", "DYNAMIC TABLES", "", 3, []string{"OPERATE"}},
	{"STAGE", "STAGES", "", 3, []string{"READ"}},
	{"MODEL MONITOR", "MODEL MONITORS", "", 3, []string{"USAGE"}},
	{"MASKING POLICY", "", "", 3, []string{"APPLY"}},
	{"FUNCTION", "FUNCTIONS", "(NUMBER, VARCHAR)", 3, []string{"USAGE"}},
	{"PROCEDURE", "PROCEDURES", "()", 3, []string{"USAGE"}},
}

// A snowFiller fills an account at random.
type snowFiller struct {
	*rand.Rand
	snowWorld
	serial int
}

// name is unique, and quoted.
func (f *snowFiller) name() string {
	f.serial++
	piece := func() string { return snowPieces[f.IntN(len(snowPieces))] }
	return `"` + strings.ReplaceAll(fmt.Sprint(piece(), piece(), f.serial, piece()), `"`, `""`) + `"`
}

// fill returns the roles that it made.
func (f *snowFiller) fill() []string {
	database, user, role := f.name(), f.name(), f.name()
	schema, inner, outer := database+"."+f.name(), database+"."+f.name(), database+"."+f.name()
	f.Create("USER", user)
	f.Create("ROLE", role)
	f.Create("SCHEMA", schema)
	f.Create("DATABASE ROLE", inner, outer)
	f.MustExec("GRANT ROLE "+role+" TO USER "+user, "GRANT DATABASE ROLE "+inner+" TO DATABASE ROLE "+outer, "GRANT DATABASE ROLE "+outer+" TO ROLE "+role)
	holders := []string{"ROLE " + role, "DATABASE ROLE " + inner, "DATABASE ROLE " + outer}
	for _, o := range snowObjects {
		row := snowflake.Row{Privilege: o.privileges[f.IntN(len(o.privileges))], Type: o.typ, To: holders[0], By: "SYSADMIN", Option: f.IntN(3) == 0}
		if o.parts > 0 {
			row.Name = []string{"", database + ".", schema + "."}[o.parts-1] + f.name() + o.args
		}
		if o.parts > 1 {
			row.To = holders[f.IntN(len(holders))]
		}
		f.Put(row)
		if in := []string{"DATABASE " + database, "SCHEMA " + schema}; o.plural != "" && f.IntN(2) == 0 {
			f.MustExec("GRANT " + row.Privilege + " ON FUTURE " + o.plural + " IN " + in[f.IntN(o.parts-1)] + " TO " + row.To)
		}
	}
	return holders
}

func snowHoldings(w snowWorld, roles []string) (all []string) {
	for _, role := range roles {
		all = append(append(append(all, role), w.Members(role)...), w.Privileges(role)...)
	}
	return all
}

// An export plans empty, and is complete: without it an authoritative apply
// leaves nothing, and with it all comes back.
func FuzzSnowflakeExport(f *testing.F) {
	for seed := range uint64(16) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		w := newSnowWorld(t, snowflake.Quirks{Before202606: seed&1 != 0, BareSignatures: seed&2 != 0, Shuffle: seed & 4})
		roles := (&snowFiller{Rand: rand.New(rand.NewPCG(seed, 0)), snowWorld: w}).fill()
		exported := w.run(0, "export")
		if exported.stderr != "" {
			t.Fatal(exported)
		}
		w.write("acl.yaml", exported.stdout)
		w.run(0, "plan", "--authoritative", "--detailed-exitcode")

		before := snowHoldings(w, roles)
		w.write("none.yaml", "version: 1\nbackend: snowflake\nresources:\n"+
			"- {role: '*', members: [], privileges: {}}\n- {database_role: '*.*', members: [], privileges: {}}")
		w.converge("--authoritative", "none.yaml")
		if left := snowHoldings(w, roles); len(left) != len(roles)+2 {
			t.Fatalf("more is left than each database role's USAGE: %q", left)
		}
		w.converge()
		w.same(snowHoldings(w, roles), before...)
	})
}

func TestSnowflakeExportsPrivilegesNewerThanAclctl(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	w.Create("ROLE", "R")
	for _, privilege := range []string{"BRAND NEW", "NEW_THING", "CREATE SNOWFLAKE.NEW.CLASS", "CANCEL QUERY", "ODD-ONE", "APPLY ON READ"} {
		w.Put(snowflake.Row{Privilege: privilege, Type: "WAREHOUSE", Name: "W", To: "R", By: "SYSADMIN", Option: privilege == "BRAND NEW"})
	}
	exported := w.run(0, "export", "role:R")
	w.contains(exported, "[raw:BRAND NEW WITH GRANT OPTION, raw:CREATE SNOWFLAKE.NEW.CLASS, raw:NEW_THING]", "CANCEL QUERY", "ODD-ONE", "APPLY ON READ")
	w.write("acl.yaml", exported.stdout)
	w.run(0, "plan", "--authoritative", "--detailed-exitcode")
}

func TestSnowflakeExportPlansEmptyOnEveryRelease(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("DATABASE ROLE", "D.READER")
		w.MustExec("GRANT IMPORTED PRIVILEGES ON DATABASE SNOWFLAKE TO ROLE SYSADMIN", "GRANT MONITOR ON DATABASE D TO ROLE PUBLIC",
			"GRANT DATABASE ROLE D.READER TO ROLE PUBLIC", "GRANT DATABASE ROLE SNOWFLAKE.USAGE_VIEWER TO ROLE SYSADMIN")
		exported := w.run(0, "export")
		w.contains(exported, "database SNOWFLAKE: [IMPORTED PRIVILEGES]", "database D: [MONITOR]")
		if !strings.Contains(exported.stdout, "D.READER") {
			w.contains(exported, "skipped the roles of database D")
		}
		w.write("acl.yaml", exported.stdout)
		w.run(0, "plan", "--authoritative", "--detailed-exitcode")
	})
}
