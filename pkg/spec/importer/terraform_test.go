package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"aclctl/pkg/spec/importer"
)

// block spells one resource of a state file. More holds keys of the resource,
// each with a comma after it.
func block(address, more string, instances ...string) string {
	typ, name, _ := strings.Cut(address, ".")
	provider, _, _ := strings.Cut(typ, "_")
	return fmt.Sprintf(`{"mode": "managed", "provider": "provider[\"example.com/x/%s\"]", %s "type": %q, "name": %q, "instances": [%s]}`,
		provider, more, typ, name, strings.Join(instances, ","))
}

func one(address, attributes string) string {
	return block(address, "", `{"attributes": {`+attributes+`}}`)
}

func stateOf(resources ...string) importer.File {
	return importer.File{Name: "s", Content: []byte(`{"version": 4, "resources": [` + strings.Join(resources, ",\n") + "]}")}
}

type stateCase struct {
	name                 string
	options              importer.TerraformOptions
	state                []string
	spec, notices, whole []string
}

func runStateCases(t *testing.T, cases []stateCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r, err := importer.Terraform(drivers, stateOf(c.state...), c.options)
			if err != nil {
				t.Fatal(err)
			}
			same(t, "spec", digest(t, r), c.spec)
			same(t, "whole", r.Whole, c.whole)
			noticed(t, r, c.notices)
		})
	}
}

const (
	annReads  = `"catalog": "c", "principal": "ann@x.com", "privileges": ["SELECT"]`
	opsBrowse = `"catalog": "c", "grant": [{"principal": "ops", "privileges": ["BROWSE"]}]`
	aliasEU   = `"provider": "provider[\"example.com/x/databricks\"].eu",`
)

func TestInstances(t *testing.T) {
	runStateCases(t, []stateCase{{
		name: "a block is whole across the keys of its modules",
		state: []string{
			block("databricks_grant.g", `"module": "module.a[\"x]\\\".y\"].module.b[0]",`, `{"index_key": 0, "attributes": {`+annReads+`}}`),
			block("databricks_grant.g", `"module": "module.a[\"z\"].module.b[0]",`, `{"index_key": "k", "attributes": {`+annReads+`}}`),
		},
		spec:  []string{"catalog:c per-principal [ann@x.com=SELECT]"},
		whole: []string{"module.a.module.b.databricks_grant.g"},
	}, {
		name: "one lost instance keeps its block in Terraform",
		state: []string{
			block("databricks_grant.g", `"module": "module.a[0]",`, `{"attributes": {`+annReads+`}}`),
			block("databricks_grant.g", `"module": "module.a[1]",`, `{"attributes": {"pipeline": "p"}}`),
		},
		spec:    []string{"catalog:c per-principal [ann@x.com=SELECT]"},
		notices: []string{"module.a[1].databricks_grant.g: not imported: aclctl does not manage access to a pipeline"},
	}, {
		name: "data sources and other resources",
		state: []string{
			block("databricks_grants.d", `"mode": "data",`, `{"attributes": {`+opsBrowse+`}}`),
			one("databricks_job.j", `"id": "1"`), one("aws_iam_role.r", `"id": "1"`), one("databricks_metastore_assignment.m", `"id": "1"`),
			one("snowflake_secret_with_authorization_code_grant.s", `"id": "1"`),
			one("databricks_sql_permissions.p", `"id": "1"`), one("snowflake_grant_ownership.o", `"id": "1"`),
		},
		notices: []string{"databricks_sql_permissions.p: not imported", "snowflake_grant_ownership.o: not imported"},
	}, {
		name: "a deposed object",
		state: []string{block("databricks_grants.g", "", `{"attributes": {`+opsBrowse+`}}`,
			`{"deposed": "00000001", "attributes": {"catalog": "old", "grant": [{"principal": "x", "privileges": ["SELECT"]}]}}`)},
		spec:    []string{"catalog:c authoritative [ops=BROWSE]"},
		notices: []string{"deposed"},
	}, {
		name:    "what a tainted resource gives is not revoked",
		state:   []string{one("databricks_grants.all", opsBrowse), block("databricks_grant.t", "", `{"status": "tainted", "attributes": {`+annReads+`}}`)},
		spec:    []string{"catalog:c additive [ops=BROWSE]"},
		notices: []string{"databricks_grant.t: not imported: it is tainted", "catalog:c is additive, not authoritative, because databricks_grant.t"},
		whole:   []string{"databricks_grants.all"},
	}, {
		name:    "a sensitive value",
		state:   []string{block("databricks_grant.s", "", `{"sensitive_attributes": [[{"type": "get_attr", "value": "principal"}]], "attributes": {`+annReads+`}}`)},
		notices: []string{"marked sensitive"},
	}, {
		name:    "an attribute of another type",
		state:   []string{one("databricks_grants.g", `"catalog": "c", "grant": [{"principal": "a", "privileges": ["SELECT"]}, {"principal": "b", "privileges": "SELECT"}]`)},
		notices: []string{`cannot read its "privileges"`},
	}, {
		name:    "a name that would break out of a removed block",
		state:   []string{one("databricks_grant.g\n}", annReads)},
		notices: []string{"not an address"},
	}})
}

func TestProviders(t *testing.T) {
	inEU := block("databricks_grant.eu", aliasEU, `{"attributes": {`+annReads+`}}`)
	runStateCases(t, []stateCase{{
		name:  "a lone alias needs no profile",
		state: []string{inEU},
		spec:  []string{"catalog:c per-principal [ann@x.com=SELECT]"},
		whole: []string{"databricks_grant.eu"},
	}, {
		name:    "aliases are kept apart",
		state:   []string{inEU, one("databricks_grants.us", opsBrowse)},
		spec:    []string{"catalog:c authoritative [ops=BROWSE]", "eu catalog:c per-principal [ann@x.com=SELECT]"},
		notices: []string{"provider databricks.eu: its resources go by `profile: eu`"},
		whole:   []string{"databricks_grant.eu", "databricks_grants.us"},
	}, {
		name:    "aliases with one profile merge",
		options: importer.TerraformOptions{Profiles: map[string]string{"databricks.eu": ""}},
		state:   []string{inEU, one("databricks_grants.us", opsBrowse)},
		spec:    []string{"catalog:c per-principal [ann@x.com=SELECT; ops=BROWSE]"},
		notices: []string{"the weaker mode wins"},
		whole:   []string{"databricks_grant.eu", "databricks_grants.us"},
	}, {
		name: "one configuration for two workspaces",
		state: []string{
			one("databricks_grant.a", annReads+`, "provider_config": [{"workspace_id": "1"}]`),
			one("databricks_grants.b", opsBrowse+`, "provider_config": [{"workspace_id": "2"}]`),
		},
		spec:    []string{"1 catalog:c per-principal [ann@x.com=SELECT]", "2 catalog:c authoritative [ops=BROWSE]"},
		notices: []string{"--profile databricks.1=NAME", "--profile databricks.2=NAME"},
		whole:   []string{"databricks_grant.a", "databricks_grants.b"},
	}})

	_, err := importer.Terraform(drivers, stateOf(inEU), importer.TerraformOptions{Profiles: map[string]string{"eu": "x"}})
	if err == nil || !strings.Contains(err.Error(), "comes from: databricks.eu") {
		t.Errorf("a profile for no provider gave %v", err)
	}
}

const shown = `{"format_version": "1.0", "values": {"root_module": {"child_modules": [{"address": "module.a[\"k\"]", "resources": [
	{"mode": "managed", "type": "databricks_grant", "name": "g", "index": 0, "sensitive_values": {"privileges": [false]},
	 "values": {"catalog": "c", "principal": "zoë", "privileges": ["SELECT"]}},
	{"mode": "managed", "type": "databricks_grant", "name": "s", "sensitive_values": {"privileges": [false, true]}, "values": {"catalog": "s"}},
	{"mode": "managed", "type": "databricks_grant", "name": "t", "index": "x", "tainted": true, "values": {"catalog": "t"}},
	{"mode": "managed", "type": "databricks_grant", "name": "u", "deposed_key": "1", "values": {"catalog": "u"}},
	{"mode": "data", "type": "databricks_grant", "name": "d", "values": {"catalog": "d"}}]}]}}}`

func TestShowJSONAsSaved(t *testing.T) {
	for name, content := range asSaved(shown) {
		t.Run(name, func(t *testing.T) {
			r, err := importer.Terraform(drivers, importer.File{Content: content}, importer.TerraformOptions{})
			if err != nil {
				t.Fatal(err)
			}
			same(t, "spec", digest(t, r), []string{"catalog:c per-principal [zoë=SELECT]"})
			same(t, "whole", r.Whole, []string{"module.a.databricks_grant.g"})
			noticed(t, r, []string{"hides provider aliases", "sensitive", `module.a["k"].databricks_grant.t["x"]: not imported: it is tainted`, "deposed"})
		})
	}
}

func TestNotAState(t *testing.T) {
	for content, want := range map[string]string{
		"":                                  "s:1: this is not plain JSON",
		"{\n\"version\": 4,\n\"a\": Secret": "s:3: this is not plain JSON",
		"{\"version\": 4,\n\"resources\": 1234567}":       "s:2: this is not laid out",
		"{\n\"caf\xe9\": 1}":                              "s:2: this is not UTF-8",
		`{"version": 3, "backend": {}}`:                   "has version 3",
		`{"version": 5}`:                                  "has version 5",
		`{"encrypted_data": "Secret"}`:                    "encrypted",
		`{"format_version": "1.2", "planned_values": {}}`: "a plan",
		`{"format_version": "2.0"}`:                       "neither",
		`null`:                                            "neither",
	} {
		_, err := importer.Terraform(drivers, importer.File{Name: "s", Content: []byte(content)}, importer.TerraformOptions{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Secret") || strings.Contains(err.Error(), "1234567") {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}
