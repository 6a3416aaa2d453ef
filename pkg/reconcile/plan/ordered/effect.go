package ordered

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A Shift is a call whose outcome changes. An outcome is acl.Allow, acl.Deny or Default.
type Shift struct{ Call, From, To string }

// Shifts lists the calls whose outcome changes, in the order of calls.
func Shifts(live, target acl.State, calls []string) []Shift {
	return shifts(indexOf(live), indexOf(target), calls)
}

func shifts(from, to index, calls []string) []Shift {
	var found []Shift
	for _, call := range calls {
		k := strings.ToLower(call)
		if was, is := from.verdict(from.first(k)), to.verdict(to.first(k)); was != is {
			found = append(found, Shift{call, was, is})
		}
	}
	return found
}

// Effect reports whether some call may gain access, and whether one may lose
// it. A default may be either verdict, so dropping a deny widens and dropping
// an allow narrows. It goes by the patterns alone, because a service lists only
// the calls that its caller may make.
func Effect(live, target acl.State) (widens, narrows bool) {
	note := func(was, is string) {
		widens = widens || (was != is && (was == acl.Deny || is == acl.Allow))
		narrows = narrows || (was != is && (was == acl.Allow || is == acl.Deny))
	}
	from, to := indexOf(closed(live)), indexOf(closed(target))
	for _, s := range shifts(from, to, slices.DeleteFunc(slices.Concat(from.keys, to.keys), wild)) {
		note(s.From, s.To)
	}
	news := reachable(to, from)
	for _, a := range reachable(from, to) {
		for _, b := range news {
			// A call can pass from a to b unless a higher rule covers one of them.
			if a.verdict == b.verdict || b.coveredThereAt < a.at || a.coveredThereAt < b.at {
				continue
			}
			if overlaps(a.key, b.key) {
				note(a.verdict, b.verdict)
			}
		}
	}
	return widens, narrows
}

// closed spells the default out as a last rule.
func closed(list acl.State) acl.State {
	return append(slices.Clip(list), acl.Entry{Subject: "*", Value: Default})
}

// A pattern is a wildcard rule, with its place here and that of the first rule
// to cover it in the other list.
type pattern struct {
	key, verdict       string
	at, coveredThereAt int
}

func reachable(here, there index) []pattern {
	var found []pattern
	for _, i := range here.wilds {
		if k := here.keys[i]; here.first(k) == i {
			found = append(found, pattern{k, here.verdict(i), i, there.first(k)})
		}
	}
	return found
}
