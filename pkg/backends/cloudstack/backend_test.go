package cloudstack

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	simulated "aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/reconcile/plan/ordered"
)

var allow, deny = simulated.Allow, simulated.Deny

type world struct {
	*simulated.Service
	t      *testing.T
	server *sim.Server
}

func newWorld(t *testing.T) world {
	service := simulated.New()
	service.SetQuirks(simulated.Quirks{RequirePOST: true})
	server := sim.Serve(service)
	t.Cleanup(server.Close)
	return world{service, t, server}
}

func (w world) role(name, roleType string, rules ...simulated.Rule) string {
	return w.AddRole(simulated.Role{Name: name, Type: roleType}, rules...)
}

func (w world) login(account string) *backend {
	w.t.Helper()
	b, err := Driver().Open(w.t.Context(), acl.Config{Env: w.EnvFor(w.server.URL, account)})
	must(w.t, err)
	return b.(*backend)
}

// holder logs in with a role of its own, named "own".
func (w world) holder(roleType string, rules ...simulated.Rule) *backend {
	w.AddAccount("ci", w.role("own", roleType, rules...))
	return w.login("ci")
}

func selector(name, roleType string) acl.Selector {
	return acl.Selector{Kind: Driver().Kind("role"), Name: name, Type: roleType}
}

func (w world) part(b *backend, name, roleType string) acl.Part {
	w.t.Helper()
	found, err := b.Find(w.t.Context(), selector(name, roleType))
	if err != nil || len(found) != 1 {
		w.t.Fatalf("finding %s: %v, %v", name, found, err)
	}
	return acl.Part{Object: found[0], List: "rules"}
}

func (w world) read(b *backend, p acl.Part) acl.Snapshot {
	w.t.Helper()
	s, err := b.Read(w.t.Context(), p)
	must(w.t, err)
	return s
}

func (w world) reach(b *backend, p acl.Part, target acl.State) {
	w.t.Helper()
	calls, err := b.Calls(w.t.Context())
	must(w.t, err)
	seen := w.read(b, p)
	for _, step := range ordered.Steps(seen.Direct, target, calls) {
		must(w.t, b.Write(w.t.Context(), p, seen, step))
		if seen = w.read(b, p); !slices.Equal(seen.Direct, step.After) {
			w.t.Fatalf("%v left %v, want %v", step.Edits, seen.Direct, step.After)
		}
	}
	if got := state(w.Rules(p.ID)...); !slices.Equal(got, target) {
		w.t.Fatalf("the server holds %v, want %v", got, target)
	}
}

func state(rules ...simulated.Rule) acl.State {
	var s acl.State
	for _, r := range rules {
		s = append(s, acl.Entry{Subject: r.Pattern, Value: r.Permission, Note: r.Description})
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err, class error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || (class != nil && !errors.Is(err, class)) {
		t.Errorf("got %v, want an error of class %v with %q", err, class, text)
	}
	if class == nil && (errors.Is(err, acl.ErrTransient) || errors.Is(err, acl.ErrUnconfigured)) {
		t.Errorf("%v should be a plain error", err)
	}
}

func TestEveryWriteKeepsOldOrNewOutcomes(t *testing.T) {
	w := newWorld(t)
	w.SetQuirks(simulated.Quirks{StringSuccess: true})
	id := w.role("a_b% *é", "User", deny("deleteVolume").Because("old"), deny("deleteNetwork"), allow("delete*"), deny("*"))
	before, b := w.Rules(id), w.login("admin")
	w.reach(b, w.part(b, `A_B% \*É`, ""), state(deny("deleteVolume").Because("new"), allow("list*").Because("~ café + a&b\nc"), deny("delete*"), deny("*")))
	after := w.Rules(id)
	if after[2].ID != before[2].ID || after[3].ID != before[3].ID {
		t.Errorf("rules lost their ids: %v, then %v", before, after)
	}
	for _, rules := range w.History(id) {
		for _, api := range w.APIs() {
			if got := simulated.Outcome(rules, api); got != simulated.Outcome(before, api) && got != simulated.Outcome(after, api) {
				t.Errorf("%v makes %s %s", rules, api, got)
			}
		}
	}
}

func TestWholeListImportKeepsTheRoleAsItIs(t *testing.T) {
	w := newWorld(t)
	w.SetQuirks(simulated.Quirks{NoListAPIs: true})
	w.AddRole(simulated.Role{Name: "Orchard", Type: "User", Description: "ours", Private: true}, deny("deleteVolume").Because("old"))
	before, b := w.Roles(), w.login("admin")
	w.reach(b, w.part(b, "orchard", ""), state(deny("deleteVolume").Because("new"), allow("*")))
	if !slices.Equal(w.Roles(), before) {
		t.Errorf("roles changed to %v", w.Roles())
	}
}

func TestAllRolesAreReadInFiveRequests(t *testing.T) {
	w := newWorld(t)
	w.SetQuirks(simulated.Quirks{ExtraCount: 80})
	for i := range 520 {
		w.role(fmt.Sprint("r", i), roleTypes[i%4], allow(fmt.Sprint("api", i)), allow("*"))
	}
	// These roles allow more than the caller's, so a plain listing hides them.
	b := w.holder("Admin", allow("list*"), deny("*"))
	w.server.ResetCounts()
	objects, _, err := b.Inventory(t.Context(), nil)
	must(t, err)
	var parts []acl.Part
	for _, o := range objects {
		parts = append(parts, acl.Part{Object: o, List: "rules"})
	}
	snapshots, err := b.ReadMany(t.Context(), parts)
	must(t, err)
	if reads := w.server.Counts().Reads; len(snapshots) != 521 || reads != 5 {
		t.Fatalf("%d roles in %d requests", len(snapshots), reads)
	}
	for i, p := range parts {
		if !slices.Equal(snapshots[i].Direct, state(w.Rules(p.ID)...)) {
			t.Errorf("%s reads as %v", p.Name, snapshots[i].Direct)
		}
	}
}

func TestADeletedRoleIsNotAnEmptyOne(t *testing.T) {
	w := newWorld(t)
	id := w.role("gone", "User", allow("*"))
	w.role("empty", "User")
	b := w.login("admin")
	parts := []acl.Part{w.part(b, "gone", ""), w.part(b, "empty", "")}
	w.DropRole(id)
	snapshots, err := b.ReadMany(t.Context(), parts)
	if _, ok := snapshots[1]; err != nil || !ok || len(snapshots) != 1 {
		t.Errorf("got %v, %v", snapshots, err)
	}
	_, err = b.Read(t.Context(), parts[0])
	fails(t, err, acl.ErrNotFound, "does not exist")
}

func TestTwinsAndWildcards(t *testing.T) {
	w := newWorld(t)
	w.role("Ops", "User")
	id := w.role("ops", "Admin")
	b := w.login("admin")
	_, err := b.Find(t.Context(), selector("OPS", ""))
	fails(t, err, nil, "type: Admin (id "+id+")")
	if p := w.part(b, "*", "Admin"); p.ID != id || !p.SharedName || p.ID != w.part(b, "OPS", "Admin").ID {
		t.Errorf("found %+v", p)
	}
}

func TestCheck(t *testing.T) {
	w := newWorld(t)
	b := w.login("admin")
	builtIn := w.part(b, "User", "")
	add := []acl.Edit{{Op: acl.Add, Entry: acl.Entry{Subject: "a", Value: acl.Allow, Note: "🙂"}}}
	fails(t, b.Check(t.Context(), builtIn, w.read(b, builtIn), add, nil), nil, "default role")
	fails(t, b.Check(t.Context(), w.part(b, "new", ""), acl.Snapshot{}, nil, nil), nil, "add type:")
	fails(t, b.Check(t.Context(), w.part(b, "new", "User"), acl.Snapshot{}, add, nil), nil, "cannot store")
	must(t, b.Check(t.Context(), w.part(b, "new", "User"), acl.Snapshot{}, nil, nil))
}

func TestCreate(t *testing.T) {
	w := newWorld(t)
	w.role("twin", "Admin")
	var rules acl.State
	for i := range 600 {
		rules = append(rules, state(allow(fmt.Sprint("api", i)))...)
	}
	b := w.login("admin")
	for name, written := range map[string]int{"fresh": 494, "twin": 0} {
		p := w.part(b, name, "User")
		_, err := b.Read(t.Context(), p)
		fails(t, err, acl.ErrNotFound, "does not exist")
		made, err := b.Create(t.Context(), p.Object, rules)
		must(t, err)
		again, err := b.Create(t.Context(), p.Object, rules[:1])
		must(t, err)
		if made.Missing || again.ID != made.ID || !slices.Equal(w.read(b, p).Direct, rules[:written]) {
			t.Errorf("%s: made %v, then %v, with %d rules", name, made, again, len(w.Rules(made.ID)))
		}
	}
}

func TestAnOutsideEditMakesAWriteTransient(t *testing.T) {
	w := newWorld(t)
	id := w.role("r", "User", allow("a"), allow("b"), allow("c"))
	b := w.login("admin")
	p := w.part(b, "r", "")
	write := func(seen acl.Snapshot, target ...simulated.Rule) error {
		return b.Write(t.Context(), p, seen, ordered.Steps(seen.Direct, state(target...), nil)[0])
	}
	seen := w.read(b, p)
	w.SetRules(id, append(w.Rules(id), allow("d"))...)
	fails(t, write(seen, allow("c"), allow("a"), allow("b")), acl.ErrTransient, "530")
	fails(t, write(seen, allow("D")), acl.ErrTransient, "531")
	w.SetRules(id)
	fails(t, write(seen, deny("a")), acl.ErrTransient, "431")
	fails(t, write(seen), acl.ErrTransient, "431")
	w.SetQuirks(simulated.Quirks{DynamicRolesOff: true})
	fails(t, write(seen, allow("e")), nil, "dynamic.apichecker.enabled")
}

func TestReadsAreRetriedAndWritesAreNot(t *testing.T) {
	w := newWorld(t)
	w.role("r", "User", allow("a"))
	b := w.login("admin")
	p := w.part(b, "r", "")
	faults := []sim.Fault{sim.HTMLSuccess, sim.InternalError, sim.Reset, sim.None, sim.LostReply, sim.None}
	var sent atomic.Int32
	w.server.SetHooks(sim.Hooks{Before: func(sim.Call) sim.Fault { return faults[sent.Add(1)-1] }})
	seen := w.read(b, p)
	err := b.Write(t.Context(), p, seen, ordered.Steps(seen.Direct, state(allow("a"), deny("*")), nil)[0])
	fails(t, err, acl.ErrTransient, "no complete reply")
	if len(seen.Direct) != 1 || sent.Load() != 5 {
		t.Errorf("read %v, in %d requests", seen.Direct, sent.Load())
	}
}

func TestOwnRole(t *testing.T) {
	w := newWorld(t)
	w.role("own", "User")
	b := w.holder("Admin", deny("deleteRolePermission"), allow("list*"))
	if self := b.Session().Self; !slices.Equal(self, []string{"role:own"}) {
		t.Errorf("self is %v", self)
	}
	own := w.part(b, "own", "Admin")
	needs, err := b.Needs(t.Context(), own, w.read(b, own))
	if err != nil || len(needs) != 5 {
		t.Fatalf("needs %v, %v", needs, err)
	}
	for _, n := range needs {
		if h := n.Any[0]; h.ID != own.ID || h.Live == (h.Entry.Subject == "deleteRolePermission") {
			t.Errorf("hold %+v", h)
		}
	}
	if needs, _ := b.Needs(t.Context(), w.part(b, "own", "User"), acl.Snapshot{}); needs != nil {
		t.Errorf("a namesake has needs %v", needs)
	}
	w.SetRules(own.ID, allow("listRole*"), deny("*"))
	b = w.login("ci")
	seen := w.read(b, own)
	if len(seen.Notices) != 1 || !strings.Contains(seen.Notices[0], "lock-out was not checked") {
		t.Errorf("notices %v", seen.Notices)
	}
	fails(t, b.Write(t.Context(), own, seen, ordered.Steps(seen.Direct, nil, nil)[0]), acl.ErrDenied, "to apply also createRolePermission")
}

func TestACallerOfAnotherTypeProvesNoAbsence(t *testing.T) {
	b := newWorld(t).holder("DomainAdmin", allow("*"))
	for _, name := range []string{"*", "absent"} {
		_, err := b.Find(t.Context(), selector(name, "User"))
		fails(t, err, acl.ErrDenied, "type Admin")
	}
	b.allowUnproven = true
	if found, _, err := b.Inventory(t.Context(), nil); err != nil || len(found) != 1 {
		t.Errorf("got %v, %v", found, err)
	}
}
