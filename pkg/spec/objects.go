package spec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

var byID = regexp.MustCompile(`^\{\s*id:\s*"?(.*?)"?\s*\}$`)

// ParseObjects reads KIND:NAME, BACKEND/KIND:NAME or KIND:{id: …}. It returns
// one selector for each backend on which the text can name something.
func ParseObjects(drivers acl.Drivers, text string) ([]acl.Selector, error) {
	word, name, ok := strings.Cut(text, ":")
	if !ok {
		return nil, fmt.Errorf("%q names no object; write KIND:NAME, as in catalog:prod", text)
	}
	if backend, kind, ok := strings.Cut(word, "/"); ok {
		driver := drivers.Named(backend)
		if driver == nil {
			return nil, fmt.Errorf("unknown backend %q in %q; %s", backend, text, Suggest(backend, driverNames(drivers)))
		}
		drivers, word = acl.Drivers{driver}, kind
	}
	var selectors []acl.Selector
	var known []string
	var refusal error
	for _, driver := range drivers {
		for _, k := range driver.Kinds {
			known = append(known, k.Name)
		}
		if kind := driver.Kind(plain(word)); kind != nil {
			s, err := selectorOf(kind, strings.TrimLeft(name, " "))
			if refusal = cmp.Or(refusal, err); err == nil {
				selectors = append(selectors, s)
			}
		}
	}
	switch slices.Sort(known); {
	case len(selectors) > 0:
		return selectors, nil
	case refusal != nil:
		return nil, fmt.Errorf("%s: %w", text, refusal)
	}
	return nil, fmt.Errorf("unknown kind %q in %q; %s", word, text, Suggest(word, slices.Compact(known)))
}

func selectorOf(kind *acl.Kind, name string) (s acl.Selector, err error) {
	s.Kind = kind
	switch m := byID.FindStringSubmatch(name); {
	case m == nil:
		s.Name, err = kind.Fold(name)
	case kind.ByID:
		s.ID, err = checkID(m[1])
	default:
		err = fmt.Errorf("a %s goes by its name, not by an id", kind.Name)
	}
	return s, err
}

func checkID(id string) (string, error) {
	if strings.Trim(id, ". ") == "" || strings.Contains(id, "*") {
		return "", errors.New("an id names one object, and takes no wildcard; write the id in full, or use a name")
	}
	return id, nil
}
