package export

import (
	"path/filepath"
	"regexp"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

// unportable is what some file system would refuse or misread in a name.
var unportable = regexp.MustCompile(`[^a-z0-9_-]`)

// Files gives a file for each outermost container of dotted names, such as a
// catalog, and one for each other kind.
func (e Estate) Files() map[string][]spec.Document {
	groups := map[string]Estate{}
	for _, r := range e {
		name := filepath.Join(r.service.Driver.Name, fileOf(r.service.Driver, r.Selector)+".yaml")
		groups[name] = append(groups[name], r)
	}
	files := map[string][]spec.Document{}
	for name, group := range groups {
		files[name] = group.Documents()
	}
	return files
}

func fileOf(driver *acl.Driver, s acl.Selector) string {
	for _, outer := range driver.Kinds {
		if outer.Parts != 1 || len(outer.Lists) == 0 {
			continue
		}
		contains := func(k *acl.Kind) bool { return slices.Contains(k.Within, outer.Name) }
		if contains(s.Kind) || (s.Kind == outer && slices.ContainsFunc(driver.Kinds, contains)) {
			name := unportable.ReplaceAllString(s.Kind.Cut(s.Name)[0], "_")
			return outer.Name + "." + name[:min(len(name), 100)]
		}
	}
	return s.Kind.Name
}
