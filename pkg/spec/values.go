package spec

import (
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A spelling is one word, as it was typed for one kind of object.
type spelling struct {
	kind *acl.Kind
	word string
}

// holderOf gives the kind of the object that a subject's values are held on.
func holderOf(kind *acl.Kind, list *acl.List, subject string) *acl.Kind {
	if list.Held() {
		kind, _ = list.Target(subject)
	}
	return kind
}

// spell checks a privilege or a level, and gives the service's spelling.
func (p *parser) spell(kind *acl.Kind, list *acl.List, subject, word string) (string, error) {
	key := spelling{holderOf(kind, list, subject), word}
	if value, ok := p.spellings[key]; ok {
		return value, nil
	}
	name, raw := cutPrefix(word, rawPrefix)
	if strings.Contains(name, ",") {
		return "", fmt.Errorf("%q is several words in one; put them in brackets, as in [%s]", word, word)
	}
	value, err := list.Value(name)
	if err != nil {
		return "", err
	}
	if known := list.Known(subject); !raw && !slices.Contains(known, value) {
		return "", unknownValue(p.drivers.Named(kind.Backend), key, list, value, known)
	}
	p.spellings[key] = value
	return value, nil
}

func unknownValue(driver *acl.Driver, typed spelling, list *acl.List, value string, known []string) error {
	noun := strings.TrimSuffix(valueKey(list), "s")
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q: a %s takes none", noun, typed.word, typed.kind.Name)
	}
	if nearest(value, known) == "" {
		// A list need not say each privilege again with its grant option.
		known = slices.DeleteFunc(slices.Clone(known), func(v string) bool { _, longer := list.SpellsOut(acl.Entry{Value: v}); return longer })
	}
	mend := Suggest(value, known)
	if slices.Contains(valuesOf(driver), value) {
		return fmt.Errorf("unknown %s %q on a %s, as it is for other kinds; %s", noun, typed.word, typed.kind.Name, mend)
	}
	if !strings.HasSuffix(mend, "?") {
		mend += ", or " + rawPrefix + value + " if it is newer than aclctl"
	}
	return fmt.Errorf("unknown %s %q on a %s; %s", noun, typed.word, typed.kind.Name, mend)
}

// valuesOf lists the privileges and levels of all of a driver's kinds.
func valuesOf(driver *acl.Driver) []string {
	var values []string
	for _, kind := range driver.Kinds {
		values = append(values, kind.Privileges...)
		for _, list := range kind.Lists {
			if list.Shape != acl.Ordered {
				values = append(values, list.Values...)
			}
		}
	}
	return values
}

// checkValue refuses a word of aclctl.yaml that no kind of any service has.
func checkValue(drivers acl.Drivers, word string) error {
	if strings.Contains(word, "*") {
		return fmt.Errorf("the privilege %q has a wildcard; list each privilege or call", word)
	}
	if name, raw := cutPrefix(word, rawPrefix); raw && name != "" {
		return nil
	}
	var all []string
	for _, driver := range drivers {
		values := valuesOf(driver)
		for _, kind := range driver.Kinds {
			for _, list := range kind.Lists {
				if value, err := list.Value(word); err == nil && slices.Contains(values, value) {
					return nil
				}
			}
		}
		all = append(all, values...)
	}
	if plain(word) == "is_owner" {
		return fmt.Errorf("%s is no privilege; in a policy, write %s", word, acl.Owner)
	}
	if best := nearest(word, all); best != "" {
		return fmt.Errorf("unknown privilege %q; did you mean %s?", word, best)
	}
	return fmt.Errorf("unknown privilege %q; correct it, or write %s%s if it is newer than aclctl", word, rawPrefix, word)
}
