package reconcile

import (
	"context"
	"errors"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Request is what to plan.
type Request struct {
	plan.Options
	Current, Base []acl.Declaration
	// Only narrows the run. Each element holds the readings of one argument,
	// one of which must match something.
	Only [][]acl.Selector
}

// Plan reads all that the declarations name, and works out the changes. What
// could not be seen is in the plan's Errors. It fails only if the context ends.
func (e *Engine) Plan(ctx context.Context, r Request) (*plan.Plan, error) {
	p := &plan.Plan{}
	resolved := &resolution{engine: e, plan: p, only: slices.Concat(r.Only...), items: map[itemKey]*plan.Item{}}
	resolved.resolve(ctx, r.Current, r.Base)
	checkOnly(p, r.Only, resolved.unresolved)

	doubt := newDoubts(p.Items, resolved.unresolved)
	e.readItems(ctx, p, doubt)
	p.Sort()
	e.decide(ctx, p, r.Options, doubt)
	createOnce(p.Items)
	if cycles := p.Cycles(); len(cycles) > 0 {
		p.Errors, p.Invalid = append(p.Errors, cycles...), true
	}
	e.vet(ctx, p, doubt)
	return p, ctx.Err()
}

// checkOnly passes an argument that an unresolved claim may name, since that has
// an error of its own.
func checkOnly(p *plan.Plan, only [][]acl.Selector, unresolved []*claim) {
	for _, readings := range only {
		matches := func(it *plan.Item) bool {
			return slices.ContainsFunc(readings, func(s acl.Selector) bool { return s.Matches(it.Object) })
		}
		mayName := func(c *claim) bool { return mayOverlap(readings, c.Selector) }
		if !slices.ContainsFunc(p.Items, matches) && !slices.ContainsFunc(unresolved, mayName) {
			p.Invalid = true
			p.Errors = append(p.Errors, acl.Findingf("only-no-match", acl.Pos{}, "--only %s matches no object that the spec names", readings[0]))
		}
	}
}

// readItems keeps in the plan the items that could be read.
func (e *Engine) readItems(ctx context.Context, p *plan.Plan, doubt *doubts) {
	errs := e.readMany(ctx, p.Items)
	var read []*plan.Item
	for i, it := range p.Items {
		err := errs[i]
		if err == nil {
			read = append(read, it)
			continue
		}
		matches := slices.Concat(it.Matches, it.Base)
		required := slices.IndexFunc(it.Matches, func(m plan.Match) bool { return !m.Optional && !m.Selector.Wild() })
		switch {
		case !errors.Is(err, acl.ErrNotFound) || required >= 0:
			p.Errors = append(p.Errors, entryFailure(err, matches[max(required, 0)].Pos, it.Label()))
			doubt.undecided(it)
		case len(it.Matches) == 0:
		case matches[0].Optional:
			p.Notices = append(p.Notices, it.Finding("optional-missing", matches[0].Pos, "skipped, as it is optional: %v", err))
		default:
			p.Notices = append(p.Notices, it.Finding("vanished", matches[0].Pos, "skipped, as it went away after it was listed"))
		}
	}
	p.Items = read
}

func (e *Engine) decide(ctx context.Context, p *plan.Plan, o plan.Options, doubt *doubts) {
	verdicts := make([]plan.Verdict, len(p.Items))
	each(len(p.Items), func(i int) {
		it := p.Items[i]
		calls, err := e.calls(ctx, it)
		err = errors.Join(err, e.findHandles(ctx, it, o.Now))
		verdicts[i] = it.Decide(o, calls)
		if err != nil {
			verdicts[i].Errors = append(verdicts[i].Errors, failure(err, it.Pos, it.Label()))
		}
	})
	// Two wildcards that conflict do so on every object. One example is enough.
	said := map[acl.Finding]bool{}
	for i, v := range verdicts {
		p.Notices, p.Errors = append(p.Notices, v.Notices...), append(p.Errors, v.Errors...)
		if len(v.Errors) > 0 {
			doubt.undecided(p.Items[i])
		}
		for _, f := range v.Conflicts {
			if !said[f.About("")] {
				said[f.About("")], p.Errors, p.Invalid = true, append(p.Errors, f), true
			}
		}
	}
}

// createOnce leaves the creation of an object to the first of its lists.
func createOnce(items []*plan.Item) {
	created := map[placedID]bool{}
	for _, it := range items {
		if it.Missing && created[objectOf(it)] {
			it.Changes = slices.DeleteFunc(it.Changes, func(c plan.Change) bool { return c.Op == acl.Create })
		} else if it.Missing {
			created[objectOf(it)] = true
		}
	}
}

// vet asks the backends what they would refuse and what the caller depends on,
// and finishes the plan.
func (e *Engine) vet(ctx context.Context, p *plan.Plan, doubt *doubts) {
	p.ShareCallers()
	missing := map[string][]acl.Ref{}
	atStake := map[string]bool{}
	for _, it := range p.Changed() {
		if it.Missing {
			missing[it.Service.Service] = append(missing[it.Service.Service], it.Ref)
		}
		if slices.ContainsFunc(it.Changes, it.TakesFromCaller) {
			atStake[it.Service.Service] = true
		}
	}
	refusals, blind := make([]error, len(p.Items)), make([]error, len(p.Items))
	e.eachItem(p.Items, func(c *connection, i int) {
		it := p.Items[i]
		if len(it.Changes) > 0 {
			refusals[i] = c.check(ctx, it, missing[it.Service.Service])
		}
		if atStake[it.Service.Service] && !it.Missing {
			it.Needs, blind[i] = c.Needs(ctx, it.Part, it.Live)
		}
	})
	for i, it := range p.Items {
		for _, err := range reasons(errors.Join(refusals[i], blind[i])) {
			p.Errors = append(p.Errors, failure(err, it.Pos, it.Label()))
			doubt.items[it] = true
		}
		if blind[i] != nil {
			doubt.caller(it)
		}
	}
	doubt.holdBack(p.Items)
	p.Sort()
}

// check asks what the service would refuse, and keeps those additions from
// being sent by a run that goes on.
func (c *connection) check(ctx context.Context, it *plan.Item, missing []acl.Ref) error {
	err := c.Check(ctx, it.Part, it.Live, it.Edits(), missing)
	if err == nil {
		return nil
	}
	each(len(it.Changes), func(i int) {
		if change := &it.Changes[i]; it.Gives(*change) && c.Check(ctx, it.Part, it.Live, []acl.Edit{change.Edit}, missing) != nil {
			change.Held = "it has an error"
		}
	})
	return err
}

// reasons takes an errors.Join apart.
func reasons(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, one := range joined.Unwrap() {
		all = append(all, reasons(one)...)
	}
	return all
}
