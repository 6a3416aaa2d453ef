package plan

import (
	"fmt"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan/ordered"
)

// Unmet says in words how a list falls short of edits that were not made.
func (it *Item) Unmet(edits []acl.Edit) string {
	return listOf(edits, func(e acl.Edit) string {
		switch e.Op {
		case acl.Transfer:
			return fmt.Sprintf("%q is not the owner", e.Subject)
		case acl.Remove:
			return it.sentence(e.Entry, "still holds", "is still there")
		case acl.Change:
			return it.sentence(acl.Entry{Subject: e.Subject, Value: e.From}, "still holds", "is still there") + " in place of " + e.Value
		case acl.Move:
			return fmt.Sprintf("rule %q is out of place", e.Subject)
		case acl.Describe:
			return fmt.Sprintf("rule %q has its old description", e.Subject)
		}
		return it.sentence(e.Entry, "lacks", "is missing")
	})
}

// Differences says in words how a fresh read differs from an earlier one, or "".
func (it *Item) Differences(before, now acl.Snapshot) string {
	var edits []acl.Edit
	if it.Spec.Shape == acl.Ordered {
		edits = ordered.Edits(before.Direct, now.Direct)
	} else {
		edits = append(missingFrom(before.Direct, now.Direct, acl.Add), missingFrom(now.Direct, before.Direct, acl.Remove)...)
	}
	if now.Owner != before.Owner && (it.WithOwner || it.Of.Ownership == acl.OwnerEntry) {
		edits = append(edits, acl.Edit{Op: acl.Transfer, Entry: acl.Entry{Subject: now.Owner}})
	}
	return listOf(edits, func(e acl.Edit) string {
		switch e.Op {
		case acl.Transfer:
			return fmt.Sprintf("the owner is now %q", e.Subject)
		case acl.Remove:
			return it.sentence(e.Entry, "no longer holds", "is gone")
		case acl.Change:
			return fmt.Sprintf("rule %q is now %s", e.Subject, e.Value)
		case acl.Move:
			return fmt.Sprintf("rule %q has moved", e.Subject)
		case acl.Describe:
			return fmt.Sprintf("rule %q has another description", e.Subject)
		}
		return it.sentence(e.Entry, "now holds", "is new")
	})
}

func missingFrom(state, entries acl.State, op acl.Op) []acl.Edit {
	var edits []acl.Edit
	for _, e := range entries {
		if !state.Has(e) {
			edits = append(edits, acl.Edit{Op: op, Entry: e})
		}
	}
	return edits
}

// sentence uses the verb for what a principal holds, and the state for a rule.
func (it *Item) sentence(e acl.Entry, verb, state string) string {
	switch {
	case it.Spec.Shape == acl.Ordered:
		return fmt.Sprintf("rule \"%s: %s\" %s", e.Value, e.Subject, state)
	case it.Spec.Held():
		return fmt.Sprintf("%s %s %s on %s", it.Name, verb, e.Value, e.Subject)
	case it.Spec.OfMembers():
		return fmt.Sprintf("%s %s the role", e.Subject, verb)
	}
	return fmt.Sprintf("%s %s %s", e.Subject, verb, e.Value)
}

func listOf(edits []acl.Edit, say func(acl.Edit) string) string {
	const most = 10
	var parts []string
	for _, e := range edits[:min(len(edits), most)] {
		parts = append(parts, say(e))
	}
	if len(edits) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(edits)-most))
	}
	return strings.Join(parts, "; ")
}
