package importer

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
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

var yamlLine = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(?s:(.*))`)

func (y *yamlReader) failf(line int, format string, args ...any) {
	y.errors = append(y.errors, acl.Findingf("import", acl.Pos{File: y.file, Line: line}, format, args...))
}

// fail reports the library's error, at its own line if it names one.
func (y *yamlReader) fail(line int, err error) {
	messages := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = several.Errors
	}
	for _, message := range messages {
		parts := yamlLine.FindStringSubmatch(message)
		if own, err := strconv.Atoi(parts[1]); err == nil {
			line = own
		}
		y.failf(line, "%s; correct the YAML", parts[2])
	}
}

// document reads the one document that is not empty.
func (y *yamlReader) document(text []byte) *yaml.Node {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			y.fail(0, err)
			return nil
		case resolved(document.Content[0]) == nil:
		case root != nil:
			y.failf(document.Line, "a second YAML document starts here; import one at a time")
			return nil
		default:
			root = document.Content[0]
		}
	}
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

func (y *yamlReader) shaped(n *yaml.Node, kind yaml.Kind, want string) *yaml.Node {
	if n = resolved(n); n != nil && n.Kind != kind {
		y.failf(n.Line, "expected %s", want)
		return nil
	}
	return n
}

// fields reads a mapping, with its merge keys, in the order of its keys.
func (y *yamlReader) fields(n *yaml.Node) []field {
	if n = y.shaped(n, yaml.MappingNode, "keys with values, as in `name: …`"); n == nil {
		return nil
	}
	var values map[string]yaml.Node
	if err := n.Decode(&values); err != nil {
		y.fail(n.Line, err)
		return nil
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		if lines[pair[0].Value] = pair[0].Line; resolved(pair[0]) == nil {
			y.failf(pair[0].Line, "YAML reads this key as null; put it in quotes")
		}
	}
	var fields []field
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		fields = append(fields, field{key, cmp.Or(lines[key], value.Line), &value})
	}
	return fields
}

func (y *yamlReader) items(n *yaml.Node) []*yaml.Node {
	if n = y.shaped(n, yaml.SequenceNode, "a list, with `- ` before each item"); n == nil {
		return nil
	}
	return n.Content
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
