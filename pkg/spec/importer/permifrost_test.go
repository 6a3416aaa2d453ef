package importer_test

import (
	"strings"
	"testing"

	"aclctl/pkg/spec/importer"
)

const (
	additive = "the spec is additive"
	onSchema = "=CREATE FILE FORMAT,CREATE FUNCTION,CREATE PIPE,CREATE SEQUENCE,CREATE STAGE,CREATE TABLE,CREATE VIEW,MONITOR,USAGE"
	onTable  = "=DELETE,INSERT,REFERENCES,SELECT,TRUNCATE,UPDATE"
)

var permifrostCases = []struct {
	name, file    string
	spec, notices []string
}{{
	name: "members go under the role that they receive",
	file: `
users: [{zoë@x.com: {can_login: yes, member_of: [reader, public]}}, {007: {can_login: no, member_of: [Reader]}}, {gone: {}}]
roles:
  - data-eng: {member_of: [reader, reader]}
  - reader:
`,
	spec:    []string{`role:"data-eng" additive []`, `role:READER additive [role:"data-eng"; user:"007"; user:"zoë@x.com"]`, "role:READER additive []"},
	notices: []string{additive, "`can_login` (2 in the file)", "user gone: not imported: that this user holds no role", "PUBLIC"},
}, {
	name: "a star is every other role, but for the excluded and the built-in",
	file: `
roles:
  - sysadmin: {member_of: {include: ["*"], exclude: [B]}}
  - accountadmin: {member_of: [sysadmin]}
  - a: {}
  - b: {member_of: ["*", a]}
users: [{u: {member_of: ["*"]}}]
`,
	spec:    []string{"role:A additive [role:B; role:SYSADMIN]", "role:A additive []", "role:ACCOUNTADMIN additive []", "role:B additive []", "role:SYSADMIN additive []"},
	notices: []string{additive, `r.yml:6: role b: not imported: "*"`, `r.yml:7: user u: not imported: "*"`},
}, {
	name: "read, write and shared databases",
	file: `
databases: [{feed: {shared: yes}}, {raw: {shared: no}}]
roles:
  - r:
      warehouses: [wh]
      integrations: [lake]
      privileges:
        databases: {read: [raw, Mixed], write: [raw, feed]}
        schemas: {read: [raw.*, feed.*], write: [raw.app_*]}
        tables: {read: [feed.*.*], write: [raw.my-s.t]}
`,
	spec: []string{`role:R additive [database "Mixed"=USAGE; database FEED=IMPORTED PRIVILEGES; database RAW=CREATE SCHEMA,MONITOR,USAGE; ` +
		"future schemas in database RAW=USAGE; integration LAKE=USAGE; schema RAW.*=USAGE; schema RAW.APP_*" + onSchema +
		`; table RAW."my-s".T` + onTable + "; warehouse WH=MONITOR,OPERATE,USAGE]"},
	notices: []string{additive},
}, {
	name: "a star is existing and future tables, and views are only read",
	file: "roles: [{r: {privileges: {tables: {write: [d.*.*]}}}}]",
	spec: []string{"role:R additive [future tables in database D" + onTable + "; future tables in schema D.*" + onTable +
		"; future views in database D=SELECT; future views in schema D.*=SELECT; table D.*.* (tables only)" + onTable + "; table D.*.* (views only)=SELECT]"},
	notices: []string{additive},
}, {
	name: "what is left out",
	file: `
roles:
  - r:
      owns: {schemas: [d.a, d.b]}
      privilges: {}
      warehouses: ["*"]
      privileges: {tables: {read: [d.*.t, d.s.t*, d.s, d..t]}}
`,
	spec: []string{"role:R additive []"},
	notices: []string{additive, "r.yml:4: role r: not imported: that it owns d.a, d.b", `r.yml:5: role r: not imported: the key "privilges"`, `r.yml:6: role r: not imported: "*"`,
		`"d.*.t", because`, `"d.s", which should have the form`, `"d.s.t*", because`, "is empty"},
}, {
	name:    "anchors and merge keys",
	file:    "---\nroles:\n  - a: &base {integrations: &all [i]}\n  - b: {<<: *base}\n  - c: {integrations: *all}\n---\n",
	spec:    []string{"role:A additive [integration I=USAGE]", "role:B additive [integration I=USAGE]", "role:C additive [integration I=USAGE]"},
	notices: []string{additive},
}}

func TestPermifrostAsSaved(t *testing.T) {
	for _, c := range permifrostCases {
		forms := asSaved(c.file)
		forms["plain"] = []byte(c.file)
		for form, content := range forms {
			t.Run(c.name+"/"+form, func(t *testing.T) {
				r, err := importer.Permifrost(drivers, importer.File{Name: "r.yml", Content: content})
				if err != nil {
					t.Fatal(err)
				}
				same(t, "spec", digest(t, r), c.spec)
				noticed(t, r, c.notices)
			})
		}
	}
}

func TestNotAPermifrostSpec(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "r.yml: there are no `roles:`",
		"- a":                         "r.yml:1: expected keys with values",
		"roles:\n  a: {}":             "r.yml:2: expected a list",
		"roles:\n\t- a: {}":           "r.yml:2: invalid YAML: this line is indented with a tab",
		"roles: []\nroles: []":        `r.yml:2: duplicate key "roles"`,
		"roles: []\n---\nusers: []":   "r.yml:3: a second YAML document",
		"roles:\n- a:\n  owns: {}":    "r.yml:3: `owns:` stands beside a name",
		"databases: [d: {shared: x}]": "r.yml:1: shared is yes or no",

		"roles:\n- a: {warehouses: [[w]]}":                        "r.yml:2: expected a name",
		"roles:\n- a: {member_of: {include: ['*'], exlude: [b]}}": `r.yml:2: member_of takes include and exclude, not "exlude"`,
	} {
		if _, err := importer.Permifrost(drivers, importer.File{Name: "r.yml", Content: []byte(content)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

func FuzzPermifrost(f *testing.F) {
	for _, c := range permifrostCases {
		f.Add([]byte(c.file))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		if r, err := importer.Permifrost(drivers, importer.File{Content: content}); err == nil {
			load(t, dir, r)
		}
	})
}
