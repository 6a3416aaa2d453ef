package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

// A reader takes the YAML nodes of one file apart, and gathers every mistake.
type reader struct {
	file      string
	variables variables

	errors, notices acl.Findings
}

func (r *reader) pos(n *yaml.Node) acl.Pos { return acl.Pos{File: r.file, Line: n.Line} }

func (r *reader) fail(n *yaml.Node, code, format string, args ...any) {
	r.failAt(n.Line, code, format, args...)
}

func (r *reader) failAt(line int, code, format string, args ...any) {
	r.errors = append(r.errors, acl.Findingf(code, acl.Pos{File: r.file, Line: line}, format, args...))
}

// follow gives the node that an alias stands for.
func follow(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func isQuoted(n *yaml.Node) bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

// isEmpty reports whether n is {} or [].
func isEmpty(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode && len(n.Content) == 0 }

// A pair is one key of a mapping, with its value.
type pair struct{ key, value *yaml.Node }

// pairs lists a mapping, with what its merge keys bring and it does not
// override. Shape shows in an error what should stand there.
func (r *reader) pairs(n *yaml.Node, shape string) []pair {
	if n = follow(n); n.Kind != yaml.MappingNode {
		if !isEmpty(n) {
			r.fail(n, "shape", "expected %s", shape)
		}
		return nil
	}
	own := make([]pair, 0, len(n.Content)/2)
	var merged []pair
	for i := 0; i < len(n.Content); i += 2 {
		switch p := (pair{follow(n.Content[i]), follow(n.Content[i+1])}); {
		case p.key.Kind != yaml.ScalarNode:
			r.fail(p.key, "shape", "a key must be text; expected %s", shape)
		case p.key.Tag != "!!merge":
			own = append(own, p)
		case r.has(p, "*anchor"):
			for _, source := range items(p.value) {
				merged = withOthers(merged, r.pairs(source, shape))
			}
		}
	}
	return withOthers(own, merged)
}

// withOthers adds to first the pairs whose keys it does not have.
func withOthers(first, others []pair) []pair {
	if len(others) == 0 {
		return first
	}
	taken := map[string]bool{}
	for _, p := range first {
		taken[p.key.Value] = true
	}
	return append(first, slices.DeleteFunc(others, func(p pair) bool { return taken[p.key.Value] })...)
}

// has refuses a key without a value, which is how a truncated file ends.
func (r *reader) has(p pair, empty string) bool {
	switch {
	case !isNull(p.value):
		return true
	case p.value.Value == "" && strings.Contains(p.key.Value, ":") && !strings.Contains(p.key.Value, " "):
		r.fail(p.key, "no-value", "%q has no value; put a space after a colon that ends a key, or write %s", p.key.Value, empty)
	default:
		r.fail(p.key, "no-value", "%q has no value; write %s", p.key.Value, empty)
	}
	return false
}

// items lists a sequence, in which an alias of a list stands for its items.
// Anything else is a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if n = follow(n); n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	if !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Alias != nil }) {
		return n.Content
	}
	var all []*yaml.Node
	for _, item := range n.Content {
		if item.Alias != nil {
			all = append(all, items(item)...)
		} else {
			all = append(all, item)
		}
	}
	return all
}

// A record is a mapping whose keys are aclctl's own words.
type record struct {
	*reader
	node  *yaml.Node
	pairs []pair
}

func (r *reader) record(n *yaml.Node, shape string) (record, bool) {
	before := len(r.errors)
	rec := record{reader: r, node: follow(n)}
	pairs := r.pairs(n, shape)
	// No record has so many keys, and the search for repeats is quadratic.
	const most = 1000
	for _, p := range pairs[:min(len(pairs), most)] {
		if first, ok := rec.find(p.key.Value); ok {
			r.fail(p.key, "duplicate", "duplicate key %q, also at %s; remove one, or look for a missing `- ` or `---` between them", p.key.Value, r.pos(first.key))
			continue
		}
		rec.pairs = append(rec.pairs, p)
	}
	if len(pairs) > most {
		r.fail(n, "shape", "expected %s", shape)
	}
	return rec, len(rec.pairs) > 0 || len(r.errors) == before
}

func (rec record) find(key string) (pair, bool) {
	for _, p := range rec.pairs {
		if p.key.Value == key {
			return p, true
		}
	}
	return pair{}, false
}

// allow refuses other keys than these, and reports whether there are none.
func (rec record) allow(keys ...string) bool {
	before := len(rec.errors)
	for _, p := range rec.pairs {
		if !slices.Contains(keys, p.key.Value) && rec.visible(p.key) {
			rec.fail(p.key, "unknown-key", "unknown key %q; %s", p.key.Value, Suggest(p.key.Value, keys))
		}
	}
	return len(rec.errors) == before
}

// withoutAnchors drops the x- keys, which are there to hold anchors.
func (rec record) withoutAnchors() record {
	rec.pairs = slices.DeleteFunc(rec.pairs, func(p pair) bool { return strings.HasPrefix(p.key.Value, "x-") })
	return rec
}

// value gives a key's value, or nil if the key is absent or has none.
func (rec record) value(key, empty string) *yaml.Node {
	if p, ok := rec.find(key); ok && rec.has(p, empty) {
		return p.value
	}
	return nil
}

// list gives the items under a key.
func (rec record) list(key string) []*yaml.Node {
	if n := rec.value(key, "[] for none"); n != nil && !isEmpty(n) {
		return items(n)
	}
	return nil
}

// mapping gives the pairs under a key. Those of a repeated key are left out.
func (rec record) mapping(key, shape string) []pair {
	n := rec.value(key, "{} for none")
	if n == nil {
		return nil
	}
	return rec.distinct(n, shape)
}

// distinct is pairs for a mapping in which a repeated key is an error.
func (r *reader) distinct(n *yaml.Node, shape string) []pair {
	seen := map[string]*yaml.Node{}
	return slices.DeleteFunc(r.pairs(n, shape), func(p pair) bool {
		first, repeated := seen[p.key.Value]
		if repeated {
			r.fail(p.key, "duplicate", "duplicate key %q, also at %s; remove one", p.key.Value, r.pos(first))
		}
		seen[p.key.Value] = p.key
		return repeated
	})
}
