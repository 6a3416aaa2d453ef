package plan

import (
	"slices"

	"aclctl/pkg/acl"
)

// Gives reports whether the change can give someone access.
func (it *Item) Gives(c Change) bool {
	switch {
	case c.Op == acl.Create || c.Op == acl.Transfer:
		return true
	case it.Order != nil:
		return it.Order.Widens
	case c.Op == acl.Change:
		return !it.Spec.Includes(c.From, c.Value)
	}
	return c.Op == acl.Add
}

// Takes reports whether the change can take access from someone.
func (it *Item) Takes(c Change) bool {
	switch {
	case c.Op == acl.Create || c.Reason == Absorbed:
		return false
	case c.Op == acl.Transfer:
		return c.From != ""
	case it.Order != nil:
		return it.Order.Narrows && !it.Missing
	case c.Op == acl.Change:
		return !it.Spec.Includes(c.Value, c.From)
	}
	return c.Op == acl.Remove
}

// Revokes reports whether the change removes, lowers or flips an entry, or
// replaces an owner.
func (it *Item) Revokes(c Change) bool {
	if it.Order != nil {
		return c.Op == acl.Remove || c.Op == acl.Change
	}
	return it.Takes(c)
}

// Holder spells the object as a principal, if it is one.
func (it *Item) Holder() string {
	if !it.Of.Holder {
		return ""
	}
	return it.Kind + ":" + it.Name
}

// Principal says whose access an entry of this list is.
func (it *Item) Principal(subject string) string {
	if it.Spec.Held() || it.Spec.Shape == acl.Ordered {
		return it.Holder()
	}
	return subject
}

// Gainer is the principal that the change gives to, if it gives.
func (it *Item) Gainer(c Change) string {
	if c.Op == acl.Create {
		return it.Holder()
	}
	return it.Principal(c.Subject)
}

// Loser is the principal that the change takes from, if it takes.
func (it *Item) Loser(c Change) string {
	if c.Op == acl.Transfer {
		return c.From
	}
	return it.Principal(c.Subject)
}

// TakesFromCaller reports whether the change takes from a caller or from one
// of its groups or roles.
func (it *Item) TakesFromCaller(c Change) bool {
	return it.Takes(c) && slices.Contains(it.Service.Callers(), it.Loser(c))
}

// Shown lists the changes as people count them: a privilege and its grant
// option that come or go together are one.
func (it *Item) Shown() []Change {
	return withoutSpelledOut(it.Spec, it.Changes, func(c Change) acl.Edit { return c.Edit })
}

// Keeps gives the privilege that stays when a change removes only its grant option.
func (it *Item) Keeps(c Change) (string, bool) {
	needed, ok := it.Spec.SpellsOut(c.Entry)
	if !ok || c.Op != acl.Remove {
		return "", false
	}
	_, goes := slices.BinarySearchFunc(it.Changes, needed, func(c Change, e acl.Entry) int { return c.Entry.Compare(e) })
	return needed.Value, !goes
}

// ShownUndeclared is Shown for the undeclared entries.
func (it *Item) ShownUndeclared() acl.State {
	return withoutSpelledOut(it.Spec, it.Undeclared, func(e acl.Entry) acl.Edit { return acl.Edit{Entry: e} })
}

func withoutSpelledOut[T any](list *acl.List, all []T, edit func(T) acl.Edit) []T {
	if list.Requires == nil {
		return all
	}
	spelled := map[acl.Edit]bool{}
	for _, x := range all {
		e := edit(x)
		if needed, ok := list.SpellsOut(e.Entry); ok {
			spelled[acl.Edit{Op: e.Op, Entry: needed}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return spelled[edit(x)] })
}

// A Summary counts a plan.
type Summary struct {
	Objects    int `json:"objects"`
	Add        int `json:"add"`
	Change     int `json:"change"`
	Remove     int `json:"remove"`
	Undeclared int `json:"undeclared"`
	// Revokes is what the revoke limit counts.
	Revokes int `json:"revokes"`
	Errors  int `json:"errors"`
}

// Changes is the number of changes of all sorts.
func (s Summary) Changes() int { return s.Add + s.Change + s.Remove }

// Summary counts the plan.
func (p *Plan) Summary() Summary {
	s := Summary{Errors: len(p.Errors)}
	for i, it := range p.Items {
		if i == 0 || p.Items[i-1].Ref != it.Ref || p.Items[i-1].ID != it.ID || p.Items[i-1].Service.Host != it.Service.Host {
			s.Objects++
		}
		s.Undeclared += len(it.ShownUndeclared())
		for _, c := range it.Shown() {
			switch c.Op {
			case acl.Add, acl.Create:
				s.Add++
			case acl.Remove:
				s.Remove++
			default:
				s.Change++
			}
			if it.Revokes(c) && c.Reason != Expired {
				s.Revokes++
			}
		}
	}
	return s
}

// TakesAway reports whether applying the plan can take access from anyone.
func (p *Plan) TakesAway() bool {
	return slices.ContainsFunc(p.Items, func(it *Item) bool {
		return slices.ContainsFunc(it.Changes, func(c Change) bool { return it.Takes(c) || it.Revokes(c) })
	})
}
