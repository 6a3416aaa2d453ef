package plan

import (
	"cmp"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan/ordered"
)

// A Past is what one apply did to one list.
type Past struct {
	Before, Intended acl.State
	// Sent holds the edits that the apply began to write.
	Sent []acl.Edit
	// Ends is that of the Snapshot before.
	Ends map[string]string
}

// Undo fills in the changes that take back what an apply did, as far as the
// live state still shows it.
func (it *Item) Undo(past Past, calls []string) acl.Findings {
	d := &decision{item: it}
	created := slices.ContainsFunc(past.Sent, func(e acl.Edit) bool { return e.Op == acl.Create })
	switch {
	case created && it.Spec.Shape == acl.Ordered:
		d.notice("cannot-undo", acl.Pos{}, "cannot be undone: the apply created it, and aclctl deletes no %s. Its rules stay, since an empty list would open the type's defaults", it.Kind)
		return d.Notices
	case created:
		d.notice("cannot-undo", acl.Pos{}, "cannot be undone: the apply created it, and aclctl deletes no %s", it.Kind)
	case it.Of.DeletesTokens && slices.ContainsFunc(past.Sent, func(e acl.Edit) bool { return e.Op == acl.Remove }):
		d.notice("cannot-undo", acl.Pos{}, "cannot be undone: tokens that were deleted with the permission do not come back")
	}
	if it.Spec.Shape == acl.Ordered {
		target, notices := ordered.Undo(past.Before, past.Intended, it.Live.Direct)
		for _, text := range notices {
			d.notice("changed-since", acl.Pos{}, "%s", text)
		}
		for _, e := range ordered.Edits(it.Live.Direct, target) {
			d.change(e, Undone, acl.Pos{})
		}
		it.Changes = d.changes
		it.Aim(target, calls)
		return d.Notices
	}
	d.undoEdits(past.Sent, past.Ends)
	it.Changes = d.changes
	return d.Notices
}

func (d *decision) undoEdits(sent []acl.Edit, ends map[string]string) {
	it := d.item
	// What the apply added is no later change by others.
	seen := *it
	seen.Live.Direct = nil
	owner := it.Live.Owner
	removed := map[acl.Entry]bool{}
	for _, e := range sent {
		switch {
		case e.Op == acl.Add:
			seen.Live.Direct = append(seen.Live.Direct, e.Entry)
		case e.Op == acl.Remove:
			removed[e.Entry] = true
		case e.Op == acl.Transfer && e.Subject == owner:
			owner = cmp.Or(e.From, owner)
		}
	}
	seen.Live.Direct = seen.Live.Direct.Sorted()
	for _, e := range sent {
		if e.Op == acl.Create {
			continue
		}
		back := inverse(e)
		ownerInList := it.Of.Ownership == acl.OwnerEntry && e.Op != acl.Transfer && e.Subject == owner
		rest, needed, err := seen.Remaining(back, it.Live)
		switch {
		case e.Op == acl.Transfer && e.From == "":
			d.notice("cannot-undo", acl.Pos{}, "cannot be undone: it had no owner before")
		case err != nil:
			d.notice("changed-since", acl.Pos{}, "left alone, since it changed after the apply: %v", err)
		case needed && e.Op == acl.Remove && ends[e.Subject] != "":
			d.notice("cannot-undo", acl.Pos{}, "cannot be undone: %s held it only until %s, and aclctl would grant it for good", e.Subject, ends[e.Subject])
		case needed && rest != back:
			d.notice("changed-since", acl.Pos{}, "left alone, since the level of %q changed after the apply", e.Subject)
		case needed && back.Op == acl.Add && it.lostBase(back.Entry, removed):
			d.notice("changed-since", acl.Pos{}, "left alone, since more was revoked on %s after the apply", e.Subject)
		case needed && ownerInList && back.Op == acl.Remove:
			d.change(back, Absorbed, acl.Pos{})
		case needed && !ownerInList:
			d.change(back, Undone, acl.Pos{})
		}
	}
	sortChanges(d.changes)
}

// lostBase reports whether what e requires is gone, and not by these removals.
func (it *Item) lostBase(e acl.Entry, removed map[acl.Entry]bool) bool {
	if it.Spec.Requires == nil {
		return false
	}
	base, ok := it.Spec.Requires(e)
	return ok && !removed[base] && !it.Live.Direct.Has(base) && !it.Live.Fixed.Has(base)
}

func inverse(e acl.Edit) acl.Edit {
	switch e.Op {
	case acl.Add:
		e.Op = acl.Remove
	case acl.Remove:
		e.Op = acl.Add
	case acl.Change:
		e.Value, e.From = e.From, e.Value
	case acl.Transfer:
		e.Subject, e.From = e.From, e.Subject
	}
	return e
}
