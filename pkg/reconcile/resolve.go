package reconcile

import (
	"context"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A placed object is one on a known service.
type placed struct {
	acl.Object
	service string
}

type itemKey struct{ backend, service, space, id, list string }

// A resolution turns declarations into the items of a plan.
type resolution struct {
	engine *Engine
	plan   *plan.Plan
	only   []acl.Selector

	items   map[itemKey]*plan.Item
	missing []placed
	// unresolved holds the current claims of which something stayed unknown.
	unresolved []*claim
}

// resolve finds the objects of the run, then what else declares them. What
// cannot concern them costs no request and gives no error.
func (r *resolution) resolve(ctx context.Context, current, base []acl.Declaration) {
	var focus, aside []*claim
	for side, declarations := range [][]acl.Declaration{current, base} {
		for i := range declarations {
			c := &claim{Declaration: &declarations[i], atBase: side == 1}
			if c.Aside || (len(r.only) > 0 && !mayOverlap(r.only, c.Selector)) {
				aside = append(aside, c)
			} else {
				focus = append(focus, c)
			}
		}
	}
	r.find(ctx, focus)
	for _, c := range focus {
		if len(c.objects) == 1 && c.objects[0].Missing {
			r.missing = append(r.missing, placed{c.objects[0], c.connection.Service.Service})
		}
	}
	r.attach(focus, r.wanted)
	if len(aside) == 0 {
		return
	}
	index := indexItems(r.plan.Items)
	aside = slices.DeleteFunc(aside, func(c *claim) bool { return len(index.mayMatch(c.Selector)) == 0 })
	r.find(ctx, aside)
	r.attach(aside, func(acl.Object) bool { return false })
}

func (r *resolution) wanted(o acl.Object) bool {
	return len(r.only) == 0 || slices.ContainsFunc(r.only, func(s acl.Selector) bool { return s.Matches(o) })
}

// mayOverlap reports whether s can name an object that one of the others names.
func mayOverlap(others []acl.Selector, s acl.Selector) bool {
	return slices.ContainsFunc(others, func(only acl.Selector) bool {
		switch {
		case only.Kind != s.Kind:
			return false
		case only.ID != "" || s.ID != "":
			return only.ID == "" || s.ID == "" || only.ID == s.ID
		case !s.Wild():
			return s.Kind.Match(only.Name, acl.Unescape(s.Name))
		}
		return only.Wild() || s.Kind.Match(s.Name, acl.Unescape(only.Name))
	})
}

func (r *resolution) find(ctx context.Context, claims []*claim) {
	logins := make([]acl.Login, len(claims))
	for i, c := range claims {
		logins[i] = c.Login
	}
	r.engine.connect(ctx, logins)
	advance := r.engine.stage("Finding", len(claims))
	each(len(claims), func(i int) {
		claims[i].connection = r.engine.connections[claims[i].Login]
		claims[i].find(ctx)
		advance(1)
	})
}

// attach gives each claim to its objects' items, and makes those that admit allows.
func (r *resolution) attach(claims []*claim, admit func(acl.Object) bool) {
	each(len(claims), func(i int) { claims[i].narrow(r.missing) })
	for _, c := range claims {
		if c.connection.err == nil && !slices.Contains(r.plan.Services, c.connection.Service) {
			r.plan.Services = append(r.plan.Services, c.connection.Service)
		}
		for _, o := range c.objects {
			switch it := r.item(c.connection, c.Selector.Kind, c.List, o, admit); {
			case it == nil:
			case c.atBase:
				it.Base = append(it.Base, c.match(o))
			default:
				it.Matches = append(it.Matches, c.match(o))
				it.WithOwner = it.WithOwner || c.Owner != ""
			}
		}
		r.report(c)
	}
}

func (r *resolution) item(c *connection, kind *acl.Kind, list *acl.List, o acl.Object, admit func(acl.Object) bool) *plan.Item {
	key := itemKey{o.Backend, c.Service.Service, kind.Space(), o.ID, list.Key}
	if r.items[key] == nil && admit(o) {
		it := &plan.Item{Part: acl.Part{Object: o, List: list.Key}, Service: c.Service, Of: kind, Spec: list}
		r.items[key], r.plan.Items = it, append(r.plan.Items, it)
	}
	return r.items[key]
}

func (r *resolution) report(c *claim) {
	if !c.atBase && !c.Aside {
		c.noteUnfit()
		r.plan.Notices = append(r.plan.Notices, c.notices...)
	}
	if len(c.errors) == 0 {
		return
	}
	// One login's failure is said once, however many documents use it.
	sameLogin := func(o *claim) bool { return o.connection == c.connection }
	if c.connection.err == nil || !slices.ContainsFunc(r.unresolved, sameLogin) {
		r.plan.Errors = append(r.plan.Errors, c.errors...)
	}
	r.plan.Invalid = r.plan.Invalid || c.invalid
	r.unresolved = append(r.unresolved, c)
}

// An itemIndex finds items by what a selector could know of them.
type itemIndex map[indexKey][]*plan.Item

// An indexKey with neither name nor id stands for the whole kind.
type indexKey struct{ backend, space, name, id string }

func indexItems(items []*plan.Item) itemIndex {
	index := itemIndex{}
	for _, it := range items {
		space := it.Of.Space()
		for _, key := range []indexKey{{it.Backend, space, "", ""}, {it.Backend, space, it.Of.Key(it.Name), ""}, {it.Backend, space, "", it.ID}} {
			index[key] = append(index[key], it)
		}
	}
	return index
}

// mayMatch lists the items that a selector would name if it were on their service.
func (index itemIndex) mayMatch(s acl.Selector) []*plan.Item {
	key := indexKey{backend: s.Kind.Backend, space: s.Kind.Space(), id: s.ID}
	if !s.Wild() {
		key.name = s.Kind.Key(acl.Unescape(s.Name))
		return index[key]
	}
	var items []*plan.Item
	matches := s.Kind.Matcher(s.Name)
	for _, it := range index[key] {
		if matches(it.Name) {
			items = append(items, it)
		}
	}
	return items
}
