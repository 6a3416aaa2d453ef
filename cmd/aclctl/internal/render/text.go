package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A page is text under construction.
type page struct {
	strings.Builder
	Style
	// manyServices makes each run of blocks say which service it is on.
	manyServices bool
}

func (t *page) line(text string) { t.WriteString(text + "\n") }

func (t *page) flush(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

// PlanText writes a plan for people. Its errors and refusals are for Problems.
func PlanText(w io.Writer, p *plan.Plan, style Style) error {
	services := serviceLines(p)
	t := &page{Style: style, manyServices: len(services) > 1}
	sections := sectionsOf(p, style)
	if t.manyServices {
		services = withoutChanges(services, sections)
	}
	for _, s := range services {
		t.line(t.paint(color.Faint, "# "+s))
	}
	hasBase := false
	for _, s := range sections {
		if s.title != "" {
			hasBase = true
			t.line("\n" + t.paint(color.Underline, s.title+":"))
		}
		t.blocks(s.blocks, "\n")
	}
	if blocks, omitted := undeclaredBlocks(p, style.limit(20)); len(blocks) > 0 {
		t.line("\n" + t.paint(color.Underline, "Undeclared, and left alone:"))
		t.blocks(blocks, "")
		if omitted > 0 {
			t.line(fmt.Sprintf("... and %d more; --all lists them.", omitted))
		}
		if !hasBase {
			t.line(t.paint(color.Faint, removalHint(blocks)))
		}
	}
	if len(p.Notices) > 0 {
		t.line("")
		t.findings("notice", color.FgYellow, p.Notices, style.limit(20))
	}
	t.line("\n" + t.paint(color.Bold, summaryLine(p)))
	_, err := io.WriteString(w, strings.TrimPrefix(t.String(), "\n"))
	return err
}

// withoutChanges leaves out the services that head blocks of their own.
func withoutChanges(services []string, sections []section) []string {
	for _, s := range sections {
		for _, b := range s.blocks {
			services = slices.DeleteFunc(services, func(line string) bool { return line == serviceLine(b.items[0].Service) })
		}
	}
	return services
}

func (t *page) blocks(blocks []*block, gap string) {
	service := ""
	for _, b := range blocks {
		t.WriteString(gap)
		if now := serviceLine(b.items[0].Service); t.manyServices && now != service {
			service = now
			t.line(t.paint(color.Faint, "# "+service))
		}
		title, detail := b.heading()
		if detail != "" {
			detail = "  " + t.paint(color.Faint, "("+detail+")")
		}
		t.line(t.paint(color.Bold, title) + detail)
		for _, row := range b.rows {
			t.line("  " + t.paint(signColors[row[:1]], row))
		}
		for _, note := range b.footnotes(t.Style) {
			t.line("    " + note)
		}
	}
}

func (t *page) findings(level string, hue color.Attribute, findings acl.Findings, limit int) {
	for _, f := range findings[:min(limit, len(findings))] {
		t.line(t.paint(hue, level+":") + " " + Safe(f.String()))
	}
	if len(findings) > limit {
		t.line(fmt.Sprintf("... and %d more; --all lists them.", len(findings)-limit))
	}
}

// Problems writes errors and refusals.
func Problems(w io.Writer, errors, refusals acl.Findings, style Style) {
	t := &page{Style: style}
	t.findings("error", color.FgRed, errors, style.limit(200))
	t.findings("refused", color.FgRed, refusals, style.limit(200))
	_ = t.flush(w) // There is nowhere left to report a failure to.
}

// Notices writes remarks that belong to no plan.
func Notices(w io.Writer, notices acl.Findings, style Style) {
	t := &page{Style: style}
	t.findings("notice", color.FgYellow, notices, style.limit(20))
	_ = t.flush(w) // There is nowhere left to report a failure to.
}

// Scene introduces one command of the demo.
func Scene(w io.Writer, comment, command string, style Style) {
	fmt.Fprintln(w, style.paint(color.FgMagenta, "# "+comment)+"\n"+style.paint(color.Bold, "$ "+command))
}
