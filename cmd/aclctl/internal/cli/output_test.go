package cli_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/estate"
)

func TestTheDemoShowsEveryBackend(t *testing.T) {
	w := &world{t: t, system: newSystem(t.TempDir(), nil)}
	o := w.run(0, "demo")
	w.contains(o, "# databricks-uc at", "# databricks-workspace at", "# cloudstack at", "# snowflake at", "Applied and read back", "No changes.")
	if lines := strings.Count(o.String(), "\n"); lines > 160 {
		t.Fatalf("the demo has %d lines, which is more than a few screens", lines)
	}
}

func TestColourOnlyOnATerminal(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.spec(ucDoc, "  - {catalog: shop, grants: {finance: BROWSE}}")
	coloured := func() bool { return strings.Contains(w.run(0, "plan").stdout, "\x1b[32m+ finance") }
	if coloured() {
		t.Error("colour in a pipe")
	}
	if w.system.StdoutTTY = true; !coloured() {
		t.Error("no colour on a terminal")
	}
	if w.system.Env["NO_COLOR"] = "1"; coloured() {
		t.Error("colour with NO_COLOR")
	}
}

func TestNamesStayText(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.spec(ucDoc, `  - {catalog: shop, grants: {"group:\e[2J\x9b\u202e\r\n`+"```"+`\n</details> @all <img src=x>": BROWSE}}`)
	for _, format := range []string{"text", "json", "markdown"} {
		if o := runIn(t.Context(), w.system, "plan", "-o", format); strings.ContainsAny(o.String(), "\x1b\u009b\u202e\r") || !strings.Contains(o.stdout, "@all") {
			t.Errorf("%s: %q", format, o)
		}
	}
	fence := ""
	for line := range strings.Lines(runIn(t.Context(), w.system, "plan", "-o", "markdown").stdout) {
		switch mark := regexp.MustCompile("^`{3,}").FindString(line); {
		case fence == "" && mark != "":
			fence = mark
		case len(mark) >= len(fence) && fence != "":
			fence = ""
		case fence == "" && strings.Contains(line, "@all"):
			t.Fatalf("a name stands outside a code block: %s", line)
		}
	}
}

// manyTables gives one group a hand-made grant on each of many new tables.
func (w *world) manyTables(n int) {
	for i := range n {
		name := fmt.Sprintf("shop.sales.a_table_with_quite_a_long_name_%04d", i)
		w.Unity.Add(unity.Object{Kind: unity.Table, Name: name})
		w.Unity.Grant(unity.Table, name, "contractors", "SELECT")
	}
}

func TestLongPlansStayReadable(t *testing.T) {
	w := newWorld(t, estate.Demo())
	w.manyTables(1300)
	w.spec(ucDoc, "  - {table: shop.sales.a_*, grants: {finance: SELECT}}")
	short := w.run(0, "plan")
	w.contains(short, "(1300 objects, additive, acl.yaml:4)", "and 1280 more; --all lists them", "1300 to add")
	if lines := strings.Count(short.stdout, "\n"); lines > 60 {
		t.Fatalf("%d lines", lines)
	}
	for _, c := range []struct {
		args []string
		line string
	}{
		{[]string{"plan", "--all"}, "? contractors"},
		{[]string{"plan", "--authoritative", "--max-revokes", "1300"}, "on table:shop.sales.a_"},
	} {
		if n := strings.Count(w.run(0, c.args...).stdout, c.line); n != 1300 {
			t.Errorf("%v shows %d of 1300", c.args, n)
		}
	}

	comment := w.run(3, "plan", "--authoritative", "-o", "markdown")
	w.contains(comment, "### Refused plan: 1300 to add, 0 to change, 1300 to remove", "**Takes access away**", "more lines do not fit in a comment")
	if len(comment.stdout) > 65536 || strings.Contains(comment.stdout, "<details><summary>Takes") {
		t.Fatalf("the comment has %d bytes, or folds its revokes", len(comment.stdout))
	}

	var doc struct{ Changes, Undeclared []json.RawMessage }
	first := w.run(0, "plan", "-o", "json").stdout
	if err := json.Unmarshal([]byte(first), &doc); err != nil || len(doc.Changes) != 1300 || len(doc.Undeclared) != 1300 {
		t.Fatalf("%d changes, %d undeclared: %v", len(doc.Changes), len(doc.Undeclared), err)
	}
	if w.run(0, "plan", "-o", "json").stdout != first {
		t.Fatal("two runs differ")
	}
}
