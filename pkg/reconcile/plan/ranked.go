package plan

import "aclctl/pkg/acl"

func (d *decision) decideRanked() {
	for _, g := range d.in.gives {
		if !d.ownerInList(g.Subject) {
			d.giveLevel(g)
		}
	}
	for _, e := range d.item.Live.Direct {
		if d.ownerInList(e.Subject) {
			d.change(acl.Edit{Op: acl.Remove, Entry: e}, Absorbed, d.in.ownerPos)
			continue
		}
		if len(grantsOf(d.in.gives, e.Subject)) > 0 {
			continue
		}
		if why, pos := d.unwanted(e); why != "" {
			d.change(acl.Edit{Op: acl.Remove, Entry: e}, why, pos)
		} else {
			d.undeclared = append(d.undeclared, e)
		}
	}
	sortChanges(d.changes)
	d.undeclared = d.undeclared.Sorted()
	d.noteInherited()
}

// noteInherited says where [] cannot mean that a principal has no access.
func (d *decision) noteInherited() {
	for _, held := range d.item.Live.Inherited {
		if empties := grantsOf(d.in.empties, held.Subject); len(empties) > 0 && !empties[0].Loose {
			d.notice("still-inherited", empties[0].Pos, "%q still inherits %s from %s; take it away there", held.Subject, held.Value, held.From)
		}
	}
}

// ownerInList reports whether ownership stands in for the subject's level.
func (d *decision) ownerInList(subject string) bool {
	return d.item.Of.Ownership == acl.OwnerEntry && subject == d.owner()
}

func (d *decision) giveLevel(g acl.Grant) {
	list := d.item.Spec
	if fixed := level(d.item.Live.Fixed, g.Subject); fixed != "" {
		if fixed != g.Value && (d.exact(g.Subject) || !list.Includes(fixed, g.Value)) {
			d.impossible(g.Loose, "fixed-entry", g.Pos, "the service fixes %s for %q, so it cannot become %s; remove this line", fixed, g.Subject, g.Value)
		}
		return
	}
	live := acl.Entry{Subject: g.Subject, Value: level(d.item.Live.Direct, g.Subject)}
	replace := acl.Edit{Op: acl.Change, Entry: g.Entry, From: live.Value}
	why, _ := d.unwanted(live)
	switch {
	case live.Value == g.Value:
	case live.Value == "":
		d.change(acl.Edit{Op: acl.Add, Entry: g.Entry}, Declared, g.Pos)
	case list.Includes(g.Value, live.Value), why == Undeclared:
		d.change(replace, Declared, g.Pos)
	case why != "":
		d.change(replace, why, g.Pos)
	case list.Includes(live.Value, g.Value):
		d.undeclared = append(d.undeclared, live)
	default:
		d.impossible(false, "level-apart", g.Pos, "%q holds %s, which giving it %s would take away; declare a level that covers both, or use mode per-principal", g.Subject, live.Value, g.Value)
	}
}

// level gives a subject's level in a sorted state, or "".
func level(s acl.State, subject string) string {
	if own := s.Of(subject); len(own) > 0 {
		return own[0].Value
	}
	return ""
}
