package plan_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, can choose others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

var (
	today    = time.Date(2030, 5, 10, 12, 0, 0, 0, time.UTC)
	subjects = []string{"ann", "bob", "eve"}
	values   = []string{"LOW", "MID", "TOP"}
	service  = &plan.Service{Driver: &acl.Driver{Name: "test"}}
)

func kindOf(shape acl.Shape) *acl.Kind {
	return &acl.Kind{Backend: "test", Name: "thing", Lists: []*acl.List{{Key: "grants", Shape: shape, Values: values}}}
}

// A story is one object's live state and what a spec says of it.
type story struct {
	kind   *acl.Kind
	mode   acl.Mode
	live   acl.State
	grants []acl.Grant
	base   []acl.Grant
}

func drawEntries(t *rapid.T, shape acl.Shape, subject string) (entries acl.State) {
	most := len(values)
	if shape == acl.Ranked {
		most = 1
	}
	for _, v := range rapid.SliceOfNDistinct(rapid.SampledFrom(values), 0, most, rapid.ID).Draw(t, subject) {
		entries = append(entries, acl.Entry{Subject: subject, Value: v})
	}
	return entries
}

func drawStory(t *rapid.T) story {
	shape := rapid.SampledFrom([]acl.Shape{acl.Set, acl.Ranked}).Draw(t, "shape")
	s := story{kind: kindOf(shape), mode: rapid.SampledFrom(acl.Modes).Draw(t, "mode")}
	for _, subject := range subjects {
		s.live = append(s.live, drawEntries(t, shape, subject)...)
		for _, e := range drawEntries(t, shape, subject) {
			s.base = append(s.base, acl.Grant{Entry: e})
		}
		if rapid.IntRange(0, 5).Draw(t, "empty") == 5 {
			s.grants = append(s.grants, acl.Grant{Entry: acl.Entry{Subject: subject}})
			continue
		}
		for _, loose := range []bool{false, true} {
			for _, e := range drawEntries(t, shape, subject) {
				expires := rapid.SampledFrom([]string{"", "2030-05-09", "2030-05-10"}).Draw(t, "expires")
				s.grants = append(s.grants, acl.Grant{Entry: e, Loose: loose, Expires: expires})
			}
		}
	}
	s.live = s.live.Sorted()
	return s
}

func (s story) plan(t *rapid.T, live acl.State) *plan.Item {
	d := &acl.Declaration{Selector: acl.Selector{Kind: s.kind, Name: "x"}, Mode: s.mode, List: s.kind.Lists[0]}
	it := &plan.Item{
		Service: service, Of: s.kind, Spec: d.List, Live: acl.Snapshot{Direct: live},
		Matches: []plan.Match{{Declaration: d, Entries: s.grants}}, Base: []plan.Match{{Declaration: d, Entries: s.base}},
	}
	if v := it.Decide(plan.Options{Now: today, HasBase: true}, nil); len(v.Errors)+len(v.Conflicts) > 0 {
		t.Fatalf("unexpected findings: %+v", v)
	}
	return it
}

// access is the naive evaluator: all that a state lets each subject do.
func (s story) access(state acl.State) map[acl.Entry]bool {
	can := map[acl.Entry]bool{}
	for _, e := range state {
		can[e] = true
		if s.kind.Lists[0].Shape == acl.Ranked {
			for _, lower := range values[:slices.Index(values, e.Value)] {
				can[acl.Entry{Subject: e.Subject, Value: lower}] = true
			}
		}
	}
	return can
}

func (s story) inForce() (state acl.State) {
	for _, g := range s.grants {
		if g.Value != "" && g.Expires != "2030-05-09" {
			state = append(state, g.Entry)
		}
	}
	return state
}

func TestEveryModeConverges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStory(t)
		after, _ := s.plan(t, s.live).Intended()
		if again := s.plan(t, after); len(again.Changes) > 0 {
			t.Fatalf("the second plan is not empty: %+v", again.Changes)
		}
		can, declared, before := s.access(after), s.access(s.inForce()), s.access(s.live)
		for e := range declared {
			if !can[e] {
				t.Fatalf("%v is declared and not given", e)
			}
		}
		for e := range can {
			if !declared[e] && !before[e] {
				t.Fatalf("%v is given and was never asked for", e)
			}
		}
		if s.mode == acl.Authoritative && !maps.Equal(can, declared) {
			t.Fatalf("authoritative left %v, not %v", can, declared)
		}
	})
}

func TestModesTakeOnlyWhatTheyMay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStory(t)
		it := s.plan(t, s.live)
		after, _ := it.Intended()
		can, declared := s.access(after), s.access(s.inForce())
		for _, e := range s.live {
			listed := slices.ContainsFunc(s.grants, func(g acl.Grant) bool { return g.Subject == e.Subject })
			outright := slices.ContainsFunc(slices.Concat(s.grants, s.base), func(g acl.Grant) bool {
				return g.Entry == e || g.Entry == acl.Entry{Subject: e.Subject}
			})
			goes := !declared[e] && (outright || s.mode == acl.Authoritative || (s.mode == acl.PerPrincipal && listed))
			if can[e] == goes {
				t.Fatalf("%v: held afterwards is %v", e, can[e])
			}
			if shown := it.Undeclared.Has(e); shown != (!declared[e] && !goes) {
				t.Fatalf("%v: shown as undeclared is %v", e, shown)
			}
		}
	})
}

func TestEveryPhaseIsSafeToStopAtAndToUndo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStory(t)
		it := s.plan(t, s.live)
		target, _ := it.Intended()
		before, after := s.access(s.live), s.access(target)
		now, past := it.Live, plan.Past{}
		for _, wave := range (&plan.Plan{Items: []*plan.Item{it}}).Schedule() {
			var edits []acl.Edit
			for _, c := range it.Changes {
				if c.Phase == wave.Phase {
					edits = append(edits, c.Edit)
				}
			}
			now.Direct, past.Sent = plan.Advance(now, edits).After, append(past.Sent, edits...)
			can := s.access(now.Direct)
			for _, subject := range subjects {
				for _, value := range values {
					if e := (acl.Entry{Subject: subject, Value: value}); before[e] == after[e] && can[e] != before[e] {
						t.Fatalf("%v flickers in phase %d", e, wave.Phase)
					}
				}
			}
			back := &plan.Item{Service: service, Of: s.kind, Spec: it.Spec, Live: now}
			_ = back.Undo(past, nil)
			if restored, _ := back.Intended(); !slices.Equal(restored, s.live) {
				t.Fatalf("undoing phase %d leaves %v, not %v", wave.Phase, restored, s.live)
			}
		}
	})
}

func TestTheOrderOfEntriesDoesNotCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStory(t)
		want := s.plan(t, s.live).Edits()
		s.grants = rapid.Permutation(s.grants).Draw(t, "order")
		if got := s.plan(t, s.live).Edits(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
