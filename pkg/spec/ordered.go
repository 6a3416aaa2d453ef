package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

var ruleTerms = []string{"description", "expires", "reason"}

// rules reads an Ordered list.
func (p *parser) rules(nodes []*yaml.Node, list *acl.List) []acl.Grant {
	type place struct {
		entry int
		pos   acl.Pos
	}
	grants := make([]acl.Grant, 0, len(nodes))
	seen := make(map[string]place, len(nodes))
	keys := slices.Concat(list.Values, ruleTerms)
	for i, n := range nodes {
		g, ok := p.rule(n, list, keys)
		if !ok {
			continue
		}
		rule := strings.ToLower(g.Subject)
		if first, repeated := seen[rule]; repeated {
			p.failAt(g.Pos.Line, "duplicate", "duplicate rule %q in entries %d and %d, the first at %s; a role holds each rule once, so remove one", g.Subject, first.entry, i+1, first.pos)
			continue
		}
		seen[rule], grants = place{i + 1, g.Pos}, append(grants, g)
	}
	return grants
}

func (p *parser) rule(n *yaml.Node, list *acl.List, keys []string) (g acl.Grant, ok bool) {
	const shape = "a rule, as in `- allow: listZones` or `- deny: \"*\"`"
	rec, ok := p.record(n, shape)
	if !ok {
		return g, false
	}
	spelt := rec.allow(keys...)
	var verdict pair
	for _, at := range rec.pairs {
		switch {
		case !slices.Contains(list.Values, at.key.Value):
		case verdict.key != nil:
			p.fail(at.key, "shape", "a rule either allows or denies; start a new rule with `- `")
		default:
			verdict = at
		}
	}
	if verdict.key == nil {
		if spelt {
			p.fail(n, "shape", "expected %s", shape)
		}
		return g, false
	}
	g = p.terms(rec, acl.Grant{Entry: acl.Entry{Value: verdict.key.Value, Note: rec.remark("description")}, Pos: p.pos(verdict.key)})
	if list.Note != nil {
		if err := list.Note(g.Note); err != nil {
			p.fail(n, "invalid", "%v", err)
		}
	}
	if !p.has(verdict, `an API name, or "*" in quotes`) {
		return g, false
	}
	g.Subject, ok = p.folded(verdict.value, list.Subject)
	return g, ok
}
