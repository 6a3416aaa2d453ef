package reconcile

import (
	"slices"
	"strings"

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
	// subjects has, by backend, the patterns of the objects that failed entries
	// of Held lists name.
	subjects   map[string][]string
	principals map[plan.Party]bool
}

// anywhere places a principal on no service, which a failed login does not tell.
func anywhere(it *plan.Item, principal string) plan.Party {
	return plan.Party{Backend: it.Backend, Name: principal}
}

func newDoubts(items []*plan.Item, unresolved []*claim) *doubts {
	d := &doubts{items: map[*plan.Item]bool{}, subjects: map[string][]string{}, principals: map[plan.Party]bool{}}
	if len(unresolved) == 0 {
		return d
	}
	index := indexItems(items)
	for _, c := range unresolved {
		if c.atBase {
			continue
		}
		ref := acl.Ref{Backend: c.Login.Backend, Kind: c.Selector.Kind.Name, Name: acl.Unescape(c.Selector.Name)}
		named := &plan.Item{Part: acl.Part{Object: acl.Object{Ref: ref}}, Of: c.Selector.Kind, Spec: c.List}
		d.ungiven(named, c.Owner, c.unexpanded)
		for _, it := range index.mayMatch(c.Selector) {
			d.items[it] = true
			if it.Spec == c.List {
				d.ungiven(it, c.Owner, c.unexpanded)
			}
		}
	}
	return d
}

// ungiven notes what the plan may fail to give on an item.
func (d *doubts) ungiven(it *plan.Item, owner string, grants []acl.Grant) {
	if owner != "" {
		d.principals[anywhere(it, owner)] = true
	}
	for _, g := range grants {
		if g.Value == "" {
			continue
		}
		d.principals[anywhere(it, it.Principal(g.Subject))] = true
		if it.Spec.Held() {
			d.subjects[it.Backend] = append(d.subjects[it.Backend], openEnded(g.Subject))
		}
	}
}

// openEnded lets a pattern's last star match all that follows, which can be a
// condition that only the service could check, such as "(views only)".
func openEnded(pattern string) string {
	if last := strings.LastIndexByte(pattern, '*'); last >= 0 {
		return pattern[:last+1] + "*"
	}
	return pattern
}

// undecided notes an item that could not be read, or not be planned in full.
func (d *doubts) undecided(it *plan.Item) {
	d.items[it] = true
	for _, m := range it.Matches {
		d.ungiven(it, m.Owner, m.Entries)
	}
}

func (d *doubts) caller(it *plan.Item) {
	for _, principal := range it.Service.Self {
		d.principals[anywhere(it, principal)] = true
	}
}

func (d *doubts) holdBack(items []*plan.Item) {
	spreadToJoiners(d.principals, items, anywhere)
	for backend, patterns := range d.subjects {
		slices.Sort(patterns)
		d.subjects[backend] = slices.Compact(patterns)
	}
	for _, it := range items {
		for i, c := range it.Changes {
			// An Ordered list is written whole or not at all.
			if it.Takes(c) || it.Revokes(c) || (it.Order != nil && slices.ContainsFunc(it.Changes, it.Revokes)) {
				it.Changes[i].Held = d.reason(it, c)
			}
		}
	}
}

func (d *doubts) reason(it *plan.Item, c plan.Change) string {
	namesSubject := func(pattern string) bool { return acl.Glob(pattern, c.Subject) }
	switch {
	case d.items[it], it.Spec.Held() && slices.ContainsFunc(d.subjects[it.Backend], namesSubject):
		return "an entry that may name this object has an error"
	case d.principals[anywhere(it, it.Loser(c))]:
		return "an entry that gives to this principal has an error"
	}
	return ""
}

// spreadToJoiners adds, to principals that lack something, all who join them as
// members: their access may be moving into such a role.
func spreadToJoiners(lacking map[plan.Party]bool, items []*plan.Item, party func(*plan.Item, string) plan.Party) {
	for known := 0; known < len(lacking); {
		known = len(lacking)
		for _, it := range items {
			if !it.Spec.OfMembers() || !lacking[party(it, it.Holder())] {
				continue
			}
			for _, c := range it.Changes {
				if c.Op == acl.Add {
					lacking[party(it, c.Subject)] = true
				}
			}
		}
	}
}
