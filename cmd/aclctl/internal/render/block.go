package render

import (
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A block is the same changes on one object, or on several under one wildcard.
type block struct {
	items []*plan.Item
	rows  []string
	notes []string
	takes bool
}

// A section is the blocks of one origin.
type section struct {
	title  string
	origin plan.Origin
	blocks []*block
}

func sectionsOf(p *plan.Plan, style Style) []section {
	sections := []section{{}, {title: "From this edit", origin: plan.FromEdit}, {title: "Drift that was already there", origin: plan.FromDrift}}
	changed := p.Changed()
	for i := range sections {
		sections[i].blocks = blocksOf(changed, sections[i].origin, style)
	}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.blocks) == 0 })
}

func blocksOf(items []*plan.Item, origin plan.Origin, style Style) []*block {
	type sameness struct {
		service           *plan.Service
		via, list, change string
		mode              acl.Mode
	}
	var blocks []*block
	folds := map[sameness]*block{}
	for _, it := range items {
		changes := slices.DeleteFunc(slices.Clone(it.Shown()), func(c plan.Change) bool { return c.Origin != origin })
		if len(changes) == 0 {
			continue
		}
		b := &block{
			rows: table(linesOf(it, changes, style)), notes: meaning(it, style),
			takes: slices.ContainsFunc(changes, func(c plan.Change) bool { return it.Takes(c) || it.Revokes(c) }),
		}
		if (it.Spec.Replaces && b.takes) || (it.Order != nil && it.Order.Replaces) {
			b.notes = append(b.notes, "written by replacing the whole list")
		}
		key := sameness{it.Service, it.Via, it.List, strings.Join(slices.Concat(b.rows, b.notes), "\n"), it.Mode}
		if it.Via == "" || folds[key] == nil {
			folds[key], blocks = b, append(blocks, b)
		}
		folds[key].items = append(folds[key].items, it)
	}
	return blocks
}

// heading gives the block's object, and what else places it.
func (b *block) heading() (title, detail string) {
	it := b.items[0]
	title = label(it)
	var details []string
	if len(b.items) > 1 {
		title, details = it.Via, []string{Count(len(b.items), "object")}
	}
	if it.Mode != "" {
		details = append(details, string(it.Mode))
	}
	if it.Pos.File != "" {
		details = append(details, it.Pos.String())
	}
	return Safe(title), Safe(strings.Join(details, ", "))
}

func label(it *plan.Item) string {
	if len(it.Of.Lists) > 1 {
		return it.Label() + " " + it.List
	}
	return it.Label()
}

// footnotes names the objects of a folded block: every one, if it takes anything.
func (b *block) footnotes(style Style) []string {
	var notes []string
	switch {
	case len(b.items) == 1:
	case b.takes || style.All:
		for _, it := range b.items {
			notes = append(notes, "on "+it.Label())
		}
	default:
		names := make([]string, len(b.items))
		for i, it := range b.items {
			names[i] = it.Name
		}
		notes = append(notes, "on "+some(names, 3))
	}
	notes = append(notes, b.notes...)
	for i := range notes {
		notes[i] = Safe(notes[i])
	}
	return notes
}

// undeclaredBlocks lists up to limit lines of what the plan leaves alone, and
// counts the entries left out.
func undeclaredBlocks(p *plan.Plan, limit int) (blocks []*block, omitted int) {
	for _, it := range p.Items {
		var lines []line
		for _, e := range it.ShownUndeclared() {
			switch last := len(lines) - 1; {
			case last >= 0 && it.Spec.Shape == acl.Set && lines[last].subject == subject(it, e.Subject):
				lines[last].values += ", " + e.Value
			case limit == 0:
				omitted++
			default:
				lines, limit = append(lines, line{sign: "?", subject: subject(it, e.Subject), values: e.Value}), limit-1
			}
		}
		if len(lines) > 0 {
			blocks = append(blocks, &block{items: []*plan.Item{it}, rows: table(lines)})
		}
	}
	return blocks, omitted
}

// removalHint offers [] only where it exists: rules and members have no such form.
func removalHint(blocks []*block) string {
	if slices.ContainsFunc(blocks, func(b *block) bool { return b.items[0].Spec.Shape != acl.Ordered && !b.items[0].Spec.OfMembers() }) {
		return "To remove one, give that principal [], use a stricter mode, or delete its line and pass --base."
	}
	return "To remove one, use mode authoritative, or delete its line and pass --base."
}

// summaryLine never says "no changes" of a plan that could not see everything.
func summaryLine(p *plan.Plan) string {
	s := p.Summary()
	text := fmt.Sprintf("%d to add, %d to change, %d to remove", s.Add, s.Change, s.Remove)
	switch {
	case s.Errors > 0:
		text = fmt.Sprintf("Incomplete plan, with %s: %s", Count(s.Errors, "error"), text)
	case len(p.Refusals) > 0:
		text = "Refused plan: " + text
	case s.Changes() > 0:
		text = "Plan: " + text
	default:
		text = "No changes"
	}
	text += ". " + Count(s.Objects, "object") + " read"
	if s.Undeclared > 0 {
		text += fmt.Sprintf(", %d undeclared left alone", s.Undeclared)
	}
	return text + "."
}

func serviceLine(s *plan.Service) string {
	text := s.Driver.Name + " at " + s.Host
	if s.Login.Profile != "" {
		text += " (profile " + s.Login.Profile + ")"
	}
	return Safe(text)
}

// serviceLines names each service once, however many logins lead to it.
func serviceLines(p *plan.Plan) []string {
	lines := make([]string, len(p.Services))
	for i, s := range p.Services {
		lines[i] = serviceLine(s)
	}
	return slices.Compact(lines)
}
