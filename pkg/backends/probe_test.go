package backends_test

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/wire"
	"aclctl/pkg/reconcile/plan"
)

// A probe is one list of one object, on a simulator of its own.
type probe struct {
	*testing.T
	site
	acl.Backend
	ctx      context.Context
	services *estate.Estate
	driver   *acl.Driver
	kind     *acl.Kind
	list     *acl.List
	part     acl.Part
}

// on returns the probe for a subtest.
func (p probe) on(t *testing.T) *probe {
	p.T, p.ctx = t, wire.WithBackoff(t.Context(), 0)
	t.Cleanup(func() { p.disturb(nil) })
	return &p
}

func (p *probe) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *probe) login() {
	var err error
	p.Backend, err = p.driver.Open(p.ctx, acl.Config{Env: p.services.Env()})
	p.check(err)
}

// name spells one of the site's objects.
func (p *probe) name(suffix string) string { return cmp.Or(p.only, p.prefix+suffix) }

func (p *probe) find(pattern string) ([]acl.Object, error) {
	p.Helper()
	folded, err := p.kind.Fold(pattern)
	p.check(err)
	s := acl.Selector{Kind: p.kind, Name: folded}
	if len(p.kind.Types) > 0 {
		s.Type = p.kind.Types[len(p.kind.Types)-1]
	}
	return p.Find(p.ctx, s)
}

func (p *probe) partOf(o acl.Object) acl.Part {
	return acl.Part{Object: o, List: p.list.Key, WithOwner: p.kind.Ownership != acl.NoOwner}
}

func (p *probe) read() acl.Snapshot {
	p.Helper()
	seen, err := p.Read(p.ctx, p.part)
	p.check(err)
	return seen
}

// edit makes one step on a Set or Ranked list.
func (p *probe) edit(edits ...acl.Edit) {
	p.Helper()
	seen := p.read()
	p.write(seen, plan.Advance(seen, edits))
}

func (p *probe) write(seen acl.Snapshot, step acl.Step) {
	p.Helper()
	p.check(p.Check(p.ctx, p.part, seen, step.Edits, nil))
	p.check(p.Write(p.ctx, p.part, seen, step))
	p.expect(seen, step)
}

// expect asks both the backend and the simulator whether a step is made.
func (p *probe) expect(before acl.Snapshot, step acl.Step) {
	p.Helper()
	if now := p.read(); !slices.Equal(now.Direct, step.After) || now.Owner != step.Owner {
		p.Fatalf("after %v it reads %v, owner %q; want %v, owner %q", step.Edits, now.Direct, now.Owner, step.After, step.Owner)
	}
	for _, e := range slices.Concat(before.Direct, step.After) {
		if want := slices.Contains(step.After, e); p.holds(p.name("1"), e) != want {
			p.Fatalf("after %v, that the simulator holds %v should be %v", step.Edits, e, want)
		}
	}
}

// flip gives the step that adds an entry at the end, or removes it if it is there.
func (p *probe) flip(seen acl.Snapshot) acl.Step {
	e := acl.Entry{Subject: p.subjects[0], Value: p.values[0]}
	if i := slices.Index(seen.Direct, e); i >= 0 {
		return acl.Step{Edits: []acl.Edit{{Op: acl.Remove, Entry: e}}, After: slices.Delete(slices.Clone(seen.Direct), i, i+1), Owner: seen.Owner}
	}
	return plan.Advance(seen, []acl.Edit{{Op: acl.Add, Entry: e}})
}

func (p *probe) disturb(before func(sim.Call) sim.Fault) {
	for _, s := range p.services.Servers() {
		s.SetHooks(sim.Hooks{Before: before})
	}
}

// failFirst gives a fault to the next write, or to the next read.
func (p *probe) failFirst(fault sim.Fault, like sim.Call) {
	var failed atomic.Bool
	p.disturb(func(c sim.Call) sim.Fault {
		if c.Write == like.Write && !failed.Swap(true) {
			return fault
		}
		return sim.None
	})
}

// failFrom gives a fault to every request after the next n.
func (p *probe) failFrom(n int, fault sim.Fault) {
	var seen atomic.Int64
	p.disturb(func(sim.Call) sim.Fault {
		if seen.Add(1) > int64(n) {
			return fault
		}
		return sim.None
	})
}

// requests counts those that do makes.
func (p *probe) requests(do func()) (n int) {
	for _, s := range p.services.Servers() {
		s.ResetCounts()
	}
	do()
	for _, s := range p.services.Servers() {
		n += len(s.Calls())
	}
	return n
}
