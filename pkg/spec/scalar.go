package spec

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// aValue is the mend for a key that takes text and has none.
const aValue = "one, or remove the key"

// prose gives a scalar as it was typed, with its variables filled in.
func (r *reader) prose(n *yaml.Node) (string, bool) {
	switch {
	case n.Kind == yaml.MappingNode:
		r.fail(n, "shape", "expected one name or word, not a mapping; if a colon is part of it, put no space after the colon, or put it in quotes")
		return "", false
	case n.Kind != yaml.ScalarNode:
		r.fail(n, "shape", "expected one name or word, not a list")
		return "", false
	case n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str":
		r.fail(n, "shape", "YAML reads %s as a tag; put a name that starts with ! in quotes", n.Tag)
		return "", false
	}
	text, err := r.variables.expand(n.Value)
	if err != nil {
		r.fail(n, codeVariable, "%v", err)
	}
	return text, err == nil
}

// text is prose for a name or a word, which is never empty.
func (r *reader) text(n *yaml.Node) (string, bool) {
	text, ok := r.prose(n)
	if ok && strings.TrimSpace(text) == "" {
		r.fail(n, "no-value", "a name or a word is missing here; write it, or remove the item")
		return "", false
	}
	return text, ok && r.visible(n)
}

// visible refuses what a word processor or a web page leaves in pasted text.
// It would make another name than the one that a reviewer sees.
func (r *reader) visible(n *yaml.Node) bool {
	if isQuoted(n) {
		return true
	}
	for i, c := range n.Value {
		switch {
		case c < unicode.MaxASCII && c != '\n':
		case i == 0 && strings.ContainsRune("“‘„", c):
			r.fail(n, "pasted-text", "%s starts with a typographic quote; use straight quotes", n.Value)
			return false
		case !unicode.IsPrint(c):
			r.fail(n, "pasted-text", "%q has the invisible character %U; retype it, or put it in quotes if that is meant", n.Value, c)
			return false
		}
	}
	return true
}

// folded is text in a service's spelling.
func (r *reader) folded(n *yaml.Node, fold func(string) (string, error)) (string, bool) {
	text, ok := r.text(n)
	if !ok {
		return "", false
	}
	text, err := fold(text)
	if err != nil {
		r.fail(n, "invalid", "%v", err)
	}
	return text, err == nil
}

// oneOf reads one of a few words, whatever its case and separator.
func (r *reader) oneOf(n *yaml.Node, what string, words []string) string {
	text, ok := r.text(n)
	if !ok {
		return ""
	}
	if i := slices.IndexFunc(words, func(word string) bool { return plain(word) == plain(text) }); i >= 0 {
		return words[i]
	}
	r.fail(n, "unknown-word", "unknown %s %q; %s", what, text, Suggest(text, words))
	return ""
}

// word gives the one of words that stands under a key, or "".
func (rec record) word(key string, words []string) string {
	if n := rec.value(key, aValue); n != nil {
		return rec.oneOf(n, key, words)
	}
	return ""
}

// remark gives the free text under a key, or "".
func (rec record) remark(key string) (text string) {
	if n := rec.value(key, aValue); n != nil {
		text, _ = rec.prose(n)
	}
	return text
}

func (rec record) flag(key string) (set bool) {
	if n := rec.value(key, "true or false"); n != nil {
		text, ok := rec.text(n)
		if ok && (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).Decode(&set) != nil {
			rec.fail(n, "invalid", "%s is %q; write true or false", key, text)
		}
	}
	return set
}

// current reports whether this release reads the record's format version.
func (rec record) current() bool {
	if _, ok := rec.find("version"); !ok {
		rec.fail(rec.node, "version", "the format version is missing; add `version: %d` at the top", Version)
		return true
	}
	n := rec.value("version", strconv.Itoa(Version))
	if n == nil || n.Value == strconv.Itoa(Version) {
		return true
	}
	if v, err := strconv.Atoi(n.Value); err == nil && v > Version {
		rec.fail(n, "version", "format version %d is newer than this aclctl, which reads version %d; upgrade aclctl", v, Version)
		return false
	}
	rec.fail(n, "version", "unknown format version %q; write `version: %d`", n.Value, Version)
	return true
}
