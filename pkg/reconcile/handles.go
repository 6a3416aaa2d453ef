package reconcile

import (
	"context"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// findHandles adds to an item's live state the handles that its decision needs.
func (e *Engine) findHandles(ctx context.Context, it *plan.Item, now time.Time) error {
	finder, ok := e.Backend(it.Service).(acl.HandleFinder)
	if !ok {
		return nil
	}
	for _, subject := range it.MaybeProduced(now) {
		handle, err := finder.FindHandle(ctx, subject)
		if err != nil {
			return err
		}
		it.Live.Handles[subject] = handle
	}
	return nil
}
