package plan

import (
	"slices"
	"time"

	"aclctl/pkg/acl"
)

func (d *decision) decideSet() {
	live := d.item.Live
	for _, g := range d.in.gives {
		if !live.Direct.Has(g.Entry) && !live.Fixed.Has(g.Entry) {
			d.change(acl.Edit{Op: acl.Add, Entry: g.Entry}, Declared, g.Pos)
		}
	}
	for _, e := range live.Direct {
		if _, given := grantFor(d.in.gives, e); given {
			continue
		}
		if why, pos := d.unwantedInSet(e); why != "" {
			d.change(acl.Edit{Op: acl.Remove, Entry: e}, why, pos)
		} else if !d.produced(e) {
			d.undeclared = append(d.undeclared, e)
		}
	}
	sortChanges(d.changes)
}

// unwantedInSet also lets an entry go with the one that it requires.
func (d *decision) unwantedInSet(e acl.Entry) (Reason, acl.Pos) {
	why, pos := d.unwanted(e)
	if why != Emptied && d.produced(e) {
		return "", pos
	}
	if requires := d.item.Spec.Requires; why == "" && requires != nil {
		needed, ok := requires(e)
		if _, given := grantFor(d.in.gives, needed); ok && !given && d.item.Live.Direct.Has(needed) {
			return d.unwantedInSet(needed)
		}
	}
	return why, pos
}

// produced reports whether a declared entry makes the service create e.
func (d *decision) produced(e acl.Entry) bool {
	producers := d.item.Spec.Producers
	return producers != nil && slices.ContainsFunc(producers(e, d.item.Live.Handles[e.Subject]), func(p acl.Entry) bool {
		_, given := grantFor(d.in.gives, p)
		return given
	})
}

// MaybeProduced lists the subjects without a handle whose undeclared entries a
// declared one might have produced. Only the handle tells whether it did.
func (it *Item) MaybeProduced(now time.Time) []string {
	if it.Spec.Producers == nil {
		return nil
	}
	d := &decision{item: it, in: merge(it.Spec, it.Matches, now)}
	var subjects []string
	for _, e := range it.Live.Direct {
		if _, given := grantFor(d.in.gives, e); !given && it.Live.Handles[e.Subject] == "" && d.produced(e) {
			subjects = append(subjects, e.Subject)
		}
	}
	return slices.Compact(subjects)
}

func sortChanges(changes []Change) {
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Entry.Compare(b.Entry) })
}
