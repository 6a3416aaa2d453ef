package reconcile

import (
	"context"
	"errors"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/plan/ordered"
)

// A route leads an Ordered list to its target through states that are all safe.
type route struct {
	start acl.State
	steps []acl.Step
}

// before is the state from which step i is taken.
func (r route) before(i int) acl.State {
	if i == 0 {
		return r.start
	}
	return r.steps[i-1].After
}

// locate gives the last step that starts from the state, or -1.
func (r route) locate(state acl.State) int {
	for i := len(r.steps); i >= 0; i-- {
		if plan.SameRules(r.before(i), state) {
			return i
		}
	}
	return -1
}

// follow walks the route, and takes a step only from a state that a read has
// shown: one lost or ignored step would make the later ones unsafe.
func (t *task) follow(ctx context.Context, calls []string) error {
	target := t.item.Order.Target
	now, err := t.read(ctx, t.part)
	if err != nil {
		return err
	}
	r := route{start: t.item.Live.Direct}
	if n := len(now.Direct); t.item.Missing && n <= len(target) && plan.SameRules(now.Direct, target[:n]) {
		r.start = now.Direct
	}
	r.steps = ordered.Steps(r.start, target, calls)

	var written error
	reached, announced := -1, false
	for round := 0; ; round++ {
		at := r.locate(now.Direct)
		switch {
		case at == len(r.steps):
			return nil
		case at > reached:
			reached, round = at, 0
		case written != nil && !errors.Is(written, acl.ErrTransient):
			return written
		case at < 0 && round > 2:
			return changedSincePlan(t.item.Differences(acl.Snapshot{Direct: r.before(max(reached, 0))}, now))
		case round == maxRounds:
			return notKept(written, t.item.Unmet(ordered.Edits(now.Direct, target)))
		default:
			if err := t.wait(ctx, max(round-1, 0)); err != nil {
				return err
			}
		}
		// A read that lies behind the route, or off it, may be stale: read again.
		if at >= 0 && at == reached {
			if !announced {
				if err := t.journal.Sending(t.item, t.edits()); err != nil {
					return err
				}
				announced = true
			}
			written = t.writeRun(ctx, now, r.steps[at:])
		}
		if now, err = t.readBack(ctx); err != nil {
			return err
		}
	}
}

// writeRun takes one step, or all the appends that come next, which need no
// ids and reach only calls that no rule above them matches.
func (t *task) writeRun(ctx context.Context, now acl.Snapshot, steps []acl.Step) error {
	appends := func(s acl.Step) bool { return s.Edits[0].Op == acl.Add }
	for i, step := range steps {
		if i > 0 && (!appends(steps[0]) || !appends(step)) {
			break
		}
		if err := t.Write(ctx, t.part, now, step); err != nil {
			return err
		}
	}
	return nil
}
