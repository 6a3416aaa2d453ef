package unity

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

const maxPart = 255

// describe gives the rules that a spec is checked by.
func (s *securable) describe() *acl.Kind {
	list := &acl.List{Key: listKey, Shape: acl.Set, Values: strings.Fields(s.privileges), Subject: foldPrincipal, Value: s.privilege}
	k := &acl.Kind{
		Backend: driverName, Name: s.kind, Aliases: s.aliases, Fold: s.foldName, Parts: s.parts,
		Within:    []string{catalog.kind, schema.kind}[:s.parts-1],
		Ownership: acl.OwnerField, Lists: []*acl.List{list},
	}
	if s.parts > 1 {
		k.Split = func(name string) []string { return strings.Split(name, ".") }
	}
	switch s {
	case model:
		k.Namespace = function.kind
	case share:
		list.Subject, k.Owner = foldRecipient, foldPrincipal
	}
	return k
}

func (s *securable) foldName(pattern string) (string, error) {
	name := strings.ToLower(pattern)
	switch {
	case s == metastore && name != root.name:
		return "", errors.New("a workspace has one metastore; write `metastore: current`")
	case strings.Trim(name, ". ") == "":
		return "", fmt.Errorf("the %s has no name", s.kind)
	case strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) }):
		return "", fmt.Errorf("%q has a slash or a control character, which no name in Unity Catalog has", pattern)
	case s.parts == 1 && s != catalog:
		return name, nil
	}
	form := []string{"CATALOG", "CATALOG.SCHEMA", "CATALOG.SCHEMA.NAME"}[s.parts-1]
	if strings.Count(name, ".") != s.parts-1 {
		return "", fmt.Errorf("%q is not the name of a %s; write %s (a * stays inside one part)", pattern, s.kind, form)
	}
	for part := range strings.SplitSeq(name, ".") {
		switch {
		case part == "":
			return "", fmt.Errorf("%q has an empty part; write %s", pattern, form)
		case strings.Contains(part, " "):
			return "", fmt.Errorf("%q has a space, which no name of a %s has; write one name for each resource", pattern, s.kind)
		case utf8.RuneCountInString(acl.Unescape(part)) > maxPart:
			return "", fmt.Errorf("a part of the name is longer than %d characters", maxPart)
		}
	}
	return name, nil
}

func upperSnake(word string) string {
	word = strings.ToUpper(word)
	if strings.ContainsFunc(word, unicode.IsSpace) {
		return strings.Join(strings.Fields(word), "_")
	}
	return word
}

func (s *securable) privilege(word string) (string, error) {
	name := upperSnake(word)
	switch modern := s.legacy[name]; {
	case name == "":
		return "", errors.New("the privilege has no name")
	case name == "IS_OWNER" || name == "OWNER" || name == "OWN" || name == "OWNERSHIP":
		return "", fmt.Errorf("%s is not a privilege; name the owner with `owner:`", name)
	case modern != "":
		return "", fmt.Errorf("%s is an old name that Unity Catalog rewrites; write %s", name, modern)
	}
	return name, nil
}

// foldPrincipal drops the type, since the API names every principal by one
// untyped string.
func foldPrincipal(text string) (string, error) {
	folded, err := login.Fold(text)
	if err != nil {
		return "", err
	}
	return foldLive(login.Parse(folded).Name), nil
}

// foldLive spells a name that the service gave. Only a name that itself looks
// prefixed, such as a group called "user:admins", gets a prefix.
func foldLive(name string) string { return login.Infer(name).String() }

func foldRecipient(name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", errors.New("the recipient has no name")
	}
	return strings.ToLower(name), nil
}

// subject spells a grantee that the service gave.
func (s *securable) subject(live string) string {
	if s == share {
		return strings.ToLower(live)
	}
	return foldLive(live)
}

// grantee undoes subject, but for the case of letters.
func (s *securable) grantee(subject string) string {
	if s == share {
		return subject
	}
	return login.Parse(subject).Name
}
