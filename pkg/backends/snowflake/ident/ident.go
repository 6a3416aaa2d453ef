// Package ident reads and spells Snowflake's names.
package ident

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"aclctl/pkg/acl"
)

const maxLength = 255

// A Name is an object's name as Snowflake stores it.
type Name struct {
	Parts []string
	// Args is a routine's argument types, as in "(NUMBER, VARCHAR)".
	Args string
}

// New makes a name from stored parts.
func New(parts ...string) Name { return Name{Parts: parts} }

// Child names an object inside n.
func (n Name) Child(part string) Name {
	return Name{Parts: append(n.Parts[:len(n.Parts):len(n.Parts)], part)}
}

// Leaf is the last part, with any argument types.
func (n Name) Leaf() string { return n.Parts[len(n.Parts)-1] + n.Args }

// String is the one spelling of a name: as in SQL, quoted only where needed.
func (n Name) String() string { return n.join(spell) }

// SQL quotes every part, so that no name is taken for a keyword.
func (n Name) SQL() string { return n.join(quote) }

func (n Name) join(spell func(string) string) string {
	parts := make([]string, len(n.Parts))
	for i, part := range n.Parts {
		parts[i] = spell(part)
	}
	return strings.Join(parts, ".") + n.Args
}

// Check refuses a name that is unsafe to send or to print.
func (n Name) Check() error {
	for _, part := range n.Parts {
		if err := checkPart(part); err != nil {
			return err
		}
	}
	return nil
}

func checkPart(part string) error {
	switch {
	case part == "":
		return errors.New("a part of the name is empty; remove the stray dot or quotes")
	case !utf8.ValidString(part) || strings.ContainsFunc(part, unicode.IsControl):
		return errors.New("the name has a control character or is not UTF-8; retype it")
	case len(part) > maxLength && utf8.RuneCountInString(acl.Unescape(part)) > maxLength:
		return fmt.Errorf("a part of the name is longer than Snowflake's %d characters", maxLength)
	}
	return nil
}

func quote(part string) string { return `"` + strings.ReplaceAll(part, `"`, `""`) + `"` }

func spell(part string) string {
	if IsBare(part) && part == strings.ToUpper(part) {
		return part
	}
	return quote(part)
}

// IsBare reports whether SQL takes text as one name without quotes.
func IsBare(text string) bool {
	for i := range len(text) {
		if !isLetter(text[i]) && (i == 0 || !isDigit(text[i])) {
			return false
		}
	}
	return text != ""
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c == '$' || '0' <= c && c <= '9' }

// Literal spells text as a string literal.
func Literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

// Unquote reads a grantee's name, which Snowflake quotes or not by release.
func Unquote(text string) string {
	if p, rest, err := scanPart(text); err == nil && p.quoted && rest == "" {
		return p.text
	}
	return text
}

type part struct {
	text   string
	quoted bool
}

// scan reads dotted parts, and returns what follows them.
func scan(text string) ([]part, string, error) {
	parts := make([]part, 0, 3)
	for {
		p, rest, err := scanPart(text)
		if err != nil {
			return nil, "", err
		}
		parts = append(parts, p)
		var more bool
		if text, more = strings.CutPrefix(rest, "."); !more {
			return parts, rest, nil
		}
	}
}

var errNeedsQuotes = errors.New(`a name that has more than letters, digits, _ and $, or starts with a digit, needs SQL's double quotes; in YAML, write '"my-name"'`)

func scanPart(text string) (part, string, error) {
	if strings.HasPrefix(text, `"`) {
		return scanQuoted(text)
	}
	end := 0
	for end < len(text) && (isLetter(text[end]) || text[end] == '*' || end > 0 && isDigit(text[end]) || strings.HasPrefix(text[end:], `\*`)) {
		end++
	}
	if end == 0 && text != "" && text[0] != '.' {
		return part{}, "", errNeedsQuotes
	}
	return part{text: strings.ToUpper(text[:end])}, text[end:], nil
}

func scanQuoted(text string) (part, string, error) {
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], `""`) {
			i++
		} else if text[i] == '"' {
			return part{strings.ReplaceAll(text[1:i], `""`, `"`), true}, text[i+1:], nil
		}
	}
	return part{}, "", errors.New(`a double quote is not closed; close it, and write a quote inside a name as ""`)
}

func stored(parts []part) Name {
	n := Name{Parts: make([]string, len(parts))}
	for i, p := range parts {
		n.Parts[i] = p.text
	}
	return n
}

func parse(text string) ([]part, Name, error) {
	parts, rest, err := scan(strings.TrimSpace(text))
	if err != nil {
		return nil, Name{}, err
	}
	n := stored(parts)
	switch rest = strings.TrimSpace(rest); {
	case rest == anyArgs:
		n.Args = rest
	case strings.HasPrefix(rest, "("):
		if n.Args, err = foldArgs(rest, 0); err != nil {
			return nil, Name{}, err
		}
	case rest != "":
		return nil, Name{}, errNeedsQuotes
	}
	return parts, n, n.Check()
}

// Parse reads a name as SQL does. Stars stay in the parts.
func Parse(text string) (Name, error) {
	_, n, err := parse(text)
	return n, err
}

// Fold is Parse for a pattern, and also gives the pattern's one spelling.
func Fold(pattern string) (string, Name, error) {
	parts, n, err := parse(pattern)
	if err != nil {
		return "", Name{}, err
	}
	spelled := make([]string, len(parts))
	for i, p := range parts {
		if spelled[i] = p.text; p.quoted || strings.Contains(p.text, `\`) {
			spelled[i] = spell(p.text)
		}
	}
	return strings.Join(spelled, ".") + n.Args, n, nil
}

// Split cuts a folded name or pattern into its stored parts. Argument types
// stay with the last part, and a remark after a space is dropped.
func Split(folded string) []string {
	parts, rest, err := scan(folded)
	if err != nil {
		return []string{folded}
	}
	n := stored(parts)
	if strings.HasPrefix(rest, "(") {
		n.Parts[len(n.Parts)-1] += rest
	}
	return n.Parts
}
