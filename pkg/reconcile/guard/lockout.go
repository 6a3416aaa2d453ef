package guard

import (
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/plan/ordered"
)

type listKey struct{ backend, service, space, id, list string }

// changed indexes the lists that a plan changes.
type changed map[listKey]*plan.Item

// at finds the list that a hold of the given item lies in, if it changes.
func (c changed) at(from *plan.Item, h acl.Hold) *plan.Item {
	return c[listKey{from.Backend, from.Service.Service, from.Service.Driver.Kind(h.Kind).Space(), h.ID, h.List}]
}

// keepCaller leaves the caller one hold for each need that it meets today.
func keepCaller(p *plan.Plan) {
	lists := changed{}
	for _, it := range p.Changed() {
		lists[listKey{it.Backend, it.Service.Service, it.Of.Space(), it.ID, it.List}] = it
	}
	for _, it := range p.Items {
		for _, need := range it.Needs {
			met := slices.ContainsFunc(need.Any, func(h acl.Hold) bool { return h.Live })
			if met && !slices.ContainsFunc(need.Any, func(h acl.Hold) bool { return holdsAfter(lists.at(it, h), h) }) {
				keepOne(p, lists, it, need)
			}
		}
	}
}

func keepOne(p *plan.Plan, lists changed, needy *plan.Item, need acl.Need) {
	var lost *plan.Item
	for _, h := range need.Any {
		if !h.Live {
			continue
		}
		lost = lists.at(needy, h)
		if lost.Order == nil && h.Entry.Value != acl.Owner && keep(lost, h.Entry) {
			p.Notices = append(p.Notices, lost.Finding("lockout-kept", acl.Pos{},
				"kept %s for %s, since the caller needs %s; declare it, or pass --allow lockout to take it away", h.Entry.Value, h.Entry.Subject, need.What))
			return
		}
	}
	p.Refusals = append(p.Refusals, lost.Finding("lockout", acl.Pos{},
		"this would lock the caller out, since it needs %s; keep that in the spec, or pass --allow lockout", need.What))
}

// keep drops the change that takes an entry away.
func keep(it *plan.Item, e acl.Entry) bool {
	i := slices.IndexFunc(it.Changes, func(c plan.Change) bool { return c.Taken() == e && c.Reason != plan.Absorbed })
	if i < 0 {
		return false
	}
	it.Changes = slices.Delete(it.Changes, i, i+1)
	it.Undeclared = append(it.Undeclared, e).Sorted()
	if requires := it.Spec.Requires; requires != nil {
		if needed, ok := requires(e); ok {
			keep(it, needed)
		}
	}
	return true
}

// holdsAfter reports whether the caller has a hold once its list is changed.
func holdsAfter(it *plan.Item, h acl.Hold) bool {
	if it == nil {
		return h.Live
	}
	if it.Order != nil {
		first := ordered.Decide(it.Order.Target, h.Entry.Subject)
		return first < 0 || it.Order.Target[first].Value != acl.Deny
	}
	for _, c := range it.Changes {
		switch {
		case c.Op == acl.Transfer && h.Entry.Value == acl.Owner:
			return c.Subject == h.Entry.Subject && c.Held == ""
		case c.Taken() == h.Entry:
			return false
		case c.Op != acl.Remove && c.Entry == h.Entry:
			return c.Held == ""
		}
	}
	return h.Live
}
