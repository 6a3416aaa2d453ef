package render

import (
	"fmt"
	"io"
	"slices"

	"github.com/fatih/color"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Result is what an apply did with a plan.
type Result struct {
	Done     int    `json:"done"`
	Failed   int    `json:"failed"`
	NotTried int    `json:"not_tried"`
	Receipt  string `json:"receipt"`
	// Failures explain the failed changes.
	Failures acl.Findings `json:"-"`
}

// ResultOf counts the outcomes of a plan that was applied.
func ResultOf(p *plan.Plan, failures acl.Findings, receipt string) *Result {
	r := &Result{Receipt: receipt, Failures: failures}
	counts := map[plan.Outcome]*int{plan.Done: &r.Done, plan.Failed: &r.Failed, plan.NotTried: &r.NotTried}
	for _, it := range p.Changed() {
		for _, c := range it.Shown() {
			*counts[c.Outcome]++
		}
	}
	return r
}

// Whole reports whether every change was made.
func (r *Result) Whole() bool { return r.Failed+r.NotTried+len(r.Failures) == 0 }

// Summary says in one line what was done.
func (r *Result) Summary() string {
	if r.Whole() {
		return fmt.Sprintf("Applied and read back: %s.", Count(r.Done, "change"))
	}
	return fmt.Sprintf("Apply incomplete: %d done, %d failed, %d not tried.", r.Done, r.Failed, r.NotTried)
}

// unmade gives a section for each outcome other than done.
func unmade(p *plan.Plan, style Style) []section {
	var sections []section
	for _, o := range []struct {
		title   string
		outcome plan.Outcome
	}{{"Failed", plan.Failed}, {"Not tried", plan.NotTried}} {
		var items []*plan.Item
		for _, it := range p.Changed() {
			view := *it
			view.Changes = slices.DeleteFunc(slices.Clone(it.Changes), func(c plan.Change) bool { return c.Outcome != o.outcome })
			for i := range view.Changes {
				view.Changes[i].Origin = ""
			}
			items = append(items, &view)
		}
		if blocks := blocksOf(items, "", style); len(blocks) > 0 {
			sections = append(sections, section{title: o.title, blocks: blocks})
		}
	}
	return sections
}

// ResultText writes what was not done, and the summary of an apply.
func ResultText(w io.Writer, p *plan.Plan, r *Result, style Style) error {
	t := &page{Style: style, manyServices: len(serviceLines(p)) > 1}
	for _, s := range unmade(p, style) {
		t.line("\n" + t.paint(color.Underline, s.title+":"))
		t.blocks(s.blocks, "")
	}
	t.line("\n" + t.paint(color.Bold, r.Summary()))
	t.line("To undo: aclctl rollback " + Safe(r.Receipt))
	return t.flush(w)
}
