package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A line is one subject's changes of one sort.
type line struct {
	sign, subject, values, note string
	pos                         acl.Pos
}

var reasonNotes = map[plan.Reason]string{
	plan.Emptied:    "declared as []",
	plan.Expired:    "expired",
	plan.Withdrawn:  "removed from the spec",
	plan.Undeclared: "not in the spec",
	plan.Absorbed:   "becomes the owner",
}

// linesOf words changes of one item, a line for each subject and sign.
func linesOf(it *plan.Item, changes []plan.Change, style Style) []line {
	var lines []line
	// open finds the line that a subject's next value can join.
	open := map[line]int{}
	for _, c := range changes {
		l := describe(it, c)
		key := line{sign: l.sign, subject: l.subject, note: l.note}
		if i, ok := open[key]; ok && it.Spec.Shape == acl.Set && c.Op != acl.Transfer {
			lines[i].values += ", " + l.values
			continue
		}
		open[key], lines = len(lines), append(lines, l)
	}
	if it.Spec.Held() && !style.All {
		return foldAdditions(lines)
	}
	return lines
}

func describe(it *plan.Item, c plan.Change) line {
	l := line{sign: "~", subject: subject(it, c.Subject), values: c.Value, pos: c.Pos}
	switch c.Op {
	case acl.Create:
		l.sign, l.subject, l.values = "+", "create", strings.TrimSpace(it.Type+" "+it.Kind)
	case acl.Add:
		l.sign = "+"
	case acl.Remove:
		l.sign = "-"
	case acl.Change:
		l.values = c.From + " -> " + c.Value
	case acl.Describe:
		l.values = fmt.Sprintf("description %q -> %q", c.From, c.Note)
	case acl.Move:
		l.values = "moves"
	case acl.Transfer:
		l.subject, l.values = "owner", fmt.Sprintf("transfer from %s to %s", subject(it, cmp.Or(c.From, "nobody")), subject(it, c.Subject))
	}
	if it.Order != nil && (c.Op == acl.Add || c.Op == acl.Move) {
		l.values += " " + place(it.Order.Target, c.Subject)
	}
	var notes []string
	if c.Op == acl.Add && c.Note != "" {
		notes = append(notes, fmt.Sprintf("%q", c.Note))
	}
	if note := reasonNotes[c.Reason]; note != "" {
		notes = append(notes, note)
	}
	if kept, ok := it.Keeps(c); ok {
		notes = append(notes, "keeps "+kept)
	}
	if c.File != it.Pos.File && c.File != "" && c.Reason != plan.Withdrawn {
		// The heading names another team's file.
		notes = append(notes, "see "+c.File)
	}
	if c.Held != "" {
		notes = append(notes, "held back: "+c.Held)
	}
	l.note = strings.Join(notes, "; ")
	return l
}

func subject(it *plan.Item, name string) string {
	return labelled(name, it.Live.Labels[name])
}

func place(target acl.State, rule string) string {
	i := slices.IndexFunc(target, func(e acl.Entry) bool { return e.Subject == rule })
	return fmt.Sprintf("to place %d of %d", i+1, len(target))
}

// foldAdditions makes one line of the same additions that one line of the spec
// gives on many objects.
func foldAdditions(lines []line) []line {
	const fewest = 4
	key := func(l line) line { return line{sign: l.sign, values: l.values, note: l.note, pos: l.pos} }
	counts := map[line]int{}
	for _, l := range lines {
		counts[key(l)]++
	}
	var folded []line
	for _, l := range lines {
		switch n := counts[key(l)]; {
		case n == 0:
			continue
		case l.sign == "+" && n >= fewest:
			counts[key(l)] = 0
			l.subject += fmt.Sprintf(" and %d more", n-1)
		}
		folded = append(folded, l)
	}
	return folded
}

// meaning says what the changes of an Ordered list do to the calls.
func meaning(it *plan.Item, style Style) []string {
	if it.Order == nil {
		return nil
	}
	byOutcome := map[string][]string{}
	for _, s := range it.Order.Shifts {
		byOutcome[s.To] = append(byOutcome[s.To], s.Call)
	}
	var notes []string
	for _, o := range [][2]string{{acl.Allow, "now allowed"}, {acl.Deny, "now denied"}, {"default", "now left to the role type's default"}} {
		if calls := byOutcome[o[0]]; len(calls) > 0 {
			notes = append(notes, fmt.Sprintf("%s (%d): %s", o[1], len(calls), some(calls, style.limit(6))))
		}
	}
	if it.Order.Widens && !it.Missing {
		notes = append(notes, "this widens access")
	}
	return notes
}

// table lays lines out in columns.
func table(lines []line) []string {
	const widest = 40
	width := 0
	for _, l := range lines {
		if n := len([]rune(Safe(l.subject))); n <= widest {
			width = max(width, n)
		}
	}
	rows := make([]string, len(lines))
	for i, l := range lines {
		rows[i] = fmt.Sprintf("%s %-*s  %s", l.sign, width, Safe(l.subject), Safe(l.values))
		if l.note != "" {
			rows[i] += "  (" + Safe(l.note) + ")"
		}
	}
	return rows
}
