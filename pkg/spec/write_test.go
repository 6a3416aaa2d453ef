package spec_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestWrite(t *testing.T) {
	role, job := kindOf("snowflake", "role"), kindOf("databricks-workspace", "job")
	var out strings.Builder
	must(t, spec.Write(&out, []spec.Document{
		{Backend: "snowflake", Profile: "prod", Mode: acl.Authoritative, Comment: "Two\nlines", Resources: []spec.Resource{{
			Selector: acl.Selector{Kind: role, Name: `"data-eng"`},
			Lists: []spec.Entries{{List: role.List("members")}, {List: role.List("privileges"), State: acl.State{
				{Subject: "database D", Value: "USAGE WITH GRANT OPTION"}, {Subject: "database D", Value: "USAGE"}, {Subject: "account", Value: "TELEPORT"},
			}}},
		}}},
		{Backend: "databricks-workspace", Resources: []spec.Resource{{
			Selector: acl.Selector{Kind: job, ID: "7"}, NameComment: "night\nly", Optional: true,
			Lists: []spec.Entries{{List: job.Lists[0], State: acl.State{{Subject: "no", Value: "CAN_VIEW"}, {Subject: "équipe"}}, Labels: map[string]string{"no": "Norway"}}},
		}}},
	}))
	same(t, []string{out.String()}, `# Two
# lines
version: 1
backend: snowflake
profile: prod
mode: authoritative
resources:
  - role: '"data-eng"'
    members: []
    privileges:
      account: [raw:TELEPORT]
      database D: [USAGE WITH GRANT OPTION]
---
version: 1
backend: databricks-workspace
resources:
  - job: {id: 7}  # night ly
    optional: true
    grants:
      "no": CAN_VIEW  # Norway
      équipe: []
`)
}

func TestAnyTextReadsBackAsWritten(t *testing.T) {
	dir, job := folder(t, nil), kindOf("databricks-workspace", "job")
	pieces := rapid.SampledFrom([]string{"a", "no", "null", "~", "1", " ", ":", "#", "*", `\`, "$", "{", "}", "[", ",", "'", `"`, "-", "<<", "&", "!", "\n", "\t", "é", "“", "\u00a0", "\u2028", "\ufffd", "\x1b", "\ufeff"})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 6), func(p []string) string { return strings.Join(p, "") }).Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	rapid.Check(t, func(rt *rapid.T) {
		for range 20 {
			name, group := acl.Escape(text.Draw(rt, "name")), text.Draw(rt, "group")
			var out strings.Builder
			must(t, spec.Write(&out, []spec.Document{{Backend: job.Backend, Comment: name, Resources: []spec.Resource{
				{Selector: acl.Selector{Kind: job, Name: name}, NameComment: group, Lists: []spec.Entries{{List: job.Lists[0], State: acl.State{{Subject: group, Value: "CAN_VIEW"}}}}},
				{Selector: acl.Selector{Kind: job, Name: "*"}, Except: []string{name}, Owner: group},
			}}}))
			set, err := parse(dir, out.String())
			if err != nil {
				rt.Fatalf("%v\n%s", err, &out)
			}
			if d := set.Declarations; d[0].Selector.Name != name || d[0].Grants[0].Subject != group || d[1].Except[0].Name != name || d[1].Owner != group {
				rt.Fatalf("read back as %+v\n%s", d, &out)
			}
		}
	})
}
