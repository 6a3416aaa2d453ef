package spec

import (
	"maps"
	"path/filepath"
	"slices"

	"aclctl/pkg/acl"
)

// A repo is the folders that one side of a run is read from.
type repo struct {
	Request
	// home is where aclctl.yaml and the set are looked for, and top the git root
	// above it, or "" if there is none.
	home, top string
	// revision marks the positions of a base, which is read leniently.
	revision string
	// root is what the paths of aclctl.yaml are relative to.
	root, configPath string

	config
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
	} else if re.configPath = re.upwards(re.home, configNames...); re.configPath == "" {
		return record{reader: &re.reader}, true
	}
	re.root = filepath.Dir(re.configPath)
	re.file = re.shown(re.configPath)
	if re.Config == "" && re.revision == "" {
		// A team could otherwise run from its own folder, under rules of its own.
		if keeper := re.keeperOf(re.root); keeper != "" && keeper != re.configPath {
			re.failAt(0, CodeOutsideSet, "this file lies in the spec set of %s, whose rules hold here; delete it", re.shown(keeper))
			return record{}, false
		}
	}
	content, err := readFile(re.configPath, &budget{limit: maxBytes})
	if err != nil {
		re.failAt(0, "unreadable", "%v", err)
		return record{}, false
	}
	return re.open(content)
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
