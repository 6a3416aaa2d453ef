package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"aclctl/pkg/backends/sim/estate"
)

const projectRoot = "../../../../"

func projectFiles(t *testing.T, patterns ...string) map[string]string {
	files := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(projectRoot + pattern)
		if len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[strings.TrimPrefix(filepath.ToSlash(path), projectRoot)] = strings.ReplaceAll(string(content), "\r\n", "\n")
		}
	}
	return files
}

func TestExampleRepositoryConverges(t *testing.T) {
	w := newWorld(t, estate.Demo())
	if err := os.CopyFS(w.system.Dir, os.DirFS(projectRoot+"examples")); err != nil {
		t.Fatal(err)
	}
	w.contains(w.converge(), "Applied and read back")
	for _, team := range []string{"platform", "sales", "finance"} {
		w.run(0, "plan", "--detailed-exitcode", "acl/"+team)
	}
}

// fenced lists the code blocks of one language in a Markdown page.
func fenced(page, language string) (blocks []string) {
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

// schemaCheck judges each document of a spec by what `aclctl schema` prints.
func schemaCheck(w *world) func(text string) error {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(w.run(0, "schema").stdout))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("spec.json", document) != nil {
		w.t.Fatal("the schema is not JSON")
	}
	schema := compiler.MustCompile("spec.json")
	// An editor reads a date as text.
	dates := regexp.MustCompile(`expires: ([\d/-]+)`)
	return func(text string) error {
		for document := range strings.SplitSeq(dates.ReplaceAllString(text, `expires: "$1"`), "\n---\n") {
			var value any
			if err := yaml.Unmarshal([]byte(document), &value); err != nil {
				w.t.Fatal(err)
			}
			if err := schema.Validate(value); err != nil {
				return err
			}
		}
		return nil
	}
}

// A page's specs are validated under the last aclctl.yaml above them.
func TestYAMLInTheManualIsValid(t *testing.T) {
	w := newWorld(t, estate.Empty())
	check := schemaCheck(w)
	for name, page := range projectFiles(t, "README.md", "docs/*.md") {
		w.write("aclctl.yaml", "version: 1\n")
		args := []string{"validate"}
		for _, block := range fenced(page, "yaml") {
			t.Log(name, block)
			if !strings.Contains(block, "\nbackend:") {
				w.write("aclctl.yaml", block)
				if strings.Contains(block, "\nenvironments:") {
					args = append(args, "--env", "prod")
				}
				block = "version: 1\nbackend: databricks-uc\nresources: [{catalog: a, grants: {}}]"
			}
			w.write("acl/example.yaml", block)
			w.run(0, args...)
			if err := check(block); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// Each command line that the manual or a workflow shows has only flags that exist.
func TestCommandsInTheManualParse(t *testing.T) {
	w := newWorld(t, estate.Empty())
	line := regexp.MustCompile(`(?m)^(?:\$ | +run: | *)aclctl ([a-z][^#>|\n]*)`)
	for name, page := range projectFiles(t, "README.md", "docs/*.md", "examples/.github/workflows/*.yml") {
		if strings.HasSuffix(name, ".md") {
			page = strings.Join(append(fenced(page, "sh"), fenced(page, "console")...), "")
		}
		for _, m := range line.FindAllStringSubmatch(page, -1) {
			args := strings.Fields(m[1])
			w.contains(w.run(0, append(args, "--help")...), "aclctl "+args[0])
		}
	}
}

// The README's session is what its spec gives on the demo's services.
func TestTheReadmeShowsARealPlan(t *testing.T) {
	w := newWorld(t, estate.Demo())
	page := projectFiles(t, "README.md")["README.md"]
	w.write("acl.yaml", fenced(page, "yaml")[0])
	command, want, _ := strings.Cut(fenced(page, "console")[0], "\n")
	got := strings.ReplaceAll(w.run(0, strings.Fields(command)[2:]...).stdout, w.DatabricksServer.URL, "https://databricks.example.com")
	if got != want {
		t.Fatalf("the plan is now:\n%s", got)
	}
}

func TestSchemaAgreesWithValidation(t *testing.T) {
	w := newWorld(t, estate.Demo())
	check := schemaCheck(w)
	specs := projectFiles(t, "examples/acl/*/*.yaml", "cmd/aclctl/internal/cli/demo.yaml")
	specs["export"] = w.run(0, "export", "--owners").stdout
	for name, text := range specs {
		if err := check(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, mistake := range []string{
		"databricks-uc, resources: [{tabel: a.b.c, grants: {}}]",
		"databricks-uc, resources: [{table: a.b.c, grant: {}}]",
		"databricks-uc, resources: [{table: a.b.c}]",
		"databricks-uc, resources: [{table: a.b.c, grants: null}]",
		"databricks-uc, resources: [{table: a.b.c, grants: {a: null}}]",
		"databricks-uc, resources: [{table: a.b.c, grants: {a: [SELCT]}}]",
		"databricks-uc, resources: [{table: a.b.c, grants: {a: [USE_CATALOG]}}]",
		"databricks-uc, resources: [{table: a.b.c, grants: {a: [SELECT, SELECT]}}]",
		"databricks-uc, resources: [{table: a.b.c, grants: {a: {privileges: SELECT, expires: 1/2/2031}}}]",
		"databricks-uc, resources: [{job: a, grants: {}}]",
		"databricks-uc, mode: strict, resources: [{catalog: a, grants: {}}]",
		"databricks-workspace, resources: [{job: a, grants: {a: IS_OWNER}}]",
		"databricks-workspace, resources: [{cluster: a, owner: b}]",
		"cloudstack, resources: [{role: a, rules: [listZones]}]",
		"cloudstack, resources: [{role: a, rules: [{allow: a, deny: b}]}]",
		"cloudstack, resources: [{role: a, type: Root, rules: []}]",
		"snowflake, resources: [{role: A, privileges: {warehouse W: [SELECT]}}]",
		"snowflake, resources: [{role: A, privileges: {database D: [OWNERSHIP]}}]",
		"snowflake, resources: [{role: A, members: [{user: ANN}]}]",
		"snowflake",
		"unity, resources: []",
	} {
		text := "{version: 1, backend: " + mistake + "}"
		if check(text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
		w.write("acl.yaml", text)
		w.run(1, "validate")
	}
}
