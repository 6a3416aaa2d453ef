package query

import (
	"fmt"
	"slices"

	"aclctl/pkg/acl"
)

// Answered notes that what a question asked has been added to the world.
func (f *Forecast) Answered(q Question) { f.answered[q] = true }

// Settle judges the changes that can be judged, and gives at most so many
// questions that the others wait for. Each question is given once.
func (f *Forecast) Settle(most int) []Question {
	var questions []Question
	pending := map[Question]bool{}
	ask := func(q Question) bool {
		if !f.asked[q] && len(questions) < most {
			f.asked[q], pending[q], questions = true, true, append(questions, q)
		}
		return pending[q]
	}
	f.open = slices.DeleteFunc(f.open, func(s *suspect) bool {
		if s.revoke {
			return f.judgeRevoke(s, ask)
		}
		return f.judgeGrant(s, ask)
	})
	return questions
}

// know makes a container's list known from the plan if it can, and else asks
// for it. It reports whether an answer is still to come.
func (f *Forecast) know(n *node, withOwner bool, ask func(Question) bool) bool {
	if f.byRole || f.rules.Use[n.Kind] == "" {
		return false
	}
	if it := f.unchanged[key{f.space(n.Kind), n.ID}]; it != nil && !n.read {
		f.AddList(it.Part, it.Live)
	}
	return (!n.read || (withOwner && !n.owned)) && ask(Question{Ref: n.Ref, ID: n.ID, WithOwner: withOwner})
}

// knowGroups asks about all that a principal acts as, and reports whether an
// answer is still to come.
func (f *Forecast) knowGroups(principal string, ask func(Question) bool) (waits bool) {
	for _, p := range f.Identity(principal) {
		// Only among roles can Everyone hold another.
		if !f.outsiders[p] && (f.byRole || p != f.rules.Everyone) {
			waits = ask(Question{Principal: p}) || waits
		}
	}
	return waits
}

// judgeRevoke needs only one route that is left, so it can do with what is known.
func (f *Forecast) judgeRevoke(s *suspect, ask func(Question) bool) (settled bool) {
	waits := false
	for _, above := range f.above(s.on) {
		waits = f.know(above, false, ask) || waits
	}
	identity := f.identity(s.principal)
	r, kept := f.find(s.on, identity.all, s.value)
	switch {
	case kept && r.held == acl.Owner && r.on == s.on && r.principal == s.principal && s.emptied && !f.byRole:
		// The planner has said so.
	case kept:
		row := Row{Route: r.route, From: r.from, Through: identity.way(r.principal)}
		if r.value != s.value && r.value != acl.Owner {
			row.Privilege = r.value + ", "
		}
		f.remark("still-inherited", s, "taking %s from %q changes nothing: it keeps that access (%s%s)", s.value, s.principal, row.Privilege, row.Path())
	case waits:
		return false
	default:
		_, othersHave := f.find(s.on, nil, s.value)
		return (!othersHave && !f.byRole) || !f.knowGroups(s.principal, ask)
	}
	return true
}

// judgeGrant must have seen every place that could open a gate.
func (f *Forecast) judgeGrant(s *suspect, ask func(Question) bool) (settled bool) {
	// The outermost goes first, since it may open the others too.
	for _, above := range f.above(s.on) {
		if len(f.shut(s.on, s.principal, s.value, s.value)) == 0 {
			return true
		}
		if f.know(above, false, ask) {
			return false
		}
	}
	gates := f.shut(s.on, s.principal, s.value, s.value)
	if len(gates) == 0 {
		return true
	}
	waits := f.knowGroups(s.principal, ask)
	known := !f.byRole || !slices.ContainsFunc(f.Identity(s.principal), func(p string) bool { return !f.answered[Question{Principal: p}] })
	lacks := ""
	for _, g := range gates {
		waits = f.know(g.on, true, ask) || waits
		known = known && (f.byRole || g.on.owned) && !f.unread(g)
		lacks += " and " + g.String()
	}
	if known && !waits {
		f.remark("unusable-grant", s, "%q cannot use %s without %s; grant that too, unless its users have it by another way", s.principal, s.value, lacks[len(" and "):])
	}
	return !waits
}

func (f *Forecast) remark(code string, s *suspect, format string, args ...any) {
	r, name := remark{code, s.pos, fmt.Sprintf(format, args...)}, label(s.on.Object)
	if f.remarks[r] == nil {
		f.remarks[r] = &tally{first: name}
	}
	f.remarks[r].first = min(f.remarks[r].first, name)
	f.remarks[r].count += s.objects
}

// Notices gives what has been found so far.
func (f *Forecast) Notices() acl.Findings {
	var notices acl.Findings
	for r, t := range f.remarks {
		notice := acl.Finding{Code: r.code, Pos: r.pos, Object: t.first, Message: r.text}
		if t.count > 1 {
			notice.Message += fmt.Sprintf(" (the same on %d more)", t.count-1)
		}
		notices = append(notices, notice)
	}
	return notices.Sorted()
}
