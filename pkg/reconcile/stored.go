package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// reopen logs in to the services of a stored plan, and refuses any other.
func (e *Engine) reopen(ctx context.Context, p *plan.Plan) error {
	for i, stored := range p.Services {
		login := stored.Login
		login.Pin = stored.Host
		e.connect(ctx, []acl.Login{login})
		c := e.connections[login]
		if errors.Is(c.err, acl.ErrWrongHost) {
			// The usual mend, to correct the pin, does not apply to a stored one.
			cause, _, _ := strings.Cut(c.err.Error(), "; ")
			return wrongService(cause)
		}
		if c.err != nil {
			return c.err
		}
		if c.Service.Service != stored.Service {
			return wrongService(fmt.Sprintf("wrong service: this was made for %s at %s, but the credentials lead to %s", stored.Service, stored.Host, c.Service.Service))
		}
		p.Services[i] = c.Service
		for _, it := range p.Items {
			if it.Service == stored {
				it.Service = c.Service
			}
		}
	}
	// Logins that differed only in their pin are one now.
	p.Services = slices.Compact(p.Services)
	return nil
}

func wrongService(cause string) error {
	return acl.Classify(acl.ErrWrongHost, errors.New(cause+"; use the credentials that the file was made with"))
}

// readStored reads each item of a stored plan afresh, also one that was missing.
func (e *Engine) readStored(ctx context.Context, items []*plan.Item) ([]acl.Snapshot, []error) {
	snapshots, errs := make([]acl.Snapshot, len(items)), make([]error, len(items))
	advance := e.stage("Reading", len(items))
	e.eachItem(items, func(c *connection, i int) {
		snapshots[i], errs[i] = c.read(ctx, items[i].Part)
		advance(1)
	})
	return snapshots, errs
}

// Refresh checks a saved plan against the live service. An object that differs
// from what the plan saw makes it invalid, and so does a grant that has expired.
func (e *Engine) Refresh(ctx context.Context, p *plan.Plan, now time.Time) error {
	if err := e.reopen(ctx, p); err != nil {
		return err
	}
	snapshots, errs := e.readStored(ctx, p.Items)
	for i, it := range p.Items {
		how, err := it.Differences(it.Live, snapshots[i]), errs[i]
		switch {
		case it.Missing && errors.Is(err, acl.ErrNotFound):
			err = nil
		case it.Missing:
			how = "it exists now"
		case errors.Is(err, acl.ErrNotFound):
			how, err = "it no longer exists", nil
		}
		for _, g := range it.Declared {
			if how == "" && g.Expired(now) {
				how = fmt.Sprintf("%s for %s expired on %s", g.Value, g.Subject, g.Expires)
			}
		}
		if err == nil && it.Order != nil {
			var calls []string
			calls, err = e.calls(ctx, it)
			it.Aim(it.Order.Target, calls)
		}
		if err != nil {
			p.Errors = append(p.Errors, failure(err, it.Pos, it.Label()))
		} else if how != "" {
			p.Errors = append(p.Errors, it.Finding("stale-plan", acl.Pos{}, "the saved plan is stale: %s; plan again", how))
		}
		it.Live = snapshots[i]
	}
	if p.Invalid = len(p.Errors) > 0; !p.Invalid {
		e.vet(ctx, p, newDoubts(nil, nil))
	}
	return ctx.Err()
}

// Undo turns the items of a receipt into the plan that takes their past back.
func (e *Engine) Undo(ctx context.Context, p *plan.Plan, pasts map[*plan.Item]plan.Past) error {
	if err := e.reopen(ctx, p); err != nil {
		return err
	}
	items := p.Items
	snapshots, errs := e.readStored(ctx, items)
	p.Items = nil
	doubt := newDoubts(nil, nil)
	for i, it := range items {
		calls, err := e.calls(ctx, it)
		switch err = errors.Join(errs[i], err); {
		case it.Missing && errors.Is(err, acl.ErrNotFound):
		case errors.Is(err, acl.ErrNotFound):
			p.Notices = append(p.Notices, it.Finding("cannot-undo", acl.Pos{}, "cannot be undone: it no longer exists"))
		case err != nil:
			p.Errors = append(p.Errors, failure(err, it.Pos, it.Label()))
			// What the apply took here cannot be given back, so its holders keep the rest.
			for _, e := range pasts[it].Sent {
				if c := (plan.Change{Edit: e}); it.Takes(c) {
					doubt.ungiven(it, "", []acl.Grant{{Entry: c.Taken()}})
				}
			}
		default:
			it.Live, p.Items = snapshots[i], append(p.Items, it)
			p.Notices = append(p.Notices, it.Undo(pasts[it], calls)...)
			if err := e.locate(ctx, it); err != nil {
				return err
			}
		}
	}
	e.vet(ctx, p, doubt)
	return ctx.Err()
}

// locate gives an object that the apply created its id.
func (e *Engine) locate(ctx context.Context, it *plan.Item) error {
	if !it.Missing {
		return nil
	}
	found, err := e.Backend(it.Service).Find(ctx, acl.Selector{Kind: it.Of, Name: acl.Escape(it.Name), Type: it.Type})
	if err == nil && len(found) == 1 {
		it.Object = found[0]
	}
	return err
}
