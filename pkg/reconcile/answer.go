package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

// WhoCan lists all who have access to the objects of the scope's one argument.
// Wanted holds the privilege asked for, if any, as each reading's kind spells it.
func (e *Engine) WhoCan(ctx context.Context, s Scope, wanted map[*acl.Kind]string) (*query.Answer, error) {
	q, root, err := e.resolveArgument(ctx, s, s.Objects[0], e.inquire)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if q.ledger != nil {
		q.addOn(ctx, append(q.world.Above(q.named), q.named...))
		q.addMembers(ctx, q.world.Bearers(q.named))
	} else {
		items := make([]*plan.Item, len(q.named))
		for i, o := range q.named {
			items[i] = q.listOf(o)
		}
		q.addLists(ctx, q.read(ctx, items, nil))
	}
	return &query.Answer{Sections: []query.Section{q.world.WhoCan(q.named, wanted[root.Kind])}, Errors: q.errors.Sorted()}, ctx.Err()
}

// Access lists all that a principal, named as typed, holds and owns in an audit's scope.
func (e *Engine) Access(ctx context.Context, a Audit, principal string) (*query.Answer, error) {
	covered, err := e.cover(ctx, a)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	answer, found := &query.Answer{}, false
	for _, q := range covered.inquiries {
		section := covered.access(ctx, q, principal)
		found = found || len(section.Principals) > 0
		answer.Sections, answer.Errors = append(answer.Sections, section), append(answer.Errors, q.errors...)
	}
	answer.Errors = append(answer.Errors, covered.plan.Errors...).Sorted()
	if !found && len(answer.Errors) == 0 {
		return nil, cmp.Or(ctx.Err(), unknownPrincipal(principal, answer))
	}
	return answer, ctx.Err()
}

func unknownPrincipal(principal string, answer *query.Answer) error {
	findings := acl.Findings{{Code: "not-found", Message: fmt.Sprintf("no service in scope lists %q, and none grants it anything; check the spelling", principal)}}
	for _, s := range answer.Sections {
		if len(s.Unseen) > 0 {
			findings[0].Message += fmt.Sprintf(". Not seen on %s: %s", s.Service.Driver.Name, s.Unseen[0])
		}
	}
	return findings
}

func (c *coverage) access(ctx context.Context, q *inquiry, text string) query.Section {
	meant, exist, err := q.explainer.Identify(ctx, text)
	if err != nil {
		q.errors = append(q.errors, failure(err, acl.Pos{}, q.c.Login.Backend))
	}
	q.world.Add(meant)
	var objects []acl.Object
	if q.ledger == nil {
		objects = q.addLists(ctx, c.read(ctx, q, q.items))
		// A principal that the service does not list can still hold grants.
		exist = exist || slices.ContainsFunc(q.world.Grantees(), func(p string) bool { return slices.Contains(meant.Principals, p) })
	}
	if !exist {
		return q.world.Access(nil, nil)
	}
	identity := q.addIdentity(ctx, meant.Principals)
	if q.ledger != nil {
		// The plan's own read tells which grants a declared future grant made.
		c.read(ctx, q, slices.DeleteFunc(slices.Clone(q.items), func(it *plan.Item) bool {
			return it.Spec.Producers == nil || !slices.Contains(identity, it.Holder())
		}))
		q.addOn(ctx, slices.DeleteFunc(slices.Clone(q.named), func(o acl.Object) bool { return q.c.Driver.Kind(o.Kind) != nil }))
		objects = q.held()
	}
	c.declare(q)
	return q.world.Access(meant.Principals, objects)
}

// held lists the objects in scope on a service with a ledger.
func (q *inquiry) held() []acl.Object {
	if len(q.named) == 0 {
		return q.world.Held()
	}
	within := q.world.Within(q.named)
	// A named object can be reached from above, with nothing held on itself.
	return append(slices.DeleteFunc(q.world.Held(), func(o acl.Object) bool { return !within(o) }), q.named...)
}

// Review reads every grant in an audit's scope, and plans what the spec declares there.
func (e *Engine) Review(ctx context.Context, a Audit) (*query.Review, error) {
	covered, err := e.cover(ctx, a)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	review := &query.Review{Plan: covered.plan}
	var planned []*plan.Item
	for _, q := range covered.inquiries {
		items := covered.read(ctx, q, q.items)
		var objects []acl.Object
		if q.ledger == nil {
			objects = q.addLists(ctx, items)
		} else {
			objects = q.addRoles(ctx, items)
		}
		covered.declare(q)
		review.Estates = append(review.Estates, q.world.Review(objects))

		drift := &plan.Plan{Items: slices.DeleteFunc(items, func(it *plan.Item) bool { return len(it.Matches) == 0 })}
		e.decide(ctx, drift, a.Options, newDoubts(nil, nil))
		createOnce(drift.Items)
		q.narrow(drift.Items)
		planned = append(planned, drift.Items...)
		covered.plan.Errors = slices.Concat(covered.plan.Errors, q.errors, drift.Errors)
	}
	covered.plan.Items = planned
	covered.plan.Sort()
	return review, ctx.Err()
}

// addRoles adds what the roles in scope hold, and who holds them. Only all the
// roles together tell of any other object.
func (q *inquiry) addRoles(ctx context.Context, items []*plan.Item) []acl.Object {
	isRole := func(o acl.Object) bool { k := q.c.Driver.Kind(o.Kind); return k != nil && k.Holder }
	objects := slices.Clone(q.named)
	seen := map[placedID]bool{}
	for _, it := range items {
		if len(q.named) == 0 && !it.Missing && !seen[objectOf(it)] {
			seen[objectOf(it)], objects = true, append(objects, it.Object)
		}
	}
	roles := slices.DeleteFunc(slices.Clone(objects), func(o acl.Object) bool { return !isRole(o) })
	if slices.ContainsFunc(q.named, func(o acl.Object) bool { return !isRole(o) && q.c.Driver.Kind(o.Kind) != nil }) {
		all := q.c.inventory(ctx, nil)
		if all.err != nil {
			q.errors = append(q.errors, failure(all.err, acl.Pos{}, q.c.Login.Backend))
		}
		roles = all.objects
		q.unseen(append(all.notices, "grants straight to users beneath the named objects; who-can lists them")...)
	} else if len(roles) > 0 {
		q.unseen("who else has access to the objects that these roles reach; who-can lists them all")
	}
	principals := make([]string, len(roles))
	for i, role := range roles {
		principals[i] = role.Label()
	}
	q.addIdentity(ctx, principals)
	q.addOn(ctx, objects)
	q.addMembers(ctx, q.world.Grantees())
	return q.held()
}

// narrow drops the changes of roles that do not concern what the arguments name.
func (q *inquiry) narrow(items []*plan.Item) {
	if q.ledger == nil || len(q.named) == 0 {
		return
	}
	within := q.world.Within(q.named)
	for _, it := range items {
		if !slices.ContainsFunc(q.named, func(o acl.Object) bool { return o.Kind == it.Kind && o.ID == it.ID }) {
			it.Changes = slices.DeleteFunc(it.Changes, func(c plan.Change) bool {
				return !it.Spec.Held() || c.Op == acl.Create || !within(q.c.Driver.Access.Subject(c.Subject))
			})
		}
	}
}
