package acl

import (
	"slices"
	"strings"
)

// A Selector names objects of one kind: by pattern, or by id.
type Selector struct {
	Kind *Kind
	// Name is a folded pattern: `*` is a wildcard, and `\*` a star.
	Name string
	ID   string
	// Type, if set, is one of Kind.Types.
	Type string
	// Fit asks Find for Object.Unfit even where that costs a request. A
	// wildcard always gets it.
	Fit bool
}

func (s Selector) String() string {
	if s.ID != "" {
		return s.Kind.Name + ":{id: " + s.ID + "}"
	}
	return s.Kind.Name + ":" + s.Name
}

// Wild reports whether the selector has a wildcard.
func (s Selector) Wild() bool { return HasWildcard(s.Name) }

// Matches reports whether the selector names o.
func (s Selector) Matches(o Object) bool {
	if o.Backend != s.Kind.Backend || o.Kind != s.Kind.Name || (s.Type != "" && s.Type != o.Type) {
		return false
	}
	if s.ID != "" {
		return s.ID == o.ID
	}
	return s.Kind.Match(s.Name, o.Name)
}

// Escape turns a name into the pattern that matches only it.
func Escape(name string) string { return strings.ReplaceAll(name, "*", `\*`) }

// Unescape gives the name that a pattern without a wildcard matches.
func Unescape(pattern string) string { return strings.ReplaceAll(pattern, `\*`, "*") }

// HasWildcard reports whether a pattern has a star that is not escaped.
func HasWildcard(pattern string) bool {
	return strings.Count(pattern, "*") > strings.Count(pattern, `\*`)
}

// Key is the same for two names exactly if the service takes them for one.
func (k *Kind) Key(name string) string {
	if k.IgnoreCase {
		return strings.ToLower(name)
	}
	return name
}

// Cut gives the parts of a name or a pattern, as they are compared.
func (k *Kind) Cut(name string) []string {
	if k.Split == nil {
		return []string{k.Key(name)}
	}
	return k.Split(k.Key(name))
}

// Match reports whether a folded pattern matches a name. A wildcard stays
// inside one part.
func (k *Kind) Match(pattern, name string) bool {
	return slices.EqualFunc(k.Cut(pattern), k.Cut(name), Glob)
}

// Matcher is Match for one pattern and many names.
func (k *Kind) Matcher(pattern string) func(name string) bool {
	parts := k.Cut(pattern)
	return func(name string) bool { return slices.EqualFunc(parts, k.Cut(name), Glob) }
}

// Glob matches one part of a name against one part of a pattern.
func Glob(pattern, text string) bool {
	p, t := 0, 0
	afterStar, resume := -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			afterStar, resume = p, t
			continue
		case strings.HasPrefix(pattern[p:], `\*`):
			if text[t] == '*' {
				p, t = p+2, t+1
				continue
			}
		case p < len(pattern) && pattern[p] == text[t]:
			p, t = p+1, t+1
			continue
		}
		if afterStar < 0 {
			return false
		}
		resume++
		p, t = afterStar, resume
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}
