package snowflake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

const currentAccount = "current"

// foldSelector is fold for the command line and aclctl.yaml, where a routine
// without argument types stands for every overload.
func (t *objectType) foldSelector(pattern string) (string, error) {
	if t.routine && !strings.HasSuffix(pattern, ")") {
		pattern += "(*)"
	}
	return t.fold(pattern)
}

// fold checks a name or a pattern of the type, and gives its one spelling.
func (t *objectType) fold(pattern string) (string, error) {
	if t.parts == 0 {
		if !slices.Contains([]string{"", "*", currentAccount}, strings.ToLower(pattern)) {
			return "", errors.New("a login reaches one account; write account:" + currentAccount)
		}
		return currentAccount, nil
	}
	folded, name, err := ident.Fold(t.quoteUser(pattern))
	if err != nil {
		return "", err
	}
	if t.routine && name.Args == "" && len(name.Parts) == t.parts && acl.HasWildcard(name.Leaf()) {
		// A pattern without argument types is for every overload.
		name.Args = "(*)"
		folded += name.Args
	}
	return folded, t.checkShape(name)
}

// parse reads a name of the type that is not a pattern.
func (t *objectType) parse(text string) (ident.Name, error) {
	name, err := ident.Parse(t.quoteUser(text))
	if err != nil {
		return name, err
	}
	if acl.HasWildcard(name.Args) {
		return name, errors.New("expected argument types, not a wildcard")
	}
	return name, t.checkShape(name)
}

// quoteUser takes a user's name as typed if it cannot be unquoted, as an email
// address cannot.
func (t *objectType) quoteUser(text string) string {
	text = strings.TrimSpace(text)
	if t.name != "USER" || strings.HasPrefix(text, `"`) || ident.IsBare(strings.ReplaceAll(text, "*", "_")) {
		return text
	}
	return ident.New(text).SQL()
}

func (t *objectType) checkShape(name ident.Name) error {
	switch {
	case len(name.Parts) != t.parts:
		form := []string{"NAME, with double quotes around a name that has a dot", "DATABASE.NAME", "DATABASE.SCHEMA.NAME"}[t.parts-1]
		return fmt.Errorf("the name of this %s has %d parts; write it as %s", t.word(), len(name.Parts), form)
	case t.routine && name.Args == "":
		return fmt.Errorf("a %s is named with its argument types; write NAME(NUMBER, VARCHAR), NAME() for none, or NAME(*) for every overload", t.word())
	case !t.routine && name.Args != "":
		return errors.New("only functions and procedures have argument types; remove the brackets, or put the name in double quotes")
	}
	return nil
}

// nearestType completes an error about a word that is no type.
func nearestType(word string) string {
	const mostEdits, longestWord = 2, 40
	best, fewest := "", mostEdits+1
	for _, t := range securables {
		if d := levenshtein.ComputeDistance(typeKey(word[:min(len(word), longestWord)]), t.word()); d > 0 && d < fewest {
			best, fewest = fmt.Sprintf("; did you mean %s?", t.word()), d
		}
	}
	return best
}

// A principal is a user or a role of either sort.
type principal struct {
	typ  *objectType
	name ident.Name
}

func (p principal) String() string { return p.typ.kind.Name + ":" + p.name.String() }

func (p principal) sql() string { return p.typ.name + " " + p.name.SQL() }

func accountRole(stored string) principal { return principal{roleType, ident.New(stored)} }

func (p principal) is(role string) bool { return p.typ == roleType && p.name.Leaf() == role }

func isPrincipal(t *objectType) bool { return t == userType || t == roleType || t == databaseRoleType }

func parsePrincipal(text string) (principal, error) {
	kind, name, _ := strings.Cut(text, ":")
	t := typeShown(strings.TrimSpace(kind))
	if !isPrincipal(t) {
		return principal{}, errors.New("say what the member is: user:NAME, role:NAME or database_role:DATABASE.NAME")
	}
	if strings.Contains(name, "*") && !strings.Contains(name, `"`) {
		return principal{}, errors.New("members take no wildcard; list each one, and put a name that has a star in double quotes")
	}
	parsed, err := t.parse(name)
	return principal{t, parsed}, err
}

// roleOf reads the role that an object stands for.
func roleOf(o acl.Object) (principal, error) {
	t := typeShown(o.Kind)
	if t != roleType && t != databaseRoleType {
		return principal{}, fmt.Errorf("grants on Snowflake are kept by role, not by %s; name a role or a database_role", o.Kind)
	}
	name, err := t.parse(o.Name)
	return principal{t, name}, err
}

func foldMember(text string) (string, error) {
	p, err := parsePrincipal(text)
	if err != nil {
		return "", err
	}
	return p.String(), nil
}
