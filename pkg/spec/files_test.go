package spec_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aclctl/pkg/spec"
)

type files = map[string]string

const bounded = "version: 1\nboundaries: {acl/sales/: [catalog:a]}\n"

func TestSpecSet(t *testing.T) {
	a := catalog("a")
	teams := files{"acl/sales/a.yaml": a, "acl/sales2/b.YML": a, "acl/README.md": "x", "acl/.#a.yaml": "-> gone", "acl/.old/a.yaml": "x", "other.yaml": a}
	with := func(more files) files {
		for name, content := range teams {
			more[name] = content
		}
		return more
	}
	for name, c := range map[string]struct {
		files       files
		from, paths string
		want        []string
		refusal     string
	}{
		"the folder":             {files: teams, want: []string{"acl/sales/a.yaml", "acl/sales2/b.YML"}},
		"the file comes first":   {files: with(files{"acl.yaml": a}), want: []string{"acl.yaml"}},
		"specs come before both": {files: with(files{"aclctl.yaml": "version: 1\nspecs: [other.yaml, 'acl\\sales']"}), want: []string{"acl/sales/a.yaml", "other.yaml"}},
		"the config is no spec":  {files: files{"aclctl.yaml": "version: 1\nspecs: [.]", "a.yaml": a}, want: []string{"a.yaml"}},
		"narrowed":               {files: teams, paths: "acl/sales acl/sales/a.yaml", want: []string{"acl/sales/a.yaml", "acl/sales2/b.YML aside"}},
		"narrowed from inside":   {files: teams, from: "acl/sales", paths: "a.yaml", want: []string{"a.yaml", "../sales2/b.YML aside"}},
		"narrowed by a link":     {files: with(files{"mine.yaml": "-> acl/sales/a.yaml"}), paths: "mine.yaml", want: []string{"acl/sales/a.yaml", "acl/sales2/b.YML aside"}},
		"outside stands alone":   {files: with(files{"acl/broken.yaml": "["}), paths: "other.yaml", want: []string{"other.yaml"}},
		"inside and outside":     {files: teams, paths: "other.yaml acl/sales", want: []string{"acl/sales/a.yaml", "acl/sales2/b.YML aside", "other.yaml"}},
		"narrowed from above":    {files: files{"lab/aclctl.yaml": bounded, "lab/acl/sales/a.yaml": a, "lab/acl/b.yaml": a}, paths: "lab/acl/sales", want: []string{"lab/acl/b.yaml aside", "lab/acl/sales/a.yaml within acl/sales/"}},
		"a team's acl.yaml":      {files: files{"acl/a/acl.yaml": a, "acl/b.yaml": a}, from: "acl/a", want: []string{"acl.yaml", "../b.yaml aside"}},
		"a loop of links":        {files: files{"acl/a.yaml": a, "acl/again": "-> ."}, want: []string{"acl/a.yaml"}},

		"a boundary":                {files: with(files{"aclctl.yaml": bounded}), want: []string{"acl/sales/a.yaml within acl/sales/", "acl/sales2/b.YML"}},
		"a link out of a boundary":  {files: files{"aclctl.yaml": bounded, "acl/sales/a.yaml": "-> ../../other.yaml", "other.yaml": a}, want: []string{"acl/sales/a.yaml within acl/sales/"}},
		"a link into a boundary":    {files: files{"aclctl.yaml": bounded, "acl/free.yaml": "-> sales/a.txt", "acl/sales/a.txt": a}, want: []string{"acl/free.yaml within acl/sales/"}},
		"a boundary that is a link": {files: files{"aclctl.yaml": bounded, "acl/sales": "-> a", "acl/a/a.yaml": a}, want: []string{"acl/a/a.yaml within acl/sales/"}},
		"another case":              {files: files{"aclctl.yaml": bounded, "acl/Sales/a.yaml": a}, want: []string{"acl/Sales/a.yaml within acl/sales/"}},

		"outside with boundaries": {files: with(files{"aclctl.yaml": bounded}), paths: "other.yaml", refusal: "other.yaml: this spec is outside the spec set"},
		"stdin with boundaries":   {files: with(files{"aclctl.yaml": bounded}), paths: "-", refusal: "<stdin>: this spec is outside the spec set"},
		"a team's own config":     {files: with(files{"acl/sales/aclctl.yaml": "version: 1"}), refusal: "a configuration, not a spec"},
		"a team runs by its own":  {files: with(files{"aclctl.yaml": bounded, "acl/sales/aclctl.yaml": "version: 1\nspecs: [.]"}), from: "acl/sales", refusal: "lies in the spec set of ../../aclctl.yaml"},
		"a team nests two":        {files: files{"aclctl.yaml": bounded, "acl/sales/aclctl.yaml": "version: 1", "acl/sales/x/aclctl.yaml": "version: 1"}, from: "acl/sales/x", refusal: "lies in the spec set of ../../../aclctl.yaml"},
		"another project's part":  {files: files{"aclctl.yaml": "version: 1", "lab/aclctl.yaml": "version: 1", "lab/acl/a.yaml": a}, paths: "lab/acl/a.yaml", refusal: "belongs to the spec set of lab/aclctl.yaml"},
		"a project inside":        {files: with(files{"aclctl.yaml": bounded, "lab/aclctl.yaml": "version: 1", "lab/acl.yaml": a}), from: "lab", want: []string{"acl.yaml"}},
		"a link out of the repo":  {files: files{"acl/up": "-> ../.."}, refusal: "acl/up: this link leads out of the repository"},
		"a broken link":           {files: files{"acl/a.yaml": "-> gone.yaml"}, refusal: "cannot follow this link"},
		"a missing path":          {files: teams, paths: "acl/slaes", refusal: "cannot read the spec acl/slaes"},
		"nothing":                 {refusal: "no spec found"},
		"no resources":            {files: files{"acl.yaml": document("snowflake", " []")}, refusal: "acl.yaml:1: the spec has no resources"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(folder(t, c.files), c.from)
			set, err := spec.Load(spec.Request{Drivers: drivers, Dir: dir, Paths: strings.Fields(c.paths), Stdin: strings.NewReader(a)})
			if c.refusal != "" {
				refused(t, err, c.refusal)
				return
			}
			must(t, err)
			same(t, places(set), c.want...)
		})
	}
}

func TestConfigIsNotSoughtAboveTheGitRoot(t *testing.T) {
	dir := folder(t, files{"aclctl.yaml": "broken: [", "clone/.git": "gitdir: elsewhere", "clone/acl.yaml": catalog("a")})
	set, err := spec.Load(spec.Request{Drivers: drivers, Dir: filepath.Join(dir, "clone")})
	must(t, err)
	same(t, places(set), "acl.yaml")
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func commit(t *testing.T, dir string, changes files) {
	t.Helper()
	put(t, dir, changes)
	git(t, dir, "add", "--all")
	git(t, dir, "commit", "--allow-empty", "--message", "change")
}

func TestLoadBase(t *testing.T) {
	dir := t.TempDir()
	git(t, dir, "init", "--initial-branch", "main")
	commit(t, dir, nil)
	git(t, dir, "tag", "before-any")
	commit(t, dir, files{
		"aclctl.yaml": "version: 1\nspecs: [old]\nenvironments: {prod: {c: then}}", ".gitattributes": "* export-ignore",
		"old/a.yaml": catalog("${c}"), "old/b.yaml": "-> ../b.yaml", "b.yaml": catalog("b"), "alone.yaml": catalog("alone"),
	})
	git(t, dir, "branch", "edit")
	commit(t, dir, files{"old/later.yaml": catalog("later")})
	git(t, dir, "checkout", "edit")
	git(t, dir, "rm", "old/a.yaml")
	commit(t, dir, files{"aclctl.yaml": "version: 1\nspecs: [old, new]\nenvironments: {prod: {c: now}}", "new/c.yaml": catalog("${c}")})

	load := func(from, revision string, paths ...string) ([]string, error) {
		set, err := spec.LoadBase(t.Context(), spec.Request{Drivers: drivers, Dir: from, Env: "prod", Paths: paths, WithBase: true}, revision)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, d := range set.Declarations {
			file, _, _ := strings.Cut(d.Pos.File, "@")
			names = append(names, file+" "+d.Selector.Name+map[bool]string{true: " aside"}[d.Aside])
		}
		return names, nil
	}
	for _, c := range []struct {
		from, revision string
		paths, want    []string
	}{
		{".", "main", nil, []string{"old/a.yaml then", "old/b.yaml b"}},
		{"new", "main", nil, []string{"../old/a.yaml then", "../old/b.yaml b"}},
		{".", "main", []string{"old/a.yaml"}, []string{"old/a.yaml then", "old/b.yaml b aside"}},
		{".", "main", []string{"alone.yaml"}, []string{"alone.yaml alone"}},
		{".", "before-any", nil, nil},
	} {
		got, err := load(filepath.Join(dir, c.from), c.revision, c.paths...)
		must(t, err)
		same(t, got, c.want...)
	}
	git(t, dir, "diff", "--exit-code", "HEAD")

	_, err := load(dir, "--help")
	refused(t, err, "has no such revision")
	shallow := t.TempDir()
	git(t, shallow, "clone", "--depth", "1", "--no-single-branch", "file://"+filepath.ToSlash(dir), ".")
	for _, revision := range []string{"HEAD~1", "origin/main"} {
		_, err = load(shallow, revision)
		refused(t, err, "shallow clone", "git fetch --unshallow")
	}
}
