package pkg_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A layer is a folder, with all beneath it, and the project's packages that it may import.
type layer struct {
	folder string
	may    []string
	// pure code has no context and does no I/O.
	pure bool
}

// The first layer that holds a package is its own.
var layers = []layer{
	{folder: "acl"},
	{folder: "spec", may: []string{"acl", "spec"}},
	{folder: "reconcile/plan", may: []string{"acl", "reconcile/plan"}, pure: true},
	{folder: "reconcile/guard", may: []string{"acl", "reconcile/plan"}, pure: true},
	{folder: "reconcile/query", may: []string{"acl", "reconcile/plan"}, pure: true},
	{folder: "reconcile/record", may: []string{"acl", "reconcile/plan"}},
	{folder: "reconcile", may: []string{"acl", "reconcile/plan", "reconcile/query"}},
	{folder: "backends/sim", may: []string{"backends/sim"}},
	{folder: "backends/wire", may: []string{"acl"}},
	{folder: "backends/databricks", may: []string{"acl", "backends/wire", "backends/databricks"}},
	{folder: "backends/cloudstack", may: []string{"acl", "backends/wire"}},
	{folder: "backends/snowflake", may: []string{"acl", "backends/wire", "backends/snowflake"}},
	{folder: "backends", may: []string{"acl", "backends/databricks", "backends/cloudstack", "backends/snowflake"}},
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func (l layer) allows(imported string) bool {
	if ours, ok := strings.CutPrefix(imported, "aclctl/"); ok {
		return slices.ContainsFunc(l.may, func(folder string) bool { return within(ours, "pkg/"+folder) })
	}
	if strings.Contains(imported, "databricks-sdk-go") {
		return l.folder == "backends/databricks"
	}
	return !l.pure || !slices.ContainsFunc([]string{"context", "io", "net", "os"}, func(impure string) bool { return within(imported, impure) })
}

func TestImportsRunOneWay(t *testing.T) {
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(layers, func(l layer) bool { return within(path.Dir(filepath.ToSlash(name)), l.folder) })
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); i < 0 || !layers[i].allows(imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
