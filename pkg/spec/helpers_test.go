package spec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/spec"
)

var drivers = backends.Drivers()

func document(backend, resources string) string {
	return "version: 1\nbackend: " + backend + "\nresources:\n" + strings.TrimLeft(resources, "\n") + "\n"
}

func catalog(name string) string {
	return document("databricks-uc", "  - catalog: "+name+"\n    grants: {analysts: USE_CATALOG}")
}

// folder makes a repository. A content that starts with "-> " is a link.
func folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	put(t, dir, files)
	return dir
}

func put(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parse loads one text, as from standard input.
func parse(dir, text string) (*spec.Set, error) {
	return spec.Load(spec.Request{Drivers: drivers, Dir: dir, Paths: []string{"-"}, Stdin: strings.NewReader(text)})
}

// grants spells out all that a set declares, a line for each grant.
func grants(set *spec.Set) []string {
	var lines []string
	for _, d := range set.Declarations {
		for _, g := range d.Grants {
			words := []string{d.Selector.String(), g.Subject, g.Value, g.Note, g.Expires, g.Reason}
			lines = append(lines, strings.TrimRight(strings.Join(words, "|"), "|"))
		}
	}
	return lines
}

// places says where each declaration stands, and what holds for its file.
func places(set *spec.Set) []string {
	var lines []string
	for _, d := range set.Declarations {
		line := d.Pos.File
		if d.Aside {
			line += " aside"
		}
		for _, b := range d.Bounds {
			line += " within " + b.Path
		}
		lines = append(lines, line)
	}
	return lines
}

func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func refused(t testing.TB, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(fmt.Sprint(err), text) {
			t.Fatalf("the error lacks %q: %v", text, err)
		}
	}
}

func kindOf(backend, name string) *acl.Kind { return drivers.Named(backend).Kind(name) }
