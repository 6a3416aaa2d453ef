package importer

import (
	"encoding/json"
	"maps"
	"slices"
)

// attributes are those of a resource instance, or of a block inside one. The
// names vary with the type and the provider's release, so they are read one by
// one. One that is absent or null reads as zero.
type attributes struct {
	values map[string]json.RawMessage
	// misfit is shared with the blocks inside, and names an attribute that has
	// an unexpected type.
	misfit *string
}

func newAttributes(raw json.RawMessage) attributes {
	a := attributes{misfit: new(string)}
	if json.Unmarshal(raw, &a.values) != nil || len(a.values) == 0 {
		*a.misfit = "attributes"
	}
	return a
}

func attribute[T any](a attributes, name string) T {
	var value T
	if raw, ok := a.values[name]; ok && json.Unmarshal(raw, &value) != nil {
		*a.misfit = name
	}
	return value
}

func (a attributes) text(name string) string    { return attribute[string](a, name) }
func (a attributes) texts(name string) []string { return attribute[[]string](a, name) }
func (a attributes) flag(name string) bool      { return attribute[bool](a, name) }

func (a attributes) blocks(name string) []attributes {
	var blocks []attributes
	for _, values := range attribute[[]map[string]json.RawMessage](a, name) {
		blocks = append(blocks, attributes{values, a.misfit})
	}
	return blocks
}

// block reads a block that can come only once.
func (a attributes) block(name string) (attributes, bool) {
	if blocks := a.blocks(name); len(blocks) > 0 {
		return blocks[0], true
	}
	return attributes{misfit: a.misfit}, false
}

// oneOf finds the one attribute among a table's keys that is set.
func oneOf[T any](a attributes, table map[string]T) (name string, ok bool) {
	set := slices.DeleteFunc(slices.Collect(maps.Keys(a.values)), func(name string) bool {
		_, listed := table[name]
		return !listed || a.text(name) == ""
	})
	if len(set) != 1 {
		return "", false
	}
	return set[0], true
}
