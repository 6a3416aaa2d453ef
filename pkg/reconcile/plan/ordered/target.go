package ordered

import (
	"fmt"
	"slices"

	"aclctl/pkg/acl"
)

// Exact gives the authoritative target: the declared list, in which a rule that
// exists keeps its live spelling.
func Exact(live, declared acl.State) acl.State {
	raw, settled := indexOf(live), indexOf(Settled(live))
	target := slices.Clone(declared)
	for i, e := range target {
		k := key(e)
		if old, ok := settled.get(k); ok {
			target[i].Subject = old.Subject
		} else if old, ok := raw.get(k); ok {
			target[i].Subject = old.Subject
		}
	}
	return target
}

// Merge gives the additive target. Undeclared rules stay as they are, except
// those whose text is in drop. A declared rule rises only as far as it must to
// keep the declared order and to take effect.
func Merge(live, declared acl.State, drop []string) (target acl.State, notices []string) {
	own, dropped := indexOf(Exact(live, declared)), setOf(drop)
	// What the spec declares is no leftover, even if it looks like one.
	live = slices.Clone(live)
	for i, e := range live {
		if rule, ok := own.get(key(e)); ok && rule.Note == e.Note {
			live[i].Note = ""
		}
	}
	now := indexOf(Settled(live))
	foreign := indexOf(now.where(func(k string) bool { return !own.has(k) && !dropped[k] }))
	standing := now.slots(foreign)

	slots, limit := make([]int, len(own.list)), len(foreign.list)
	masked, overridden := make([]acl.State, limit), make([]acl.State, limit)
	for i, e := range slices.Backward(own.list) {
		was, ok := standing[own.keys[i]]
		if !ok {
			was = len(foreign.list)
		}
		limit = min(limit, was)
		for f := range foreign.overlapping(own.keys[i]) {
			if f >= was || foreign.list[f].Value == e.Value {
				continue
			}
			if covers(foreign.keys[f], own.keys[i]) {
				limit = min(limit, f)
			}
			if f < limit {
				masked[f] = append(masked[f], e)
			} else {
				overridden[f] = append(overridden[f], e)
			}
		}
		slots[i] = limit
	}
	for f, e := range foreign.list {
		if len(masked[f]) > 0 {
			notices = append(notices, fmt.Sprintf("the undeclared rule %s comes first and partly masks %s; declare it, or use authoritative mode", words(e), some(masked[f])))
		}
		if len(overridden[f]) > 0 {
			notices = append(notices, fmt.Sprintf("the undeclared rule %s is overridden by %s, placed above it", words(e), some(overridden[f])))
		}
	}
	return weave(foreign.list, own.list, slots), notices
}

// some names the highest of rules that were gathered from the bottom up.
func some(rules acl.State) string {
	highest := words(rules[len(rules)-1])
	if len(rules) == 1 {
		return highest
	}
	return fmt.Sprintf("%s and %d more", highest, len(rules)-1)
}
