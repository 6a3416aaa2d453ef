package ordered

import (
	"flag"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/acl"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still override these.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	apis  = []string{"listZones", "listZonesMetrics", "listUsers", "deleteZones", "deleteUsers", "createAccount", "ldapCreateAccount", "lastListZones", "other"}
	texts = []string{"*", "**", "list*", "LIST*", "list**", "delete*", "*Zones", "*Users", "*Zones*", "l*istZones", "listZones", "ListZones", "listUsers", "deleteZones", "createAccount"}
)

func lists() *rapid.Generator[acl.State] {
	rule := rapid.Custom(func(t *rapid.T) acl.Entry {
		return acl.Entry{
			Subject: rapid.SampledFrom(texts).Draw(t, "text"),
			Value:   rapid.SampledFrom([]string{acl.Allow, acl.Deny}).Draw(t, "verdict"),
			Note:    rapid.SampledFrom([]string{"", "", "a", "b"}).Draw(t, "note"),
		}
	})
	distinct := rapid.SliceOfNDistinct(rule, 0, 8, func(e acl.Entry) string { return strings.ToLower(e.Subject) })
	return rapid.Map(distinct, func(rules []acl.Entry) acl.State { return rules })
}

func outcome(list acl.State, api string) string {
	for _, e := range list {
		if ok, _ := path.Match(strings.ToLower(e.Subject), strings.ToLower(api)); ok {
			return e.Value
		}
	}
	return "default"
}

func place(list acl.State, text string) int {
	return slices.IndexFunc(list, func(e acl.Entry) bool { return strings.EqualFold(e.Subject, text) })
}

// serve does to a list what a server does with one step.
func serve(t *rapid.T, list acl.State, s acl.Step) acl.State {
	e, list := s.Edits[0], slices.Clone(list)
	at := place(list, e.Subject)
	if (e.Op == acl.Add) != (at < 0) {
		t.Fatalf("%v does not fit %v", e, list)
	}
	switch e.Op {
	case acl.Add:
		list = append(list, e.Entry)
	case acl.Change:
		list[at].Value = e.Value
	case acl.Remove:
		list = slices.Delete(list, at, at+1)
	case acl.Move:
		slices.SortFunc(list, func(a, b acl.Entry) int { return place(s.After, a.Subject) - place(s.After, b.Subject) })
	case acl.Describe:
		list = s.After
	}
	equal(t, "after the step", list, s.After)
	return list
}

func equal(t rapid.TB, what string, got, want acl.State) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// walk checks the invariant, and returns every state of the route.
func walk(t *rapid.T, live, target acl.State, calls []string) []acl.State {
	states := []acl.State{live}
	for i, s := range Steps(live, target, calls) {
		now := serve(t, states[i], s)
		for _, api := range apis {
			if got := outcome(now, api); got != outcome(live, api) && got != outcome(target, api) {
				t.Fatalf("step %d makes %s %s: %v", i, api, got, now)
			}
		}
		if e := s.Edits[0]; e.Op == acl.Remove && place(target, e.Subject) >= 0 && target[place(target, e.Subject)].Note == e.Note {
			t.Fatalf("step %d deletes %v, which could stay", i, e)
		}
		states = append(states, now)
	}
	equal(t, "end of the route", states[len(states)-1], target)
	return states
}

func drawCalls(t *rapid.T) []string {
	return rapid.SampledFrom([][]string{apis, apis, nil}).Draw(t, "calls")
}

func drawMode(t *rapid.T) func(live acl.State) acl.State {
	declared := lists().Draw(t, "declared")
	if rapid.Bool().Draw(t, "authoritative") {
		return func(live acl.State) acl.State { return Exact(live, declared) }
	}
	drop := rapid.SliceOfN(rapid.SampledFrom(texts), 0, 2).Draw(t, "drop")
	return func(live acl.State) acl.State {
		target, _ := Merge(live, declared, drop)
		return target
	}
}

func TestARunStoppedAnywhereIsFinishedByTheNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, mode, calls := lists().Draw(t, "live"), drawMode(t), drawCalls(t)
		target := mode(live)
		states := walk(t, live, target, calls)
		for i, now := range states {
			equal(t, "the next target", mode(now), target)
			if rest := walk(t, now, target, calls); len(rest) != len(states)-i {
				t.Fatalf("from state %d of %d, the route has %d states", i, len(states), len(rest))
			}
			if same := len(Edits(now, target)) == 0; same != slices.Equal(now, target) {
				t.Fatalf("edits from %v to %v: %v", now, target, Edits(now, target))
			}
			for _, api := range apis {
				if outcome(Settled(now), api) != outcome(now, api) {
					t.Fatalf("settling %v changes %s", now, api)
				}
			}
			undone, notices := Undo(live, target, now)
			equal(t, "undone", undone, live)
			if len(notices) > 0 {
				t.Fatalf("undo sees other writers: %v", notices)
			}
		}
	})
}

func TestAnotherSpecTakesOverFromAStoppedRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := lists().Draw(t, "first")
		live := rapid.SampledFrom(walk(t, first, drawMode(t)(first), apis)).Draw(t, "live")
		mode := drawMode(t)
		target := mode(live)
		equal(t, "a second target", mode(target), target)
		if slices.ContainsFunc(target, func(e acl.Entry) bool { return strings.Contains(e.Note, "aclctl") }) {
			t.Fatalf("a stand-in stays: %v", target)
		}
		now := rapid.SampledFrom(walk(t, live, target, drawCalls(t))).Draw(t, "now")
		undone, _ := Undo(live, target, now)
		equal(t, "undone", undone, live)
		walk(t, now, undone, apis)
	})
}

func TestMergeKeepsUndeclaredRulesAndDeclaredOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, declared := lists().Draw(t, "live"), lists().Draw(t, "declared")
		target, _ := Merge(live, declared, nil)
		isDeclared := func(e acl.Entry) bool { return place(declared, e.Subject) >= 0 }
		equal(t, "undeclared", slices.DeleteFunc(slices.Clone(target), isDeclared), slices.DeleteFunc(slices.Clone(live), isDeclared))
		last := -1
		for _, e := range declared {
			at := place(target, e.Subject)
			if at <= last || target[at].Value != e.Value || target[at].Note != e.Note {
				t.Fatalf("%v is not as declared in %v", e, target)
			}
			last = at
			for _, above := range target[:at] {
				if !isDeclared(above) && above.Value != e.Value && outcome(acl.State{above}, e.Subject) != "default" {
					t.Fatalf("%v buries %v", above, e)
				}
			}
		}
	})
}

func TestEffectAndShiftsMissNothing(t *testing.T) {
	rank := map[string]int{"deny": 0, "default": 1, "allow": 2}
	rapid.Check(t, func(t *rapid.T) {
		live, target := lists().Draw(t, "live"), lists().Draw(t, "target")
		widens, narrows := Effect(live, target)
		var want []Shift
		for _, api := range apis {
			was, is := outcome(live, api), outcome(target, api)
			if was != is {
				want = append(want, Shift{api, was, is})
			}
			if (rank[is] > rank[was] && !widens) || (rank[is] < rank[was] && !narrows) {
				t.Fatalf("%s goes from %s to %s, but widens=%v narrows=%v", api, was, is, widens, narrows)
			}
			if at := Decide(live, api); (at < 0) != (was == "default") || (at >= 0 && live[at].Value != was) {
				t.Fatalf("rule %d does not decide %s", at, api)
			}
		}
		if got := Shifts(live, target, apis); !slices.Equal(got, want) {
			t.Fatalf("shifts %v, want %v", got, want)
		}
		if widens, narrows := Effect(live, live); widens || narrows {
			t.Fatal("no change has an effect")
		}
	})
}

func TestUndoKeepsALaterRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := lists().Draw(t, "before")
		after, later := drawMode(t)(before), acl.Entry{Subject: "later", Value: acl.Deny}
		now := slices.Insert(slices.Clone(after), rapid.IntRange(0, len(after)).Draw(t, "at"), later)
		undone, _ := Undo(before, after, now)
		at := slices.Index(undone, later)
		if at < 0 {
			t.Fatalf("the later rule is gone: %v", undone)
		}
		equal(t, "the rest", slices.Delete(undone, at, at+1), before)
	})
}
