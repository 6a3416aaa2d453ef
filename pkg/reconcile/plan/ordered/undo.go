package ordered

import (
	"fmt"
	"slices"

	"aclctl/pkg/acl"
)

// Undo gives the target that takes back what the change from before to after
// did to now, and leaves what others did since. From any state on the route of
// that change, the target is before.
func Undo(before, after, now acl.State) (target acl.State, notices []string) {
	u := undoing{
		before: indexOf(Settled(before)), after: indexOf(Settled(after)), now: indexOf(Settled(now)),
		pending: standIns(now), inherited: standIns(slices.Concat(before, after)), displaced: map[string]bool{},
	}
	kept := indexOf(u.contents())
	u.findMoved()
	target = u.arrange(kept)
	if len(Edits(u.before.list, target)) == 0 {
		target = before
	}
	return target, u.notices
}

type undoing struct {
	before, after, now index
	// pending and inherited are the stand-ins of now, and of the change's two ends.
	pending, inherited map[string]acl.Entry
	// displaced holds the rules that go back to their old places.
	displaced map[string]bool
	notices   []string
}

func (u *undoing) leave(e acl.Entry, what string) {
	u.notices = append(u.notices, fmt.Sprintf("rule %q was %s since, and is left as it is", e.Subject, what))
}

// contents gives the live rules that stay, with verdicts and descriptions restored.
func (u *undoing) contents() acl.State {
	var kept acl.State
	for i, e := range u.now.list {
		k := u.now.keys[i]
		old, was := u.before.get(k)
		made, is := u.after.get(k)
		_, pending := u.pending[k]
		_, inherited := u.inherited[k]
		touched := inherited || !alike(old, made)
		switch {
		case !touched:
		case pending && was:
			e.Value, e.Note, u.displaced[k] = old.Value, old.Note, !is || inherited
		case !was && (pending || alike(e, made)):
			continue
		case !is && alike(e, old):
			u.displaced[k] = true
		case !was || !is:
			u.leave(e, "changed")
		default:
			e = u.revert(e, old, made)
		}
		kept = append(kept, e)
	}
	for i, old := range u.before.list {
		if k := u.before.keys[i]; !u.now.has(k) {
			if made, is := u.after.get(k); !is {
				kept, u.displaced[k] = append(kept, old), true
			} else if !alike(old, made) {
				u.leave(old, "deleted")
			}
		}
	}
	return kept
}

func alike(a, b acl.Entry) bool { return a.Value == b.Value && a.Note == b.Note }

func (u *undoing) revert(e, old, made acl.Entry) acl.Entry {
	if e.Value == made.Value {
		e.Value = old.Value
	}
	if e.Note == made.Note {
		e.Note = old.Note
	} else if e.Note != old.Note && old.Note != made.Note {
		u.leave(e, "given another description")
	}
	return e
}

// findMoved marks the rules that the change moved. On its route such a rule
// lies between its old place and its new one; elsewhere, someone put it there.
func (u *undoing) findMoved() {
	stays := unmoved(u.before, u.after)
	frame := indexOf(u.before.where(func(k string) bool { return stays[u.before.at[k]] && u.now.has(k) && !u.displaced[k] }))
	was, made, is := u.before.slots(frame), u.after.slots(frame), u.now.slots(frame)
	for i, k := range u.before.keys {
		switch {
		case stays[i] || u.displaced[k] || !u.after.has(k) || !u.now.has(k):
		case is[k] < min(was[k], made[k]) || is[k] > max(was[k], made[k]):
			u.leave(u.before.list[i], "moved")
		default:
			u.displaced[k] = true
		}
	}
}

// arrange puts each displaced rule back between its old neighbours. A deleted
// one goes as low there as it can, so that newer rules keep their effect.
func (u *undoing) arrange(kept index) acl.State {
	frame := indexOf(kept.where(func(k string) bool { return !u.displaced[k] }))
	standing := kept.slots(frame)
	var rules acl.State
	var slots []int
	settled, floor := 0, 0
	for _, k := range u.before.keys {
		if at, ok := frame.at[k]; ok {
			for ; settled < len(slots); settled++ {
				slots[settled] = min(slots[settled], at)
			}
			floor = at + 1
		} else if e, ok := kept.get(k); ok {
			floor = max(floor, standing[k])
			rules, slots = append(rules, e), append(slots, floor)
		}
	}
	return weave(frame.list, rules, slots)
}
