package importer

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

// A yamlReader takes a document apart, and gathers all that has the wrong shape.
// A node that is absent or null reads as empty.
type yamlReader struct {
	file   string
	errors acl.Findings
}

// A field is a key with its value.
type field struct {
	key   string
	line  int
	value *yaml.Node
}

func (y *yamlReader) failf(line int, format string, args ...any) {
	y.errors = append(y.errors, acl.Findingf("import", acl.Pos{File: y.file, Line: line}, format, args...))
}

func resolved(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n == nil || n.ShortTag() == "!!null" {
		return nil
	}
	return n
}

// fields reads a mapping, with its merge keys, in the order of its keys.
func (y *yamlReader) fields(n *yaml.Node) []field {
	if n = resolved(n); n == nil {
		return nil
	}
	pairs, mistakes := spec.Pairs(y.file, n)
	y.errors = append(y.errors, mistakes...)
	fields := make([]field, len(pairs))
	for i, p := range pairs {
		fields[i] = field{p.Key.Value, p.Key.Line, p.Value}
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.key, b.key) })
	return fields
}

func (y *yamlReader) items(n *yaml.Node) []*yaml.Node {
	switch n = resolved(n); {
	case n == nil:
	case n.Kind == yaml.SequenceNode:
		return n.Content
	default:
		y.failf(n.Line, "expected a list, with `- ` before each item")
	}
	return nil
}

// names reads a list of names. Each is the key of a field without a value.
func (y *yamlReader) names(n *yaml.Node) []field {
	var names []field
	for _, item := range y.items(n) {
		if name := resolved(item); name == nil || name.Kind != yaml.ScalarNode || strings.TrimSpace(name.Value) == "" {
			y.failf(item.Line, "expected a name")
		} else {
			names = append(names, field{key: name.Value, line: item.Line})
		}
	}
	return names
}

// flag takes yes and no too, as the YAML of Python does.
func (y *yamlReader) flag(f field) (on bool) {
	if f.value.Decode(&on) != nil {
		y.failf(f.line, "%s is yes or no", f.key)
	}
	return on
}
