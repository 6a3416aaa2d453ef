package spec

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A fence is a boundary with the absolute paths that it covers. They are in
// lower case, because some file systems do not tell acl/Sales from acl/sales.
type fence struct {
	*acl.Boundary
	path, real string
}

func (re *repo) fences() (fences []fence) {
	for _, b := range re.rules.Boundaries {
		path := resolve(re.root, b.Path)
		fences = append(fences, fence{b, strings.ToLower(path), strings.ToLower(realPath(path))})
	}
	return fences
}

func (fe fence) covers(f *file) bool {
	inside := func(path string) bool {
		path = strings.ToLower(path)
		return under(path, fe.path) || under(path, fe.real)
	}
	return inside(f.real) || slices.ContainsFunc(f.paths, inside)
}

func (f *file) bounds(fences []fence) (bounds []*acl.Boundary) {
	for _, fe := range fences {
		if fe.covers(f) {
			bounds = append(bounds, fe.Boundary)
		}
	}
	return bounds
}

// checkFences reports the boundaries that cover no spec. One inside the set may
// be waiting for its team's first file, but one outside it can never hold.
func (re *repo) checkFences(files []*file) (notices acl.Findings) {
	set := re.set()
	for _, fe := range re.fences() {
		path := resolve(re.root, fe.Path)
		holdsSet := slices.ContainsFunc(set, func(e entry) bool { return under(e.path, path) })
		switch {
		case slices.ContainsFunc(files, fe.covers):
		case len(set) == 0 || holdsSet || among(path, set):
			notices = append(notices, acl.Findingf("boundary-unused", fe.Pos, "no spec lies under %s, so this boundary limits nothing; check its spelling", fe.Path))
		default:
			re.errors = append(re.errors, acl.Findingf("boundary-unused", fe.Pos,
				"%s lies outside the spec set, so this boundary can limit nothing; write the path from the folder of aclctl.yaml, with no / before it", fe.Path))
		}
	}
	return notices
}
