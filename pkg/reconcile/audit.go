package reconcile

import (
	"cmp"
	"context"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// An Audit covers the objects of its Scope with all that lies beneath them, or
// else those of the spec.
type Audit struct {
	Scope
	plan.Options
	Spec []acl.Declaration
}

// A coverage is an audit's scope, resolved.
type coverage struct {
	Audit
	engine *Engine
	// plan has every list that is declared or in scope, and the errors in finding them.
	plan *plan.Plan
	// inquiries has one for each service, whichever logins lead to it.
	inquiries []*inquiry
}

func (c *coverage) inquiry(conn *connection) (*inquiry, error) {
	for _, q := range c.inquiries {
		if q.serves(conn.Service) {
			return q, nil
		}
	}
	q, err := c.engine.inquire(conn)
	if err == nil {
		c.inquiries = append(c.inquiries, q)
	}
	return q, err
}

func (q *inquiry) serves(s *plan.Service) bool {
	return q.c.Driver == s.Driver && q.c.Service.Service == s.Service
}

// cover resolves all of the spec that is on the same backends as the scope, since
// any line of it may declare what an object inherits. It reads no list.
func (e *Engine) cover(ctx context.Context, a Audit) (*coverage, error) {
	c := &coverage{Audit: a, engine: e, plan: &plan.Plan{}}
	r := &resolution{engine: e, plan: c.plan, items: map[itemKey]*plan.Item{}}
	backends := map[string]bool{}
	for _, readings := range a.Objects {
		q, root, err := e.resolveArgument(ctx, a.Scope, readings, c.inquiry)
		if err == nil && q.ledger == nil {
			err = r.addTree(ctx, q.c, root)
			for _, skipped := range c.plan.Notices {
				q.unseen(skipped.Message)
			}
			c.plan.Notices = nil
		}
		if err != nil {
			return nil, err
		}
		backends[root.Kind.Backend] = true
	}
	c.inquiries = slices.DeleteFunc(c.inquiries, func(q *inquiry) bool { return len(q.named) == 0 })
	named := len(c.plan.Items)

	for _, d := range a.Spec {
		if len(a.Objects) == 0 && !d.Aside && cmp.Or(a.Backend, d.Login.Backend) == d.Login.Backend {
			backends[d.Login.Backend] = true
		}
	}
	spec := slices.DeleteFunc(slices.Clone(a.Spec), func(d acl.Declaration) bool { return !backends[d.Login.Backend] })
	focus := map[*acl.Declaration]bool{}
	for i := range spec {
		focus[&spec[i]], spec[i].Aside = len(a.Objects) == 0 && !spec[i].Aside, false
	}
	r.resolve(ctx, spec, nil)

	for i, it := range c.plan.Items {
		inScope := i < named || slices.ContainsFunc(it.Matches, func(m plan.Match) bool { return focus[m.Declaration] })
		// A role's list can name any object.
		inScope = inScope || (len(a.Objects) > 0 && it.Of.Holder && slices.ContainsFunc(c.inquiries, func(q *inquiry) bool { return q.serves(it.Service) }))
		if !inScope {
			continue
		}
		q, err := c.inquiry(e.connections[it.Service.Login])
		if err != nil {
			return nil, err
		}
		it.WithOwner = it.Of.Ownership != acl.NoOwner
		q.items = append(q.items, it)
	}
	for _, q := range c.inquiries {
		if q.ledger == nil && len(a.Objects) == 0 {
			q.unseen("the objects that the spec does not name; to cover them, name them as arguments")
		}
	}
	slices.SortFunc(c.inquiries, func(a, b *inquiry) int {
		return cmp.Or(cmp.Compare(a.c.Driver.Name, b.c.Driver.Name), cmp.Compare(a.c.Host, b.c.Host))
	})
	return c, nil
}

// read gives the items that could be read. A declared one may be optional.
func (c *coverage) read(ctx context.Context, q *inquiry, items []*plan.Item) []*plan.Item {
	declared := &plan.Plan{}
	var others []*plan.Item
	for _, it := range items {
		if len(it.Matches) > 0 {
			declared.Items = append(declared.Items, it)
		} else {
			others = append(others, it)
		}
	}
	c.engine.readItems(ctx, declared, newDoubts(nil, nil))
	q.errors = append(q.errors, declared.Errors...)
	for _, it := range declared.Items {
		if err := c.engine.findHandles(ctx, it, c.Now); err != nil {
			q.errors = append(q.errors, failure(err, acl.Pos{}, it.Label()))
		}
	}
	return append(declared.Items, q.read(ctx, others, nil)...)
}

func (c *coverage) declare(q *inquiry) {
	for _, it := range c.plan.Items {
		if len(it.Matches) > 0 && q.serves(it.Service) {
			q.world.Declare(it, c.Now)
		}
	}
}
