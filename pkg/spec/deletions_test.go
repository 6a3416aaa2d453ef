package spec_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aclctl/pkg/spec"
)

// Each case commits some files, edits the work tree, and loads both sides.
func TestOnlyADeletionCountsAsOne(t *testing.T) {
	a := catalog("a")
	specs := func(list string) string { return "version: 1\nspecs: [" + list + "]" }
	for name, c := range map[string]struct {
		then, now                files
		deleted, sparse          string
		from, paths, config, env string
		current, base, refusal   string
	}{
		"a deleted file":                     {then: files{"acl/a.yaml": a}, deleted: "acl", base: "acl/a.yaml"},
		"a deleted file with another ending": {then: files{"a.json": a}, deleted: "a.json", paths: "a.json", base: "a.json"},
		"a folder renamed": {then: files{"aclctl.yaml": specs("old"), "old/a.yaml": a}, deleted: "old", now: files{"aclctl.yaml": specs("new"), "new/a.yaml": a},
			paths: "old", current: "new/a.yaml aside", base: "old/a.yaml"},
		"a file moved into the set": {then: files{"acl.yaml": a}, deleted: "acl.yaml", now: files{"acl/a.yaml": a}, paths: "acl.yaml", current: "acl/a.yaml aside", base: "acl.yaml"},
		"a folder taken off specs":  {then: files{"aclctl.yaml": specs("x, y"), "x/a.yaml": a, "y/a.yaml": a}, now: files{"aclctl.yaml": specs("x")}, current: "x/a.yaml", base: "x/a.yaml,y/a.yaml"},
		"a new project in a folder": {then: files{"aclctl.yaml": specs("x"), "x/a.yaml": a}, now: files{"lab/aclctl.yaml": "version: 1", "lab/acl.yaml": a}, from: "lab", current: "acl.yaml"},
		"a new spec in a folder":    {then: files{"acl.yaml": a}, now: files{"lab/acl.yaml": a}, from: "lab", current: "acl.yaml"},
		"a new second config":       {then: files{"aclctl.yaml": specs("x"), "x/a.yaml": a}, now: files{"lab.yaml": specs("y"), "y/a.yaml": a}, config: "lab.yaml", current: "y/a.yaml"},
		"a project moved down":      {then: files{"acl.yaml": a}, deleted: "acl.yaml", now: files{"lab/acl.yaml": a}, from: "lab", current: "acl.yaml", base: "../acl.yaml"},
		"a run from above": {then: files{"lab/aclctl.yaml": "version: 1", "lab/acl/a.yaml": a, "lab/acl/b.yaml": a}, paths: "lab/acl/a.yaml",
			current: "lab/acl/a.yaml,lab/acl/b.yaml aside", base: "lab/acl/a.yaml,lab/acl/b.yaml aside"},
		"a new environment": {then: files{"aclctl.yaml": "version: 1\nenvironments: {x: {c: a}}", "acl.yaml": catalog("${c}")},
			now: files{"aclctl.yaml": "version: 1\nenvironments: {y: {c: b}}"}, env: "y", current: "acl.yaml"},

		"a mistyped argument":      {then: files{"acl/a.yaml": a}, paths: "acl/a.yaml acl/b", refusal: "acl/b exists neither here nor at the base"},
		"a typo in specs":          {then: files{"aclctl.yaml": specs("x"), "x/a.yaml": a}, now: files{"aclctl.yaml": specs("y")}, refusal: "aclctl.yaml:2: the spec y exists neither"},
		"a hidden folder":          {then: files{"acl/a.yaml": a}, now: files{"acl.yaml": a}, refusal: "acl/a.yaml: this file is no longer in the spec set"},
		"a part that left the set": {then: files{"aclctl.yaml": specs("x, y"), "x/a.yaml": a, "y/a.yaml": a}, now: files{"aclctl.yaml": specs("x")}, paths: "y", refusal: "y: this has left the spec set"},
		"a sparse checkout":        {then: files{"acl/x/a.yaml": a, "acl/y/a.yaml": a}, sparse: "acl/x", refusal: "this sparse checkout lacks acl/y/a.yaml"},
		"a broken base":            {then: files{"acl.yaml": "["}, now: files{"acl.yaml": a}, refusal: "run once without --base"},
		"no spec on either side":   {refusal: "no spec found"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			git(t, dir, "init")
			commit(t, dir, c.then)
			if c.deleted != "" {
				must(t, os.RemoveAll(filepath.Join(dir, c.deleted)))
			}
			if c.sparse != "" {
				git(t, dir, "sparse-checkout", "set", c.sparse)
			}
			put(t, dir, c.now)
			r := spec.Request{Drivers: drivers, Dir: filepath.Join(dir, c.from), Paths: strings.Fields(c.paths), Config: c.config, Env: c.env, WithBase: true}
			current, err := spec.Load(r)
			must(t, err)
			base, err := spec.LoadBase(t.Context(), r, "HEAD")
			if c.refusal != "" {
				refused(t, err, c.refusal)
				return
			}
			must(t, err)
			for i := range base.Declarations {
				pos := &base.Declarations[i].Pos
				pos.File, _, _ = strings.Cut(pos.File, "@")
			}
			same(t, []string{strings.Join(places(current), ","), strings.Join(places(base), ",")}, c.current, c.base)
		})
	}
}
