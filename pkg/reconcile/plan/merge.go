package plan

import (
	"cmp"
	"slices"
	"time"

	"aclctl/pkg/acl"
)

// An intent is all that the declarations of one list say, merged.
type intent struct {
	mode     acl.Mode
	modePos  acl.Pos
	owner    string
	ownerPos acl.Pos
	// manages is false if no declaration has a list.
	manages    bool
	keepCaller bool
	pos        acl.Pos
	// gives, expired and empties are sorted by entry, unless the list is Ordered.
	gives, expired, empties []acl.Grant

	conflicts acl.Findings
}

func merge(list *acl.List, matches []Match, now time.Time) *intent {
	in := &intent{}
	var grants []acl.Grant
	for _, m := range matches {
		in.mergeOwner(m.Declaration)
		if m.OwnerOnly {
			continue
		}
		in.mergeMode(m.Declaration)
		in.keepCaller = in.keepCaller || m.KeepCaller
		if in.manages && list.Shape == acl.Ordered {
			in.conflict("two-rule-lists", m.Pos, "a second rule list; the first is at %s. Order matters, so keep all its rules in one entry", in.pos)
			continue
		}
		in.manages, in.pos = true, cmp.Or(in.pos, m.Pos)
		grants = append(grants, m.Entries...)
	}
	if list.Shape == acl.Ordered {
		in.classify(grants, now)
		return in
	}
	slices.SortFunc(grants, compareGrants)
	in.rejectDuplicates(list, grants)
	in.classify(withRequired(list, grants), now)
	in.rejectEmptied(list)
	if list.Shape == acl.Ranked {
		in.keepHighest(list)
	}
	in.gives = slices.CompactFunc(in.gives, func(a, b acl.Grant) bool { return a.Entry == b.Entry })
	return in
}

// compareGrants puts first, among grants of one entry, the one that lasts longest.
func compareGrants(a, b acl.Grant) int {
	if c := a.Entry.Compare(b.Entry); c != 0 {
		return c
	}
	return cmp.Or(acl.LongestFirst(a.Expires, b.Expires), a.Pos.Compare(b.Pos))
}

func (in *intent) conflict(code string, pos acl.Pos, format string, args ...any) {
	in.conflicts = append(in.conflicts, acl.Findingf(code, pos, format, args...))
}

func (in *intent) mergeOwner(d *acl.Declaration) {
	switch {
	case in.owner == "":
		in.owner, in.ownerPos = d.Owner, d.OwnerPos
	case d.Owner != "" && d.Owner != in.owner:
		in.conflict("owner-conflict", d.OwnerPos, "the owner is %q here but %q at %s; an object has one owner", d.Owner, in.owner, in.ownerPos)
	}
}

func (in *intent) mergeMode(d *acl.Declaration) {
	switch {
	case in.mode == "":
		in.mode, in.modePos = d.Mode, d.ModePos
	case d.Mode != "" && d.Mode != in.mode:
		in.conflict("mode-conflict", d.ModePos, "the mode is %s here but %s at %s; state one mode, or state it in one place", d.Mode, in.mode, in.modePos)
	}
}

func (in *intent) rejectDuplicates(list *acl.List, sorted []acl.Grant) {
	var last *acl.Grant
	for i := range sorted {
		g := &sorted[i]
		if g.Loose || g.Value == "" {
			continue
		}
		if last != nil && last.Subject == g.Subject && (last.Value == g.Value || list.Shape == acl.Ranked) {
			first, second := last, g
			if first.Pos.Compare(second.Pos) > 0 {
				first, second = second, first
			}
			if first.Value == second.Value {
				in.conflict("duplicate", second.Pos, "duplicate %s for %q, also given at %s; remove one", second.Value, g.Subject, first.Pos)
			} else {
				in.conflict("duplicate", second.Pos, "%q gets %s here and %s at %s, but can hold only one level; remove one", g.Subject, second.Value, first.Value, first.Pos)
			}
		}
		last = g
	}
}

// withRequired adds what the grants cannot be held without.
func withRequired(list *acl.List, grants []acl.Grant) []acl.Grant {
	if list.Requires == nil {
		return grants
	}
	for i := 0; i < len(grants); i++ {
		if needed, ok := list.Requires(grants[i].Entry); ok {
			g := grants[i]
			g.Entry = needed
			grants = append(grants, g)
		}
	}
	slices.SortFunc(grants, compareGrants)
	return grants
}

func (in *intent) classify(grants []acl.Grant, now time.Time) {
	in.gives = grants[:0]
	for _, g := range grants {
		switch {
		case g.Expired(now) && g.Value == "":
		case g.Expired(now):
			in.expired = append(in.expired, g)
		case g.Value == "":
			in.empties = append(in.empties, g)
		default:
			in.gives = append(in.gives, g)
		}
	}
}

func (in *intent) rejectEmptied(list *acl.List) {
	mend := "add an `except` to the wildcard"
	if list.Held() {
		mend = "narrow the wildcard"
	}
	for _, empty := range in.empties {
		if given := grantsOf(in.gives, empty.Subject); len(given) > 0 {
			in.conflict("empty-conflict", empty.Pos, "%q is to hold nothing here, but %s gives it %s; remove one, or %s", empty.Subject, given[0].Pos, given[0].Value, mend)
		}
	}
}

// keepHighest leaves each subject the one level that includes its others.
func (in *intent) keepHighest(list *acl.List) {
	var highest []acl.Grant
	for rest := in.gives; len(rest) > 0; {
		levels := grantsOf(rest, rest[0].Subject)
		rest = rest[len(levels):]
		top := levels[0]
		for _, g := range levels {
			if slices.Index(list.Values, g.Value) > slices.Index(list.Values, top.Value) {
				top = g
			}
		}
		for _, g := range levels {
			if !list.Includes(top.Value, g.Value) && (g.Loose || top.Loose) {
				in.conflict("level-conflict", g.Pos, "%q gets %s here and %s at %s, and neither includes the other; give it one level that covers both", g.Subject, g.Value, top.Value, top.Pos)
			}
		}
		highest = append(highest, top)
	}
	in.gives = highest
}

// grantsOf returns one subject's part of a sorted list.
func grantsOf(sorted []acl.Grant, subject string) []acl.Grant {
	start, _ := slices.BinarySearchFunc(sorted, subject, func(g acl.Grant, s string) int { return cmp.Compare(g.Subject, s) })
	end := start
	for end < len(sorted) && sorted[end].Subject == subject {
		end++
	}
	return sorted[start:end]
}

// grantFor finds an entry in a sorted list.
func grantFor(sorted []acl.Grant, e acl.Entry) (acl.Grant, bool) {
	i, ok := slices.BinarySearchFunc(sorted, e, func(g acl.Grant, e acl.Entry) int { return g.Entry.Compare(e) })
	if !ok {
		return acl.Grant{}, false
	}
	return sorted[i], true
}
