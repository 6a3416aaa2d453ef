package plan

import (
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan/ordered"
)

// A Past is what one apply did to one list.
type Past struct {
	Before, Intended acl.State
	// Sent holds the edits that the apply began to write.
	Sent []acl.Edit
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
	d.undoEdits(past.Sent)
	it.Changes = d.changes
	return d.Notices
}

func (d *decision) undoEdits(sent []acl.Edit) {
	it := d.item
	// What the apply added is no later change by others.
	seen := *it
	seen.Live.Direct = nil
	owner := it.Live.Owner
	for _, e := range sent {
		if e.Op == acl.Add {
			seen.Live.Direct = append(seen.Live.Direct, e.Entry)
		} else if e.Op == acl.Transfer && e.Subject == owner {
			owner = e.From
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
		case needed && rest != back:
			d.notice("changed-since", acl.Pos{}, "left alone, since the level of %q changed after the apply", e.Subject)
		case needed && ownerInList && back.Op == acl.Remove:
			d.change(back, Absorbed, acl.Pos{})
		case needed && !ownerInList:
			d.change(back, Undone, acl.Pos{})
		}
	}
	sortChanges(d.changes)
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
