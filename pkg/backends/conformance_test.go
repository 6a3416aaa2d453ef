package backends_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/estate"
)

// cases are what the engine relies on. Each leaves the list empty.
var cases = []struct {
	name    string
	applies func(*probe) bool
	run     func(*probe)
}{
	{"spelling", hasEntries, spells},
	{"a wildcard reads every page", hasMany, findsAll},
	{"a missing object", hasMany, missesAbsent},
	{"every value", shaped(acl.Set), writesEachValue},
	{"every level", shaped(acl.Ranked), writesEachLevel},
	{"every edit of rules", shaped(acl.Ordered), reorders},
	{"a failed page", hasEntries, failsWithAPage},
	{"throttling", hasEntries, outlastsThrottling},
	{"a lost reply", hasEntries, losesAReply},
	{"an ended context", hasEntries, stopsWhenTold},
	{"creation", func(p *probe) bool { return p.kind.Creatable }, creates},
	{"a transfer", func(p *probe) bool { return p.kind.Ownership != acl.NoOwner }, transfers},
}

func hasEntries(p *probe) bool { return len(p.values) > 0 }
func hasMany(p *probe) bool    { return p.only == "" }

func shaped(shape acl.Shape) func(*probe) bool {
	return func(p *probe) bool { return p.list.Shape == shape && hasEntries(p) }
}

func TestConformance(t *testing.T) {
	for _, d := range backends.Drivers() {
		for _, k := range d.Kinds {
			for _, l := range k.Lists {
				t.Run(d.Name+"/"+k.Name+"/"+l.Key, func(t *testing.T) {
					t.Parallel()
					conforms(probe{services: estate.Empty(), driver: d, kind: k, list: l}.on(t))
				})
			}
		}
	}
}

func conforms(p *probe) {
	defer p.services.Close()
	p.site = sites[p.driver.Name](p.services, p.kind, p.list)
	if hasMany(p) {
		for _, suffix := range []string{"1", "2", "3"} {
			p.add(p.name(suffix))
		}
	}
	p.login()
	found, err := p.find(p.name("1"))
	if err != nil || len(found) != 1 {
		p.Fatalf("found %v, %v", found, err)
	}
	p.part = p.partOf(found[0])
	// A stored plan reaches its objects without Find.
	p.login()
	for _, c := range cases {
		if c.applies(p) && !p.Run(c.name, func(t *testing.T) { c.run(p.on(t)) }) {
			return
		}
	}
}

// spells checks that what a service gives is already folded, or no plan would be empty.
func spells(p *probe) {
	stays := func(fold func(string) (string, error), typed, want string) {
		if got, err := fold(typed); got != want || err != nil {
			p.Errorf("%q folds to %q, %v; want %q", typed, got, err, want)
		}
	}
	stays(p.kind.Fold, p.part.Name, p.part.Name)
	for _, subject := range p.subjects {
		stays(p.list.Subject, subject, subject)
	}
	for _, value := range p.list.Known(p.subjects[0]) {
		stays(p.list.Value, value, value)
		stays(p.list.Value, strings.ToLower(value), value)
	}
}

func findsAll(p *probe) {
	found, err := p.find(p.name("*"))
	p.check(err)
	slices.SortFunc(found, func(a, b acl.Object) int { return strings.Compare(a.Name, b.Name) })
	if len(found) != 3 || found[0].Ref != p.part.Ref || found[0].ID != p.part.ID || found[2].Name != p.name("3") {
		p.Fatalf("found %v, beside %v", found, p.part.Object)
	}
	if !p.kind.ByID {
		return
	}
	if byID, err := p.Find(p.ctx, acl.Selector{Kind: p.kind, ID: p.part.ID}); err != nil || len(byID) != 1 || byID[0].ID != p.part.ID {
		p.Fatalf("by id: %v, %v", byID, err)
	}
}

func missesAbsent(p *probe) {
	found, err := p.find(p.name("9"))
	if err == nil {
		if found[0].Missing != p.kind.Creatable {
			p.Errorf("Missing is %v", found[0].Missing)
		}
		_, err = p.Read(p.ctx, p.partOf(found[0]))
	}
	if !errors.Is(err, acl.ErrNotFound) {
		p.Fatalf("got %v, want ErrNotFound", err)
	}
}

func editsOf(op acl.Op, subjects []string, values ...string) (edits []acl.Edit) {
	for _, subject := range subjects {
		for _, value := range values {
			edits = append(edits, acl.Edit{Op: op, Entry: acl.Entry{Subject: subject, Value: value}})
		}
	}
	return edits
}

func writesEachValue(p *probe) {
	p.edit(editsOf(acl.Add, p.subjects, p.values...)...)
	// No value, not even one that covers the others, takes another with it.
	for _, value := range p.values {
		p.edit(editsOf(acl.Remove, p.subjects[:1], value)...)
	}
	p.edit(editsOf(acl.Remove, p.subjects[1:], p.values...)...)
}

func writesEachLevel(p *probe) {
	level := p.values[0]
	p.edit(editsOf(acl.Add, p.subjects, level)...)
	for _, next := range slices.Concat(p.values[1:], p.values[:1]) {
		if next != level {
			p.edit(acl.Edit{Op: acl.Change, Entry: acl.Entry{Subject: p.subjects[0], Value: next}, From: level})
		}
		level = next
	}
	p.edit(editsOf(acl.Remove, p.subjects[:1], level)...)
	p.edit(editsOf(acl.Remove, p.subjects[1:], level)...)
}

func reorders(p *probe) {
	rule := func(i int, value, note string) acl.Entry {
		return acl.Entry{Subject: p.subjects[i], Value: value, Note: note}
	}
	step := func(op acl.Op, e acl.Entry, after ...acl.Entry) {
		p.write(p.read(), acl.Step{Edits: []acl.Edit{{Op: op, Entry: e}}, After: after})
	}
	a, b := rule(0, acl.Allow, "for «all» & more"), rule(1, acl.Deny, "")
	flipped, described := rule(1, acl.Allow, ""), rule(1, acl.Allow, "now with a reason")
	step(acl.Add, a, a)
	step(acl.Add, b, a, b)
	step(acl.Move, b, b, a)
	step(acl.Change, flipped, flipped, a)
	step(acl.Describe, described, described, a)
	step(acl.Remove, described, a)
	step(acl.Remove, a)
}

// failsWithAPage fails a read from each of its requests on.
func failsWithAPage(p *probe) {
	if p.list.Shape != acl.Ordered {
		p.edit(editsOf(acl.Add, p.subjects, p.values[0])...)
	}
	for n := range p.requests(func() { p.read() }) {
		for _, fault := range []sim.Fault{sim.Rejected, sim.HTMLSuccess} {
			p.failFrom(n, fault)
			if seen, err := p.Read(p.ctx, p.part); err == nil || errors.Is(err, acl.ErrNotFound) {
				p.Fatalf("fault %d after %d requests gave %v, %v", fault, n, seen.Direct, err)
			}
		}
	}
	if p.disturb(nil); p.list.Shape != acl.Ordered {
		p.edit(editsOf(acl.Remove, p.subjects, p.values[0])...)
	}
}

func outlastsThrottling(p *probe) {
	for _, fault := range []sim.Fault{sim.Throttle, sim.Unavailable} {
		p.failFirst(fault, sim.Call{})
		seen := p.read()
		p.failFirst(sim.Throttle, sim.Call{Write: true})
		p.write(seen, p.flip(seen))
	}
}

func losesAReply(p *probe) {
	for _, fault := range []sim.Fault{sim.LostReply, sim.LostTimeout} {
		seen := p.read()
		step := p.flip(seen)
		p.failFirst(fault, sim.Call{Write: true})
		if err := p.Write(p.ctx, p.part, seen, step); err != nil && !errors.Is(err, acl.ErrTransient) {
			p.Fatalf("a write that landed is reported as refused: %v", err)
		}
		p.expect(seen, step)
	}
}

func stopsWhenTold(p *probe) {
	seen := p.read()
	ended, end := context.WithCancel(p.ctx)
	end()
	var err error
	if n := p.requests(func() { err = p.Write(ended, p.part, seen, p.flip(seen)) }); n > 0 || !errors.Is(err, context.Canceled) {
		p.Fatalf("%d requests, and %v", n, err)
	}
}

func creates(p *probe) {
	found, err := p.find(p.name("4"))
	p.check(err)
	creator := p.Backend.(acl.Creator)
	made, err := creator.Create(p.ctx, found[0], nil)
	p.check(err)
	again, err := creator.Create(p.ctx, found[0], nil)
	p.check(err)
	if p.part = p.partOf(made); made.Missing || again.ID != made.ID || len(p.read().Direct) > 0 {
		p.Fatalf("made %v, then %v", made, again)
	}
}

func transfers(p *probe) {
	owner := acl.Entry{Subject: newOwner, Value: acl.Owner}
	p.edit(acl.Edit{Op: acl.Transfer, Entry: owner, From: p.read().Owner})
	if !p.holds(p.name("1"), owner) {
		p.Fatal("the simulator has another owner")
	}
}
