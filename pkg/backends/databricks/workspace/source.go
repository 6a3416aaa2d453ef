package workspace

import (
	"slices"
	"strings"
)

// A source is where access is inherited from. One without an id is all objects
// of its kind, and one without a kind is unknown.
type source struct{ kind, id string }

// parseSource reads "/directories/12", "/directories/" or "/jobs/".
func parseSource(text string) source {
	segment, id, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "/sql"), "/"), "/")
	i := slices.IndexFunc(types, func(t *objectType) bool { return t.segment == segment })
	switch {
	case segment == "" || i < 0:
		return source{}
	case id == "" && types[i].name == kindDirectory:
		id = rootFolderID
	case id == "" && types[i].hasRoot:
		id = rootID
	}
	return source{types[i].name, id}
}

func (s source) String() string {
	switch {
	case s.kind == "":
		return "a parent object"
	case s.id == "" || s.id == rootID:
		return "every " + s.kind
	case s.kind == kindDirectory && s.id == rootFolderID:
		return "directory:/"
	}
	return s.kind + ":{id: " + s.id + "}"
}

func sourcesOf(handle string) []source {
	var sources []source
	for _, text := range slices.Sorted(strings.FieldsSeq(handle)) {
		sources = append(sources, parseSource(text))
	}
	return sources
}

// same takes a Git folder for the directory that it may be reported as.
func (s source) same(o source) bool {
	return s.id == o.id && (s.kind == o.kind || isFolder(s.kind) && isFolder(o.kind))
}
