package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

var (
	plainID  = regexp.MustCompile(`^\w[\w.-]*$`)
	rawValue = regexp.MustCompile(`^[A-Z][A-Z0-9_. ]*$`)
)

// A draft gathers what a file says about each object, to be merged at the end.
type draft struct {
	drivers acl.Drivers
	claims  []*claim
	notices acl.Findings
}

// A source is one piece of the file: a resource instance, or a line.
type source struct {
	*draft
	pos acl.Pos
	// name is how the file's owner knows the piece.
	name    string
	profile string
	// lost is set once any of it stays out of the spec.
	lost bool
	// withheld keeps all of it out of the spec and out of the notices.
	withheld bool
}

// A claim is what one source says about one list of one object.
type claim struct {
	from     *source
	selector acl.Selector
	// id is the service's own for the object, if the file has it.
	id      string
	list    *acl.List
	mode    acl.Mode
	owner   string
	entries acl.State
	// weakened is set if a loss has cost the claim its mode.
	weakened bool
	// keepsCaller is set if the other tool leaves its own login's entry alone.
	keepsCaller bool
	// modeless marks a claim that only declares the object.
	modeless bool
}

func (s *source) note(code, format string, args ...any) {
	if !s.withheld {
		s.notices = append(s.notices, acl.Findingf(code, s.pos, format, args...).About(s.name))
	}
}

// about gives a source for notices that hold for more than s.
func (s *source) about(name string) *source {
	return &source{draft: s.draft, pos: s.pos, name: name, withheld: s.withheld}
}

// lose lists something that the spec will not say.
func (s *source) lose(format string, args ...any) {
	s.lost = true
	s.note(NotImported, "not imported: "+format, args...)
}

// A target names an object by a pattern, or else by its id.
type target struct{ backend, kind, pattern, id string }

// claim starts a list. If a spec cannot name the object, the claim takes
// entries and reaches no document.
func (s *source) claim(t target, key string, mode acl.Mode) *claim {
	c := &claim{from: s, id: t.id, mode: mode}
	selector, err := s.resolve(t)
	if err != nil {
		s.lose("%v", err)
		return c
	}
	c.selector, c.list = selector, selector.Kind.List(key)
	s.claims = append(s.claims, c)
	return c
}

func (d *draft) resolve(t target) (acl.Selector, error) {
	var kind *acl.Kind
	if driver := d.drivers.Named(t.backend); driver != nil {
		kind = driver.Kind(t.kind)
	}
	if kind == nil {
		return acl.Selector{}, fmt.Errorf("aclctl does not manage access to a %s", t.kind)
	}
	name, err := kind.Fold(t.pattern)
	if err == nil && strings.TrimSpace(name) == "" {
		err = fmt.Errorf("the %s has no name", t.kind)
	}
	switch {
	case err != nil && kind.ByID && plainID.MatchString(t.id):
		return acl.Selector{Kind: kind, ID: t.id}, nil
	case err != nil && t.pattern == "" && t.id != "":
		err = fmt.Errorf("%q is not the id of a %s", t.id, t.kind)
	}
	return acl.Selector{Kind: kind, Name: name}, err
}

// give adds values for one subject.
func (c *claim) give(subject string, values ...string) {
	if c.list == nil {
		return
	}
	folded, err := c.list.Subject(subject)
	if err != nil {
		c.lose("%s: %v", subject, err)
		return
	}
	if len(values) == 0 {
		c.lose("%s has no privileges in the file", subject)
	}
	for _, word := range values {
		value, err := c.list.Value(word)
		if err == nil && !slices.Contains(c.list.Known(folded), value) && !rawValue.MatchString(value) {
			err = errors.New("this is not the name of a privilege")
		}
		if err != nil {
			c.lose("%s for %s: %v", word, folded, err)
			continue
		}
		c.entries = append(c.entries, acl.Entry{Subject: folded, Value: value})
	}
}

// lose leaves an entry out. Any mode but additive would then revoke it.
func (c *claim) lose(format string, args ...any) {
	c.mode, c.weakened = acl.Additive, c.weakened || c.mode != acl.Additive
	c.from.lose(format, args...)
}

// drop leaves all of the claim out.
func (c *claim) drop(format string, args ...any) {
	c.lose(format, args...)
	c.entries, c.owner = nil, ""
}

// silent reports whether nothing of the claim is left to write.
func (c *claim) silent() bool {
	return c.from.withheld || c.from.lost && len(c.entries) == 0 && c.owner == ""
}
