package acl

import "strings"

// wildcard stands for a pattern's star once its other characters are literal.
const wildcard = "\x00"

func literal(pattern string) string {
	if !strings.Contains(pattern, "*") {
		return pattern
	}
	return strings.NewReplacer(`\*`, "*", "*", wildcard).Replace(pattern)
}

// Contains reports whether the pattern outer matches all that inner does.
func Contains(outer, inner string) bool { return Glob(outer, literal(inner)) }

// Overlap reports whether some text matches both patterns.
func Overlap(a, b string) bool {
	switch {
	case !HasWildcard(a):
		return Contains(b, a)
	case !HasWildcard(b):
		return Contains(a, b)
	}
	// With a star on each side, only what precedes the first and follows the last must agree.
	x, y := strings.Split(literal(a), wildcard), strings.Split(literal(b), wildcard)
	endX, endY := x[len(x)-1], y[len(y)-1]
	return (strings.HasPrefix(x[0], y[0]) || strings.HasPrefix(y[0], x[0])) && (strings.HasSuffix(endX, endY) || strings.HasSuffix(endY, endX))
}
