package render

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

const (
	// commentBytes stays under GitHub's 65,536 characters, with room for the
	// headings of the parts that no longer fit.
	commentBytes = 60_000
	// problemBytes keeps a flood of errors from pushing the revokes out.
	problemBytes = 15_000
	// foldAbove is the number of lines from which a part is folded.
	foldAbove = 15
)

// A comment is Markdown under construction. All text from a spec or a service
// goes inside code fences, where nothing is markup, a link or a mention.
type comment struct {
	page
}

// PlanMarkdown writes a plan as a pull-request comment, with the result if it
// was applied. What matters most comes first, and is the last to be cut.
func PlanMarkdown(w io.Writer, p *plan.Plan, result *Result, style Style) error {
	style.Color = false
	c := &comment{page{Style: style, manyServices: len(serviceLines(p)) > 1}}
	c.line("### " + summaryLine(p))
	sections := sectionsOf(p, style)
	if result != nil {
		c.line("\n**" + result.Summary() + "**")
		c.fence("Failures", findingLines(result.Failures), false, problemBytes)
		sections = append(unmade(p, style), sections...)
	}
	c.fence("", serviceLines(p), false, problemBytes)
	c.fence("Errors", findingLines(p.Errors), false, problemBytes)
	c.fence("Refused", findingLines(p.Refusals), false, problemBytes)
	for i, s := range sections {
		part := func(takes bool) []string {
			return c.diff(slices.DeleteFunc(slices.Clone(s.blocks), func(b *block) bool { return b.takes != takes }))
		}
		c.fence(s.heading(true), part(true), false, commentBytes)
		// Additions leave room for the revokes of the sections to come.
		lines, most := part(false), (commentBytes-c.Len())/(len(sections)-i)
		c.fence(s.heading(false), lines, len(lines) > foldAbove || s.origin == plan.FromDrift, most)
	}
	c.fence("Notices", findingLines(p.Notices), len(p.Notices) > foldAbove, problemBytes)
	blocks, _ := undeclaredBlocks(p, Style{All: true}.limit(0))
	c.fence("Undeclared, and left alone", c.diff(blocks), true, commentBytes)
	return c.flush(w)
}

func (s section) heading(takes bool) string {
	switch {
	case s.title == "" && takes:
		return "Takes access away"
	case s.title == "":
		return "Changes"
	case takes:
		return s.title + ": takes access away"
	}
	return s.title
}

func findingLines(findings acl.Findings) []string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = Safe(f.String())
	}
	return lines
}

// diff puts the signs in the first column, where GitHub colours them.
func (c *comment) diff(blocks []*block) []string {
	var lines []string
	for _, b := range blocks {
		title, detail := b.heading()
		if c.manyServices {
			detail += ", " + serviceLine(b.items[0].Service)
		}
		lines = append(append(lines, fmt.Sprintf("# %s (%s)", title, strings.TrimPrefix(detail, ", "))), b.rows...)
		for _, note := range b.footnotes(c.Style) {
			lines = append(lines, "  "+note)
		}
	}
	return lines
}

var backticks = regexp.MustCompile("`{3,}")

// fence writes as many lines as fit, and says how many did not.
func (c *comment) fence(title string, lines []string, folded bool, most int) {
	if len(lines) == 0 {
		return
	}
	room, mark, fit := min(most, commentBytes-c.Len()), "```", 0
	for _, l := range lines {
		longest := mark
		for _, run := range backticks.FindAllString(l, -1) {
			longest = max(longest, run+"`")
		}
		if room -= len(l) + 1; room < 2*len(longest) {
			break
		}
		mark, fit = longest, fit+1
	}
	if folded {
		c.line(fmt.Sprintf("\n<details><summary>%s (%s)</summary>", title, Count(len(lines), "line")))
	} else if title != "" {
		c.line("\n**" + title + "**")
	}
	if fit > 0 {
		c.line("\n" + mark + "diff\n" + strings.Join(lines[:fit], "\n") + "\n" + mark)
	}
	if fit < len(lines) {
		c.line(fmt.Sprintf("\n**%d more lines do not fit in a comment.** Run `aclctl plan --all` to see them.", len(lines)-fit))
	}
	if folded {
		c.line("\n</details>")
	}
}
