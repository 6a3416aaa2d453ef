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
	case slices.EqualFunc(outer, parts, contains):
		return inside
	case slices.EqualFunc(outer, parts, overlap):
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
	return len(outer) < len(parts) && slices.EqualFunc(outer, parts[:len(outer)], overlap)
}

// wildcard stands for a pattern's star once its other characters are literal.
const wildcard = "\x00"

func literal(pattern string) string {
	if !strings.Contains(pattern, "*") {
		return pattern
	}
	return strings.NewReplacer(`\*`, "*", "*", wildcard).Replace(pattern)
}

// contains reports whether outer matches all that inner does.
func contains(outer, inner string) bool { return acl.Glob(outer, literal(inner)) }

// overlap reports whether some text matches both patterns.
func overlap(a, b string) bool {
	switch {
	case !acl.HasWildcard(a):
		return contains(b, a)
	case !acl.HasWildcard(b):
		return contains(a, b)
	}
	// With a star on each side, only what precedes the first and follows the last must agree.
	x, y := strings.Split(literal(a), wildcard), strings.Split(literal(b), wildcard)
	endX, endY := x[len(x)-1], y[len(y)-1]
	return (strings.HasPrefix(x[0], y[0]) || strings.HasPrefix(y[0], x[0])) && (strings.HasSuffix(endX, endY) || strings.HasSuffix(endY, endX))
}
