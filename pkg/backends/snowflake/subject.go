package snowflake

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

// A subject is what privileges are held on: an object, or the future objects
// of a type in a container.
type subject struct {
	typ *objectType
	// in is the container's type for a future grant, and otherwise nil.
	in *objectType
	// name is the object's or the container's.
	name string
}

func (s subject) String() string {
	switch {
	case s.in != nil:
		return "future " + s.typ.plural() + " in " + s.in.word() + " " + s.name
	case s.typ == accountType:
		return s.typ.word()
	}
	return s.typ.family().word() + " " + s.name
}

// named is the type of the object that the name refers to.
func (s subject) named() *objectType {
	if s.in != nil {
		return s.in
	}
	return s.typ.family()
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// cutType takes the longest type that leaves something after it, so that
// "database ROLE" is a database.
func cutType(text string, types map[string]*objectType) (t *objectType, rest string) {
	const longest = 3
	key := ""
	for range longest {
		var word string
		if word, text = cutWord(text); text == "" {
			break
		}
		if key += typeKey(word); types[key] != nil {
			t, rest = types[key], text
		}
		key += " "
	}
	return t, rest
}

// cutSubject reads the words before the name, and leaves the name as it is.
func cutSubject(text string) (subject, error) {
	text = strings.TrimSpace(text)
	first, rest := cutWord(text)
	switch strings.ToLower(first) {
	case "account":
		if rest != "" {
			return subject{}, errors.New("the account takes no name; write just account")
		}
		return subject{typ: accountType}, nil
	case "future":
		return cutFuture(rest)
	case "all":
		return subject{}, errors.New("ON ALL leaves no record to compare with; use a wildcard, as in table DB.SCHEMA.*")
	}
	switch t, name := cutType(text, singulars); t {
	case nil:
		return subject{}, fmt.Errorf("expected an object type and a name, as in warehouse COMPUTE or table DB.SCHEMA.NAME%s", nearestType(first))
	case roleType, databaseRoleType:
		return subject{}, errors.New("holding a role is a membership; list this role under that role's members")
	default:
		return subject{typ: t, name: name}, nil
	}
}

func cutFuture(text string) (subject, error) {
	t, rest := cutType(text, plurals)
	word, rest := cutWord(rest)
	container, name := cutWord(rest)
	in := typeShown(container)
	switch {
	case t == nil || !strings.EqualFold(word, "in") || t.futureKinds[in] == nil:
		return subject{}, errors.New("write a future grant as in future tables in schema DB.SCHEMA, or future schemas in database DB")
	case t.grantedAs != "":
		return subject{}, fmt.Errorf("future %s come under future %s; write that", t.plural(), t.granted().plural())
	case t.noFuture:
		return subject{}, fmt.Errorf("%s take no future grants; use a wildcard over the existing ones", t.plural())
	}
	return subject{typ: t, in: in, name: name}, nil
}

// parseSubject reads a subject without wildcards, as a State holds it.
func parseSubject(text string) (subject, ident.Name, error) {
	s, err := cutSubject(text)
	if err != nil || s.typ == accountType {
		return s, ident.Name{}, err
	}
	name, err := s.named().parse(s.name)
	return s, name, err
}

// foldSubject calls every table and view a table. A wildcard over one sort of
// them keeps that sort as a remark on its name: "table DB.S.* (views only)".
func foldSubject(text string) (string, error) {
	s, err := cutSubject(text)
	if err != nil || s.typ == accountType {
		return accountType.word(), err
	}
	only, narrowed := s.typ, s.typ != s.typ.family()
	if remarked := s.name; s.named() == tableType {
		s.name, only = cutOnly(remarked, s.typ)
		narrowed = narrowed || s.name != remarked
	}
	if s.name, err = s.named().fold(s.name); err != nil {
		return "", err
	}
	if s.in == nil && narrowed && acl.HasWildcard(s.name) {
		s.name += " (" + only.plural() + " only)"
	}
	return s.String(), nil
}

// cutOnly takes foldSubject's remark off a pattern for the given type.
func cutOnly(pattern string, t *objectType) (string, *objectType) {
	rest, ok := strings.CutSuffix(pattern, " only)")
	if at := strings.LastIndex(rest, " ("); ok && at >= 0 {
		if only := plurals[rest[at+len(" ("):]]; only != nil && only.tabular {
			return rest[:at], only
		}
	}
	return pattern, t
}

func target(text string) (*acl.Kind, string) {
	s, err := cutSubject(text)
	switch {
	case err != nil:
		return nil, ""
	case s.in != nil:
		return s.typ.futureKinds[s.in], s.name
	}
	return s.typ.kind, s.name
}
