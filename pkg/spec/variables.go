package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const codeVariable = "variable"

// variables are those of the chosen environment, never of the process.
type variables struct {
	environment string
	values      map[string]string
	// lacking, if set, says why there are none.
	lacking string
}

// expand fills in each ${name}, once. A $${ is a literal ${.
func (v variables) expand(text string) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return out.String() + text, nil
		}
		if strings.HasSuffix(before, "$") {
			out.WriteString(before + "{")
			text = after
			continue
		}
		name, rest, closed := strings.Cut(after, "}")
		value, known := v.values[name]
		switch {
		case !closed:
			return "", fmt.Errorf("a ${ is not closed; add }, or write $${ for the characters themselves")
		case v.lacking != "":
			return "", fmt.Errorf("${%s} has no value: %s", name, v.lacking)
		case !known:
			return "", fmt.Errorf("the environment %s has no variable %q; %s", v.environment, name, Suggest(name, slices.Sorted(maps.Keys(v.values))))
		}
		out.WriteString(before + value)
		text = rest
	}
}

// literal is the text that expands to the given one.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }
