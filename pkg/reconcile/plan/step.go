package plan

import (
	"fmt"
	"slices"

	"aclctl/pkg/acl"
)

// Remaining returns what is still to write of one edit of a Set or Ranked
// list, given a fresh read. It fails if writing would destroy a change that
// the plan did not see.
func (it *Item) Remaining(e acl.Edit, now acl.Snapshot) (rest acl.Edit, needed bool, err error) {
	switch {
	case e.Op == acl.Transfer:
		if now.Owner != e.Subject && now.Owner != e.From {
			return e, true, fmt.Errorf("the owner is now %q, not %q", now.Owner, e.From)
		}
		return e, now.Owner != e.Subject, nil
	case it.Spec.Shape == acl.Ranked:
		return it.remainingLevel(e, now)
	case e.Op == acl.Add:
		return e, !now.Direct.Has(e.Entry) && !now.Fixed.Has(e.Entry), nil
	}
	if requires := it.Spec.Requires; requires != nil {
		for _, other := range now.Direct.Of(e.Subject) {
			if base, ok := requires(other); ok && base == e.Entry && !it.Live.Direct.Has(other) {
				return e, true, fmt.Errorf("%q now has %s, which would go with %s", e.Subject, other.Value, e.Value)
			}
		}
	}
	return e, now.Direct.Has(e.Entry), nil
}

func (it *Item) remainingLevel(e acl.Edit, now acl.Snapshot) (acl.Edit, bool, error) {
	from, to := e.From, e.Value
	if e.Op == acl.Remove {
		from, to = e.Value, ""
	}
	live := level(now.Direct, e.Subject)
	raises := from == "" || it.Spec.Includes(to, from)
	becameOwner := it.Of.Ownership == acl.OwnerEntry && e.Subject == now.Owner && e.Subject != it.Live.Owner
	switch {
	case live == to, becameOwner, raises && it.Spec.Includes(live, to):
		return e, false, nil
	case live == from:
		return e, true, nil
	case raises && live == "":
		return acl.Edit{Op: acl.Add, Entry: e.Entry}, true, nil
	case raises && it.Spec.Includes(to, live):
		return acl.Edit{Op: acl.Change, Entry: e.Entry, From: live}, true, nil
	case live == "":
		return e, true, fmt.Errorf("%q no longer holds %s", e.Subject, from)
	}
	return e, true, fmt.Errorf("%q now holds %s", e.Subject, live)
}

// Taken is the entry that a change of a Set or Ranked list ends, or the zero Entry.
func (c Change) Taken() acl.Entry {
	switch c.Op {
	case acl.Remove:
		return c.Entry
	case acl.Change:
		return acl.Entry{Subject: c.Subject, Value: c.From}
	case acl.Transfer:
		return acl.Entry{Subject: c.From, Value: acl.Owner}
	}
	return acl.Entry{}
}

// Advance returns the step that makes the edits on a Set or Ranked list, and
// leaves all else as the snapshot has it.
func Advance(now acl.Snapshot, edits []acl.Edit) acl.Step {
	step := acl.Step{Edits: edits, Owner: now.Owner}
	gone := map[acl.Entry]bool{}
	for _, e := range edits {
		switch e.Op {
		case acl.Transfer:
			step.Owner = e.Subject
		case acl.Remove:
			gone[e.Entry] = true
		case acl.Change:
			gone[acl.Entry{Subject: e.Subject, Value: e.From}] = true
			step.After = append(step.After, e.Entry)
		case acl.Add:
			step.After = append(step.After, e.Entry)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(now.Direct), func(e acl.Entry) bool { return gone[e] })
	step.After = append(step.After, kept...).Sorted()
	return step
}

// Intended returns the state and the owner that the item's changes lead to.
func (it *Item) Intended() (acl.State, string) {
	if it.Order != nil {
		return it.Order.Target, it.Live.Owner
	}
	step := Advance(it.Live, it.Edits())
	return step.After, step.Owner
}
