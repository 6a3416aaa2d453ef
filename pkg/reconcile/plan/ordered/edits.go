package ordered

import (
	"sort"

	"aclctl/pkg/acl"
)

// Edits lists the differences for people, in the target's order and then the
// removals, with as few moves as explain the new order.
func Edits(live, target acl.State) []acl.Edit {
	from, to := indexOf(live), indexOf(target)
	stays := unmoved(from, to)
	var edits []acl.Edit
	for i, e := range target {
		old, ok := from.get(to.keys[i])
		if !ok {
			edits = append(edits, acl.Edit{Op: acl.Add, Entry: e})
			continue
		}
		e.Subject = old.Subject
		if old.Value != e.Value {
			edits = append(edits, acl.Edit{Op: acl.Change, Entry: e, From: old.Value})
		}
		if old.Note != e.Note {
			edits = append(edits, acl.Edit{Op: acl.Describe, Entry: e, From: old.Note})
		}
		if !stays[from.at[to.keys[i]]] {
			edits = append(edits, acl.Edit{Op: acl.Move, Entry: e})
		}
	}
	for i, e := range live {
		if !to.has(from.keys[i]) {
			edits = append(edits, acl.Edit{Op: acl.Remove, Entry: e})
		}
	}
	return edits
}

// unmoved marks, by place in from, a longest run of rules that both lists have
// in the same order.
func unmoved(from, to index) []bool {
	// ends[n] is the lowest place at which a run of n+1 rules can end.
	var ends []int
	previous := make([]int, len(from.list))
	for _, k := range to.keys {
		at, ok := from.at[k]
		if !ok {
			continue
		}
		n := sort.SearchInts(ends, at)
		previous[at] = -1
		if n > 0 {
			previous[at] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, at)
		}
		ends[n] = at
	}
	stays := make([]bool, len(from.list))
	if len(ends) > 0 {
		for at := ends[len(ends)-1]; at >= 0; at = previous[at] {
			stays[at] = true
		}
	}
	return stays
}
