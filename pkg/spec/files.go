package spec

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// stdin is the path that stands for standard input.
const stdin = "-"

// CodeOutsideSet marks the findings of Load that are refusals, not mistakes.
const CodeOutsideSet = "outside-set"

// A file is one spec file, under every path that leads to it.
type file struct {
	// paths are absolute. The first is where it was found first.
	paths []string
	real  string
	// inSet marks a file of the spec set, and named one that the run is about.
	inSet, named bool
}

// A listing is the spec files under some paths, by their real path.
type listing struct {
	*repo
	files    map[string]*file
	findings acl.Findings
	// links counts those followed, since links to folders of links multiply.
	links int
}

func isYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// listRun lists a set, and what the run names: all of the set, if nothing.
func (re *repo) listRun(entries []entry, mustExist bool) (set, named *listing) {
	set, named = re.list(entries, mustExist), re.list(re.named(), mustExist)
	if len(re.Paths) == 0 {
		named.files = set.files
	}
	return set, named
}

// list gathers the files at and beneath the entries. Unless mustExist, an entry
// that is not there has none.
func (re *repo) list(entries []entry, mustExist bool) *listing {
	l := &listing{repo: re, files: map[string]*file{}}
	for _, e := range entries {
		if e.path == stdin {
			l.files[stdin] = &file{paths: []string{stdin}, real: stdin}
			continue
		}
		info, err := os.Lstat(e.path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && !mustExist:
		case err != nil:
			mend := "correct the path"
			if _, err := ParseObjects(re.Drivers, re.shown(e.path)); err == nil {
				mend = "to name an object, write --only before it"
			}
			l.findings = append(l.findings, acl.Findingf("unreadable", e.pos, "cannot read the spec %s: %v; %s", re.shown(e.path), bare(err), mend))
		default:
			l.visit(e.path, filepath.Join(realPath(filepath.Dir(e.path)), filepath.Base(e.path)), info.Mode(), nil)
		}
	}
	return l
}

func (l *listing) refuse(path, code, format string, args ...any) {
	l.findings = append(l.findings, acl.Findingf(code, acl.Pos{File: l.shown(path)}, format, args...))
}

// visit takes in one path. Real is that path with the links before its last
// part followed, and above holds the real folders that the walk came through.
func (l *listing) visit(path, real string, mode fs.FileMode, above []string) {
	wanted := above == nil || isYAML(path)
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(real)
		target := realPath(real)
		switch l.links++; {
		case err != nil && wanted:
			l.refuse(path, "unreadable", "cannot follow this link: %v; mend or delete it", bare(err))
			return
		case err != nil || (!wanted && !info.IsDir()):
			return
		case l.top != "" && under(real, l.top) && !under(target, l.top):
			l.refuse(path, CodeOutsideSet, "this link leads out of the repository, where nobody reviews it; replace it with what it points at")
			return
		case l.links > maxLinks:
			l.refuse(l.root, "limit", "the spec has more than the limit of %d links; look for folders that link to each other", maxLinks)
			return
		}
		real, mode = target, info.Mode()
	}
	switch {
	case mode.IsDir() && !slices.Contains(above, real):
		l.walk(path, real, append(slices.Clip(above), real))
	case mode.IsDir() || !wanted || (real == l.configPath && above != nil):
	case slices.Contains(configNames, filepath.Base(path)):
		l.refuse(path, "not-a-spec", "this is a configuration, not a spec; keep one %s above the specs", configNames[0])
	case l.files[real] == nil:
		l.files[real] = &file{paths: []string{path}, real: real}
	default:
		l.files[real].paths = append(l.files[real].paths, path)
	}
}

func (l *listing) walk(path, real string, above []string) {
	children, err := os.ReadDir(real)
	if err != nil {
		l.refuse(path, "unreadable", "cannot read this folder: %v", bare(err))
	}
	for _, child := range children {
		// Editors and archivers leave their own files behind a dot.
		if name := child.Name(); !strings.HasPrefix(name, ".") {
			l.visit(filepath.Join(path, name), filepath.Join(real, name), child.Type(), above)
		}
	}
}

// join adds the named files to the set's, and returns all in a fixed order.
func join(set, named map[string]*file) []*file {
	all := maps.Clone(set)
	for _, f := range all {
		f.inSet = true
	}
	for real, f := range named {
		if all[real] == nil {
			all[real] = f
		}
		all[real].named = true
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *file) int { return strings.Compare(a.paths[0], b.paths[0]) })
}
