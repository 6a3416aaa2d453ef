// Package reconcile does the I/O around the pure planner: it resolves and reads
// what a spec names, and has the one loop that writes, reads back and retries.
package reconcile

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// workers keeps a service that allows 100 requests a second busy at up to
// 300 ms a request. The transport holds them to the service's limit.
const workers = 32

// An Engine serves one run. Its methods are not for concurrent use.
type Engine struct {
	Drivers acl.Drivers
	// Config is passed to each driver, with a login's profile and pin.
	Config acl.Config
	// Progress, if set, is told of each stage, and returns the function to
	// call, from any goroutine, as parts of it are done.
	Progress func(stage string, total int) (advance func(n int))
	// Patience is the first wait for a write to show. Each further wait is
	// twice as long.
	Patience time.Duration

	connections map[acl.Login]*connection
}

// A connection is an open login, or the reason why it is not.
type connection struct {
	*plan.Service
	acl.Backend
	err error
	// Reads and writes can fail apart from each other.
	reads, writes outage
}

// connect opens, at the same time, the logins that are not open yet.
func (e *Engine) connect(ctx context.Context, logins []acl.Login) {
	if e.connections == nil {
		e.connections = map[acl.Login]*connection{}
	}
	var opening sync.WaitGroup
	for _, login := range logins {
		if e.connections[login] != nil {
			continue
		}
		c := &connection{Service: &plan.Service{Login: login, Driver: e.Drivers.Named(login.Backend)}}
		e.connections[login] = c
		opening.Go(func() {
			config := e.Config
			config.Profile, config.Pin = login.Profile, login.Pin
			if c.Backend, c.err = c.Driver.Open(ctx, config); c.err == nil {
				c.Service.Session = c.Backend.Session()
			}
		})
	}
	opening.Wait()
}

// Backend returns the open backend behind one of a plan's services.
func (e *Engine) Backend(s *plan.Service) acl.Backend { return e.connections[s.Login].Backend }

func (e *Engine) stage(name string, total int) func(int) {
	if e.Progress == nil || total == 0 {
		return func(int) {}
	}
	return e.Progress(name, total)
}

// each calls do for every index below n, a bounded number at a time.
func each(n int, do func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(n, workers) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	running.Wait()
}

// byService calls do with the indexes of each service's items, all services at
// once, so that a slow one does not hold up the others.
func (e *Engine) byService(items []*plan.Item, do func(c *connection, indexes []int)) {
	groups := map[*plan.Service][]int{}
	for i, it := range items {
		groups[it.Service] = append(groups[it.Service], i)
	}
	var running sync.WaitGroup
	for service, indexes := range groups {
		running.Go(func() { do(e.connections[service.Login], indexes) })
	}
	running.Wait()
}

// eachItem is each, with workers of its own for every service.
func (e *Engine) eachItem(items []*plan.Item, do func(c *connection, i int)) {
	e.byService(items, func(c *connection, indexes []int) {
		each(len(indexes), func(n int) { do(c, indexes[n]) })
	})
}

// calls returns the names that an item's rules match, if the service tells them.
func (e *Engine) calls(ctx context.Context, it *plan.Item) ([]string, error) {
	if lister, ok := e.Backend(it.Service).(acl.CallLister); ok && it.Spec.Shape == acl.Ordered {
		return lister.Calls(ctx)
	}
	return nil, nil
}
