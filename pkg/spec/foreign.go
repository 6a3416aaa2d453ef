package spec

import (
	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

// ParseYAML reads another tool's file as a spec is read: with the same
// encodings, limits and advice. It leaves out empty documents.
func ParseYAML(file string, content []byte) ([]*yaml.Node, error) {
	r, nodes := &reader{file: file}, &budget{limit: maxNodes}
	roots, _ := r.documents(content, nodes)
	if nodes.spent() {
		r.failAt(1, "limit", tooManyNodes)
	}
	return roots, r.errors.Err()
}

// A Pair is one key of a mapping, with its value.
type Pair struct{ Key, Value *yaml.Node }

// Pairs lists a mapping from ParseYAML, with what its merge keys bring.
func Pairs(file string, n *yaml.Node) (pairs []Pair, mistakes acl.Findings) {
	r := &reader{file: file}
	for _, p := range r.distinct(n, "keys with values, as in `name: …`") {
		pairs = append(pairs, Pair{p.key, p.value})
	}
	return pairs, r.errors
}
