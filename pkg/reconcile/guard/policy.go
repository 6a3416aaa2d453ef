package guard

import (
	"slices"
	"strings"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/plan/ordered"
)

// CheckSpec returns the refusals of boundaries and policy that show offline.
func CheckSpec(drivers acl.Drivers, rules acl.Rules, declarations []acl.Declaration, now time.Time) acl.Findings {
	var refusals acl.Findings
	for i := range declarations {
		d := &declarations[i]
		refusals = append(refusals, specBounds(d)...)
		if len(rules.Policies) == 0 {
			continue
		}
		l := listing{driver: drivers.Named(d.Login.Backend), list: d.List, place: declared(d.Selector), holder: d.Selector.Kind.Name + ":" + d.Selector.Name, least: overlapping}
		if len(d.Except) > 0 {
			// Its exceptions may keep it clear, which the plan will show.
			l.least = inside
		}
		refusals = append(refusals, l.refusals(rules.Policies, d, d.Grants, now)...)
	}
	return refusals.Sorted()
}

// CheckLive adds the refusals of boundaries and policy that only the service
// reveals, and a notice for each live entry that the policy forbids.
func CheckLive(p *plan.Plan, rules acl.Rules, now time.Time) {
	for _, it := range p.Items {
		p.Refusals = append(p.Refusals, liveBounds(it)...)
		if len(rules.Policies) == 0 {
			continue
		}
		l := listing{driver: it.Service.Driver, list: it.Spec, place: resolved(it.Of, it.Object), holder: it.Holder(), least: inside, literal: true}
		for _, m := range it.Matches {
			p.Refusals = append(p.Refusals, l.refusals(rules.Policies, m.Declaration, m.Entries, now)...)
		}
		for _, policy := range rules.Policies {
			for _, e := range it.ShownUndeclared() {
				if l.forbids(policy, acl.Grant{Entry: e}, it.Undeclared) {
					p.Notices = append(p.Notices, it.Finding("policy-live", policy.Pos, "the undeclared %s breaks the policy %q", l.words(e), policy.Name))
				}
			}
		}
	}
}

// A listing is one list of one place, as a policy sees it.
type listing struct {
	driver *acl.Driver
	list   *acl.List
	place  place
	holder string
	// least is how far the place must lie in a policy's objects to count.
	least relation
	// literal is set if the subjects of a Held list are names, not patterns.
	literal bool
}

func (l listing) refusals(policies []acl.Policy, d *acl.Declaration, grants []acl.Grant, now time.Time) acl.Findings {
	grants = slices.DeleteFunc(slices.Clone(grants), func(g acl.Grant) bool { return g.Value == "" || g.Expired(now) })
	// A rule hides a later one only if it does not expire first.
	rules := map[string]acl.State{}
	for _, g := range grants {
		if l.list.Shape == acl.Ordered && rules[g.Expires] == nil {
			rules[g.Expires] = outlasting(grants, g.Expires)
		}
	}
	if d.Owner != "" {
		grants = append(grants, acl.Grant{Entry: acl.Entry{Subject: d.Owner, Value: acl.Owner}, Pos: d.OwnerPos})
	}
	var refusals acl.Findings
	for _, policy := range policies {
		for _, g := range grants {
			if !l.forbids(policy, g, rules[g.Expires]) {
				continue
			}
			mend := "remove it"
			if len(policy.Unless) > 0 && g.Value != acl.Owner {
				mend += ", or give it " + strings.Join(policy.Unless, " and ")
			}
			refusals = append(refusals, acl.Findingf("policy", g.Pos, "the policy %q (%s) forbids %s; %s", policy.Name, policy.Pos, l.words(g.Entry), mend).About(l.place.String()))
		}
	}
	return refusals
}

// outlasting gives the entries that still hold on a day, or for ever if it is empty.
func outlasting(grants []acl.Grant, day string) (state acl.State) {
	for _, g := range grants {
		if g.Expires == "" || (day != "" && g.Expires >= day) {
			state = append(state, g.Entry)
		}
	}
	return state
}

func (l listing) words(e acl.Entry) string {
	switch {
	case e.Value == acl.Owner || l.list.OfMembers():
		return e.Value + " " + e.Subject
	case l.list.Shape == acl.Ordered:
		return e.Value + ": " + e.Subject
	case l.list.Held():
		return e.Value + " on " + e.Subject
	}
	return e.Value + " for " + e.Subject
}

// forbids judges one grant. Rules is its list, if that is Ordered.
func (l listing) forbids(policy acl.Policy, g acl.Grant, rules acl.State) bool {
	principal := g.Subject
	if l.list.Held() || l.list.Shape == acl.Ordered {
		principal = l.holder
	}
	gives := func(privilege string) bool { return l.gives(g.Entry, privilege, rules) }
	switch {
	case g.Value == acl.Deny, excused(policy, g):
		return false
	case len(policy.Privileges) > 0 && !slices.ContainsFunc(policy.Privileges, gives):
		return false
	case len(policy.Principals) > 0 && !names(policy.Principals, l.driver.Qualify(principal)):
		return false
	case len(policy.Objects) == 0 || l.place.within(policy.Objects) >= l.least:
		return true
	case !l.list.Held():
		return (l.literal || l.least < inside) && slices.ContainsFunc(policy.Objects, func(s acl.Selector) bool { return l.passesDown(g.Value, s) })
	case l.literal:
		return heldIn(l.list, acl.Escape(g.Subject)).within(policy.Objects) == inside
	}
	return heldIn(l.list, g.Subject).within(policy.Objects) >= overlapping
}

// passesDown reports whether what a selector names inherits a value from here.
func (l listing) passesDown(value string, s acl.Selector) bool {
	passes := l.driver.Access.Passes
	if passes == nil || value == acl.Owner || !l.place.encloses(s) {
		return false
	}
	inherited, _ := passes(value, acl.Object{Ref: acl.Ref{Kind: l.place.kind.Name}}, acl.Object{Ref: acl.Ref{Kind: s.Kind.Name}})
	return inherited != ""
}

func excused(policy acl.Policy, g acl.Grant) bool {
	has := map[string]bool{acl.UnlessExpires: g.Expires != "", acl.UnlessReason: g.Reason != ""}
	return len(policy.Unless) > 0 && !slices.ContainsFunc(policy.Unless, func(word string) bool { return !has[word] })
}

// gives reports whether an entry gives a privilege, by name or as part of more.
func (l listing) gives(e acl.Entry, privilege string, rules acl.State) bool {
	if l.list.Shape == acl.Ordered {
		first := ordered.Decide(rules, privilege)
		return first >= 0 && rules[first] == e
	}
	if e.Value == acl.Owner {
		return strings.EqualFold(privilege, acl.Owner)
	}
	value, err := l.list.Value(privilege)
	if err != nil {
		return false
	}
	if l.list.Requires != nil {
		if needed, ok := l.list.Requires(e); ok && l.gives(needed, privilege, nil) {
			return true
		}
	}
	return e.Value == value || (l.driver.Gives(l.list, e.Value, value) && slices.Contains(l.list.Known(e.Subject), value))
}
