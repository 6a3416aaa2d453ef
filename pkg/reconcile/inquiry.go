package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

// An inquiry fills one service's world with what a question needs.
type inquiry struct {
	engine *Engine
	c      *connection
	world  *query.World

	explainer acl.Explainer
	// ledger is nil where each object has a list of its own.
	ledger acl.Ledger

	// named holds the objects that the arguments name, and items the lists in scope.
	named []acl.Object
	items []*plan.Item

	errors acl.Findings
}

func (e *Engine) inquire(c *connection) (*inquiry, error) {
	backend, ok := c.Backend.(acl.Explainable)
	if !ok {
		return nil, fmt.Errorf("the backend %s cannot explain access", c.Login.Backend)
	}
	q := &inquiry{engine: e, c: c, world: query.NewWorld(c.Service), explainer: backend.Explainer()}
	q.ledger, _ = q.explainer.(acl.Ledger)
	return q, nil
}

func (q *inquiry) unseen(texts ...string) { q.world.Add(acl.Sighting{Unseen: texts}) }

// find proves that what the selector names exists.
func (q *inquiry) find(ctx context.Context, s acl.Selector) (objects []acl.Object, err error) {
	s.Fit = true
	if q.ledger != nil {
		var unseen []string
		objects, unseen, err = q.ledger.Find(ctx, s)
		q.unseen(unseen...)
	} else if objects, err = q.c.Find(ctx, s); err == nil && len(objects) == 1 && !s.Wild() {
		_, err = q.c.read(ctx, acl.Part{Object: objects[0], List: s.Kind.Lists[0].Key})
	}
	if err == nil && (len(objects) == 0 || objects[0].Missing) {
		err = acl.Classify(acl.ErrNotFound, errors.New("matches nothing"))
	}
	return objects, err
}

// resolveArgument finds the objects of one argument. Where the service that Choose
// prefers lacks them, another that has the kind is tried.
func (e *Engine) resolveArgument(ctx context.Context, s Scope, readings []acl.Selector, open func(*connection) (*inquiry, error)) (*inquiry, acl.Selector, error) {
	var absence error
	for len(readings) > 0 {
		root, err := e.Choose(ctx, s, readings)
		if err != nil && absence == nil {
			return nil, root, err
		} else if err != nil {
			break
		}
		q, err := open(e.connections[s.login(root.Kind.Backend)])
		if err != nil {
			return nil, root, err
		}
		objects, err := q.find(ctx, root)
		if err == nil {
			q.named = append(q.named, objects...)
			return q, root, nil
		}
		if err = fmt.Errorf("%s/%s: %w", root.Kind.Backend, root, err); !errors.Is(err, acl.ErrNotFound) {
			return nil, root, err
		}
		absence = errors.Join(absence, err)
		readings = slices.DeleteFunc(slices.Clone(readings), func(r acl.Selector) bool { return r.Kind == root.Kind })
	}
	var findings acl.Findings
	for _, err := range reasons(absence) {
		findings = append(findings, failure(err, acl.Pos{}, ""))
	}
	return nil, acl.Selector{}, findings
}

// listOf makes the item by which an object's own list is read, with its owner.
func (q *inquiry) listOf(o acl.Object) *plan.Item {
	kind := q.c.Driver.Kind(o.Kind)
	part := acl.Part{Object: o, List: kind.Lists[0].Key, WithOwner: kind.Ownership != acl.NoOwner}
	return &plan.Item{Part: part, Service: q.c.Service, Of: kind, Spec: kind.Lists[0]}
}

// read gives the items that could be read. A refusal that optional allows is
// only something unseen.
func (q *inquiry) read(ctx context.Context, items []*plan.Item, optional func(*plan.Item) bool) []*plan.Item {
	var read []*plan.Item
	for i, err := range q.engine.readMany(ctx, items) {
		switch it := items[i]; {
		case err == nil:
			read = append(read, it)
		case optional != nil && optional(it) && !errors.Is(err, acl.ErrTransient):
			q.unseen(fmt.Sprintf("who has access through %s: %v", it.Label(), err))
		default:
			q.errors = append(q.errors, failure(err, acl.Pos{}, it.Label()))
		}
	}
	return read
}

// addLists adds lists that were read, then what lies above them, then the
// members of all their grantees. It returns the lists' objects.
func (q *inquiry) addLists(ctx context.Context, items []*plan.Item) []acl.Object {
	objects := make([]acl.Object, len(items))
	have := map[acl.Ref]bool{}
	var heirs []acl.Object
	for i, it := range items {
		objects[i], have[it.Ref] = it.Object, true
		if len(it.Live.Inherited) > 0 || q.c.Driver.Access.Sources == nil {
			heirs = append(heirs, it.Object)
		}
	}
	above := slices.DeleteFunc(q.world.Above(heirs), func(o acl.Object) bool { return have[o.Ref] })
	if q.c.Driver.Access.Sources != nil {
		q.name(ctx, above)
	} else {
		parents := make([]*plan.Item, len(above))
		for i, o := range above {
			parents[i] = q.listOf(o)
		}
		// Above the containers there are only admins.
		items = slices.Concat(items, q.read(ctx, parents, func(it *plan.Item) bool { return q.c.Driver.Access.Use[it.Kind] == "" }))
	}
	for _, it := range items {
		q.world.AddList(it.Part, it.Live)
		for _, text := range it.Live.Notices {
			q.unseen("all of " + it.Label() + ": " + text)
		}
	}
	q.addMembers(ctx, q.world.Bearers(objects))
	return objects
}

// name looks up the ids of objects above. One that is not found stays an id in
// the answer.
func (q *inquiry) name(ctx context.Context, above []acl.Object) {
	found := make([][]acl.Object, len(above))
	each(len(above), func(i int) {
		if found[i] = above[i : i+1]; above[i].ID == "" {
			found[i], _ = q.c.Find(ctx, acl.Selector{Kind: q.c.Driver.Kind(above[i].Kind), Name: acl.Escape(above[i].Name)})
		}
	})
	for _, o := range slices.Concat(found...) {
		q.world.Name(o)
	}
}

// ask puts one question for each input at once, and adds the answers in order.
func ask[In any](ctx context.Context, q *inquiry, stage string, inputs []In, question func(context.Context, In) (acl.Sighting, error), add func(In, acl.Sighting)) {
	sightings, errs := make([]acl.Sighting, len(inputs)), make([]error, len(inputs))
	advance := q.engine.stage(stage, len(inputs))
	each(len(inputs), func(i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			sightings[i], errs[i] = question(ctx, inputs[i])
		}
		advance(1)
	})
	for i, err := range errs {
		if err != nil {
			q.errors = append(q.errors, failure(err, acl.Pos{}, q.c.Login.Backend))
			q.world.Doubt()
		} else {
			add(inputs[i], sightings[i])
		}
	}
}

// follow asks about the principals, then about those in the answers, and so on.
// It returns all that it asked about.
func (q *inquiry) follow(ctx context.Context, next []string, question func(context.Context, string) (acl.Sighting, error), add func(string, acl.Sighting)) []string {
	var all []string
	for asked := map[string]bool{"": true}; len(next) > 0; {
		round := slices.DeleteFunc(slices.Clone(next), func(p string) bool {
			again := asked[p]
			asked[p] = true
			return again
		})
		all, next = append(all, round...), nil
		ask(ctx, q, "Following groups", round, question, func(principal string, s acl.Sighting) {
			add(principal, s)
			next = append(next, s.Principals...)
		})
	}
	return all
}

func (q *inquiry) addMembers(ctx context.Context, groups []string) {
	q.follow(ctx, groups, q.explainer.Members, q.world.AddMembers)
}

// addIdentity adds the groups of the principals and, from a ledger, all that
// they hold. It returns the principals with their groups.
func (q *inquiry) addIdentity(ctx context.Context, principals []string) []string {
	all := q.follow(ctx, append(slices.Clone(principals), q.c.Driver.Access.Everyone), q.explainer.Groups, q.world.AddGroups)
	if q.ledger != nil {
		ask(ctx, q, "Reading roles", all, q.ledger.Of, func(_ string, s acl.Sighting) { q.world.Add(s) })
	}
	return all
}

func (q *inquiry) addOn(ctx context.Context, objects []acl.Object) {
	ask(ctx, q, "Reading", objects, q.ledger.On, q.world.AddOn)
}
