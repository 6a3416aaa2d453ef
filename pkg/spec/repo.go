package spec

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

var (
	configNames = []string{"aclctl.yaml", "aclctl.yml"}
	defaultSets = []string{"acl.yaml", "acl.yml", "acl"}
)

// A repo is the folders that one side of a run is read from.
type repo struct {
	Request
	// top is the git root, or "" if there is none.
	top string
	// revision marks the positions of a base, which is read leniently.
	revision string
	// root is what the paths of aclctl.yaml are relative to.
	root, configPath string

	config
}

func newRepo(r Request) *repo {
	r.Dir = realPath(r.Dir)
	re := &repo{Request: r, root: r.Dir}
	if git := re.upwards(".git"); git != "" {
		re.top = filepath.Dir(git)
	}
	return re
}

// upwards finds the nearest of the names, from the working folder to the git root.
func (re *repo) upwards(names ...string) string {
	for dir := re.Dir; ; dir = filepath.Dir(dir) {
		if found := firstIn(dir, names); found != "" || dir == re.top || dir == filepath.Dir(dir) {
			return found
		}
	}
}

func firstIn(dir string, names []string) string {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// realPath follows the links in a path, as far as it exists.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}

// under reports whether a path is the given file or folder, or lies in it.
func under(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// shown spells a path for positions: from the working folder, if it is near.
func (re *repo) shown(path string) string {
	near := under(path, re.root) || under(path, re.Dir) || (re.top != "" && under(path, re.top))
	if relative, err := filepath.Rel(re.Dir, path); err == nil && near {
		path = relative
	}
	return filepath.ToSlash(path) + re.revision
}

// openConfig finds and parses aclctl.yaml. Without one, the record is empty.
func (re *repo) openConfig() (record, bool) {
	re.config = config{drivers: re.Drivers, rules: acl.Rules{MaxRevokes: acl.DefaultMaxRevokes}}
	if re.Config != "" {
		path := resolve(re.Dir, re.Config)
		re.configPath = filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	} else if re.configPath = re.upwards(configNames...); re.configPath == "" {
		return record{reader: &re.reader}, true
	}
	re.root = filepath.Dir(re.configPath)
	re.file = re.shown(re.configPath)
	if re.Config == "" && re.revision == "" && !re.checkOutermost() {
		return record{}, false
	}
	content, err := readFile(re.configPath, &budget{limit: maxBytes})
	if err != nil {
		re.failAt(0, "unreadable", "%v", err)
		return record{}, false
	}
	return re.open(content)
}

// checkOutermost refuses a configuration that lies in another's spec set, by
// which a team could run from its own folder under rules of its own.
func (re *repo) checkOutermost() bool {
	if re.top == "" || re.root == re.top {
		return true
	}
	outer := &repo{Request: re.Request, top: re.top}
	outer.Dir = filepath.Dir(re.root)
	top, ok := outer.openConfig()
	if !ok || outer.configPath == "" {
		return true
	}
	outer.readSpecs(top)
	if !slices.ContainsFunc(outer.set(), func(e entry) bool { return under(re.root, realPath(e.path)) }) {
		return true
	}
	re.failAt(0, CodeOutsideSet, "this file lies in the spec set of %s, whose rules hold here; delete it", re.shown(outer.configPath))
	return false
}

// readConfig reads all of aclctl.yaml, and reports whether specs can be read by it.
func (re *repo) readConfig() bool {
	top, ok := re.openConfig()
	if !ok {
		return false
	}
	before := len(re.errors)
	re.readSpecs(top)
	environments := re.readEnvironments(top)
	if re.variables, ok = choose(environments, re.Env); !ok && re.revision == "" {
		re.errors = append(re.errors, acl.Findingf("unknown-environment", acl.Pos{File: re.file},
			"unknown environment %q; %s (see `environments:` in aclctl.yaml)", re.Env, Suggest(re.Env, slices.Sorted(maps.Keys(environments)))))
	}
	usable := len(re.errors) == before
	re.readBundles(top)
	if re.revision == "" {
		re.readBoundaries(top)
		re.readPolicies(top)
	}
	return usable
}

// set lists the files and folders of the spec set, by absolute path.
func (re *repo) set() []entry {
	var entries []entry
	for _, e := range re.specs {
		entries = append(entries, entry{resolve(re.root, e.path), e.pos})
	}
	if len(entries) > 0 {
		return entries
	}
	found := firstIn(re.root, defaultSets)
	if re.configPath == "" && re.top != "" {
		// A run from inside acl/ must still know what the other folders declare.
		found = re.upwards(defaultSets...)
	}
	if found == "" {
		return nil
	}
	return []entry{{path: found}}
}

var errTooLarge = errors.New(tooManyBytes)

func readFile(path string, bytes *budget) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, bare(err)
	}
	defer file.Close()
	return readAll(file, bytes)
}

func readAll(r io.Reader, bytes *budget) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, bytes.limit-bytes.used.Load()+1))
	if !bytes.take(len(content)) {
		return nil, errTooLarge
	}
	return content, bare(err)
}

// bare drops the absolute path from an error, since a position names the file.
func bare(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
