package workspace

import (
	"encoding/json"
	"strings"
)

// A record is a JSON object whose keys depend on the object type.
type record map[string]json.RawMessage

// text gives the string, number or truth value at a dotted path, or "".
func (r record) text(field string) string {
	key, rest, nested := strings.Cut(field, ".")
	raw := r[key]
	var inner record
	var s string
	switch {
	case len(raw) == 0:
		return ""
	case nested && json.Unmarshal(raw, &inner) == nil:
		return inner.text(rest)
	case nested:
		return ""
	case json.Unmarshal(raw, &s) == nil:
		return s
	}
	// Ids have more digits than a float keeps.
	return string(raw)
}

// records gives the objects in an array, or nil if the key holds anything else.
func (r record) records(key string) []record {
	var items []record
	if json.Unmarshal(r[key], &items) != nil {
		return nil
	}
	return items
}
