package plan

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan/ordered"
)

// byRule indexes grants by a rule's identity.
func byRule(grants []acl.Grant) map[string]acl.Grant {
	index := make(map[string]acl.Grant, len(grants))
	for _, g := range grants {
		index[strings.ToLower(g.Subject)] = g
	}
	return index
}

func (d *decision) decideOrdered() {
	given, expired, withdrawn := byRule(d.in.gives), byRule(d.in.expired), byRule(d.withdrawn)
	declared := make(acl.State, len(d.in.gives))
	for i, g := range d.in.gives {
		declared[i] = g.Entry
	}
	d.target = d.orderedTarget(declared, given)
	for _, e := range ordered.Edits(d.item.Live.Direct, d.target) {
		rule := strings.ToLower(e.Subject)
		if g, ok := given[rule]; ok {
			d.change(e, Declared, g.Pos)
		} else if g, ok := expired[rule]; ok {
			d.change(e, Expired, g.Pos)
		} else if g, ok := withdrawn[rule]; ok {
			d.change(e, Withdrawn, g.Pos)
		} else {
			d.change(e, Undeclared, d.item.Pos)
		}
	}
	for _, e := range d.target {
		if _, ok := given[strings.ToLower(e.Subject)]; !ok {
			d.undeclared = append(d.undeclared, e)
		}
	}
}

func (d *decision) orderedTarget(declared acl.State, given map[string]acl.Grant) acl.State {
	live := d.item.Live.Direct
	if d.mode == acl.Authoritative {
		return ordered.Exact(live, declared)
	}
	var drop []string
	for _, g := range slices.Concat(d.in.expired, d.withdrawn) {
		if _, ok := given[strings.ToLower(g.Subject)]; !ok {
			drop = append(drop, g.Subject)
		}
	}
	target, notices := ordered.Merge(live, declared, drop)
	for _, text := range notices {
		d.notice("undeclared-rule", acl.Pos{}, "%s", text)
	}
	return target
}

func (d *decision) lint(calls []string) {
	if !d.in.manages || d.item.Live.Frozen != "" {
		return
	}
	given := byRule(d.in.gives)
	for _, r := range ordered.Lint(d.target, calls) {
		d.notice(r.Code, given[strings.ToLower(r.Rule)].Pos, "%s", r.Message)
	}
}

// Aim records where the changes of an Ordered list lead, and what that means.
func (it *Item) Aim(target acl.State, calls []string) {
	if len(it.Changes) == 0 {
		return
	}
	it.Order = &Order{Target: target, Shifts: ordered.Shifts(it.Live.Direct, target, calls)}
	it.Order.Widens, it.Order.Narrows = ordered.Effect(it.Live.Direct, target)
	it.Order.Replaces = ordered.Replaces(it.Live.Direct, target, calls)
}

// SameRules reports whether two Ordered states are the same list.
func SameRules(a, b acl.State) bool {
	return slices.EqualFunc(a, b, func(x, y acl.Entry) bool {
		return x.Value == y.Value && x.Note == y.Note && strings.EqualFold(x.Subject, y.Subject)
	})
}
