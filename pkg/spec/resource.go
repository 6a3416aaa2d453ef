package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

func (p *parser) resource(n *yaml.Node, driver *acl.Driver, d acl.Declaration) {
	if isNull(n) {
		p.fail(n, "no-value", "this resource is empty; complete it, or remove its `-`")
		return
	}
	rec, ok := p.record(n, "a resource, as in `- KIND: NAME`")
	if !ok {
		return
	}
	kind, named := p.kind(rec, driver)
	if kind == nil {
		return
	}
	d.Pos = p.pos(named.key)
	spelt := p.allowKeys(rec, kind, named.key.Value)
	d.Selector, ok = p.selector(rec, kind, named)
	if ok {
		d.Except = p.exceptions(rec, d.Selector)
	}
	d.Optional, d.KeepCaller = rec.flag("optional"), rec.flag("keep_caller")
	if mode, pos := p.mode(rec); mode != "" {
		d.Mode, d.ModePos = mode, pos
	}
	_, owned := rec.find("owner")
	if owned && kind.Ownership != acl.NoOwner {
		d.Owner, d.OwnerPos = p.owner(rec, kind)
	}

	before := len(p.declarations)
	for _, list := range kind.Lists {
		if _, declared := rec.find(list.Key); declared {
			d.List = list
			d.Grants = p.grants(rec, kind, list)
			p.declarations = append(p.declarations, d)
		}
	}
	switch {
	case len(p.declarations) > before:
	case owned:
		d.List, d.OwnerOnly = kind.Lists[0], true
		p.declarations = append(p.declarations, d)
	case spelt:
		list := kind.Lists[0]
		p.fail(named.key, "declares-nothing", "this %s declares nothing; add `%s:`, or write `%s: %s` for none", kind.Name, list.Key, list.Key, emptyOf(list))
	}
	if !ok {
		p.declarations = p.declarations[:before]
	}
}

// keysOf lists what a resource of a kind can have beside its name.
func keysOf(kind *acl.Kind) []string {
	keys := append(make([]string, 0, 8), "except", "optional", "mode")
	for _, list := range kind.Lists {
		keys = append(keys, list.Key)
	}
	if kind.Ownership != acl.NoOwner {
		keys = append(keys, "owner")
	}
	if kind.Lists[0].Shape == acl.Ranked {
		keys = append(keys, "keep_caller")
	}
	if len(kind.Types) > 0 {
		keys = append(keys, "type")
	}
	return keys
}

func (p *parser) allowKeys(rec record, kind *acl.Kind, named string) bool {
	keys := append(keysOf(kind), named)
	if at, ok := rec.find("owner"); ok && kind.Ownership == acl.NoOwner {
		p.fail(at.key, "unknown-key", "a %s has no owner that aclctl can set; remove `owner:`", kind.Name)
		rec.pairs = slices.DeleteFunc(slices.Clone(rec.pairs), func(other pair) bool { return other == at })
	}
	return rec.allow(keys...)
}

// declarable lists the kinds that can be resources.
func declarable(driver *acl.Driver) []*acl.Kind {
	return slices.DeleteFunc(slices.Clone(driver.Kinds), func(k *acl.Kind) bool { return len(k.Lists) == 0 })
}

// kind finds the one key that names the resource.
func (p *parser) kind(rec record, driver *acl.Driver) (kind *acl.Kind, named pair) {
	for _, at := range rec.pairs {
		switch k := driver.Kind(at.key.Value); {
		case k == nil || len(k.Lists) == 0:
		case kind != nil:
			p.fail(at.key, "two-kinds", "this resource names a %s and a %s (%s); write the full name under one kind, or start a new resource with `- `", k.Name, kind.Name, p.pos(named.key))
			return nil, named
		default:
			kind, named = k, at
		}
	}
	if kind == nil {
		p.failKind(rec, driver)
	}
	return kind, named
}

func (p *parser) failKind(rec record, driver *acl.Driver) {
	var names, keys []string
	for _, k := range declarable(driver) {
		names, keys = append(names, k.Name), append(keys, keysOf(k)...)
	}
	i := slices.IndexFunc(rec.pairs, func(at pair) bool { return !slices.Contains(keys, at.key.Value) })
	if i < 0 {
		p.fail(rec.node, "unknown-kind", "this resource names no object; start it with KIND: NAME, or remove a stray `- `")
		return
	}
	key := rec.pairs[i].key
	if !p.visible(key) {
		return
	}
	mend := Suggest(key.Value, names)
	if driver.Kind(key.Value) != nil {
		mend = "here it can only be named in what a " + names[0] + " holds"
	} else if other := slices.IndexFunc(p.drivers, func(d *acl.Driver) bool { return d.Kind(key.Value) != nil }); other >= 0 {
		mend = "it belongs in a document with `backend: " + p.drivers[other].Name + "`"
	}
	p.fail(key, "unknown-kind", "unknown kind %q for %s; %s", key.Value, driver.Name, mend)
}

func (p *parser) selector(rec record, kind *acl.Kind, named pair) (s acl.Selector, ok bool) {
	s.Kind = kind
	if len(kind.Types) > 0 {
		s.Type = rec.word("type", kind.Types)
	}
	switch {
	case !p.has(named, "its name"):
		return s, false
	case named.value.Kind == yaml.SequenceNode:
		p.fail(named.value, "shape", "a resource names one %s or one wildcard; write a resource for each, and share the rest with an anchor", kind.Name)
		return s, false
	case named.value.Kind == yaml.MappingNode && !kind.ByID:
		p.fail(named.value, "shape", "a %s goes by its name, not by an id; write `%s: NAME`, with its other keys indented as far as that one", kind.Name, kind.Name)
		return s, false
	case named.value.Kind == yaml.MappingNode:
		s.ID = p.id(named.value)
		return s, s.ID != ""
	}
	s.Name, ok = p.folded(named.value, kind.Fold)
	return s, ok
}

func (p *parser) id(n *yaml.Node) string {
	rec, _ := p.record(n, "{id: …}")
	if !rec.allow("id") {
		return ""
	}
	if len(rec.pairs) == 0 {
		p.fail(n, "no-value", "the id is missing; write a name, or {id: …}")
	}
	if value := rec.value("id", "the id"); value != nil {
		if id, ok := p.folded(value, checkID); ok {
			return id
		}
	}
	return ""
}

func (p *parser) exceptions(rec record, s acl.Selector) []acl.Exception {
	var exceptions []acl.Exception
	for _, n := range rec.list("except") {
		name, ok := p.folded(n, s.Kind.Fold)
		switch {
		case !ok:
		case !s.Wild():
			p.fail(n, "except", "`except` narrows a wildcard, and %s has none; remove it", s)
		case !acl.HasWildcard(name) && !s.Kind.Match(s.Name, acl.Unescape(name)):
			p.fail(n, "except-no-match", "except %q matches nothing under %s, and a typo here would grant access; correct or remove it", name, s)
		default:
			exceptions = append(exceptions, acl.Exception{Name: name, Pos: p.pos(n)})
		}
	}
	return exceptions
}

func (p *parser) owner(rec record, kind *acl.Kind) (string, acl.Pos) {
	n := rec.value("owner", aValue)
	if n == nil {
		return "", acl.Pos{}
	}
	fold := kind.Lists[0].Subject
	if kind.Owner != nil {
		fold = kind.Owner
	}
	if owner, ok := p.folded(n, fold); ok {
		return owner, p.pos(n)
	}
	return "", acl.Pos{}
}

func emptyOf(list *acl.List) string {
	if list.Shape == acl.Ordered || list.OfMembers() {
		return "[]"
	}
	return "{}"
}

// cutPrefix is strings.CutPrefix for raw: and bundle:, in any case.
func cutPrefix(word, prefix string) (string, bool) {
	if len(word) >= len(prefix) && strings.EqualFold(word[:len(prefix)], prefix) {
		return strings.TrimSpace(word[len(prefix):]), true
	}
	return word, false
}
