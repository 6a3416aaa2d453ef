package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Scope says which live objects to read, without a spec.
type Scope struct {
	// Backend, if set, is the only one to ask.
	Backend, Profile string
	// Objects holds the readings of each argument. None means everything on
	// every configured service.
	Objects [][]acl.Selector
	Owners  bool
}

// Survey reads the objects in a scope with all that lies beneath them, into a
// plan without changes. It also returns the reading that each argument got.
func (e *Engine) Survey(ctx context.Context, s Scope) (*plan.Plan, []acl.Selector, error) {
	p := &plan.Plan{}
	found := &resolution{plan: p, items: map[itemKey]*plan.Item{}}
	var roots []acl.Selector
	if len(s.Objects) == 0 {
		if err := e.surveyAll(ctx, s, found); err != nil {
			return nil, nil, err
		}
	}
	for _, readings := range s.Objects {
		root, err := e.Choose(ctx, s, readings)
		if err != nil {
			return nil, nil, err
		}
		roots = append(roots, root)
		if err := found.addTree(ctx, e.connections[s.login(root.Kind.Backend)], root); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", root, err)
		}
	}
	for _, it := range p.Items {
		it.WithOwner = s.Owners && it.Of.Ownership != acl.NoOwner
	}
	for i, err := range e.readMany(ctx, p.Items) {
		it := p.Items[i]
		if err != nil {
			p.Errors = append(p.Errors, failure(err, acl.Pos{}, it.Label()))
		}
		for _, text := range it.Live.Notices {
			p.Notices = append(p.Notices, it.Finding("service", acl.Pos{}, "%s", text))
		}
	}
	p.Sort()
	return p, roots, cmp.Or(ctx.Err(), p.Errors.Err())
}

func (s Scope) login(backend string) acl.Login {
	return acl.Login{Backend: backend, Profile: s.Profile}
}

// configured opens those of the backends that the scope allows and the
// environment has set up. It fails if there are none.
func (e *Engine) configured(ctx context.Context, s Scope, backends []string) ([]*connection, error) {
	var logins []acl.Login
	for _, name := range backends {
		if s.Backend == "" || s.Backend == name {
			logins = append(logins, s.login(name))
		}
	}
	if len(logins) == 0 {
		return nil, fmt.Errorf("the backend %s has no such kind", s.Backend)
	}
	e.connect(ctx, logins)
	var open []*connection
	var unset acl.Findings
	for _, login := range logins {
		switch c := e.connections[login]; {
		case c.err == nil:
			open = append(open, c)
		case errors.Is(c.err, acl.ErrUnconfigured):
			unset = append(unset, failure(c.err, acl.Pos{}, login.Backend))
		default:
			return nil, fmt.Errorf("%s: %w", login.Backend, c.err)
		}
	}
	if len(open) == 0 {
		return nil, unset
	}
	return open, nil
}

// Choose picks, among the readings of one argument, the one whose service is
// configured. Kinds that a spec can declare go before those that it cannot.
func (e *Engine) Choose(ctx context.Context, s Scope, readings []acl.Selector) (acl.Selector, error) {
	backends := make([]string, len(readings))
	for i, r := range readings {
		backends[i] = r.Kind.Backend
	}
	open, err := e.configured(ctx, s, backends)
	if err != nil {
		return acl.Selector{}, err
	}
	var declarable, all []acl.Selector
	for _, c := range open {
		r := readings[slices.Index(backends, c.Login.Backend)]
		if all = append(all, r); len(r.Kind.Lists) > 0 {
			declarable = append(declarable, r)
		}
	}
	if len(declarable) > 0 {
		all = declarable
	}
	if len(all) == 1 {
		return all[0], nil
	}
	spellings := make([]string, len(all))
	for i, r := range all {
		spellings[i] = r.Kind.Backend + "/" + r.String()
	}
	return acl.Selector{}, fmt.Errorf("several configured services have the kind %s; write %s", all[0].Kind.Name, strings.Join(spellings, " or "))
}

func (e *Engine) surveyAll(ctx context.Context, s Scope, found *resolution) error {
	backends := make([]string, len(e.Drivers))
	for i, d := range e.Drivers {
		backends[i] = d.Name
	}
	open, err := e.configured(ctx, s, backends)
	if err != nil {
		return err
	}
	lists := make([]inventory, len(open))
	advance := e.stage("Listing", len(open))
	each(len(open), func(i int) {
		lists[i] = open[i].inventory(ctx, nil)
		advance(1)
	})
	for i, list := range lists {
		if err := found.add(open[i], list); err != nil {
			return fmt.Errorf("%s: %w", open[i].Login.Backend, err)
		}
	}
	return nil
}

type inventory struct {
	objects []acl.Object
	notices []string
	err     error
}

func (c *connection) inventory(ctx context.Context, under *acl.Object) (list inventory) {
	list.objects, list.notices, list.err = c.Inventory(ctx, under)
	return list
}

func (r *resolution) addTree(ctx context.Context, c *connection, root acl.Selector) error {
	objects, err := c.Find(ctx, root)
	if err != nil {
		return err
	}
	if len(objects) == 0 || objects[0].Missing {
		return errors.New("matches nothing")
	}
	lists := make([]inventory, len(objects))
	if slices.ContainsFunc(c.Driver.Kinds, func(k *acl.Kind) bool { return slices.Contains(k.Within, root.Kind.Name) }) {
		each(len(objects), func(i int) { lists[i] = c.inventory(ctx, &objects[i]) })
	}
	for _, list := range append(lists, inventory{objects: objects}) {
		if err := r.add(c, list); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolution) add(c *connection, list inventory) error {
	if !slices.Contains(r.plan.Services, c.Service) {
		r.plan.Services = append(r.plan.Services, c.Service)
	}
	for _, text := range list.notices {
		r.plan.Notices = append(r.plan.Notices, acl.Finding{Code: "skipped", Message: text})
	}
	for _, o := range list.objects {
		kind := c.Driver.Kind(o.Kind)
		for _, l := range kind.Lists {
			r.item(c, kind, l, o, func(acl.Object) bool { return true })
		}
	}
	return list.err
}
