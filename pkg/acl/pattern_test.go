package acl_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"aclctl/pkg/acl"
)

func TestAWildcardStaysInsideOnePart(t *testing.T) {
	dotted := &acl.Kind{Split: func(name string) []string { return strings.Split(name, ".") }}
	for _, c := range []struct {
		kind          *acl.Kind
		pattern, name string
		want          bool
	}{
		{dotted, "a.*", "a.b", true},
		{dotted, "a.*", "a.b.c", false},
		{dotted, `a.\*`, "a.b", false},
		{dotted, `a.\*`, "a.*", true},
		{&acl.Kind{}, "a*", "a.b/c", true},
		{&acl.Kind{}, "A*", "ab", false},
		{&acl.Kind{IgnoreCase: true}, "A*", "ab", true},
	} {
		if got := c.kind.Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func FuzzGlob(f *testing.F) {
	f.Add(`a*b\*`, "aab*")
	f.Add(`\\*`, `\*`)
	f.Add("*a*a", "aba")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if escaped := acl.Escape(text); !acl.Glob(escaped, text) || acl.HasWildcard(escaped) || acl.Unescape(escaped) != text {
			t.Fatalf("%q does not survive escaping", text)
		}
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) || len(pattern) > 100 {
			return
		}
		expression := strings.NewReplacer(`\\\*`, `\*`, `\*`, ".*", `\\`, `\\`).Replace(regexp.QuoteMeta(pattern))
		if want := regexp.MustCompile("(?s)^" + expression + "$").MatchString(text); acl.Glob(pattern, text) != want {
			t.Fatalf("Glob(%q, %q) is not %v", pattern, text, want)
		}
	})
}
