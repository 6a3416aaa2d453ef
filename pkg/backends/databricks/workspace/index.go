package workspace

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// An index holds objects of one kind, in order of name.
type index struct {
	sorted []acl.Object
	byID   map[string]acl.Object
}

func newIndex(objects []acl.Object) index {
	slices.SortFunc(objects, func(a, b acl.Object) int {
		if a.Name != b.Name {
			return strings.Compare(a.Name, b.Name)
		}
		return strings.Compare(a.ID, b.ID)
	})
	// Pages overlap when objects are created during a listing.
	objects = slices.CompactFunc(objects, func(a, b acl.Object) bool { return a.Name == b.Name && a.ID == b.ID })
	byID := make(map[string]acl.Object, len(objects))
	for i, o := range objects {
		if (i > 0 && objects[i-1].Name == o.Name) || (i+1 < len(objects) && objects[i+1].Name == o.Name) {
			objects[i].SharedName = true
		}
		byID[o.ID] = objects[i]
	}
	return index{objects, byID}
}

// run gives the objects from the first whose name is not below start, for as long as fits holds.
func (x index) run(start string, fits func(name string) bool) []acl.Object {
	from, _ := slices.BinarySearchFunc(x.sorted, start, func(o acl.Object, name string) int { return strings.Compare(o.Name, name) })
	to := from
	for to < len(x.sorted) && fits(x.sorted[to].Name) {
		to++
	}
	return x.sorted[from:to:to]
}

func (x index) named(name string) []acl.Object {
	return x.run(name, func(other string) bool { return other == name })
}

func (x index) prefixed(prefix string) []acl.Object {
	return x.run(prefix, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// matching looks only at the names that start as the pattern does.
func (x index) matching(pattern string, matches func(name string) bool) []acl.Object {
	var found []acl.Object
	for _, o := range x.prefixed(literalPrefix(pattern)) {
		if matches(o.Name) {
			found = append(found, o)
		}
	}
	return found
}

// literalPrefix is text with which every match of the pattern starts.
func literalPrefix(pattern string) string {
	prefix, _, _ := strings.Cut(pattern, "*")
	return strings.TrimSuffix(prefix, `\`)
}
