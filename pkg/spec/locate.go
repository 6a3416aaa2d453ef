package spec

import (
	"iter"
	"path/filepath"
)

var (
	configNames = []string{"aclctl.yaml", "aclctl.yml"}
	defaultSets = []string{"acl.yaml", "acl.yml", "acl"}
)

// newRepo settles which set a run belongs to. A run that took a part of a set
// for the whole would revoke what the other parts declare.
func newRepo(r Request) *repo {
	r.Dir = realPath(r.Dir)
	re := &repo{Request: r}
	re.moveTo(r.Dir)
	if r.Config != "" || re.upwards(re.home, configNames...) != "" {
		return re
	}
	for _, e := range re.named() {
		if keeper := re.keeperOf(e.path); keeper != "" {
			re.moveTo(filepath.Dir(keeper))
			return re
		}
	}
	if own := firstIn(re.home, defaultSets); len(r.Paths) == 0 && own != "" && own != re.defaultSet() {
		re.Paths = []string{own}
	}
	return re
}

func (re *repo) moveTo(home string) {
	re.home, re.root, re.top = home, home, ""
	if git := re.upwards(home, ".git"); git != "" {
		re.top = filepath.Dir(git)
	}
}

// above gives a folder and those that it lies in, as far as a git root.
func (re *repo) above(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != re.top && dir != filepath.Dir(dir) && !exists(filepath.Join(dir, ".git")) {
			dir = filepath.Dir(dir)
		}
	}
}

// upwards finds the nearest of the names.
func (re *repo) upwards(from string, names ...string) string {
	for dir := range re.above(from) {
		if found := firstIn(dir, names); found != "" {
			return found
		}
	}
	return ""
}

// keeperOf gives the outermost aclctl.yaml that has a path in its set, or "".
func (re *repo) keeperOf(path string) (keeper string) {
	if path == stdin {
		return ""
	}
	for dir := range re.above(realPath(path)) {
		if found := firstIn(dir, configNames); found != "" {
			other := &repo{Request: Request{Drivers: re.Drivers, Dir: dir, Config: found}}
			top, _ := other.openConfig()
			if other.readSpecs(top); among(path, other.set()) {
				keeper = found
			}
		}
	}
	return keeper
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
	if found := re.defaultSet(); found != "" {
		return []entry{{path: found}}
	}
	return nil
}

// defaultSet gives the nearest acl.yaml or acl/, unless an acl/ holds the working folder.
func (re *repo) defaultSet() (found string) {
	if re.configPath != "" || re.top == "" {
		return firstIn(re.root, defaultSets)
	}
	for dir := range re.above(re.home) {
		if set := firstIn(dir, defaultSets); set != "" && (found == "" || under(re.home, set)) {
			found = set
		}
	}
	return found
}

// named lists the paths that the run is about.
func (re *repo) named() []entry {
	entries := make([]entry, len(re.Paths))
	for i, path := range re.Paths {
		if entries[i].path = path; path != stdin {
			entries[i].path = resolve(re.Dir, path)
		}
	}
	return entries
}
