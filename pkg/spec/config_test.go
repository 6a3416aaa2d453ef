package spec_test

import (
	"fmt"
	"testing"

	"aclctl/pkg/spec"
)

const fullConfig = `version: 1
guards: {max_revokes: 7, protected: [break-glass]}
bundles:
  read: [USE_SCHEMA, SELECT]
  write: [bundle:read, modify]
environments:
  dev: {catalog: dev}
  prod: {catalog: Prod, team: "$${x}"}
boundaries:
  acl.yaml: ["catalog:${catalog}", "profile:prod"]
policy:
  - name: personal
    forbid: {principals: ["user:*"], objects: ["catalog:prod"], privileges: [bundle:read, raw:NEW, deleteAccount]}
    unless: [expires, reason]
`

func TestConfig(t *testing.T) {
	dir := folder(t, map[string]string{"aclctl.yaml": fullConfig, "acl.yaml": document("databricks-uc", `
  - table: ${catalog}.s.t
    grants:
      ${team}: [bundle:write, SELECT]`)})
	set, err := spec.Load(spec.Request{Drivers: drivers, Dir: dir, Env: "prod"})
	must(t, err)
	same(t, grants(set), "table:prod.s.t|${x}|SELECT", "table:prod.s.t|${x}|MODIFY", "table:prod.s.t|${x}|SELECT")
	same(t, []string{set.Notices.Error(), fmt.Sprint(set.Rules.MaxRevokes, set.Rules.Protected, *set.Rules.Boundaries[0], set.Rules.Policies)},
		"acl.yaml:6: skipped USE_SCHEMA of the bundle write, which does not apply to a table",
		"7 [break-glass] {aclctl.yaml:10 acl.yaml [catalog:prod] [prod]} [{aclctl.yaml:12 personal [user:*] [catalog:prod] [SELECT USE_SCHEMA deleteAccount NEW] [expires reason]}]")

	t.Setenv("team", "from the process")
	for env, want := range map[string]string{
		"":    "acl.yaml:4: ${catalog} has no value: pass --env with one of dev, prod",
		"dev": `acl.yaml:6: the environment dev has no variable "team"`,
		"prd": `unknown environment "prd"; did you mean prod?`,
	} {
		_, err := spec.Load(spec.Request{Drivers: drivers, Dir: dir, Env: env})
		refused(t, err, want)
	}

	rules, err := spec.LoadRules(spec.Request{Drivers: drivers, Dir: dir})
	must(t, err)
	same(t, []string{fmt.Sprint(rules.MaxRevokes, rules.Protected)}, "7 [break-glass]")
}

func TestPrincipalsInConfig(t *testing.T) {
	protected := func(list string) ([]string, error) {
		rules, err := spec.LoadRules(spec.Request{Drivers: drivers, Dir: folder(t, files{"aclctl.yaml": "version: 1\nguards:\n  protected: " + list})})
		return rules.Protected, err
	}
	got, err := protected(`["User: ann", okta:admins, "Doe, Jo", database role:A.B, ` + "'`all users`']")
	must(t, err)
	same(t, got, "user:ann", "okta:admins", "Doe, Jo", "database_role:A.B", "all users")
	_, err = protected("admins, break-glass")
	refused(t, err, "aclctl.yaml:3: ", "several names in one")
}

// A slip in aclctl.yaml must never switch a guard or a policy off in silence.
func TestConfigMistakes(t *testing.T) {
	for line, want := range map[string]string{
		"guard: {max_revokes: 1}":                                      "did you mean guards?",
		"guards: {max_revoke: 1}":                                      "did you mean max_revokes?",
		"guards: {max_revokes: -1}":                                    "write a whole number",
		`guards: {protected: ["${x}"]}`:                                "take no variables",
		"guards:":                                                      "has no value",
		"specs: []":                                                    "specs is empty",
		"specs: [acls/]":                                               "cannot read the spec acls",
		"specs: [teams/*]":                                             "has a wildcard",
		"bundles: {read: [SELCT]}":                                     "did you mean SELECT?",
		"bundles: {read: []}":                                          "is empty",
		"bundles: {a: [bundle:a]}":                                     "only those above it",
		"bundles: {a: SELECT, a: MODIFY}":                              "duplicate key",
		"environments: {dev: {a: }}":                                   "has no value",
		"boundaries: {acl/: [catlog:a]}":                               "did you mean catalog?",
		"boundaries: {acl/: }":                                         "has no value",
		"boundaries: {/acl.yaml: [catalog:a]}":                         "lies outside the spec set",
		"boundaries: {sales/: [catalog:a]}":                            "lies outside the spec set",
		"boundaries: {acl.yaml: 'job:a, job:b'}":                       "several objects in one",
		"guards: {protected: [groups:admins]}":                         "did you mean group:?",
		"guards: {protected: ['service-principal:*']}":                 "did you mean sp:?",
		"guards: {protected: ['user:']}":                               "names nobody",
		"policy: [{name: a, forbid: {privileges: 'raw:delete*'}}]":     "has a wildcard",
		"policy: [{name: a, forbid: {privileges: IS_OWNER}}]":          "write owner",
		"policy: [{name: a, forbid: {objects: 'directory:{id: 1}'}}]":  "name it by its path",
		"policy: [{name: a}]":                                          "has no forbid",
		"policy: [{name: a, forbid: {}}]":                              "forbid is empty",
		"policy: [{name: a, forbid: {objects: []}}]":                   "objects is empty",
		"policy: [{name: a, forbid: {principal: x}}]":                  "did you mean principals?",
		"policy: [{name: a, forbid: {privileges: ALL_PRIVILEGE}}]":     "did you mean ALL_PRIVILEGES?",
		"policy: [{name: a, forbid: {principals: x}, unless: expiry}]": "did you mean expires?",
	} {
		t.Run(line, func(t *testing.T) {
			_, err := spec.Load(spec.Request{Drivers: drivers, Dir: folder(t, map[string]string{"aclctl.yaml": "version: 1\n" + line, "acl.yaml": catalog("a")})})
			refused(t, err, "aclctl.yaml:2: ", want)
		})
	}
}
