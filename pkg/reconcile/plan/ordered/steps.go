package ordered

import (
	"slices"

	"aclctl/pkg/acl"
)

// Steps gives a route from live to target, one request a step, on which every
// call always has its old outcome or its new one. Planned again from any of its
// states, the route is the rest of itself. Calls is nil when they are unknown.
//
// If a description changes and no stand-in is provably safe, the route is one
// Describe step, which replaces the whole list.
func Steps(live, target acl.State, calls []string) []acl.Step {
	from, to := indexOf(live), indexOf(slices.Clone(target))
	for i, k := range to.keys {
		if old, ok := from.get(k); ok && old.Note == target[i].Note {
			to.list[i].Subject = old.Subject
		}
	}
	r := route{now: slices.Clone(live)}
	if edits := described(live, target); len(edits) > 0 {
		halfway, ok := interim(from, to, calls)
		if !ok {
			return []acl.Step{{Edits: edits, After: to.list}}
		}
		r.reach(indexOf(halfway))
	}
	r.reach(to)
	return r.steps
}

// Replaces reports whether the route is the one step that replaces the whole list.
func Replaces(live, target acl.State, calls []string) bool {
	if len(described(live, target)) == 0 {
		return false
	}
	_, ok := interim(indexOf(live), indexOf(target), calls)
	return !ok
}

func described(live, target acl.State) []acl.Edit {
	return slices.DeleteFunc(Edits(live, target), func(e acl.Edit) bool { return e.Op != acl.Describe })
}

type route struct {
	now   acl.State
	steps []acl.Step
}

// take never lets an element of an earlier state change, so states share memory.
func (r *route) take(after acl.State, edits ...acl.Edit) {
	r.now = after
	r.steps = append(r.steps, acl.Step{Edits: edits, After: slices.Clip(after)})
}

// reach needs the rules that both lists have to agree on their descriptions.
func (r *route) reach(target index) {
	// An appended rule decides only calls that nothing matched before.
	had := indexOf(r.now)
	for _, e := range target.where(func(k string) bool { return !had.has(k) }) {
		r.take(append(r.now, e), acl.Edit{Op: acl.Add, Entry: e})
	}
	r.flip(target)
	if kept := indexOf(r.now).where(target.has); !slices.Equal(indexOf(kept).keys, target.keys) {
		r.lead(target, len(target.list))
	}
	// From the top down, a delete could expose a leftover that was masked.
	for i, e := range slices.Backward(r.now) {
		if !target.has(key(e)) {
			r.take(append(r.now[:i:i], r.now[i+1:]...), acl.Edit{Op: acl.Remove, Entry: e})
		}
	}
}

// flip changes each verdict where the rule stands, once all that precedes it in
// the target is above it. Whatever it then decides, it decides in the target.
func (r *route) flip(target index) {
	now := indexOf(r.now)
	for i, k := range target.keys {
		old := r.now[now.at[k]].Value
		if old == target.list[i].Value {
			continue
		}
		if slices.ContainsFunc(target.keys[:i], func(above string) bool { return now.at[above] > now.at[k] }) {
			r.lead(target, i)
			now = indexOf(r.now)
		}
		after := slices.Clone(r.now)
		after[now.at[k]] = target.list[i]
		r.take(after, acl.Edit{Op: acl.Change, Entry: target.list[i], From: old})
	}
}

// lead puts the first n rules of the target on top, and keeps the rest in order.
func (r *route) lead(target index, n int) {
	rest := indexOf(r.now).where(func(k string) bool { return !target.has(k) || target.at[k] >= n })
	after := slices.Concat(target.list[:n], rest)
	if moves := Edits(r.now, after); len(moves) > 0 {
		r.take(after, moves...)
	}
}
