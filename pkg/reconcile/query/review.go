package query

import (
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Review is all that an access review looks at.
type Review struct {
	Estates []Estate
	// Plan has the lists that the spec declares, with their changes.
	Plan *plan.Plan
}

// An Estate is one service's part of a review. Its rows are the grantees' own,
// and Groups leads to those who share in them.
type Estate struct {
	Section
	Objects []string
	// Everyone lists each principal that is known, with its direct groups.
	Everyone []Principal
}

// Review lists every grant that bears on the objects.
func (w *World) Review(objects []acl.Object) Estate {
	l, nodes := w.lister(objects)
	e := Estate{Section: w.section(nil)}
	names := set{}
	for _, n := range nodes {
		e.Objects = append(e.Objects, label(n.Object))
		for _, r := range l.sorted(n, nil) {
			names[r.principal] = true
			e.Rows = append(e.Rows, l.row(n, r, r.principal, nil, ""))
		}
	}
	for member, groups := range w.groups {
		names[member] = true
		for group := range groups {
			names[group] = true
		}
	}
	for _, name := range names.sorted() {
		groups := slices.DeleteFunc(w.groups[name].sorted(), func(group string) bool { return group == name })
		e.Everyone = append(e.Everyone, Principal{name, w.labels[name], groups})
	}
	return e
}
