package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// maxRounds bounds the writes of one step that bring no progress.
const maxRounds = 7

var errChanged = errors.New("changed since the plan")

// A task writes the changes of one phase to one list.
type task struct {
	*connection
	item    *plan.Item
	part    acl.Part
	phase   plan.Phase
	batch   []*plan.Change
	journal Journal
	engine  *Engine

	// refused holds sent edits that surely did not land.
	refused []acl.Edit
	err     error
}

// dropHeld takes out what must not be tried. What goes in one write, an
// ordered list or a transfer, is tried whole or not at all.
func (t *task) dropHeld() {
	isHeld := func(c *plan.Change) bool { return c.Held != "" }
	held := slices.IndexFunc(t.batch, isHeld)
	transfers := slices.ContainsFunc(t.batch, func(c *plan.Change) bool { return c.Op == acl.Transfer })
	if held >= 0 && (t.item.Order != nil || transfers) {
		for _, c := range t.batch {
			c.Held = t.batch[held].Held
		}
	}
	t.batch = slices.DeleteFunc(t.batch, isHeld)
}

// conclude gives the changes that no read has confirmed their outcome.
func (t *task) conclude(ctx context.Context) {
	cancelled := ctx.Err() != nil && errors.Is(t.err, ctx.Err())
	if cancelled && !slices.ContainsFunc(t.batch, func(c *plan.Change) bool { return c.Outcome != plan.Done }) {
		t.err = errors.New("the run was interrupted before a read of the whole list agreed; plan again")
		return
	}
	for _, c := range t.batch {
		switch {
		case t.err == nil:
			c.Outcome = plan.Done
		case c.Outcome == plan.Done:
		case cancelled:
			c.Held = interrupted
		default:
			c.Outcome = plan.Failed
		}
	}
	if cancelled {
		t.err = nil
	}
}

// readBack also reads after an interrupt, so that the outcome of a write that
// was in flight is known.
func (t *task) readBack(ctx context.Context) (acl.Snapshot, error) {
	return t.read(context.WithoutCancel(ctx), t.part)
}

// wait gives a write time to show, or a service time to recover.
func (t *task) wait(ctx context.Context, round int) error {
	select {
	case <-ctx.Done():
	case <-time.After(t.engine.Patience << round):
	}
	return ctx.Err()
}

func (t *task) edits() []acl.Edit {
	edits := make([]acl.Edit, len(t.batch))
	for i, c := range t.batch {
		edits[i] = c.Edit
	}
	return edits
}

func (t *task) create(ctx context.Context) error {
	var first acl.State
	if t.item.Order != nil {
		first = t.item.Order.Target
	}
	if err := t.journal.Sending(t.item, t.edits()); err != nil {
		return err
	}
	for round := 0; ; round++ {
		made, err := t.Backend.(acl.Creator).Create(ctx, t.item.Object, first)
		if err == nil {
			t.part.Object = made
			err = t.confirmCreation(ctx)
		} else if round == 0 && !mayHaveLanded(err) && ctx.Err() == nil {
			t.refused = t.edits()
		}
		if !errors.Is(err, acl.ErrTransient) || round == maxRounds-1 {
			return err
		}
		if err := t.wait(ctx, round); err != nil {
			return err
		}
	}
}

// confirmCreation also confirms the rules that came in the same request.
func (t *task) confirmCreation(ctx context.Context) error {
	now, err := t.readBack(ctx)
	if errors.Is(err, acl.ErrNotFound) {
		return acl.Classify(acl.ErrTransient, errors.New("the service acknowledged its creation but did not keep it"))
	}
	if err == nil && t.item.Order != nil && plan.SameRules(now.Direct, t.item.Order.Target) {
		for i := range t.item.Changes {
			t.item.Changes[i].Outcome = plan.Done
		}
	}
	return err
}

// unreadable judges a failed read-back. After the caller has given up what its
// authority rested on, the service's refusal is the confirmation.
func (t *task) unreadable(err, written error) error {
	switch {
	case !mayHaveLanded(written):
		return written
	case t.resigns() && errors.Is(err, acl.ErrDenied):
		return nil
	}
	return fmt.Errorf("the write was sent but could not be read back: %w", err)
}

// resigns reports whether the batch takes a hold that one of the caller's needs
// rests on. In an unproven view, any hold may be one.
func (t *task) resigns() bool {
	return slices.ContainsFunc(t.batch, func(c *plan.Change) bool {
		takes := func(h acl.Hold) bool {
			return h.Live && h.ID == t.item.ID && (h.Entry == c.Taken() || t.item.Order != nil)
		}
		return t.fromCaller(c) && (t.engine.Config.AllowUnproven ||
			slices.ContainsFunc(t.item.Needs, func(need acl.Need) bool { return slices.ContainsFunc(need.Any, takes) }))
	})
}

// fromCaller reports whether a change of the batch may take from the caller.
func (t *task) fromCaller(c *plan.Change) bool {
	return t.phase == plan.Transferring || (t.item.Takes(*c) && slices.Contains(t.item.Service.Self, t.item.Loser(*c)))
}

func mayHaveLanded(written error) bool { return written == nil || errors.Is(written, acl.ErrTransient) }

func changedSincePlan(how string) error {
	return acl.Classify(errChanged, fmt.Errorf("left as it is, because it changed since the plan: %s; plan again", how))
}

// notKept explains a list that is still short of its goal, in words.
func notKept(written error, unmet string) error {
	if written == nil {
		return fmt.Errorf("the service acknowledged the write but did not keep it: %s", unmet)
	}
	return fmt.Errorf("%w (%s)", written, unmet)
}
