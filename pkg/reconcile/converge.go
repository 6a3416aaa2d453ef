package reconcile

import (
	"context"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A goal is what a task wants of a Set or Ranked list.
type goal struct {
	*task
	// standing holds edits that must still hold: those of earlier phases, which
	// a stale read would otherwise undo, and what a write must have kept.
	standing []acl.Edit
	// bystanders are undeclared entries that a removal must not take with it.
	// They are never written again, since someone else may have revoked them.
	bystanders []acl.Edit
	sent       map[*plan.Change]acl.Edit
}

// converge reads, compares, writes and reads back, until the list agrees. A
// write that failed may have landed, so each is built from a read just before.
func (t *task) converge(ctx context.Context) error {
	g := &goal{task: t, sent: map[*plan.Change]acl.Edit{}}
	for _, c := range t.item.Changes {
		if c.Phase < t.phase && c.Outcome == plan.Done && c.Op != acl.Create {
			g.standing = append(g.standing, c.Edit)
		}
	}
	now, err := t.read(ctx, t.part)
	if err != nil {
		return err
	}
	pending, err := g.pending(now)
	for round, fewest := 0, len(pending); err == nil && len(pending) > 0; round++ {
		if err := g.announce(now); err != nil {
			return err
		}
		step := plan.Advance(now, pending)
		written := t.Write(ctx, t.part, now, step)
		g.keep(step)
		if now, err = t.readBack(ctx); err != nil {
			return t.unreadable(err, written)
		}
		if pending, err = g.pending(now); err != nil || len(pending) == 0 {
			break
		}
		if len(pending) < fewest {
			round, fewest = 0, len(pending)
		}
		if !mayHaveLanded(written) || round == maxRounds-1 {
			g.noteRefused(written)
			return notKept(written, t.item.Unmet(pending))
		}
		if err := t.wait(ctx, round); err != nil {
			return err
		}
		if now, err = t.read(ctx, t.part); err == nil {
			pending, err = g.pending(now)
		}
	}
	if err != nil {
		return err
	}
	return g.checkBystanders(now)
}

// pending lists what is still to write, and marks the changes that hold.
func (g *goal) pending(now acl.Snapshot) ([]acl.Edit, error) {
	var pending []acl.Edit
	check := func(e acl.Edit) (bool, error) {
		rest, needed, err := g.item.Remaining(e, now)
		if err != nil {
			return false, changedSincePlan(err.Error())
		}
		if needed {
			pending = append(pending, rest)
		}
		return needed, nil
	}
	for _, c := range g.batch {
		needed, err := check(c.Edit)
		if err != nil {
			return nil, err
		}
		if c.Outcome = plan.NotTried; !needed {
			c.Outcome = plan.Done
		}
	}
	for _, e := range g.standing {
		if _, err := check(e); err != nil {
			return nil, err
		}
	}
	return pending, nil
}

// announce journals the edits that are about to be sent for the first time.
// One that someone else has made meanwhile is not this run's to roll back.
func (g *goal) announce(now acl.Snapshot) error {
	var edits []acl.Edit
	for _, c := range g.batch {
		if _, sent := g.sent[c]; !sent && c.Outcome != plan.Done {
			g.sent[c], _, _ = g.item.Remaining(c.Edit, now)
			edits = append(edits, g.sent[c])
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return g.journal.Sending(g.item, edits)
}

// keep makes the read-back also check what a removal can take with it: the
// other entries of its subject, and the declared ones of a replaced list.
func (g *goal) keep(step acl.Step) {
	if slices.ContainsFunc(g.batch, g.fromCaller) {
		// From here on the caller may see only its own entries.
		g.standing = nil
		return
	}
	shrunk := map[string]bool{}
	known := map[acl.Entry]bool{}
	for _, e := range slices.Concat(g.edits(), g.standing, g.bystanders) {
		known[e.Entry] = true
		shrunk[e.Subject] = shrunk[e.Subject] || e.Op == acl.Remove
	}
	for _, c := range g.item.Changes {
		// A later phase may take this away, and so may whoever gets there first.
		known[c.Entry], known[c.Taken()] = true, true
	}
	declared := map[acl.Entry]bool{}
	for _, grant := range g.item.Declared {
		declared[grant.Entry] = true
	}
	for _, e := range step.After {
		switch keep := (acl.Edit{Op: acl.Add, Entry: e}); {
		case known[e]:
		case declared[e] && (shrunk[e.Subject] || g.item.Spec.Replaces):
			g.standing = append(g.standing, keep)
		case shrunk[e.Subject]:
			g.bystanders = append(g.bystanders, keep)
		}
	}
}

func (g *goal) checkBystanders(now acl.Snapshot) error {
	lost := slices.DeleteFunc(g.bystanders, func(e acl.Edit) bool { return now.Direct.Has(e.Entry) || now.Fixed.Has(e.Entry) })
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("more is gone than the plan took away: %s; unless someone else revoked that meanwhile, grant it again", g.item.Unmet(lost))
}

func (g *goal) noteRefused(written error) {
	for _, c := range g.batch {
		if sent, ok := g.sent[c]; ok && !mayHaveLanded(written) && c.Outcome != plan.Done {
			g.refused = append(g.refused, sent)
		}
	}
}
