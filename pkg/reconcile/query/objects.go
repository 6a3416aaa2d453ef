package query

import (
	"cmp"
	"slices"

	"aclctl/pkg/acl"
)

// Above lists the objects whose grants bear on the given ones, each once.
func (w *World) Above(objects []acl.Object) []acl.Object {
	if w.rules.Above == nil {
		return nil
	}
	var all []acl.Object
	seen := map[acl.Ref]bool{}
	for _, o := range objects {
		for _, above := range w.rules.Above(o) {
			if !seen[above.Ref] {
				seen[above.Ref], all = true, append(all, above)
			}
		}
	}
	return all
}

func (w *World) above(n *node) []*node {
	if n.above == nil && w.rules.Above != nil {
		above := w.rules.Above(n.Object)
		n.above = make([]*node, 0, len(above))
		for _, o := range above {
			if o.ID != "" || w.rules.Sources == nil {
				n.above = append(n.above, w.node(o))
			} else if known := w.named[key{w.space(o.Kind), o.Name}]; known != nil {
				n.above = append(n.above, known)
			}
		}
	}
	return n.above
}

// Grantees lists every principal that holds anything itself.
func (w *World) Grantees() []string {
	all := set{}
	for _, n := range w.nodes {
		for principal := range n.held {
			if !w.outsiders[principal] {
				all[principal] = true
			}
		}
	}
	return all.sorted()
}

// Held lists the objects on which anything is held.
func (w *World) Held() []acl.Object {
	var all []acl.Object
	for _, n := range w.nodes {
		if len(n.held) > 0 {
			all = append(all, n.Object)
		}
	}
	return all
}

// Within gives a test of whether an object is one of the given ones, lies in
// one, or is held by one that is a role.
func (w *World) Within(roots []acl.Object) func(acl.Object) bool {
	inside, roles := map[*node]bool{}, set{}
	for _, o := range roots {
		inside[w.node(o)], roles[label(o)] = true, true
	}
	return func(o acl.Object) bool {
		n := w.node(o)
		for principal := range n.held {
			if roles[principal] {
				return true
			}
		}
		return inside[n] || slices.ContainsFunc(w.above(n), func(above *node) bool { return inside[above] })
	}
}

// sort orders objects by the driver's kinds, then by name.
func (w *World) sort(objects []acl.Object) {
	rank := map[string]int{}
	for i, k := range w.Service.Driver.Kinds {
		rank[k.Name] = i - len(w.kinds)
	}
	slices.SortFunc(objects, func(a, b acl.Object) int {
		return cmp.Or(cmp.Compare(rank[a.Kind], rank[b.Kind]), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

// Bearers lists the principals whose members decide who can use the objects:
// those that hold something on them, or what opens their containers.
func (w *World) Bearers(objects []acl.Object) []string {
	all, opened := set{}, map[*node]bool{}
	for _, o := range objects {
		n := w.node(o)
		for r := range w.routes(n, nil) {
			all[r.principal] = true
		}
		for _, on := range w.above(n) {
			if use := w.rules.Use[on.Kind]; use != "" && !opened[on] {
				opened[on] = true
				for r := range w.routes(on, nil) {
					all[r.principal] = all[r.principal] || w.gives(on, r.value, use)
				}
			}
		}
	}
	return slices.DeleteFunc(all.sorted(), func(p string) bool { return !all[p] || w.outsiders[p] })
}
