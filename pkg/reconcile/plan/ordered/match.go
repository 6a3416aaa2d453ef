// Package ordered plans lists of rules in which the first match wins.
//
// A rule's identity is its lower-cased text. A call that no rule matches is
// neither allowed nor denied: it is left to a default that the list does not
// show. No function changes its arguments, and results may share their memory.
package ordered

import (
	"iter"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// Default is the outcome of a call that no rule matches.
const Default = "default"

// Decide gives the index of the first rule that matches call, or -1.
func Decide(list acl.State, call string) int {
	call = strings.ToLower(call)
	return slices.IndexFunc(list, func(e acl.Entry) bool { return acl.Glob(key(e), call) })
}

func key(e acl.Entry) string { return strings.ToLower(e.Subject) }

func wild(text string) bool { return strings.Contains(text, "*") }

// words spells a rule for a message.
func words(e acl.Entry) string { return `"` + e.Value + " " + e.Subject + `"` }

// An index finds rules without a scan of the literal ones.
type index struct {
	list  acl.State
	keys  []string
	at    map[string]int
	wilds []int
}

func indexOf(list acl.State) index {
	x := index{list: list, keys: make([]string, len(list)), at: make(map[string]int, len(list))}
	for i, e := range list {
		x.keys[i] = key(e)
		if !x.has(x.keys[i]) {
			x.at[x.keys[i]] = i
		}
		if wild(e.Subject) {
			x.wilds = append(x.wilds, i)
		}
	}
	return x
}

func (x index) has(k string) bool {
	_, ok := x.at[k]
	return ok
}

func (x index) get(k string) (acl.Entry, bool) {
	if i, ok := x.at[k]; ok {
		return x.list[i], true
	}
	return acl.Entry{}, false
}

// first gives the first rule that covers a lower-cased call or pattern, or the
// length of the list.
func (x index) first(text string) int {
	found, ok := x.at[text]
	if !ok {
		found = len(x.list)
	}
	for _, i := range x.wilds {
		if i >= found {
			break
		}
		if covers(x.keys[i], text) {
			return i
		}
	}
	return found
}

// verdict takes a result of first.
func (x index) verdict(i int) string {
	if i == len(x.list) {
		return Default
	}
	return x.list[i].Value
}

// overlapping yields, in order, the rules that share a call with a lower-cased
// text that is not itself in the list.
func (x index) overlapping(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if wild(text) {
			for i, k := range x.keys {
				if overlaps(k, text) && !yield(i) {
					return
				}
			}
			return
		}
		for _, i := range x.wilds {
			if covers(x.keys[i], text) && !yield(i) {
				return
			}
		}
	}
}

// covers reports whether a matches all that b does: a's stars may swallow b's.
func covers(a, b string) bool { return acl.Glob(a, b) }

// overlaps reports whether some name matches both. Between two patterns only
// the ends can clash, since each one's stars can take the other's middle.
func overlaps(a, b string) bool {
	if !wild(a) || !wild(b) {
		return covers(a, b) || covers(b, a)
	}
	headA, headB := a[:strings.IndexByte(a, '*')], b[:strings.IndexByte(b, '*')]
	tailA, tailB := a[strings.LastIndexByte(a, '*')+1:], b[strings.LastIndexByte(b, '*')+1:]
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

func lowered(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = strings.ToLower(text)
	}
	return out
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[strings.ToLower(text)] = true
	}
	return set
}

// where keeps the rules whose keys pass.
func (x index) where(pass func(k string) bool) acl.State {
	var out acl.State
	for i, k := range x.keys {
		if pass(k) {
			out = append(out, x.list[i])
		}
	}
	return out
}

// slots gives, for each rule of the list, how many rules of frame stand above it.
func (x index) slots(frame index) map[string]int {
	slots, above := make(map[string]int, len(x.keys)), 0
	for _, k := range x.keys {
		slots[k] = above
		if frame.has(k) {
			above++
		}
	}
	return slots
}

// weave puts each of rules below as many rules of frame as its slot says.
func weave(frame, rules acl.State, slots []int) acl.State {
	gaps := make([]acl.State, len(frame)+1)
	for i, e := range rules {
		gaps[slots[i]] = append(gaps[slots[i]], e)
	}
	out := make(acl.State, 0, len(frame)+len(rules))
	for i, e := range frame {
		out = append(append(out, gaps[i]...), e)
	}
	return append(out, gaps[len(frame)]...)
}
