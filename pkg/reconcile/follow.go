package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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
	// reached is the furthest step that a read has shown, and aimed the one
	// that the last write should have led to.
	reached, aimed := -1, 0
	for round := 0; ; round++ {
		at := r.locate(now.Direct)
		if at > reached {
			reached, round, written = at, 0, nil
			t.markPlaced(now.Direct)
		}
		switch {
		case at == len(r.steps):
			return nil
		case !mayHaveLanded(written):
			if at == 0 && aimed == 1 {
				t.refused = t.edits()
			}
			return written
		case at < 0 && round > 2 && aimed == 0:
			return changedSincePlan(t.item.Differences(acl.Snapshot{Direct: r.start}, now))
		case at < 0 && round > 2:
			if written != nil {
				aimed = reached
			}
			return fmt.Errorf("stopped part-way, because someone else changed the list or the service did not keep a write: %s; plan again",
				t.item.Differences(acl.Snapshot{Direct: r.before(aimed)}, now))
		case round == 2*maxRounds-1:
			return notKept(written, t.item.Unmet(ordered.Edits(now.Direct, target)))
		}
		// A read that lies behind the route, or off it, may be stale. Waits and
		// writes take turns, so that each write follows straight on a read.
		if at < 0 || at < reached || round%2 == 1 {
			if err := t.wait(ctx, round/2); err != nil {
				return err
			}
		} else {
			if aimed == 0 {
				if err := t.journal.Sending(t.item, t.edits()); err != nil {
					return err
				}
			}
			var sent int
			sent, written = t.writeRun(ctx, now, r.steps[at:])
			aimed = at + sent
		}
		if now, err = t.readBack(ctx); err != nil {
			if aimed < len(r.steps) {
				return cmp.Or(written, err)
			}
			return t.unreadable(err, written)
		}
	}
}

// markPlaced gives the changes that a list on its way already shows their outcome.
func (t *task) markPlaced(now acl.State) {
	unmet := map[string]bool{}
	for _, e := range ordered.Edits(now, t.item.Order.Target) {
		unmet[strings.ToLower(e.Subject)] = true
	}
	for _, c := range t.batch {
		// A rule's place depends on all the others.
		if c.Op != acl.Move && !unmet[strings.ToLower(c.Subject)] {
			c.Outcome = plan.Done
		}
	}
}

// writeRun takes one step, or the appends of one verdict that come next, and
// counts those sent. Appends need no ids, and if the service loses one of them,
// no call gets the other verdict.
func (t *task) writeRun(ctx context.Context, now acl.Snapshot, steps []acl.Step) (int, error) {
	first := steps[0].Edits[0]
	for i, step := range steps {
		if e := step.Edits[0]; i > 0 && (first.Op != acl.Add || e.Op != acl.Add || e.Value != first.Value) {
			return i, nil
		}
		if err := t.Write(ctx, t.part, now, step); err != nil {
			return i + 1, err
		}
	}
	return len(steps), nil
}
