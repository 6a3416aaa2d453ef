package query

import (
	"iter"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A route is a holding as it bears on one object.
type route struct {
	holding
	principal string
	// on is the object that it is held on, if that is known.
	on *node
	// held is the value there, which the holding's value amounts to here.
	held string
}

// routes yields what the principals, or all if that is nil, hold on n itself
// and through the objects above it.
func (w *World) routes(n *node, principals []string) iter.Seq[route] {
	return func(yield func(route) bool) {
		each := func(on *node) bool {
			if principals == nil {
				for principal := range on.held {
					if !w.routesFrom(on, n, principal, yield) {
						return false
					}
				}
			}
			return !slices.ContainsFunc(principals, func(p string) bool { return !w.routesFrom(on, n, p, yield) })
		}
		if !each(n) {
			return
		}
		for _, on := range slices.Backward(w.above(n)) {
			if !each(on) {
				return
			}
		}
	}
}

func (w *World) routesFrom(on, n *node, principal string, yield func(route) bool) bool {
	for _, h := range on.held[principal] {
		r := route{h, principal, on, h.value}
		switch source := w.sources[h.from]; {
		case on == n && source != nil:
			r.on, r.from = source, label(source.Object)
			r.source = acl.Hold{Kind: w.space(source.Kind), ID: source.ID, List: w.list(source.Kind).Key, Entry: acl.Entry{Subject: principal, Value: h.value}}
		case on == n && h.route == acl.ByInheritance:
			r.on = nil
		case on == n:
		case w.rules.Sources != nil && !h.planned:
			continue // The object's own read has shown it.
		default:
			if r.value, r.route = w.rules.Passes(h.value, on.Object, n.Object); r.value == "" || slices.Contains(n.Unfit, r.value) {
				continue
			}
			r.from = label(on.Object)
		}
		if !yield(r) {
			return false
		}
	}
	return true
}

// label names an object, also one such as the account that has no name.
func label(o acl.Object) string {
	if o.Name == "" && o.ID == "" {
		return o.Kind
	}
	return o.Label()
}

func (w *World) gives(n *node, held, wanted string) bool {
	return w.Service.Driver.Gives(w.list(n.Kind), held, wanted)
}

// find gives the nearest route by which one of the principals has wanted on n.
func (w *World) find(n *node, principals []string, wanted string) (route, bool) {
	for r := range w.routes(n, principals) {
		if w.gives(n, r.value, wanted) {
			return r, true
		}
	}
	return route{}, false
}

// A gate is a container, and the privilege that opens it.
type gate struct {
	on  *node
	use string
}

func (g gate) String() string { return g.use + " on " + label(g.on.Object) }

// A visitor is a principal at the innermost container of an object.
type visitor struct {
	in        *node
	principal string
}

// shut lists, outermost first, the containers of n that a principal is not
// known to be able to use.
func (w *World) shut(n *node, principal, held, wanted string) []gate {
	above := w.above(n)
	if len(w.rules.Use) == 0 || len(above) == 0 || w.rules.Exempt(held, wanted) {
		return nil
	}
	who := visitor{above[len(above)-1], principal}
	gates, known := w.gates[who]
	if known {
		return gates
	}
	for _, on := range above {
		if use := w.rules.Use[on.Kind]; use != "" {
			if _, open := w.find(on, w.Identity(principal), use); !open {
				gates = append(gates, gate{on, use})
			}
		}
	}
	if w.gates == nil {
		w.gates = map[visitor][]gate{}
	}
	w.gates[who] = gates
	return gates
}

// unread reports whether a list that could open a gate is not known.
func (w *World) unread(g gate) bool {
	unread := func(n *node) bool { return w.list(n.Kind) != nil && w.rules.Use[n.Kind] != "" && !n.read }
	return unread(g.on) || slices.ContainsFunc(w.above(g.on), unread)
}

// mayOpen reports whether a gate could be open by a way that was not seen.
// Veiled holds the groups of which not every member is known, however deep.
func (w *World) mayOpen(g gate, veiled set) bool {
	if w.doubted || w.unread(g) {
		return true
	}
	for r := range w.routes(g.on, nil) {
		if w.gives(g.on, r.value, g.use) && veiled[r.principal] {
			return true
		}
	}
	return false
}

// spelledOut reports whether another route is the same with more to its name,
// as a privilege with its grant option is.
func (w *World) spelledOut(n *node, r route) bool {
	return r.on == n && slices.ContainsFunc(n.held[r.principal], func(h holding) bool {
		return strings.HasPrefix(h.value, r.value+" ") && w.gives(n, h.value, r.value)
	})
}
