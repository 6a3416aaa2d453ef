package guard

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A place is objects as a spec or a service names them. A spec gives either a
// pattern or an id, and a service gives both.
type place struct {
	kind     *acl.Kind
	name, id string
}

func declared(s acl.Selector) place { return place{s.Kind, s.Name, s.ID} }

func resolved(kind *acl.Kind, o acl.Object) place { return place{kind, acl.Escape(o.Name), o.ID} }

// heldIn gives the object that a Held list's subject names.
func heldIn(list *acl.List, subject string) place {
	kind, name := list.Target(subject)
	return place{kind: kind, name: name}
}

func (p place) String() string {
	if p.name == "" && p.id == "" {
		return p.kind.Name
	}
	return acl.Selector{Kind: p.kind, Name: p.name, ID: p.id}.String()
}

// A relation says how a place lies to a selector and what is beneath it.
type relation int

const (
	outside relation = iota
	// unknown is a name against an id, which only the service can compare.
	unknown
	overlapping
	inside
)

func (p place) within(scope []acl.Selector) relation {
	best := outside
	for _, s := range scope {
		best = max(best, p.relate(s))
	}
	if future := p.kind.Future; future != nil {
		reached := place{kind: future, name: p.name + strings.Repeat(".*", future.Parts-p.kind.Parts)}
		best = max(best, reached.within(scope))
	}
	return best
}

func (p place) relate(s acl.Selector) relation {
	same, beneath := s.Kind.Space() == p.kind.Space(), slices.Contains(p.kind.Within, s.Kind.Name)
	switch {
	case s.Kind.Backend != p.kind.Backend || (!same && !beneath):
		return outside
	case s.ID != "" && p.id != "" && same && s.ID == p.id:
		return inside
	case s.ID != "" && p.id != "":
		return outside
	case s.ID != "" || (p.name == "" && p.id != ""):
		return unknown
	case p.name == "":
		// The service as a whole has no name to compare.
		return inside
	}
	outer, parts := s.Kind.Cut(s.Name), p.kind.Cut(p.name)
	if beneath && len(parts) > len(outer) {
		parts = parts[:len(outer)]
	} else if !same {
		return outside
	}
	switch {
	case slices.EqualFunc(outer, parts, acl.Contains):
		return inside
	case slices.EqualFunc(outer, parts, acl.Overlap):
		return overlapping
	}
	return outside
}

// encloses reports whether something that a selector names can lie beneath the place.
func (p place) encloses(s acl.Selector) bool {
	if s.Kind.Backend != p.kind.Backend || !slices.Contains(s.Kind.Within, p.kind.Name) || p.name == "" || s.Name == "" {
		return false
	}
	outer, parts := p.kind.Cut(p.name), s.Kind.Cut(s.Name)
	return len(outer) < len(parts) && slices.EqualFunc(outer, parts[:len(outer)], acl.Overlap)
}
