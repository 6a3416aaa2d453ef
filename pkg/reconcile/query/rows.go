package query

import (
	"cmp"
	"slices"

	"aclctl/pkg/acl"
)

// A lister makes the rows of one answer.
type lister struct {
	*World
	// listed holds the objects that the answer covers.
	listed map[*node]bool
	doubts map[gate]bool
	veiled set
}

func (w *World) lister(objects []acl.Object) (*lister, []*node) {
	l := &lister{w, map[*node]bool{}, map[gate]bool{}, w.veiled()}
	objects = slices.Clone(objects)
	w.sort(objects)
	var nodes []*node
	for _, o := range objects {
		if n := w.node(o); !l.listed[n] {
			l.listed[n], nodes = true, append(nodes, n)
		}
	}
	return l, nodes
}

// sorted gives the routes to n in the order of output: the nearest first.
func (l *lister) sorted(n *node, principals []string) []route {
	routes := slices.DeleteFunc(slices.Collect(l.routes(n, principals)), func(r route) bool { return l.spelledOut(n, r) })
	slices.SortFunc(routes, func(a, b route) int {
		distance := func(r route) int {
			if r.on == n {
				return -len(n.above) - 1
			}
			return -slices.Index(n.above, r.on)
		}
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a.principal, b.principal), cmp.Compare(a.value, b.value), cmp.Compare(a.from, b.from))
	})
	return routes
}

func (l *lister) row(n *node, r route, principal string, through []string, wanted string) Row {
	row := Row{
		Principal: principal, Label: l.labels[principal], Object: label(n.Object), Privilege: r.value,
		Route: r.route, From: r.from, Rule: r.rule, Through: through, Usable: Usable,
		Spec: l.declaration(r), Repeats: r.on != n && l.listed[r.on],
	}
	switch {
	case r.route == acl.ByDefault:
		row.Usable = Unknown
	case r.value == acl.Deny:
		row.Usable = Unusable
	}
	for _, g := range l.shut(n, principal, r.held, cmp.Or(wanted, r.value)) {
		if _, ok := l.doubts[g]; !ok {
			l.doubts[g] = l.mayOpen(g, l.veiled)
		}
		if !l.doubts[g] {
			row.Usable = Unusable
		} else if row.Usable == Usable {
			row.Usable = Unknown
		}
		row.Lacks = append(row.Lacks, g.String())
	}
	return row
}

func (w *World) section(rows []Row) Section {
	return Section{Service: w.Service, Rows: rows, Unseen: w.unseen.sorted()}
}

// WhoCan lists all who have wanted on the objects, or anything if that is "".
// Each grantee comes before its members.
func (w *World) WhoCan(objects []acl.Object, wanted string) Section {
	l, nodes := w.lister(objects)
	var rows []Row
	for _, n := range nodes {
		for _, r := range l.sorted(n, nil) {
			if r.value == acl.Deny || (wanted != "" && (!w.gives(n, r.value, wanted) || slices.Contains(n.Unfit, wanted))) {
				continue
			}
			holders := w.holders(r.principal)
			for _, principal := range holders.all {
				through := append([]string{r.principal}, holders.way(principal)...)
				slices.Reverse(through)
				rows = append(rows, l.row(n, r, principal, through[1:], wanted))
			}
		}
	}
	return w.section(rows)
}

// Access lists what the principals have on the objects.
func (w *World) Access(principals []string, objects []acl.Object) Section {
	l, nodes := w.lister(objects)
	s := w.section(nil)
	for _, principal := range slices.Sorted(slices.Values(principals)) {
		identity := w.identity(principal)
		s.Principals = append(s.Principals, Principal{principal, w.labels[principal], identity.all[1:]})
		var rows []Row
		for _, n := range nodes {
			for _, r := range l.sorted(n, identity.all) {
				rows = append(rows, l.row(n, r, principal, identity.way(r.principal), ""))
			}
		}
		// Rules mean what they do only in their order.
		slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.Rule, b.Rule) })
		s.Rows = append(s.Rows, rows...)
	}
	return s
}
