package spec

import (
	"maps"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

const (
	rawPrefix    = "raw:"
	bundlePrefix = "bundle:"
)

// grants reads one list of a resource, in the form that its shape has.
func (p *parser) grants(rec record, kind *acl.Kind, list *acl.List) []acl.Grant {
	switch {
	case list.Shape == acl.Ordered:
		return p.rules(rec.list(list.Key), list)
	case list.OfMembers():
		return p.members(rec.list(list.Key), list)
	}
	n := rec.value(list.Key, "{} for none")
	if n == nil {
		return nil
	}
	shape := "lines of the form `PRINCIPAL: [WHAT, IT, HOLDS]`, without `- ` before them"
	if list.Held() {
		shape = "lines of the form `TYPE NAME: [PRIVILEGE]`, without `- ` before them"
	}
	pairs := p.pairs(n, shape)
	grants := make([]acl.Grant, 0, len(pairs))
	seen := map[string]*yaml.Node{}
	for _, at := range pairs {
		subject, ok := p.subject(at.key, list, seen)
		if p.has(at, "[] if it is to hold nothing") && ok {
			h := holding{parser: p, kind: kind, list: list, subject: subject}
			h.read(at.value, acl.Grant{Entry: acl.Entry{Subject: subject}, Pos: p.pos(at.key)})
			grants = append(grants, h.grants...)
		}
	}
	return grants
}

// subject folds a principal or an object, and refuses one that its block has had.
func (p *parser) subject(n *yaml.Node, list *acl.List, seen map[string]*yaml.Node) (string, bool) {
	subject, ok := p.folded(n, list.Subject)
	if !ok {
		return "", false
	}
	if first, repeated := seen[subject]; repeated {
		p.fail(n, "duplicate", "duplicate %q, also at %s; list it once", n.Value, p.pos(first))
		return "", false
	}
	seen[subject] = n
	return subject, true
}

// terms adds a long form's expires and reason to a grant.
func (p *parser) terms(rec record, g acl.Grant) acl.Grant {
	g.Reason = strings.TrimSpace(rec.remark("reason"))
	if n := rec.value("expires", "a date, or remove the key"); n != nil {
		if date, ok := p.text(n); ok {
			if _, err := time.Parse(time.DateOnly, date); err != nil {
				p.fail(n, "invalid", "expires is %q; write the last day as YYYY-MM-DD", date)
			}
			g.Expires = date
		}
	}
	return g
}

func (p *parser) members(nodes []*yaml.Node, list *acl.List) []acl.Grant {
	var grants []acl.Grant
	seen := map[string]*yaml.Node{}
	for _, n := range nodes {
		g := acl.Grant{Entry: acl.Entry{Value: acl.Member}, Pos: p.pos(n)}
		if n.Kind == yaml.MappingNode {
			rec, _ := p.record(n, "")
			if _, ok := rec.find(acl.Member); !ok {
				p.fail(n, "shape", "expected a member as in user:ANN, with no space after the colon, or {member: user:ANN, expires: YYYY-MM-DD}")
				continue
			}
			rec.allow(acl.Member, "expires", "reason")
			if g, n = p.terms(rec, g), rec.value(acl.Member, "its name"); n == nil {
				continue
			}
		}
		var ok bool
		if g.Subject, ok = p.subject(n, list, seen); ok {
			grants = append(grants, g)
		}
	}
	return grants
}

// A holding gathers what one subject is given.
type holding struct {
	*parser
	kind    *acl.Kind
	list    *acl.List
	subject string
	grants  []acl.Grant
	// named holds where each value stands that was given by its own name.
	named map[string]acl.Pos
}

// valueKey is the key of the values in a list's long form.
func valueKey(list *acl.List) string {
	if list.Shape == acl.Ranked {
		return "level"
	}
	return "privileges"
}

// read takes a value, a long form, or a list of both.
func (h *holding) read(n *yaml.Node, g acl.Grant) {
	if n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
		h.grants = append(h.grants, g)
	}
	for _, item := range items(n) {
		if item.Kind == yaml.MappingNode {
			h.long(item, g)
		} else {
			h.word(item, g)
		}
	}
}

func (h *holding) long(n *yaml.Node, g acl.Grant) {
	rec, _ := h.record(n, "")
	key := valueKey(h.list)
	if _, ok := rec.find("privileges"); ok {
		// The one long form of the other lists also serves for a level.
		key = "privileges"
	}
	spelt := rec.allow(key, "expires", "reason")
	if _, ok := rec.find(key); !ok && spelt {
		h.fail(n, "missing-key", "%q is given nothing; add `%s:`, or write [] if it is to hold nothing", h.subject, key)
	}
	g = h.terms(rec, g)
	values := rec.value(key, "[] if it is to hold nothing")
	if values == nil {
		return
	}
	if values.Kind == yaml.SequenceNode && len(values.Content) == 0 {
		h.grants = append(h.grants, g)
	}
	for _, item := range items(values) {
		h.word(item, g)
	}
}

func (h *holding) word(n *yaml.Node, g acl.Grant) {
	word, ok := h.text(n)
	if !ok {
		return
	}
	// A value that an alias brings from above belongs to the line that uses it.
	g.Pos.Line = max(g.Pos.Line, n.Line)
	if name, ok := cutPrefix(word, bundlePrefix); ok {
		h.bundle(n, name, g)
		return
	}
	value, err := h.spell(h.kind, h.list, h.subject, word)
	if err != nil {
		h.fail(n, "unknown-value", "%v", err)
		return
	}
	if first, repeated := h.named[value]; repeated {
		h.failAt(g.Pos.Line, "duplicate", "duplicate %s for %q, also given at %s; remove one", value, h.subject, first)
		return
	}
	if h.named == nil {
		h.named = map[string]acl.Pos{}
	}
	g.Value, h.named[value] = value, g.Pos
	h.grants = append(h.grants, g)
}

func (h *holding) bundle(n *yaml.Node, name string, g acl.Grant) {
	words, ok := h.bundles[name]
	if !ok {
		h.fail(n, "unknown-bundle", "unknown bundle %q; %s (see `bundles:` in aclctl.yaml)", name, Suggest(name, slices.Sorted(maps.Keys(h.bundles))))
	}
	g.Loose = true
	for _, word := range words {
		var err error
		if g.Value, err = h.spell(h.kind, h.list, h.subject, word); err == nil {
			h.grants = append(h.grants, g)
			continue
		}
		h.notices = append(h.notices, acl.Findingf("not-applicable", g.Pos,
			"skipped %s of the bundle %s, which does not apply to a %s", word, name, holderOf(h.kind, h.list, h.subject).Name))
	}
}
