package ordered

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A description cannot be edited, and no two rules may have one text. So while
// a rule is deleted and made again, a stand-in of equal meaning holds its place.
const (
	standInNote = "aclctl stand-in for "
	// longestText bounds the text and the description of a stand-in.
	longestText = 255
)

// standsFor gives the text of the rule that e stands in for.
func standsFor(e acl.Entry) (string, bool) {
	text, ok := strings.CutPrefix(e.Note, standInNote)
	ok = ok && len(e.Subject) > len(text) && covers(key(e), strings.ToLower(text)) &&
		strings.EqualFold(strings.ReplaceAll(e.Subject, "*", ""), strings.ReplaceAll(text, "*", ""))
	return text, ok && text != ""
}

// standIns maps the key of each rule that has a stand-in to that stand-in.
func standIns(list acl.State) map[string]acl.Entry {
	found := map[string]acl.Entry{}
	for _, e := range slices.Backward(list) {
		if text, ok := standsFor(e); ok {
			found[strings.ToLower(text)] = e
		}
	}
	return found
}

// Settled resolves the stand-ins of an interrupted run. A rule takes the place
// and the verdict of whichever is higher, itself or its stand-in.
func Settled(live acl.State) acl.State {
	if len(standIns(live)) == 0 {
		return live
	}
	x, seen := indexOf(live), map[string]bool{}
	var out acl.State
	for _, e := range live {
		if text, ok := standsFor(e); ok {
			e.Subject, e.Note = text, ""
			if rule, ok := x.get(key(e)); ok {
				if _, alsoStandIn := standsFor(rule); !alsoStandIn {
					e.Subject, e.Note = rule.Subject, rule.Note
				}
			}
		}
		if !seen[key(e)] {
			seen[key(e)] = true
			out = append(out, e)
		}
	}
	return out
}

// A casting picks the stand-ins of one route.
type casting struct {
	live, target index
	left         map[string]acl.Entry
	taken        map[string]bool
	// names are the known calls and all rule texts, or nil if no call is known.
	names []string
}

// interim gives the target with a stand-in for each rule that must be made
// again, or false if some rule has no safe one.
func interim(live, target index, calls []string) (acl.State, bool) {
	c := casting{live: live, target: target, left: standIns(live.list), taken: map[string]bool{}}
	if len(calls) > 0 {
		c.names = slices.DeleteFunc(slices.Concat(lowered(calls), live.keys, target.keys), wild)
	}
	out := slices.Clone(target.list)
	for i, e := range target.list {
		old, exists := live.get(target.keys[i])
		if exists && old.Note == e.Note {
			continue
		}
		standIn, ok := c.reuse(e)
		if !ok && exists {
			if standIn, ok = c.invent(e); !ok {
				return nil, false
			}
		}
		if ok {
			out[i] = standIn
		}
	}
	return out, true
}

// reuse carries on with the stand-in of an earlier route.
func (c casting) reuse(rule acl.Entry) (acl.Entry, bool) {
	standIn, ok := c.left[key(rule)]
	standIn.Value = rule.Value
	return standIn, ok && !c.target.has(key(standIn)) && c.equivalent(key(standIn), key(rule))
}

// invent doubles a star of a pattern, or puts one inside a literal.
func (c casting) invent(rule acl.Entry) (acl.Entry, bool) {
	text := rule.Subject
	from, to := 1, len(text)
	if wild(text) {
		from = strings.IndexByte(text, '*')
		to = from
	}
	for at := from; at <= to && len(standInNote+text) <= longestText; at++ {
		twin := c.unused(text[:at]+"*", text[at:])
		if k := strings.ToLower(twin); len(twin) <= longestText && c.equivalent(k, key(rule)) {
			c.taken[k] = true
			return acl.Entry{Subject: twin, Value: rule.Value, Note: standInNote + text}, true
		}
	}
	return acl.Entry{}, false
}

// unused adds stars between head and tail until no rule has that text.
func (c casting) unused(head, tail string) string {
	for ; ; head += "*" {
		if k := strings.ToLower(head + tail); !c.live.has(k) && !c.target.has(k) && !c.taken[k] {
			return head + tail
		}
	}
}

// equivalent reports whether a twin, which covers the rule, matches nothing more.
func (c casting) equivalent(twin, rule string) bool {
	if wild(rule) {
		return covers(rule, twin)
	}
	return c.names != nil && !slices.ContainsFunc(c.names, func(name string) bool { return name != rule && covers(twin, name) })
}
