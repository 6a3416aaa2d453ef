package snowflake

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	simulated "aclctl/pkg/backends/sim/snowflake"
)

func TestEverySortOfGrantReadsBack(t *testing.T) {
	want := []string{
		"account=CREATE ROLE", "database FEED=IMPORTED PRIVILEGES", "database SNOWFLAKE=IMPORTED PRIVILEGES",
		"external volume COLD=USAGE", "function D.S.F(NUMBER)=USAGE", "future schemas in database D=USAGE",
		"future stages in schema D.S=READ", "future stages in schema D.S=WRITE", "model D.S.M=USAGE",
		"stage D.S.ST=READ", "stage D.S.ST=READ" + withOption, "stage D.S.ST=WRITE",
		`table D.S."a.b""*'; --"=SELECT`, "table D.S.DYN=OPERATE", "table D.S.HY=SELECT", "table D.S.ICE=SELECT", "table D.S.V=SELECT",
	}
	for name, quirks := range map[string]simulated.Quirks{
		"current": {},
		"older":   {Before202606: true, BareSignatures: true, BareGrantees: true, Shuffle: 3, PartitionRows: 4, Polls: 2, ThrottlePolls: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newAccount(t)
			for typ, name := range map[string]string{
				"IMPORTED DATABASE": "FEED", "EXTERNAL VOLUME": "COLD", "FUNCTION": "D.S.F(NUMBER)", "MODEL": "D.S.M", "STAGE": "D.S.ST",
				"TABLE": `D.S."a.b""*'; --"`, "DYNAMIC TABLE": "D.S.DYN", "HYBRID TABLE": "D.S.HY", "ICEBERG TABLE": "D.S.ICE", "VIEW": "D.S.V",
			} {
				a.Create(typ, name)
			}
			a.Create("TABLE", "FEED.PUB.RATES")
			a.SetQuirks(quirks)
			var adds, removes []string
			for _, line := range want {
				adds, removes = append(adds, "+"+line), append(removes, "-"+line)
			}
			if err := a.open().Check(t.Context(), part("role:R", privilegesKey), acl.Snapshot{}, edits(adds...), nil); err != nil {
				t.Fatal(err)
			}
			a.write("role:R", privilegesKey, adds...)
			same(t, lines(a.read("role:R", privilegesKey).Direct), want...)
			a.write("role:R", privilegesKey, removes...)
			same(t, a.Privileges("ROLE R"))
		})
	}
}

func TestGrantOption(t *testing.T) {
	a := newAccount(t)
	a.Create("WAREHOUSE", "W")
	same(t, a.write("role:R", privilegesKey, "+warehouse W=USAGE", "+warehouse W=USAGE"+withOption),
		`GRANT USAGE ON WAREHOUSE "W" TO ROLE "R" WITH GRANT OPTION`)
	same(t, a.write("role:R", privilegesKey, "-warehouse W=USAGE"+withOption),
		`REVOKE GRANT OPTION FOR USAGE ON WAREHOUSE "W" FROM ROLE "R"`)
	same(t, a.Privileges("ROLE R"), "USAGE ON WAREHOUSE W")
}

func TestRowsThatAreNotWritable(t *testing.T) {
	a := newAccount(t)
	a.Create("DATABASE ROLE", "D.READER")
	for _, row := range []simulated.Row{
		{Privilege: "OWNERSHIP", Type: "TABLE", Name: "D.S.T", By: "R"},
		{Privilege: "USAGE", Type: "GADGET", Name: "D.S.G", By: "SYSADMIN"},
		{Privilege: "USAGE", Type: "DATABASE ROLE", Name: "D.READER", By: "SYSADMIN"},
		{Privilege: "USAGE", Type: "DATABASE", Name: "D", By: "SYSADMIN"},
		{Privilege: "USAGE", Type: "DATABASE", Name: "D"},
	} {
		row.To = "R"
		a.Put(row)
	}
	a.MustExec("GRANT INHERITED SELECT ON ALL TABLES IN SCHEMA D.S TO ROLE R")
	got := a.read("role:R", privilegesKey)
	same(t, lines(got.Direct))
	same(t, lines(got.Fixed), "database D=USAGE")
	same(t, got.Notices,
		"SELECT on every table in schema D.S is inherited, and outlives a revoke; only REVOKE INHERITED removes it",
		"grants that aclctl does not manage are left alone: 1 on objects of type GADGET")
	same(t, lines(a.read("database_role:D.READER", privilegesKey).Fixed), "database D=USAGE")
	same(t, lines(a.read("role:SYSADMIN", membersKey).Fixed), "role:ACCOUNTADMIN=member")
}

func TestFutureGrantsProduceOnlyTheirOwnType(t *testing.T) {
	a := newAccount(t)
	a.SetQuirks(simulated.Quirks{Before202606: true})
	a.Create("SCHEMA", "D.S")
	a.MustExec("GRANT SELECT ON FUTURE VIEWS IN DATABASE D TO ROLE R")
	a.Create("VIEW", "D.S.V")
	handle := must(a.open().(acl.HandleFinder).FindHandle(t.Context(), "table D.S.V"))
	same(t, lines(producers(acl.Entry{Subject: "table D.S.V", Value: "SELECT"}, handle)),
		"future views in database D=SELECT", "future views in schema D.S=SELECT")
}

func TestMembers(t *testing.T) {
	for _, quirks := range []simulated.Quirks{{}, {Before202606: true, BareGrantees: true}} {
		a := newAccount(t)
		a.SetQuirks(quirks)
		a.Create("USER", `"ann.lee@example.com"`, "TEMP")
		a.Create("DATABASE ROLE", "D.A", `D."b.c"`)
		a.write("database_role:D.A", membersKey, `+database_role:D."b.c"=member`, "+role:R=member", `+user:"ann.lee@example.com"=member`)
		same(t, lines(a.read("database_role:D.A", membersKey).Direct), `database_role:D."b.c"=member`, "role:R=member", `user:"ann.lee@example.com"=member`)

		a.Put(simulated.Row{Privilege: "USAGE", Type: "ROLE", Name: "R", To: "USER TEMP", By: "USERADMIN", Expires: true})
		a.write("role:R", membersKey, "+user:TEMP=member")
		same(t, a.Members("R"), "USER TEMP (temporary)")
		same(t, a.write("role:R", membersKey, "-user:TEMP=member"), `REVOKE ROLE "R" FROM USER "TEMP"`)
	}
}

func TestMissingRoleIsCreated(t *testing.T) {
	a := newAccount(t)
	o := must(a.open().Find(t.Context(), acl.Selector{Kind: roleType.kind, Name: `"new"`}))[0]
	if _, err := a.open().Read(t.Context(), acl.Part{Object: o, List: membersKey}); !o.Missing || !errors.Is(err, acl.ErrNotFound) {
		t.Fatalf("got %+v, %v", o, err)
	}
	if made := must(a.open().(acl.Creator).Create(t.Context(), o, nil)); made.Missing || !a.Exists("ROLE", `"new"`) {
		t.Errorf("got %+v", made)
	}
	_, err := a.open().Find(t.Context(), acl.Selector{Kind: databaseRoleType.kind, Name: "NOPE.R"})
	says(t, err, "database NOPE does not exist")
}

func (a *account) find(text string) ([]string, error) {
	kind, name := target(must(foldSubject(text)))
	objects, err := a.open().Find(a.t.Context(), acl.Selector{Kind: kind, Name: name})
	var names []string
	for _, o := range objects {
		if slices.Contains(o.Unfit, "INSERT"+withOption) {
			o.Name += " read-only"
		}
		names = append(names, o.Name)
	}
	return names, err
}

func TestWildcards(t *testing.T) {
	a := newAccount(t)
	a.Create("TABLE", "D.S.T", "D.X.T")
	a.Create("VIEW", "D.S.V")
	a.Create("DYNAMIC TABLE", "D.X.DYN")
	a.Create("FUNCTION", "D.S.F(NUMBER)", "D.S.F()", "D.S.G()")
	a.Create("IMPORTED DATABASE", "FEED")
	a.Create("TABLE", "FEED.S.T")
	same(t, must(a.find("table *.S.*")), "D.S.T", "D.S.V read-only")
	same(t, must(a.find("table D.*.* (tables only)")), "D.S.T", "D.X.T")
	same(t, must(a.find("view D.*.*")), "D.S.V read-only")
	same(t, must(a.find("dynamic table D.*.*")), "D.X.DYN read-only")
	same(t, must(a.find("function D.S.F(*)")), "D.S.F()", "D.S.F(NUMBER)")
	same(t, must(a.find("future tables in schema D.*")), "D.S", "D.X")
	if _, err := a.find("table D.NOPE.*"); !errors.Is(err, acl.ErrNotFound) {
		t.Errorf("under a missing schema: %v", err)
	}
}

func TestLongListings(t *testing.T) {
	a := newAccount(t)
	for i := range pageSize + 1 {
		a.Create("TABLE", fmt.Sprintf("D.S.T%d", i))
	}
	if got := len(must(a.find("table D.*.*"))); got != pageSize+1 {
		t.Errorf("found %d tables", got)
	}
}

func TestInventory(t *testing.T) {
	a := newAccount(t)
	a.Create("DATABASE ROLE", "D.READER")
	objects, _, err := a.open().Inventory(t.Context(), nil)
	var names []string
	for _, o := range must(objects, err) {
		names = append(names, o.Name)
		for _, list := range Driver().Kind(o.Kind).Lists {
			for _, e := range a.read(o.String(), list.Key).Direct {
				same(t, []string{must(list.Subject(e.Subject)), must(list.Value(e.Value))}, e.Subject, e.Value)
			}
		}
	}
	same(t, names, "ACCOUNTADMIN", "PUBLIC", "R", "SECURITYADMIN", "SYSADMIN", "USERADMIN", "D.READER", "SNOWFLAKE.CORE_VIEWER", "SNOWFLAKE.USAGE_VIEWER")
}

func TestCheck(t *testing.T) {
	a := newAccount(t)
	a.Create("USER", `"ANN@EXAMPLE.COM"`)
	a.Create("DATABASE ROLE", "D.A")
	a.Create("EXTERNAL STAGE", "D.S.EXT")
	a.Create("IMPORTED DATABASE", "FEED")
	for _, c := range [][4]string{
		{"role:R", membersKey, `+user:"ann@example.com"=member`, `did you mean "ANN@EXAMPLE.COM"?`},
		{"role:R", membersKey, "+role:NEW=member", "role NEW does not exist"},
		{"role:R", membersKey, "+database_role:D.A=member", "cannot hold an account role"},
		{"role:PUBLIC", membersKey, "+role:R=member", "everyone holds PUBLIC"},
		{"role:R", privilegesKey, "+table D.S.NOPE=SELECT", "table D.S.NOPE does not exist"},
		{"role:R", privilegesKey, "+future tables in schema D.X=SELECT", "schema D.X does not exist"},
		{"role:R", privilegesKey, "+database FEED=USAGE", "[IMPORTED PRIVILEGES]"},
		{"role:R", privilegesKey, "+database D=IMPORTED PRIVILEGES", "does not apply"},
		{"role:R", privilegesKey, "+stage D.S.EXT=READ", "which takes USAGE"},
		{"database_role:D.A", privilegesKey, "+account=CREATE ROLE", "only inside its own database"},
	} {
		says(t, a.open().Check(t.Context(), part(c[0], c[1]), acl.Snapshot{}, edits(c[2]), nil), c[3])
	}
	missing := []acl.Ref{object(roleType, "NEW").Ref}
	if err := a.open().Check(t.Context(), part("role:R", membersKey), acl.Snapshot{}, edits("+role:NEW=member"), missing); err != nil {
		t.Error(err)
	}
}

func TestWriteGoesOnPastGoneAndRefusedObjects(t *testing.T) {
	a := newAccount(t)
	a.Create("WAREHOUSE", "W")
	step := acl.Step{Edits: edits("-warehouse GONE=USAGE", "+warehouse NOPE=USAGE", "+warehouse W=USAGE")}
	err := a.open().Write(t.Context(), part("role:R", privilegesKey), acl.Snapshot{}, step)
	same(t, []string{fmt.Sprint(err)}, "warehouse GONE: Snowflake error 002003: SQL compilation error: Warehouse 'GONE' does not exist or not authorized.\n"+
		"warehouse NOPE: Snowflake error 002003: SQL compilation error: Warehouse 'NOPE' does not exist or not authorized.")
	same(t, a.Privileges("ROLE R"), "USAGE ON WAREHOUSE W")
}

func TestLostWriteIsNotRunTwice(t *testing.T) {
	a := newAccount(t)
	var lost, undone atomic.Bool
	a.server.SetHooks(sim.Hooks{
		Before: func(c sim.Call) sim.Fault {
			if c.Write && !lost.Swap(true) {
				return sim.LostReply
			}
			if c.Write && !undone.Swap(true) {
				a.MustExec("REVOKE ROLE R FROM USER ADMIN")
			}
			return sim.None
		},
	})
	if sent := a.write("role:R", membersKey, "+user:ADMIN=member"); len(sent) != 2 {
		t.Errorf("sent %q", sent)
	}
	same(t, a.Members("R"))
}

func TestReadsOutlastFaults(t *testing.T) {
	a := newAccount(t)
	a.MustExec("GRANT CREATE ROLE ON ACCOUNT TO ROLE R")
	faults := []sim.Fault{sim.HTMLSuccess, sim.Reset, sim.None, sim.HTMLPage, sim.InternalError, sim.None}
	a.open()
	var calls atomic.Int32
	a.server.SetHooks(sim.Hooks{Before: func(sim.Call) sim.Fault { return faults[int(calls.Add(1)-1)%len(faults)] }})
	same(t, lines(a.read("role:R", privilegesKey).Direct), "account=CREATE ROLE")
}

func TestNamesakeIsSafeWhenQuotedNamesFold(t *testing.T) {
	a := newAccount(t)
	a.Create("USER", "ANN", `"ann"`)
	a.SetQuirks(simulated.Quirks{QuotedIdentifiersIgnoreCase: true})
	err := a.open().Write(t.Context(), part("role:R", membersKey), acl.Snapshot{}, acl.Step{Edits: edits(`+user:"ann"=member`)})
	says(t, err, "QUOTED_IDENTIFIERS_IGNORE_CASE")
	same(t, a.Members("R"))
}

func TestAuthority(t *testing.T) {
	a := newAccount(t)
	c := acl.Config{Env: a.AddCaller("CI", "DEPLOY").Env(a.server.URL)}
	if _, err := Driver().Open(t.Context(), c); !errors.Is(err, acl.ErrDenied) {
		t.Fatalf("without MANAGE GRANTS: %v", err)
	}
	must(Driver().Open(t.Context(), acl.Config{Env: c.Env, AllowUnproven: true}))

	a.Create("ROLE", "TEAM")
	a.MustExec("GRANT MANAGE GRANTS ON ACCOUNT TO ROLE R", "GRANT ROLE R TO ROLE DEPLOY",
		"GRANT ROLE DEPLOY TO ROLE TEAM", "GRANT ROLE TEAM TO USER CI", "REVOKE ROLE DEPLOY FROM USER CI")
	b := must(Driver().Open(t.Context(), c))
	same(t, b.Session().Self, "user:CI", "role:DEPLOY", "role:PUBLIC", "role:R", "role:TEAM")
	var live []string
	for _, need := range must(b.Needs(t.Context(), acl.Part{}, acl.Snapshot{})) {
		for _, h := range need.Any {
			if h.Live {
				live = append(live, h.ID+" "+h.Entry.Subject+"="+h.Entry.Value)
			}
		}
	}
	same(t, live, "TEAM user:CI=member", "DEPLOY role:TEAM=member", "R role:DEPLOY=member", "R account=MANAGE GRANTS")

	err := b.Write(t.Context(), part("role:R", privilegesKey), acl.Snapshot{}, acl.Step{Edits: edits("+account=EXECUTE TASK")})
	says(t, err, leastPrivilege)
}

// BenchmarkRead400Roles reads 50,000 grants at 200 ms a statement.
func BenchmarkRead400Roles(b *testing.B) {
	a := newAccount(b)
	for i := range 125 {
		a.Create("TABLE", fmt.Sprintf("D.S.T%d", i))
	}
	for i := range 400 {
		a.Create("ROLE", fmt.Sprint("R", i))
		a.MustExec(fmt.Sprint("GRANT SELECT ON ALL TABLES IN SCHEMA D.S TO ROLE R", i))
	}
	a.server.SetConditions(sim.Conditions{Latency: 200 * time.Millisecond})
	for b.Loop() {
		a.backend = nil
		a.server.ResetCounts()
		a.open()
		var g errgroup.Group
		g.SetLimit(32)
		for i := range 800 {
			g.Go(func() error {
				_, err := a.backend.Read(b.Context(), part(fmt.Sprint("role:R", i/2), []string{membersKey, privilegesKey}[i%2]))
				return err
			})
		}
		must(0, g.Wait())
	}
	b.ReportMetric(float64(a.server.Counts().Reads), "statements")
}
