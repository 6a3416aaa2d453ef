package reconcile

import (
	"errors"
	"sync/atomic"

	"aclctl/pkg/acl"
)

// An outage counts the operations in a row that ran out of tries.
type outage struct{ failures atomic.Int32 }

func (o *outage) note(err error) {
	if errors.Is(err, acl.ErrTransient) {
		o.failures.Add(1)
	} else {
		o.failures.Store(0)
	}
}

// lasting reports whether as many have failed as there are workers.
func (o *outage) lasting() bool { return o.failures.Load() >= workers }
