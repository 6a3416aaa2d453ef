package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/query"
)

// A View is the question that an answer is to.
type View int

// The views.
const (
	WhoCanView View = iota
	AccessView
)

// A sheet is the rows of one object, or of one principal.
type sheet struct {
	title string
	// remark goes under the title.
	remark string
	rows   []query.Row
}

func labelled(name, label string) string {
	if label == "" {
		return name
	}
	return name + " (" + label + ")"
}

func (v View) sheets(s query.Section) []sheet {
	var sheets []sheet
	for _, p := range s.Principals {
		own := slices.DeleteFunc(slices.Clone(s.Rows), func(r query.Row) bool { return r.Principal != p.Name })
		sheets = append(sheets, sheet{title: labelled(p.Name, p.Label), rows: own})
		if len(p.Groups) > 0 {
			sheets[len(sheets)-1].remark = "in " + strings.Join(p.Groups, ", ")
		}
	}
	for rest := s.Rows; v == WhoCanView && len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Object == rest[0].Object {
			n++
		}
		sheets, rest = append(sheets, sheet{title: rest[0].Object, rows: rest[:n]}), rest[n:]
	}
	return sheets
}

func (v View) headings() []string {
	if v == WhoCanView {
		return []string{"Principal", "Privilege", "Path", "Note"}
	}
	return []string{"Object", "Privilege", "Path", "Spec", "Note"}
}

func (v View) cells(r query.Row) []string {
	if v == WhoCanView {
		return []string{labelled(r.Principal, r.Label), r.Privilege, r.Path(), r.Caveat()}
	}
	return []string{r.Object, r.Privilege, r.Path(), r.Spec.String(), r.Caveat()}
}

func (v View) nothing() string {
	if v == WhoCanView {
		return "Nobody that could be seen."
	}
	return "No such principal here."
}

func (v View) summary(a *query.Answer) string {
	var text string
	if v == WhoCanView {
		text = whoCanSummary(a)
	} else {
		text = accessSummary(a)
	}
	if len(a.Errors) > 0 {
		text += " This is incomplete: " + Count(len(a.Errors), "error") + "."
	}
	return text
}

func whoCanSummary(a *query.Answer) string {
	best := map[string]int{}
	order := []query.Usability{query.Unusable, query.Unknown, query.Usable}
	for _, s := range a.Sections {
		for _, r := range s.Rows {
			best[r.Principal] = max(best[r.Principal], slices.Index(order, r.Usable))
		}
	}
	var counts [3]int
	for _, rank := range best {
		counts[rank]++
	}
	text := Count(counts[2], "principal") + " can"
	if counts[1] > 0 {
		text += fmt.Sprintf(", %d may", counts[1])
	}
	if counts[0] > 0 {
		text += fmt.Sprintf(", %d cannot use what they hold", counts[0])
	}
	return text + "."
}

func accessSummary(a *query.Answer) string {
	objects := map[[3]string]bool{}
	var owned, undeclared int
	for _, s := range a.Sections {
		for _, r := range s.Rows {
			objects[[3]string{s.Service.Driver.Name, s.Service.Host, r.Object}] = true
			if r.Privilege == acl.Owner {
				owned++
			} else if r.Spec.Standing == query.Undeclared && !r.Repeats && r.Route != acl.ByOwnership && r.Route != acl.ByAdmin {
				undeclared++
			}
		}
	}
	return fmt.Sprintf("Entries on %s: %d owned, %s.", Count(len(objects), "object"), owned, Count(undeclared, "undeclared grant"))
}

// notSeen lists what this run could not see, then what no run can.
func notSeen(s query.Section) []string { return slices.Concat(s.Unseen, s.Service.Driver.Access.Blind) }

// AnswerText writes an answer for people. Its errors are for Problems.
func AnswerText(w io.Writer, a *query.Answer, v View, style Style) error {
	t := &page{Style: style}
	for _, s := range a.Sections {
		sheets := v.sheets(s)
		if len(sheets) == 0 && v == AccessView {
			t.line(t.paint(color.Faint, serviceLine(s.Service)+": no such principal") + "\n")
			continue
		}
		t.line(t.paint(color.Faint, serviceLine(s.Service)) + "\n")
		for _, one := range sheets {
			t.sheet(one, v)
		}
		if len(sheets) == 0 {
			t.line(v.nothing() + "\n")
		}
		t.unseen(s)
	}
	t.line(t.paint(color.Bold, v.summary(a)))
	return t.flush(w)
}

func (t *page) sheet(s sheet, v View) {
	t.line(t.paint(color.Bold, Safe(s.title)))
	if s.remark != "" {
		t.line("  " + t.paint(color.Faint, Safe(s.remark)))
	}
	rows, left := t.shorten(s.rows, v)
	grid := make([][]string, len(rows))
	widths := make([]int, len(v.headings()))
	const widest = 80
	for i, r := range rows {
		grid[i] = v.cells(r)
		for c := range grid[i] {
			grid[i][c] = Safe(grid[i][c])
			if n := utf8.RuneCountInString(grid[i][c]); n <= widest {
				widths[c] = max(widths[c], n)
			}
		}
	}
	for _, cells := range grid {
		text, note := "", cells[len(cells)-1]
		for c, cell := range cells[:len(cells)-1] {
			text += fmt.Sprintf("  %-*s", widths[c], cell)
		}
		if note != "" {
			text += "  " + t.paint(color.FgYellow, note)
		}
		t.line(strings.TrimRight(text, " "))
	}
	switch {
	case len(s.rows) == 0:
		t.line("  Nothing that could be seen.")
	case left > 0 && v == WhoCanView:
		t.line(fmt.Sprintf("  ... and %d more through these groups; --all lists them.", left))
	case left > 0:
		t.line(fmt.Sprintf("  ... and %d more on the objects inside these; --all lists them.", left))
	}
	t.line("")
}

// shorten keeps every grantee and every grant, and some of what follows from each.
func (s Style) shorten(rows []query.Row, v View) (kept []query.Row, left int) {
	counts := map[[3]string]int{}
	for _, r := range rows {
		if (v == WhoCanView && len(r.Through) > 0) || (v == AccessView && r.Repeats) {
			grant := [3]string{r.Grantee(), r.Privilege, r.From}
			if counts[grant]++; counts[grant] > s.limit(20) {
				continue
			}
		}
		kept = append(kept, r)
	}
	return kept, len(rows) - len(kept)
}

func (t *page) unseen(s query.Section) {
	t.line(t.paint(color.Underline, "Not seen on "+s.Service.Driver.Name+":"))
	for _, text := range notSeen(s) {
		t.line("  " + Safe(text))
	}
	t.line("")
}

// Unseen writes what an answer could not see, for a format that has no place for it.
func Unseen(w io.Writer, a *query.Answer, style Style) {
	t := &page{Style: style}
	for _, s := range a.Sections {
		t.unseen(s)
	}
	_ = t.flush(w) // There is nowhere left to report a failure to.
}
