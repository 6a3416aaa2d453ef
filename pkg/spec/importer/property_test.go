package importer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec/importer"
)

// A drawnGrant is one Unity Catalog resource of a random state.
type drawnGrant struct {
	typ, catalog string
	tainted      bool
	gives        acl.State
}

func drawGrant(t *rapid.T) drawnGrant {
	pick := func(words ...string) string { return rapid.SampledFrom(words).Draw(t, "word") }
	g := drawnGrant{typ: pick("databricks_grant", "databricks_grants"), catalog: pick("a", "A", "b"), tainted: rapid.IntRange(0, 5).Draw(t, "tainted") == 5}
	principal := pick("ops", "bi")
	for range rapid.IntRange(1, 3).Draw(t, "entries") {
		if g.typ == "databricks_grants" {
			principal = pick("ops", "bi")
		}
		g.gives = append(g.gives, acl.Entry{Subject: principal, Value: pick("SELECT", "BROWSE", "NEWER", "USAGE")})
	}
	return g
}

func (g drawnGrant) block(name string) string {
	var privileges, blocks []string
	for _, e := range g.gives {
		privileges = append(privileges, `"`+e.Value+`"`)
		blocks = append(blocks, fmt.Sprintf(`{"principal": %q, "privileges": [%q]}`, e.Subject, e.Value))
	}
	return block(g.typ+"."+name, "", fmt.Sprintf(`{"status": %q, "attributes": {"catalog": %q, "principal": %q, "privileges": [%s], "grant": [%s]}}`,
		map[bool]string{true: "tainted"}[g.tainted], g.catalog, g.gives[0].Subject, strings.Join(privileges, ","), strings.Join(blocks, ",")))
}

func declares(d acl.Declaration, e acl.Entry) bool {
	return slices.ContainsFunc(d.Grants, func(g acl.Grant) bool { return g.Entry == e })
}

func revokes(d acl.Declaration, e acl.Entry) bool {
	listed := slices.ContainsFunc(d.Grants, func(g acl.Grant) bool { return g.Subject == e.Subject })
	return !declares(d, e) && (d.Mode == acl.Authoritative || d.Mode == acl.PerPrincipal && listed)
}

// terraformRevokes reports whether some resource takes an entry away, and none gives it.
func terraformRevokes(on []drawnGrant, e acl.Entry) bool {
	return !slices.ContainsFunc(on, func(g drawnGrant) bool { return slices.Contains(g.gives, e) }) &&
		slices.ContainsFunc(on, func(g drawnGrant) bool { return g.typ == "databricks_grants" || g.gives[0].Subject == e.Subject })
}

func TestRevokesNoMoreAndLosesNothingInSilence(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		grants := rapid.SliceOfN(rapid.Custom(drawGrant), 1, 4).Draw(t, "grants")
		var blocks []string
		on := map[string][]drawnGrant{}
		for i, g := range grants {
			blocks = append(blocks, g.block(fmt.Sprint("r", i)))
			on[strings.ToLower(g.catalog)] = append(on[strings.ToLower(g.catalog)], g)
		}
		r, err := importer.Terraform(drivers, stateOf(blocks...), importer.TerraformOptions{})
		if err != nil {
			t.Fatal(err)
		}
		text, declarations := load(t, dir, r)
		declared := map[string]acl.Declaration{}
		for _, d := range declarations {
			declared[d.Selector.Name] = d
			for _, subject := range []string{"ops", "bi", "stranger"} {
				for _, value := range []string{"SELECT", "BROWSE", "NEWER", "USAGE", "MODIFY"} {
					if e := (acl.Entry{Subject: subject, Value: value}); revokes(d, e) && !terraformRevokes(on[d.Selector.Name], e) {
						t.Fatalf("the spec revokes %v on %s\n%s", e, d.Selector, text)
					}
				}
			}
		}
		for i, g := range grants {
			address := fmt.Sprint(g.typ, ".r", i)
			carried := !slices.ContainsFunc(g.gives, func(e acl.Entry) bool { return !declares(declared[strings.ToLower(g.catalog)], e) })
			listed := slices.ContainsFunc(r.Notices, func(f acl.Finding) bool { return f.Object == address && f.Code == importer.NotImported })
			if whole := slices.Contains(r.Whole, address); whole == listed || whole && !carried {
				t.Fatalf("%s: whole %v, listed %v, carried %v\n%s", address, whole, listed, carried, text)
			}
		}
	})
}

// templates have a ? for each text that ends up in a spec.
var templates = []string{
	one("databricks_grants.a", `"function": "c.s.?", "grant": [{"principal": "?", "privileges": ["?", "EXECUTE"]}]`),
	one("databricks_grant.b", `"model": "c.s.?", "principal": "?", "privileges": ["APPLY_TAG"]`),
	one("databricks_grant.c", `"share": "?", "principal": "?", "privileges": ["SELECT"]`),
	permissions("d", `"job_id": "?"`, "user ? IS_OWNER", "group ? ?", "group ? CAN_VIEW"),
	permissions("e", `"sql_endpoint_id": "?"`, "group ? CAN_VIEW", "service_principal ? CAN_USE"),
	permissions("f", `"directory_path": "/?", "id": "/directories/?"`, "group ? CAN_RUN"),
	permissions("g", `"repo_id": "?"`, "group ? CAN_EDIT"),
	one("databricks_secret_acl.h", `"scope": "?", "principal": "?", "permission": "?"`),
	one("cloudstack_role.i", `"id": "1", "name": "?", "type": "?"`),
	one("cloudstack_role_permission.j", `"role_id": "1", "permission": [{"rule": "?", "permission": "allow", "description": "?"}, {"rule": "?", "permission": "deny"}]`),
	one("snowflake_role_grants.k", `"role_name": "?", "users": ["?"], "roles": ["?"]`),
	one("snowflake_grant_privileges_to_database_role.l", `"database_role_name": "?.?", "privileges": ["?", "USAGE"], "on_schema_object": [{"object_type": "FUNCTION", "object_name": "D.?.?(?)"}]`),
	one("snowflake_stage_grant.m", `"roles": ["?"], "privilege": "?", "with_grant_option": true, "database_name": "?", "schema_name": "S", "stage_name": "?"`),
	one("snowflake_table_grant.n", `"roles": ["?"], "privilege": "SELECT", "database_name": "?", "on_all": true`),
}

// awkward texts are few, so that they collide.
var awkward = []string{"a", "A", "a", "READ", "WRITE", "*", `\`, `a\*`, `"`, "", " ", "a ", "${a}", "$${a}", "no", "007", "a,b", "a.b", "a\nb", "a\tb", "é", "\u00a0", "\u2028",
	"user:a", "group:", "a@b", "<<", "raw:A", "bundle:a", "A WITH GRANT OPTION", "(views only)", strings.Repeat("a", 1100)}

func TestEverySpecValidatesAndHoldsNoOtherValue(t *testing.T) {
	const secret = `"comment": "hunter2", "token_value": "hunter2", `
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.Just("a"), rapid.SampledFrom(awkward), rapid.StringN(0, 4, -1))
		blocks := rapid.SliceOfN(rapid.SampledFrom(templates), 1, 20).Draw(t, "blocks")
		var state strings.Builder
		for i, piece := range strings.Split(strings.Join(append(blocks, one("databricks_token.t", `"id": "hunter2"`)), ","), "?") {
			if i > 0 {
				quoted, _ := json.Marshal(text.Draw(t, "text"))
				state.Write(quoted[1 : len(quoted)-1])
			}
			state.WriteString(strings.ReplaceAll(piece, `"attributes": {`, `"private": "hunter2", "attributes": {`+secret))
		}
		r, err := importer.Terraform(drivers, stateOf(state.String()), importer.TerraformOptions{})
		if err != nil {
			t.Fatal(err)
		}
		written, _ := load(t, dir, r)
		if all := written + r.Notices.Error() + r.Removed(); strings.Contains(all, "hunter2") {
			t.Fatalf("a secret shows:\n%s", all)
		}
	})
}

func FuzzTerraform(f *testing.F) {
	f.Add([]byte(shown))
	for _, template := range templates {
		filled := strings.ReplaceAll(template, "?", "a")
		f.Add(stateOf(filled, filled, one("cloudstack_role.r", `"id": "1", "name": "a"`)).Content)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		if r, err := importer.Terraform(drivers, importer.File{Content: content}, importer.TerraformOptions{}); err == nil {
			load(t, dir, r)
		}
	})
}
