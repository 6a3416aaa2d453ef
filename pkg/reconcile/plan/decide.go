package plan

import (
	"cmp"
	"slices"
	"time"

	"aclctl/pkg/acl"
)

// Options are what a run adds to the spec.
type Options struct {
	// Mode is Authoritative to set the mode where the spec states none, or
	// Additive to set it everywhere.
	Mode acl.Mode
	Now  time.Time
	// HasBase is set if the run compares with a base revision.
	HasBase bool
}

// A Verdict holds the findings of planning one item.
type Verdict struct {
	Notices acl.Findings
	// Errors are what the spec asks in vain, and Conflicts where it contradicts itself.
	Errors, Conflicts acl.Findings
}

// A decision works out one item's changes from one intent.
type decision struct {
	item *Item
	in   *intent
	mode acl.Mode
	// withdrawn is what the base gave, sorted unless the list is Ordered.
	withdrawn []acl.Grant

	changes    []Change
	undeclared acl.State
	// target is set for an Ordered list.
	target acl.State
	Verdict
}

// Decide fills in the item's changes from its matches and its live state.
// Calls are the names that the rules of an Ordered list match, if known.
func (it *Item) Decide(o Options, calls []string) Verdict {
	it.place()
	in := merge(it.Spec, it.Matches, o.Now)
	if len(in.conflicts) > 0 {
		for i := range in.conflicts {
			in.conflicts[i].Object = it.Label()
		}
		return Verdict{Conflicts: in.conflicts}
	}
	var base *intent
	var withdrawn []acl.Grant
	if o.HasBase {
		base = merge(it.Spec, it.Base, o.Now)
		withdrawn = slices.Concat(base.gives, base.expired)
		if it.Spec.Shape != acl.Ordered {
			slices.SortFunc(withdrawn, compareGrants)
		}
	}
	d := it.decide(in, withdrawn, o)
	if o.Mode == acl.Authoritative && d.mode != acl.Authoritative && in.mode != "" {
		d.Notices = append(d.Notices, acl.Findingf("mode-stated", in.modePos, "--authoritative does not apply where the spec states mode %s", in.mode))
	}
	d.refuseFrozen()
	it.Mode, it.Declared, it.Changes, it.Undeclared = d.mode, in.gives, d.changes, d.undeclared
	if it.Spec.Shape == acl.Ordered {
		it.Aim(d.target, calls)
		d.lint(calls)
	}
	if base != nil && len(it.Changes) > 0 {
		it.markOrigins(it.decide(base, nil, o).changes)
	}
	for _, text := range it.Live.Notices {
		d.notice("service", acl.Pos{}, "%s", text)
	}
	return d.Verdict
}

// place picks the declaration that stands for the item: an exact one if any.
func (it *Item) place() {
	matches := it.Matches
	if len(matches) == 0 {
		matches = it.Base
	}
	if exact := slices.IndexFunc(matches, func(m Match) bool { return !m.Selector.Wild() }); exact >= 0 {
		it.Pos = matches[exact].Pos
		return
	}
	it.Pos, it.Via = matches[0].Pos, matches[0].Selector.String()
}

func (it *Item) decide(in *intent, withdrawn []acl.Grant, o Options) *decision {
	d := &decision{item: it, in: in, withdrawn: withdrawn, mode: cmp.Or(in.mode, o.Mode, acl.Additive)}
	if o.Mode == acl.Additive || !in.manages {
		d.mode = acl.Additive
	}
	if it.Missing && in.manages {
		d.change(acl.Edit{Op: acl.Create}, Declared, it.Pos)
	}
	switch it.Spec.Shape {
	case acl.Set:
		d.decideSet()
	case acl.Ranked:
		d.decideRanked()
	case acl.Ordered:
		d.decideOrdered()
	}
	if in.owner != "" && in.owner != it.Live.Owner {
		d.change(acl.Edit{Op: acl.Transfer, Entry: acl.Entry{Subject: in.owner, Value: acl.Owner}, From: it.Live.Owner}, Declared, in.ownerPos)
	}
	d.checkEmpties()
	if !in.manages {
		d.undeclared = nil
	}
	return d
}

func (d *decision) change(e acl.Edit, why Reason, pos acl.Pos) {
	d.changes = append(d.changes, Change{Edit: e, Reason: why, Pos: cmp.Or(pos, d.item.Pos)})
}

func (d *decision) notice(code string, pos acl.Pos, format string, args ...any) {
	d.Notices = append(d.Notices, d.item.Finding(code, pos, format, args...))
}

// impossible reports what the service will not do: an error where the spec
// asks for it by name, and a notice where a wildcard or a bundle reached it.
func (d *decision) impossible(loose bool, code string, pos acl.Pos, format string, args ...any) {
	if loose {
		d.notice(code, pos, "skipped: "+format, args...)
		return
	}
	d.Errors = append(d.Errors, d.item.Finding(code, pos, format, args...))
}

// owner is the owner once the plan is applied.
func (d *decision) owner() string { return cmp.Or(d.in.owner, d.item.Live.Owner) }

// unwanted says why a live entry that no grant gives must go, if it must.
func (d *decision) unwanted(e acl.Entry) (Reason, acl.Pos) {
	if g, ok := grantFor(d.in.expired, e); ok {
		return Expired, g.Pos
	}
	if empties := grantsOf(d.in.empties, e.Subject); len(empties) > 0 {
		return Emptied, empties[0].Pos
	}
	if g, ok := grantFor(d.withdrawn, e); ok {
		return Withdrawn, g.Pos
	}
	if d.exact(e.Subject) {
		return Undeclared, d.item.Pos
	}
	return "", acl.Pos{}
}

// exact reports whether the mode leaves a subject only what is declared.
func (d *decision) exact(subject string) bool {
	spared := d.in.keepCaller && slices.Index(d.item.Service.Self, subject) == 0
	switch {
	case d.mode == acl.Additive:
		return false
	case d.mode == acl.Authoritative && !spared:
		return true
	}
	// In a Held list, the one principal is the resource itself.
	return d.item.Spec.Held() || len(grantsOf(d.in.gives, subject))+len(grantsOf(d.in.expired, subject)) > 0
}

func (d *decision) checkEmpties() {
	for _, g := range d.in.empties {
		if fixed := d.item.Live.Fixed.Of(g.Subject); len(fixed) > 0 {
			d.impossible(g.Loose, "fixed-entry", g.Pos, "the service fixes %s for %q, so it cannot hold nothing; remove this line", fixed[0].Value, g.Subject)
		} else if g.Subject == d.owner() {
			d.notice("still-owner", g.Pos, "%q is the owner, and keeps an owner's access; declare another `owner:` to end that", g.Subject)
		}
	}
}

func (d *decision) refuseFrozen() {
	if frozen := d.item.Live.Frozen; frozen != "" && len(d.changes) > 0 {
		d.impossible(d.item.Via != "", "frozen", d.changes[0].Pos, "cannot be changed: %s", frozen)
		d.changes, d.target = nil, d.item.Live.Direct
	}
}

// markOrigins takes for drift what the base revision would change too.
func (it *Item) markOrigins(atBase []Change) {
	drift := map[acl.Edit]bool{}
	for _, c := range atBase {
		drift[c.Edit] = true
	}
	for i, c := range it.Changes {
		it.Changes[i].Origin = FromEdit
		if drift[c.Edit] {
			it.Changes[i].Origin = FromDrift
		}
	}
}
