// Package spec turns YAML into declarations with positions, and back.
package spec

import (
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

// A Request says which spec to load.
type Request struct {
	Drivers acl.Drivers
	// Dir is the working folder, as an absolute path.
	Dir string
	// Config, if set, is the path of aclctl.yaml, and Env one of its environments.
	Config, Env string
	// Paths are the files and folders that the run is about. None means the
	// whole spec set, and "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// WithBase allows what a deletion leaves: a missing path, or no resources.
	WithBase bool
}

// A Set is a loaded spec.
type Set struct {
	Declarations []acl.Declaration
	Rules        acl.Rules
	Notices      acl.Findings
	Files        int
}

// empty reports whether the files that the run is about declare nothing.
func (s *Set) empty() bool {
	return !slices.ContainsFunc(s.Declarations, func(d acl.Declaration) bool { return !d.Aside })
}

// Load reads aclctl.yaml and the spec. Its error is an acl.Findings with every
// mistake, beside which the Set holds what could be read.
func Load(r Request) (*Set, error) {
	re := newRepo(r)
	if !re.readConfig() {
		return &Set{}, re.errors.Err()
	}
	files, withSet := re.gather()
	set := re.parse(files)
	if withSet {
		set.Notices = append(set.Notices, re.checkFences(files)...)
	}
	if len(re.errors) == 0 && !r.WithBase && set.empty() {
		re.errors = append(re.errors, re.nothing(files))
	}
	return set, re.errors.Err()
}

// LoadRules reads only the guards, for the commands that need no spec.
func LoadRules(r Request) (acl.Rules, error) {
	re := newRepo(r)
	re.openConfig()
	return re.rules, re.errors.Err()
}

func (re *repo) nothing(files []*file) acl.Finding {
	if i := slices.IndexFunc(files, func(f *file) bool { return f.named }); i >= 0 {
		return acl.Findingf("no-resources", acl.Pos{File: re.shown(files[i].paths[0]), Line: 1}, "the spec has no resources; add one, or start from `aclctl export`")
	}
	if len(re.Paths) > 0 {
		return acl.Findingf("no-spec", acl.Pos{File: re.Paths[0]}, "no .yaml or .yml file is here; name a spec file, or a folder that has some")
	}
	return acl.Findingf("no-spec", acl.Pos{}, "no spec found: there is no acl.yaml, no file in acl/ and no `specs:` in aclctl.yaml; name one with -f, or start with `aclctl export > acl.yaml`")
}

// gather lists the files of the run, and reports whether the set is among them.
// It is, unless all that is named lies outside it.
func (re *repo) gather() (files []*file, withSet bool) {
	entries := re.set()
	set, named := re.listRun(entries, !re.WithBase)
	files = join(set.files, named.files)
	withSet = len(re.Paths) == 0 || slices.ContainsFunc(files, func(f *file) bool { return f.named && f.inSet })
	for _, e := range re.named() {
		switch {
		case e.path == stdin:
		// What a deleted file declared may have moved into the set.
		case among(e.path, entries), re.WithBase && !exists(e.path):
			withSet = true
		case re.Config == "":
			if keeper := re.keeperOf(e.path); keeper != "" {
				re.errors = append(re.errors, acl.Findingf(CodeOutsideSet, acl.Pos{File: re.shown(e.path)},
					"this belongs to the spec set of %s; pass that file as --config", re.shown(keeper)))
			}
		}
	}
	if re.errors = append(re.errors, named.findings...); withSet {
		re.errors = append(re.errors, set.findings...)
	}
	return slices.DeleteFunc(files, func(f *file) bool {
		if !f.inSet && len(re.rules.Boundaries) > 0 {
			re.errors = append(re.errors, acl.Findingf(CodeOutsideSet, acl.Pos{File: re.nameOf(f)},
				"this spec is outside the spec set, so the boundaries of %s cannot hold for it; move it into the set", re.file))
			return true
		}
		return !f.named && !withSet
	}), withSet
}

func (re *repo) nameOf(f *file) string {
	if f.real == stdin {
		return "<stdin>"
	}
	return re.shown(f.paths[0])
}

// read takes in all files before any is parsed, so that too much is refused at once.
func (re *repo) read(files []*file) (contents [][]byte, ok bool) {
	bytes := &budget{limit: maxBytes}
	contents, ok = make([][]byte, len(files)), true
	tokens := 0
	for i, f := range files {
		var err error
		if f.real == stdin {
			contents[i], err = readAll(re.Stdin, bytes)
		} else {
			contents[i], err = readFile(f.paths[0], bytes)
		}
		pos := acl.Pos{File: re.nameOf(f), Line: 1}
		switch tokens += countTokens(contents[i]); {
		case bytes.spent():
			re.errors = append(re.errors, acl.Findingf("limit", pos, tooManyBytes))
			return nil, false
		case tokens > maxNodes:
			re.errors = append(re.errors, acl.Findingf("limit", pos, tooManyNodes))
			return nil, false
		case err != nil:
			re.errors, ok = append(re.errors, acl.Findingf("unreadable", acl.Pos{File: pos.File}, "cannot read this file: %v", err)), false
		}
	}
	return contents, ok
}

func (re *repo) parse(files []*file) *Set {
	set := &Set{Rules: re.rules, Files: len(files)}
	contents, ok := re.read(files)
	if !ok {
		return set
	}
	fences := re.fences()
	nodes := &budget{limit: maxNodes}
	parsers := make([]*parser, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		p := &parser{reader: reader{file: re.nameOf(f), variables: re.variables}, drivers: re.Drivers, bundles: re.bundles, spellings: map[spelling]string{}}
		parsers[i] = p
		group.Go(func() error {
			roots, ok := p.documents(contents[i], nodes)
			if ok && len(roots) == 0 && re.revision == "" {
				p.failAt(1, "empty-file", "the file has no resources, as if it were cut short; delete it, or write a document with `resources: []`")
			}
			common := acl.Declaration{Aside: !f.named, Bounds: f.bounds(fences)}
			for _, root := range roots {
				p.document(root, common)
			}
			return nil
		})
	}
	_ = group.Wait()
	if nodes.spent() {
		re.errors = append(re.errors, acl.Findingf("limit", acl.Pos{}, tooManyNodes))
		return set
	}
	parts := make([][]acl.Declaration, len(files))
	for i, p := range parsers {
		parts[i], re.errors = p.declarations, append(re.errors, p.errors...)
		if files[i].named {
			set.Notices = append(set.Notices, p.notices...)
		}
	}
	set.Declarations = slices.Concat(parts...)
	return set
}
