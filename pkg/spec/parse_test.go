package spec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

var accepted = []struct {
	name, text string
	want       []string
}{
	{"spelling", document("databricks-uc", `
  - external_location: Landing
    grants: {Ann@Example.com: read files, "group:Data Team": [Browse, "raw:teleport"]}`),
		[]string{"external_location:landing|ann@example.com|READ_FILES", "external_location:landing|Data Team|BROWSE", "external_location:landing|Data Team|TELEPORT"}},
	{"names are text as typed", document("databricks-workspace", `
  - job: 1e3
    grants: {007: CAN_VIEW, no: CAN_VIEW, null: CAN_VIEW, 2030-01-01: []}
  - job: {id: 0123}
    grants: {0x10: CAN_VIEW}`),
		[]string{"job:1e3|007|CAN_VIEW", "job:1e3|no|CAN_VIEW", "job:1e3|null|CAN_VIEW", "job:1e3|2030-01-01", "job:{id: 0123}|0x10|CAN_VIEW"}},
	{"long forms", document("databricks-uc", `
  - view: a.b.c
    grants:
      ann@example.com: [SELECT, {privileges: MODIFY, expires: 2030-03-01, reason: incident 42}]`) + "---\n" + document("databricks-workspace", `
  - warehouse: W
    grants: {ops: {level: can use, expires: "2030-03-01"}}`) + "---\n" + document("snowflake", `
  - role: analyst
    members: [user:ann, {member: role:sysadmin, reason: audit}]`) + "---\n",
		[]string{"table:a.b.c|ann@example.com|SELECT", "table:a.b.c|ann@example.com|MODIFY||2030-03-01|incident 42", "warehouse:W|ops|CAN_USE||2030-03-01",
			"role:ANALYST|user:ANN|member", "role:ANALYST|role:SYSADMIN|member|||audit"}},
	{"rules keep their order", document("cloudstack", `
  - role: R
    rules: [{deny: listUsers}, {allow: list*, description: read only}, {deny: "*"}]`),
		[]string{"role:R|listUsers|deny", "role:R|list*|allow|read only", "role:R|*|deny"}},
	{"anchors and merge keys", "x-read: &read [SELECT]\nx-team: &team {analysts: *read, finance: [MODIFY]}\n" + document("databricks-uc", `
  - &first
    table: a.b.c
    grants:
      <<: *team
      finance: [*read, APPLY_TAG]
  - <<: *first
    table: a.b.d
    grants: {<<: [{ops: MANAGE}, {ops: SELECT}]}`),
		[]string{"table:a.b.c|finance|SELECT", "table:a.b.c|finance|APPLY_TAG", "table:a.b.c|analysts|SELECT", "table:a.b.d|ops|MANAGE"}},
	{"escapes", document("databricks-workspace", `
  - job: a\* $${b}
    grants: {ops: CAN_VIEW}`), []string{`job:a\* ${b}|ops|CAN_VIEW`}},
}

func TestAcceptedForms(t *testing.T) {
	for _, c := range accepted {
		t.Run(c.name, func(t *testing.T) {
			set, err := parse(folder(t, nil), c.text)
			must(t, err)
			same(t, grants(set), c.want...)
		})
	}
}

func TestResourceSettings(t *testing.T) {
	set, err := parse(folder(t, nil), "profile: prod\nhost: prod.example.com\nmode: Authoritative\n"+document("databricks-uc", `
  - table: a.b.*
    except: a.b.Secret
    optional: yes
    mode: per_principal
    grants: {}
  - catalog: a
    owner: Ann@Example.com`))
	must(t, err)
	var got []string
	for _, d := range set.Declarations {
		got = append(got, fmt.Sprintln(d.Pos, d.Login, d.LoginPos, d.Mode, d.ModePos, d.Except, d.Optional, d.OwnerOnly, d.Owner))
	}
	same(t, got,
		"<stdin>:7 {databricks-uc prod prod.example.com} <stdin>:2 per-principal <stdin>:10 [{a.b.secret <stdin>:8}] true false \n",
		"<stdin>:12 {databricks-uc prod prod.example.com} <stdin>:2 authoritative <stdin>:3 [] false true ann@example.com\n")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := document("databricks-uc", "  - catalog: shop\n    grants:\n      équipe: [USE_CATALOG]")
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	dir := folder(t, nil)
	for _, text := range []string{windows, "\ufeff" + windows, little, big, strings.TrimSpace(clean), "---\n" + clean + "...\n", strings.ReplaceAll(clean, "\n", " \t\n")} {
		set, err := parse(dir, text)
		must(t, err)
		same(t, grants(set), "catalog:shop|équipe|USE_CATALOG")
	}
	ansi, _ := charmap.Windows1252.NewEncoder().String(clean)
	_, err := parse(dir, ansi)
	refused(t, err, "<stdin>:6", "save the file as UTF-8")
}

// A file cut anywhere is refused, or declares no empty list that the whole does not.
func TestTruncationNeverEmptiesAList(t *testing.T) {
	text := document("databricks-uc", "  - catalog: shop\n    grants:\n      analysts:\n        - BROWSE\n      ops: [BROWSE]") + "---\n" +
		document("cloudstack", "  - role: R\n    rules:\n      - allow: x") + "---\n" + document("snowflake", "  - role: R\n    members:\n      - user:A")
	dir := folder(t, nil)
	for end := range len(text) {
		set, err := parse(dir, text[:end])
		for _, d := range set.Declarations {
			if err == nil && (len(d.Grants) == 0 || d.Grants[len(d.Grants)-1].Value == "") {
				t.Fatalf("this reads as an empty list:\n%s", text[:end])
			}
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "x-0: &x0 [a, a, a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("x-%d: &x%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*x%d, ", i-1), 10))
	}
	sixLevels := strings.Join(strings.SplitAfter(bomb, "\n")[:6], "") + catalog("a")
	for name, c := range map[string]struct {
		files map[string]string
		limit string
	}{
		"alias bomb":          {map[string]string{"acl.yaml": bomb + catalog("a")}, "5 million"},
		"alias of itself":     {map[string]string{"acl.yaml": "x-a: &a [*a]\n" + catalog("a")}, "5 million"},
		"aliases of all":      {map[string]string{"acl/a.yaml": sixLevels, "acl/b.yaml": sixLevels, "acl/c.yaml": sixLevels, "acl/d.yaml": sixLevels, "acl/e.yaml": sixLevels}, "5 million"},
		"nodes without alias": {map[string]string{"acl.yaml": "x-a: [" + strings.Repeat("a,", 5_000_001) + "]\n"}, "5 million"},
		"bytes of all":        {map[string]string{"acl/a.yaml": "#" + strings.Repeat(" ", 33<<20), "acl/b.yaml": "#" + strings.Repeat(" ", 33<<20)}, "64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := spec.Load(spec.Request{Drivers: drivers, Dir: folder(t, c.files)})
			refused(t, err, c.limit)
		})
	}
}

func TestParseObjects(t *testing.T) {
	for text, want := range map[string]string{
		"catalog:Shop":                       "databricks-uc/catalog:shop",
		"warehouse:Sales *":                  "databricks-workspace/warehouse:Sales *",
		"warehouse:wh":                       "databricks-workspace/warehouse:wh snowflake/warehouse:WH",
		"snowflake/role:analyst":             "snowflake/role:ANALYST",
		"job:{id: 12}":                       "databricks-workspace/job:{id: 12}",
		"databricks-workspace/notebook:/a:b": "databricks-workspace/notebook:/a:b",
		"shop":                               `"shop" names no object; write KIND:NAME, as in catalog:prod`,
		"catlog:shop":                        `unknown kind "catlog" in "catlog:shop"; did you mean catalog?`,
		"snowflak/role:A":                    `unknown backend "snowflak" in "snowflak/role:A"; did you mean snowflake?`,
		"catalog:{id: 1}":                    "catalog:{id: 1}: a catalog goes by its name, not by an id",
	} {
		selectors, err := spec.ParseObjects(drivers, text)
		var got []string
		for _, s := range selectors {
			got = append(got, s.Kind.Backend+"/"+s.String())
		}
		if err != nil {
			got = []string{err.Error()}
		}
		same(t, []string{strings.Join(got, " ")}, want)
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.text, fullConfig)
	}
	dir := folder(f, nil)
	f.Fuzz(func(t *testing.T, text, config string) {
		put(t, dir, map[string]string{"acl.yaml": text, "aclctl.yaml": config})
		set, err := spec.Load(spec.Request{Drivers: drivers, Dir: dir, Env: "prod"})
		var findings acl.Findings
		if err != nil && !errors.As(err, &findings) {
			t.Fatalf("an error without a place: %v", err)
		}
		for _, d := range set.Declarations {
			if d.List == nil || d.Pos.Line == 0 || (d.Selector.Name == "") == (d.Selector.ID == "") {
				t.Fatalf("an incomplete declaration: %+v", d)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	var resources strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&resources, "  - table: shop.sales.t%d\n    grants: {analysts: [SELECT], loaders: [SELECT, MODIFY], ann@example.com: [SELECT]}\n", i)
	}
	dir, text := folder(b, nil), document("databricks-uc", resources.String())
	for b.Loop() {
		_, err := parse(dir, text)
		must(b, err)
	}
}
