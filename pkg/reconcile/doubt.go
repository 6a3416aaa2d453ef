package reconcile

import (
	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A placedID is an object, whichever of its lists is meant.
type placedID struct{ backend, service, space, id string }

func objectOf(it *plan.Item) placedID {
	return placedID{it.Backend, it.Service.Service, it.Of.Space(), it.ID}
}

// doubts are what an incomplete plan may take nothing from: objects on which
// it does not know all that is declared, and principals whose access may be
// moving to an object that it could not see.
type doubts struct {
	items map[*plan.Item]bool
	// principals has no service in its keys, which a failed login does not tell.
	principals map[plan.Party]bool
}

func newDoubts(items []*plan.Item, unresolved []*claim) *doubts {
	d := &doubts{items: map[*plan.Item]bool{}, principals: map[plan.Party]bool{}}
	if len(unresolved) == 0 {
		return d
	}
	index := indexItems(items)
	for _, c := range unresolved {
		if c.atBase {
			continue
		}
		for _, it := range index.mayMatch(c.Selector) {
			d.items[it] = true
		}
		d.grantees(c.Login.Backend, c.Grants)
	}
	return d
}

func (d *doubts) grantees(backend string, grants []acl.Grant) {
	for _, g := range grants {
		if g.Value != "" {
			d.principals[plan.Party{Backend: backend, Name: g.Subject}] = true
		}
	}
}

func (d *doubts) unread(it *plan.Item) {
	for _, m := range it.Matches {
		d.grantees(it.Backend, m.Entries)
	}
}

func (d *doubts) caller(it *plan.Item) {
	for _, principal := range it.Service.Self {
		d.principals[plan.Party{Backend: it.Backend, Name: principal}] = true
	}
}

func (d *doubts) holdBack(items []*plan.Item) {
	for _, it := range items {
		for i, c := range it.Changes {
			switch {
			case !it.Takes(c) && !it.Revokes(c):
			case d.items[it]:
				it.Changes[i].Held = "an entry that may name this object has an error"
			case d.principals[plan.Party{Backend: it.Backend, Name: it.Loser(c)}]:
				it.Changes[i].Held = "an entry that gives to this principal has an error"
			}
		}
	}
}
