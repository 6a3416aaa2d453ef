package cli_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"aclctl/pkg/backends/sim"
)

var (
	flakySeeds      = flag.Uint64("seeds", 4, "how many seeds each backend gets on a flaky network")
	interruptStride = flag.Int("stride", 4, "interrupt at every nth request; a kill is tried at each")
)

// A rehearsal is what a drill does when nothing goes wrong.
type rehearsal struct {
	access map[string]bool
	state  map[string]any
	// planning and all count the requests of its plan, and of the whole apply.
	planning, all int
	// mended holds the stops that have been followed up.
	mended map[string]bool
}

func (d drill) rehearse(t *testing.T) rehearsal {
	s := d.stage(t)
	s.must(2, "plan", "--detailed-exitcode")
	planning := s.requests()
	s.must(0, "apply")
	return rehearsal{d.access(s.Estate), d.state(s.Estate), planning, s.requests() - planning, map[string]bool{}}
}

func TestAFlakyNetworkChangesNothing(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		want := d.rehearse(t)
		for seed := range *flakySeeds {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				s := d.stage(t)
				start := d.state(s.Estate)
				s.watch(d.access, want.access)
				s.disturb(sim.Flaky(seed, 0.1))
				planned := s.must(0, "plan", "--debug", "--out", "saved.json")
				args := []string{"apply", "--debug", "--receipt", "receipt"}
				if seed%2 == 1 {
					args = append(args, "--plan", "saved.json")
				}
				applied := s.must(0, args...)
				s.same("after the apply", want.state, d.state(s.Estate))
				undone := s.must(0, "rollback", "receipt", "--apply", "--debug")
				s.same("after the rollback", start, d.state(s.Estate))
				s.keepsSecrets(planned, applied, undone)
			})
		}
	})
}

// A replica that lags can show a list as it was before additions that were read back.
func TestAReadFromBeforeTheApplyUndoesNothing(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		want := d.rehearse(t)
		for lagging := range 4 {
			s := d.stage(t)
			s.watch(d.access, want.access)
			var mu sync.Mutex
			asked := map[string]int{}
			s.disturb(func(c sim.Call) sim.Fault {
				mu.Lock()
				defer mu.Unlock()
				if asked[c.Key]++; asked[c.Key]%4 == lagging {
					return sim.Lagging
				}
				return sim.None
			})
			s.must(0, "apply")
			s.same("state", want.state, d.state(s.Estate))
		}
	})
}

// stopAt runs an apply that ends as request n arrives. After an interrupt,
// requests still get through. After a kill, nothing more reaches the service or
// the receipt.
func (s *stage) stopAt(n int, kill bool) outcome {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	var mu sync.Mutex
	var receipt string
	s.disturb(func(sim.Call) sim.Fault {
		mu.Lock()
		defer mu.Unlock()
		if n--; n == 0 {
			receipt = s.content("stopped")
			cancel()
		}
		if n < 0 && kill {
			return sim.Rejected
		}
		return sim.None
	})
	o := s.try(ctx, "apply", "-o", "json", "--receipt", "stopped")
	s.disturb(nil)
	if mu.Lock(); kill && n <= 0 {
		s.write("stopped", receipt)
	}
	mu.Unlock()
	return o
}

func TestARunCanStopAfterAnyRequest(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		want := d.rehearse(t)
		for n := 1; n <= want.all; n++ {
			if n%*interruptStride == 0 {
				t.Run(fmt.Sprint("interrupt at ", n), func(t *testing.T) { d.stopAndMend(t, want, n, false) })
			}
			if n > want.planning {
				t.Run(fmt.Sprint("kill at ", n), func(t *testing.T) { d.stopAndMend(t, want, n, true) })
			}
		}
	})
}

func (d drill) stopAndMend(t *testing.T, want rehearsal, n int, kill bool) {
	s := d.stage(t)
	start := d.state(s.Estate)
	s.watch(d.access, want.access)
	stopped := s.stopAt(n, kill)
	if s.content("stopped") == "" {
		s.same("writes without a receipt", 0, writes(s.Estate))
		s.contains(stopped, "interrupted; nothing was written")
		return
	}
	// Stops that leave the same state and the same receipt have the same sequel.
	halfway := d.state(s.Estate)
	events := slices.DeleteFunc(strings.Split(s.content("stopped"), "\n")[1:], func(line string) bool {
		return kill && !strings.Contains(line, `"sending"`)
	})
	slices.Sort(events)
	stop := fmt.Sprint(kill, halfway, d.access(s.Estate), events)
	if want.mended[stop] {
		return
	}
	want.mended[stop] = true

	next := s.tally(s.must(0, "apply", "-o", "json", "--receipt", "next"))
	s.same("after the next apply", want.state, d.state(s.Estate))
	if !kill {
		told := s.tally(stopped).Applied
		s.same("failures after an interrupt\n"+stopped.stderr, 0, told.Failed)
		s.same("exit 0 means that nothing is left", next.Applied.Done == 0, stopped.code == 0)
		if d.backend != cloudStackDrill.backend {
			// Halfway along its route, an ordered list can need other edits than at its start.
			s.same("changes said to be left", next.Applied.Done, told.NotTried)
			undo := s.tally(s.must(0, "rollback", "stopped", "-o", "json"))
			s.same("rollback spares what the next apply did", true, undo.Add+undo.Change+undo.Remove <= told.Done)
		}
	}
	if next.Applied.Done > 0 {
		s.must(0, "rollback", "next", "--apply")
		s.same("after undoing the next apply", halfway, d.state(s.Estate))
	}
	s.must(0, "rollback", "stopped", "--apply")
	s.same("after undoing both", start, d.state(s.Estate))
}

func TestAWriteThatIsNotKeptIsNamed(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		s := d.stage(t)
		start := d.state(s.Estate)
		d.dropWrites(s.Estate)
		o := s.must(1, "apply")
		s.contains(o, d.unkept, "Apply incomplete: 0 done")
		if d.lasting != "" {
			s.contains(o, d.lasting+": the service acknowledged its creation but did not keep it")
		}
		s.same("state", start, d.state(s.Estate))
	})
}

func TestAServiceThatFailsForGoodKeepsSecrets(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		s := d.stage(t)
		for _, fault := range []sim.Fault{sim.InternalError, sim.Reset, sim.HTMLPage, sim.HTMLSuccess, sim.Rejected} {
			s.disturb(func(sim.Call) sim.Fault { return fault })
			unread := s.refuses(1, "error: ", "apply", "--debug")
			s.disturb(func(c sim.Call) sim.Fault {
				if c.Write {
					return fault
				}
				return sim.None
			})
			unwritten := s.must(1, "apply", "--debug")
			s.contains(unwritten, "debug: ", "Apply incomplete: 0 done")
			s.keepsSecrets(unread, unwritten)
			if strings.Contains(unread.String()+unwritten.String(), "<html") {
				t.Fatalf("a page is printed:\n%s%s", unread, unwritten)
			}
		}
	})
}
