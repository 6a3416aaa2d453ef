package reconcile

import (
	"context"
	"errors"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Journal keeps the record of an apply. It is called concurrently.
type Journal interface {
	// Sending returns once it is safely stored that the edits may land.
	Sending(it *plan.Item, edits []acl.Edit) error
	// Settled stores what became of changes. Refused holds the sent edits that
	// surely did not land.
	Settled(it *plan.Item, changes []plan.Change, refused []acl.Edit) error
}

// An applier writes a plan, wave by wave.
type applier struct {
	engine  *Engine
	journal Journal
	// created holds the ids of the objects made by this run.
	created map[placedID]acl.Object
	// stopped objects get no more writes, and from objects and principals that
	// are short of an addition nothing is taken.
	stopped, short map[placedID]bool
	// shortOf also has the objects that are the subjects of Held lists.
	shortOf map[plan.Party]bool

	failures acl.Findings
}

// Apply writes the plan's changes, sets each one's outcome and returns the failures.
func (e *Engine) Apply(ctx context.Context, p *plan.Plan, journal Journal) acl.Findings {
	a := &applier{
		engine: e, journal: journal,
		created: map[placedID]acl.Object{}, stopped: map[placedID]bool{}, short: map[placedID]bool{}, shortOf: map[plan.Party]bool{},
	}
	if e.Config.AllowUnproven {
		for _, it := range p.Changed() {
			suspectOwner(it)
		}
	}
	waves := p.Schedule()
	total := 0
	for _, wave := range waves {
		total += len(wave.Items)
	}
	advance := e.stage("Applying", total)
	for _, wave := range waves {
		tasks := make([]*task, len(wave.Items))
		e.eachItem(wave.Items, func(c *connection, i int) {
			tasks[i] = a.run(ctx, c, wave.Items[i], wave.Phase)
			advance(1)
		})
		for _, t := range tasks {
			a.learn(t)
		}
		spreadToJoiners(a.shortOf, p.Items, (*plan.Item).Party)
	}
	return a.failures.Sorted()
}

// suspectOwner takes the caller to rest on an owner that is being replaced, which
// may be a group of the caller's that the service does not show.
func suspectOwner(it *plan.Item) {
	for _, c := range it.Changes {
		if c.Op == acl.Transfer && it.Takes(c) {
			hold := acl.Hold{Kind: it.Kind, ID: it.ID, List: it.List, Entry: c.Taken(), Live: true}
			it.Needs = append(slices.Clip(it.Needs), acl.Need{What: "ownership", Any: []acl.Hold{hold}})
		}
	}
}

func (a *applier) run(ctx context.Context, c *connection, it *plan.Item, phase plan.Phase) *task {
	t := &task{connection: c, item: it, part: it.Part, phase: phase, journal: a.journal, engine: a.engine}
	if made, ok := a.created[objectOf(it)]; ok {
		t.part.Object = made
	}
	for i := range it.Changes {
		if change := &it.Changes[i]; change.Phase == phase && change.Outcome != plan.Done {
			change.Outcome = plan.NotTried
			if change.Held == "" {
				change.Held = a.held(ctx, it, *change)
			}
			t.batch = append(t.batch, change)
		}
	}
	if t.dropHeld(); len(t.batch) > 0 {
		a.write(ctx, t)
	}
	settled := slices.DeleteFunc(slices.Clone(it.Changes), func(c plan.Change) bool { return c.Phase != phase })
	t.err = errors.Join(t.err, a.journal.Settled(it, settled, t.refused))
	return t
}

func (a *applier) write(ctx context.Context, t *task) {
	switch it := t.item; {
	case t.phase == plan.Creating:
		t.err = t.create(ctx)
	case it.Order != nil:
		var calls []string
		if calls, t.err = a.engine.calls(ctx, it); t.err == nil {
			t.err = t.follow(ctx, calls)
		}
	default:
		t.err = t.converge(ctx)
	}
	t.conclude(ctx)
	t.writes.note(t.err)
}

const interrupted = "the run was interrupted"

// held says why a change must not be tried, if so.
func (a *applier) held(ctx context.Context, it *plan.Item, c plan.Change) string {
	switch {
	case ctx.Err() != nil:
		return interrupted
	case a.engine.connections[it.Service.Login].writes.lasting():
		return "the service keeps failing"
	case a.stopped[objectOf(it)]:
		return "an earlier step on this object failed"
	case !it.Takes(c):
		return ""
	case a.short[objectOf(it)], it.Spec.Held() && a.shortOf[it.Party(c.Subject)]:
		return "an addition on this object was not made"
	case a.shortOf[it.Party(it.Loser(c))]:
		return "an addition for this principal was not made"
	case it.TakesFromCaller(c) && slices.ContainsFunc(it.Service.Callers(), func(self string) bool { return a.shortOf[it.Party(self)] }):
		return "an addition for the caller was not made"
	}
	return ""
}

// learn takes in a task's result, between waves.
func (a *applier) learn(t *task) {
	it := t.item
	for _, err := range reasons(t.err) {
		a.failures = append(a.failures, it.Finding("write-failed", acl.Pos{}, "%v", err))
	}
	if t.phase == plan.Creating && t.err == nil {
		a.created[objectOf(it)] = t.part.Object
	}
	if t.err != nil && (t.phase == plan.Creating || errors.Is(t.err, errChanged)) {
		a.stopped[objectOf(it)] = true
	}
	for _, c := range it.Changes {
		if c.Phase == t.phase && c.Outcome != plan.Done && it.Gives(c) {
			a.short[objectOf(it)], a.shortOf[it.Party(it.Gainer(c))] = true, true
			if it.Spec.Held() && c.Op == acl.Add {
				a.shortOf[it.Party(c.Subject)] = true
			}
		}
	}
}
