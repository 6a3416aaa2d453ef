package ident

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

// anyArgs is the pattern for every overload of a routine.
const anyArgs = "(*)"

const maxNesting = 4

var errArgs = errors.New("cannot read the argument types; write them as in F(NUMBER, VARCHAR), or F() for none")

// synonyms leads from a data type's other names to the one that Snowflake shows.
var synonyms = func() map[string]string {
	index := map[string]string{}
	for name, others := range map[string]string{
		"NUMBER":        "INT,INTEGER,BIGINT,SMALLINT,TINYINT,BYTEINT,DECIMAL,DEC,NUMERIC",
		"FLOAT":         "FLOAT4,FLOAT8,DOUBLE,DOUBLE PRECISION,REAL",
		"VARCHAR":       "STRING,TEXT,CHAR,CHARACTER,NCHAR,NVARCHAR,NVARCHAR2,VARCHAR2,CHAR VARYING,CHARACTER VARYING,NCHAR VARYING",
		"BINARY":        "VARBINARY",
		"TIMESTAMP_NTZ": "TIMESTAMP,DATETIME,TIMESTAMPNTZ,TIMESTAMP WITHOUT TIME ZONE",
		"TIMESTAMP_LTZ": "TIMESTAMPLTZ,TIMESTAMP WITH LOCAL TIME ZONE",
		"TIMESTAMP_TZ":  "TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE",
	} {
		for other := range strings.SplitSeq(others, ",") {
			index[other] = name
		}
	}
	return index
}()

var (
	word       = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)
	vectorArgs = regexp.MustCompile(`^\( *(INT|FLOAT) *, *([0-9]+) *\)$`)
)

// IsWord reports whether text can stand unquoted in a GRANT without changing
// the statement's structure.
func IsWord(text string) bool {
	return word.MatchString(text) && text != "ON" && text != "TO" && text != "FROM"
}

// closing finds the bracket that ends the one that text starts with, and the
// commas directly between them.
func closing(text string) (end int, commas []int) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '(':
			depth++
		case ',':
			if depth == 1 {
				commas = append(commas, i)
			}
		case ')':
			if depth--; depth == 0 {
				return i, commas
			}
		}
	}
	return -1, nil
}

// foldArgs reduces an argument list to its types.
func foldArgs(list string, nesting int) (string, error) {
	end, commas := closing(list)
	if end != len(list)-1 || nesting > maxNesting {
		return "", errArgs
	}
	if strings.TrimSpace(list[1:end]) == "" {
		return "()", nil
	}
	var types []string
	start := 1
	for _, stop := range append(commas, end) {
		t, err := foldType(strings.ToUpper(strings.TrimSpace(list[start:stop])), nesting)
		if err != nil {
			return "", err
		}
		types, start = append(types, t), stop+1
	}
	return "(" + strings.Join(types, ", ") + ")", nil
}

// foldType drops an argument's name and length. The brackets of TABLE and
// VECTOR stay, because they tell overloads apart.
func foldType(arg string, nesting int) (string, error) {
	head, _, _ := strings.Cut(arg, "(")
	words, brackets := strings.Fields(head), arg[len(head):]
	if end, _ := closing(brackets); len(words) == 0 || end != len(brackets)-1 {
		return "", errArgs
	}
	for i := range min(len(words), 3) {
		if name, ok := synonyms[strings.Join(words[i:], " ")]; ok {
			return name, nil
		}
	}
	switch name := words[len(words)-1]; {
	case !IsWord(name) || len(words) > 2:
		return "", errArgs
	case name == "TABLE" && brackets != "":
		columns, err := foldArgs(brackets, nesting+1)
		return name + columns, err
	case name == "VECTOR" && vectorArgs.MatchString(brackets):
		return name + vectorArgs.ReplaceAllString(brackets, "($1, $2)"), nil
	default:
		return name, nil
	}
}

// ParseRoutine reads a function or procedure as SHOW GRANTS spells it. That is
// usually D.S."F(A NUMBER):VARCHAR(9)", with the signature inside the quotes.
func ParseRoutine(shown string) (Name, error) {
	parts, rest, err := scan(shown)
	if err != nil {
		return Name{}, err
	}
	n := stored(parts)
	leaf := &n.Parts[len(parts)-1]
	if rest != "" {
		n.Args, err = Signature(rest)
		return n, errors.Join(err, n.Check())
	}
	// The routine's own name may have brackets too.
	for i := range min(len(*leaf), utf8.UTFMax*maxLength) {
		if args, err := Signature((*leaf)[i:]); err == nil {
			*leaf, n.Args = (*leaf)[:i], args
			return n, n.Check()
		}
	}
	return Name{}, errArgs
}

// Signature gives the argument types of "(A NUMBER):VARCHAR" or of
// "(NUMBER) RETURN VARCHAR".
func Signature(text string) (string, error) {
	if !strings.HasPrefix(text, "(") {
		return "", errArgs
	}
	end, _ := closing(text)
	if rest := text[end+1:]; end < 0 || rest != "" && rest[0] != ':' && !strings.HasPrefix(rest, " RETURN") {
		return "", errArgs
	}
	// Listings put optional arguments in square brackets.
	return foldArgs(noSquareBrackets.Replace(text[:end+1]), 0)
}

var noSquareBrackets = strings.NewReplacer("[", "", "]", "")
