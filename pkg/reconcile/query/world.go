// Package query works out who can do what, and why, from what was read of a
// service. It is pure: no context, no clock, no I/O.
package query

import (
	"maps"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A World is what is known of access on one service. Add all that was read,
// then ask. It is not safe for concurrent use.
type World struct {
	Service *plan.Service
	rules   *acl.Access
	kinds   map[string]*acl.Kind

	nodes map[key]*node
	// named finds an object above whose id only the service knows, and sources
	// one that an inherited entry names.
	named   map[key]*node
	sources map[string]*node

	// groups and members lead from a principal to its direct ones.
	groups, members map[string]set
	// partial holds the groups of which not every member is known.
	partial set
	// outsiders are grantees that no group holds.
	outsiders set
	labels    map[string]string
	unseen    set
	// doubted is set once a read of members or roles has failed.
	doubted bool

	declared map[listKey]*declaredList
	// withdrawn holds the entries that a plan takes away, and withdrawnFrom
	// their principals by the spelling of the object as a source.
	withdrawn     map[acl.Hold]bool
	withdrawnFrom map[[2]string]bool

	// These remember answers, and are dropped when what they rest on grows.
	closures map[string]*closure
	gates    map[visitor][]gate
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// A key is a kind's namespace, and an id or a name in it.
type key struct{ space, id string }

// A node is one object, with the holdings on it by principal.
type node struct {
	acl.Object
	held map[string][]holding
	// read is set once its own list is known, and owned once its owner is.
	read, owned bool
	above       []*node
}

type holding struct {
	value string
	route acl.Route
	from  string
	rule  int
	// source is zero for what no spec can declare.
	source acl.Hold
	// planned marks what a plan adds.
	planned bool
}

// NewWorld knows nothing yet.
func NewWorld(s *plan.Service) *World {
	w := &World{
		Service: s, rules: &s.Driver.Access, kinds: map[string]*acl.Kind{},
		nodes: map[key]*node{}, named: map[key]*node{}, sources: map[string]*node{},
		groups: map[string]set{}, members: map[string]set{}, partial: set{}, outsiders: set{}, labels: map[string]string{}, unseen: set{},
		declared: map[listKey]*declaredList{}, withdrawn: map[acl.Hold]bool{}, withdrawnFrom: map[[2]string]bool{},
	}
	for _, k := range s.Driver.Kinds {
		w.kinds[k.Name] = k
	}
	return w
}

func (w *World) space(kind string) string {
	if k := w.kinds[kind]; k != nil {
		return k.Space()
	}
	return kind
}

// list is the one list that says who has access to an object, if it has one.
func (w *World) list(kind string) *acl.List {
	if k := w.kinds[kind]; k != nil && !k.Holder && len(k.Lists) > 0 {
		return k.Lists[0]
	}
	return nil
}

func (w *World) node(o acl.Object) *node {
	at := key{w.space(o.Kind), o.ID}
	if w.nodes[at] == nil {
		n := &node{Object: o}
		w.nodes[at] = n
		if w.rules.Sources != nil {
			w.named[key{at.space, o.Name}] = n
			for _, spelling := range w.rules.Sources(o) {
				w.sources[spelling] = n
			}
		}
	}
	return w.nodes[at]
}

// Name makes an object known, so that what is inherited from it can say so.
func (w *World) Name(o acl.Object) { w.node(o) }

func (w *World) hold(n *node, principal string, h holding) {
	if w.withdrawn[h.source] && !h.planned {
		return
	}
	if n.held == nil {
		n.held = map[string][]holding{}
	}
	if !slices.Contains(n.held[principal], h) {
		n.held[principal], w.gates = append(n.held[principal], h), nil
	}
}

// grantee marks the type of a subject that is no principal.
func (w *World) grantee(o acl.Object, e acl.Entry) string {
	sort := w.rules.Outsiders[o.Kind]
	if sort == "" || e.Value == acl.Owner {
		return e.Subject
	}
	w.outsiders[sort+":"+e.Subject] = true
	return sort + ":" + e.Subject
}

func (w *World) sourceOf(p acl.Part, e acl.Entry) acl.Hold {
	return acl.Hold{Kind: w.space(p.Kind), ID: p.ID, List: p.List, Entry: acl.Entry{Subject: e.Subject, Value: e.Value}}
}

// AddList adds one read of an object's own list.
func (w *World) AddList(p acl.Part, seen acl.Snapshot) {
	n := w.node(p.Object)
	n.Object, n.read, n.owned = p.Object, true, n.owned || p.WithOwner
	add := func(e acl.Entry, route acl.Route) {
		w.hold(n, w.grantee(p.Object, e), holding{value: e.Value, route: route, source: w.sourceOf(p, e)})
	}
	for _, e := range seen.Direct {
		add(e, acl.ByGrant)
	}
	for _, e := range seen.Fixed {
		if e.Subject != w.rules.Admins {
			add(e, acl.ByService)
		}
	}
	if seen.Owner != "" {
		add(acl.Entry{Subject: seen.Owner, Value: acl.Owner}, acl.ByOwnership)
	}
	if w.rules.Admins != "" {
		levels := w.list(p.Kind).Values
		w.hold(n, w.rules.Admins, holding{value: levels[len(levels)-1], route: acl.ByAdmin})
	}
	for _, e := range seen.Inherited {
		if !w.withdrawnFrom[[2]string{e.From, e.Subject}] {
			w.hold(n, e.Subject, holding{value: e.Value, route: acl.ByInheritance, from: e.From})
		}
	}
	w.Add(acl.Sighting{Labels: seen.Labels})
}

// Add takes a sighting's holdings, labels and gaps.
func (w *World) Add(s acl.Sighting) {
	for _, h := range s.Holdings {
		w.hold(w.node(h.Object), h.Principal, holding{value: h.Value, route: h.Route, from: h.From, rule: h.Rule, source: h.Source})
	}
	for principal, label := range s.Labels {
		// A directory says more of a principal than a list does.
		if len(label) > len(w.labels[principal]) {
			w.labels[principal] = label
		}
	}
	for _, text := range s.Unseen {
		w.unseen[text] = true
	}
}

// Doubt notes a failed read, after which nothing is known to be lacking.
func (w *World) Doubt() { w.doubted = true }

// AddOn adds all the holdings on one object.
func (w *World) AddOn(o acl.Object, s acl.Sighting) {
	n := w.node(o)
	n.Object, n.held, n.read, n.owned = o, nil, true, true
	w.Add(s)
}
