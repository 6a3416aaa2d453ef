package snowflake

import (
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

func TestSpelling(t *testing.T) {
	for _, c := range []struct {
		fold       func(string) (string, error)
		text, want string
	}{
		{foldSubject, "Account", "account"},
		{foldSubject, "database role", "database ROLE"},
		{foldSubject, "ICEBERG  TABLE lake.raw.clicks", "table LAKE.RAW.CLICKS"},
		{foldSubject, "view d.s.*", "table D.S.* (views only)"},
		{foldSubject, "file_format d.s.csv", "file format D.S.CSV"},
		{foldSubject, "external access integration x", "integration X"},
		{foldSubject, "volume cold", "external volume COLD"},
		{foldSubject, "function d.s.*", "function D.S.*(*)"},
		{foldSubject, "Future Views In Database d", "future views in database D"},
		{foldSubject, "user ann@example.com", `user "ann@example.com"`},
		{foldMember, "User: ann", "user:ANN"},
		{foldMember, "user:Ann.Lee@example.com", `user:"Ann.Lee@example.com"`},
		{foldMember, `database role:d."r"`, `database_role:D."r"`},
		{foldPrivilege, "create_table  with grant option", "CREATE TABLE WITH GRANT OPTION"},
		{foldPrivilege, "use any role", "USE_ANY_ROLE"},
		{foldPrivilege, "create snapshot policy", "CREATE BACKUP POLICY"},
		{foldPrivilege, "new_thing", "NEW_THING"},
	} {
		if got, err := c.fold(c.text); got != c.want || err != nil {
			t.Errorf("%q folds to %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestBadSpelling(t *testing.T) {
	for _, c := range []struct {
		fold         func(string) (string, error)
		text, advice string
	}{
		{foldSubject, "tabel d.s.t", "did you mean table?"},
		{foldSubject, "table d.t", "DATABASE.SCHEMA.NAME"},
		{foldSubject, "function d.s.f", "argument types"},
		{foldSubject, "all tables in schema d.s", "wildcard"},
		{foldSubject, "future schemas in schema d.s", "write a future grant as"},
		{foldSubject, "future tags in schema d.s", "no future grants"},
		{foldSubject, "role x", "members"},
		{foldSubject, "warehouse my-wh", "double quotes"},
		{foldMember, "ann", "user:NAME"},
		{foldMember, "user:*", "no wildcard"},
		{foldPrivilege, "all privileges", "list the privileges"},
		{foldPrivilege, "ownership with grant option", "GRANT OWNERSHIP"},
		{foldPrivilege, "imported privileges with grant option", "no grant option"},
		{foldPrivilege, "SELECT, INSERT", "one privilege an item"},
		{foldPrivilege, "USAGE ON ACCOUNT", "one privilege an item"},
	} {
		if _, err := c.fold(c.text); err == nil || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("%q: got %v; want advice %q", c.text, err, c.advice)
		}
	}
}

func TestKnownPrivileges(t *testing.T) {
	for _, kind := range Driver().Kinds {
		for _, p := range kind.Privileges {
			if got, err := foldPrivilege(p); got != p {
				t.Errorf("%s: %q folds to %q, %v", kind.Name, p, got, err)
			}
		}
	}
	list := Driver().Kind("role").List(privilegesKey)
	if known := list.Known("future views in schema D.S"); !slices.Contains(known, "SELECT"+withOption) || slices.Contains(known, "INSERT") {
		t.Errorf("future views take %v", known)
	}
}

func TestRequires(t *testing.T) {
	for e, want := range map[acl.Entry]string{
		{Subject: "future stages in schema D.S", Value: "WRITE"}: "READ",
		{Subject: "stage D.S.X", Value: "WRITE" + withOption}:    "WRITE",
		{Subject: "git repository D.S.X", Value: "WRITE"}:        "",
	} {
		if got, _ := requires(e); got.Value != want {
			t.Errorf("%v requires %q; want %q", e, got.Value, want)
		}
	}
}

func FuzzSubjects(f *testing.F) {
	for _, seed := range []string{
		"account", `view d."s".*`, "table D.S.* (views only)", "future tables in schema d.*", "function d.s.f(int)",
		"user a@b", "user:a@b", `database_role:d."r"`, "usage with grant option",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, fold := range []func(string) (string, error){foldSubject, foldMember, foldPrivilege} {
			if once, err := fold(text); err == nil {
				if twice, err := fold(once); twice != once {
					t.Fatalf("%q folds to %q, then to %q, %v", text, once, twice, err)
				}
			}
		}
		if folded, err := foldSubject(text); err == nil {
			kind, name := target(folded)
			if kind == nil || !strings.HasSuffix(folded, name) || name != "" && len(kind.Cut(name)) != kind.Parts {
				t.Fatalf("%q has the target %v %q", folded, kind, name)
			}
			producers(acl.Entry{Subject: folded}, "")
		}
	})
}

// A grant on an object of any name is exported as a subject that means only it.
func FuzzLiveSubjects(f *testing.F) {
	for _, seed := range []string{"T", "ROLE", `a."b"`, `\*`, "x (views only)", "f(*)", " "} {
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, part string, pick uint8) {
		typ := securables[1+int(pick)%(len(securables)-1)]
		name := ident.New(slices.Repeat([]string{part}, typ.parts)...)
		if typ.routine {
			name.Args = "(NUMBER)"
		}
		if name.Check() != nil {
			return
		}
		live := subject{typ: typ, name: name.String()}.String()
		folded, err := foldSubject(acl.Escape(live))
		if err != nil || acl.HasWildcard(folded) || acl.Unescape(folded) != live {
			t.Fatalf("%q is exported as %q, %v", live, folded, err)
		}
		if s, sent, err := parseSubject(live); err != nil || s.typ != typ.family() || sent.SQL() != name.SQL() {
			t.Fatalf("%q is sent as %q, %v", live, sent.SQL(), err)
		}
	})
}
