package spec

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"aclctl/pkg/acl"
)

// Write prints documents as a spec that loads back to the same declarations.
func Write(out io.Writer, documents []Document) error {
	w := writer{bufio.NewWriter(out)}
	for i, d := range documents {
		if i > 0 {
			w.line("---", "")
		}
		w.document(d)
	}
	return w.Flush()
}

// A writer leaves its errors to Flush.
type writer struct{ *bufio.Writer }

func (w writer) line(text, comment string) {
	if comment != "" {
		text += "  # " + oneLine(comment)
	}
	_, _ = w.WriteString(text + "\n")
}

func (w writer) comment(indent, text string) {
	for line := range strings.Lines(text) {
		w.line(strings.TrimRight(indent+"# "+oneLine(line), " "), "")
	}
}

// field leaves out a key whose value is empty.
func (w writer) field(indent, key, value string) {
	if value != "" {
		w.line(indent+key+": "+quote(value), "")
	}
}

func (w writer) document(d Document) {
	w.comment("", d.Comment)
	w.line(fmt.Sprintf("version: %d", Version), "")
	w.field("", "backend", d.Backend)
	w.field("", "profile", d.Profile)
	w.field("", "host", d.Host)
	w.field("", "mode", string(d.Mode))
	if len(d.Resources) == 0 {
		w.line("resources: []", "")
		return
	}
	w.line("resources:", "")
	for _, r := range d.Resources {
		w.resource(r)
	}
}

func (w writer) resource(r Resource) {
	const indent = "    "
	w.comment("  ", r.Comment)
	name := quote(r.Selector.Name)
	if id := r.Selector.ID; id != "" {
		if !number.MatchString(id) {
			id = quote(id)
		}
		name = "{id: " + id + "}"
	}
	w.line("  - "+r.Selector.Kind.Name+": "+name, r.NameComment)
	w.field(indent, "type", r.Selector.Type)
	if len(r.Except) > 0 {
		w.line(indent+"except: "+flow(r.Except), "")
	}
	if r.Optional {
		w.line(indent+"optional: true", "")
	}
	w.field(indent, "mode", string(r.Mode))
	if r.KeepCaller {
		w.line(indent+"keep_caller: true", "")
	}
	if r.Owner != "" {
		w.line(indent+"owner: "+quote(r.Owner), r.OwnerComment)
	}
	for _, e := range r.Lists {
		if len(e.State) == 0 {
			w.line(indent+e.List.Key+": "+emptyOf(e.List), "")
			continue
		}
		w.line(indent+e.List.Key+":", "")
		w.entries(indent+"  ", e)
	}
}

// longestKey is the most that YAML reads as a key without a "?" before it.
const longestKey = 1024

func (w writer) entries(indent string, e Entries) {
	if e.List.Shape == acl.Ordered {
		for _, rule := range e.State {
			w.field(indent+"- ", rule.Value, rule.Subject)
			w.field(indent+"  ", "description", rule.Note)
		}
		return
	}
	for rest := slices.Clone(e.State).Sorted(); len(rest) > 0; {
		subject := rest[0].Subject
		own := rest.Of(subject)
		rest = rest[len(own):]
		switch words := wordsOf(e.List, own); {
		case e.List.OfMembers() && e.Expires[subject] != "":
			w.line(indent+"- {member: "+quote(subject)+", expires: "+e.Expires[subject]+"}", e.Labels[subject])
		case e.List.OfMembers():
			w.line(indent+"- "+quote(subject), e.Labels[subject])
		case len(quote(subject)) > longestKey:
			w.line(indent+"? "+quote(subject)+"\n"+indent+": "+flow(words), e.Labels[subject])
		case e.List.Shape == acl.Ranked && len(words) == 1:
			w.line(indent+quote(subject)+": "+quote(words[0]), e.Labels[subject])
		default:
			w.line(indent+quote(subject)+": "+flow(words), e.Labels[subject])
		}
	}
}

// wordsOf spells one subject's values, less those that another spells out.
func wordsOf(list *acl.List, own acl.State) []string {
	known := list.Known(own[0].Subject)
	var words []string
	for _, e := range own {
		switch {
		case e.Value == "" || slices.ContainsFunc(own, func(other acl.Entry) bool { return spellsOut(list, other, e) }):
		case slices.Contains(known, e.Value):
			words = append(words, e.Value)
		default:
			words = append(words, rawPrefix+e.Value)
		}
	}
	return words
}

func spellsOut(list *acl.List, longer, e acl.Entry) bool {
	needed, ok := list.SpellsOut(longer)
	return ok && needed == e
}

func flow(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var (
	number = regexp.MustCompile(`^[1-9][0-9]*$`)
	// keywords are what some YAML reader takes for a truth value, or for nothing.
	keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// quote writes text so that it reads back the same, as a key or in brackets.
func quote(text string) string {
	text = literal(text)
	switch {
	case isPlain(text):
		return text
	case strings.ContainsAny(text, `"\`) && !strings.ContainsFunc(text, func(r rune) bool { return !printable(r) }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strings.ReplaceAll(strconv.Quote(text), string(unicode.ReplacementChar), `\ufffd`)
}

func isPlain(text string) bool {
	for i, c := range text {
		switch {
		case unicode.IsLetter(c), c == '_', c == '/':
		case i > 0 && strings.ContainsRune("0123456789.@*()$+-: ", c):
		default:
			return false
		}
	}
	return text != "" && !strings.HasSuffix(text, " ") && !strings.Contains(text+" ", ": ") &&
		(len(text) > len("false") || !slices.Contains(keywords, strings.ToLower(text)))
}

// oneLine keeps a comment from ending early, or from moving a cursor.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !printable(r) {
			return ' '
		}
		return r
	}, text)
}

func printable(r rune) bool { return unicode.IsPrint(r) && r != unicode.ReplacementChar }
