package reconcile

import (
	"context"
	"errors"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// errWholeService marks a failure that every object of a service shares, and
// that is said once.
var errWholeService = errors.New("the service cannot be read")

var errServiceDown = acl.Classify(errWholeService, errors.New("further objects were not read, because the service keeps failing; try again later"))

// readMany fills in each item's live state, in bulk where the backend can, and
// returns each item's error.
func (e *Engine) readMany(ctx context.Context, items []*plan.Item) []error {
	errs := make([]error, len(items))
	advance := e.stage("Reading", len(items))
	e.byService(items, func(c *connection, indexes []int) {
		rest, err := c.readBulk(ctx, items, indexes)
		advance(len(indexes) - len(rest))
		each(len(rest), func(n int) {
			if errs[rest[n]] = err; err == nil {
				items[rest[n]].Live, errs[rest[n]] = c.read(ctx, items[rest[n]].Part)
			}
			advance(1)
		})
	})
	return errs
}

// readBulk returns the indexes that are still to read. A missing object has
// nothing to read.
func (c *connection) readBulk(ctx context.Context, items []*plan.Item, indexes []int) ([]int, error) {
	var parts []acl.Part
	var asked, rest []int
	for _, i := range indexes {
		if !items[i].Missing {
			parts, asked = append(parts, items[i].Part), append(asked, i)
		}
	}
	bulk, ok := c.Backend.(acl.BulkReader)
	if !ok {
		return asked, nil
	}
	snapshots, err := bulk.ReadMany(ctx, parts)
	if err != nil {
		// Its text stays, but it says nothing of whether any one object exists.
		return asked, acl.Classify(errWholeService, errors.New(err.Error()))
	}
	for n, i := range asked {
		if items[i].Live, ok = snapshots[n]; !ok {
			rest = append(rest, i)
		}
	}
	return rest, nil
}

// read gives up on a service whose reads keep failing.
func (c *connection) read(ctx context.Context, p acl.Part) (acl.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return acl.Snapshot{}, err
	}
	if c.reads.lasting() {
		return acl.Snapshot{}, errServiceDown
	}
	snapshot, err := c.Read(ctx, p)
	c.reads.note(err)
	return snapshot, err
}

// failure makes a finding of a backend's error.
func failure(err error, pos acl.Pos, object string) acl.Finding {
	code := "service-error"
	switch {
	case errors.Is(err, errWholeService):
		pos, object = acl.Pos{}, ""
	case errors.Is(err, acl.ErrWrongHost):
		code = "wrong-host"
	case errors.Is(err, acl.ErrUnconfigured):
		code = "not-configured"
	case errors.Is(err, acl.ErrDenied):
		code = "denied"
	case errors.Is(err, acl.ErrNotFound):
		code = "not-found"
	}
	return acl.Finding{Code: code, Pos: pos, Object: object, Message: err.Error()}
}

// entryFailure is failure for an entry of a spec, which can allow an absence.
func entryFailure(err error, pos acl.Pos, object string) acl.Finding {
	f := failure(err, pos, object)
	if errors.Is(err, acl.ErrNotFound) {
		f.Message += ". Correct or remove the entry, or give it `optional: true`"
	}
	return f
}
