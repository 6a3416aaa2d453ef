package cli_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/wire"
)

// A stage is a world in which runs can be disturbed, and are watched.
type stage struct {
	*world
	// afterWrite, if set, runs each time a service has acted on a write.
	afterWrite func()
}

func newStage(t testing.TB) *stage {
	s := &stage{world: newWorld(t, estate.Demo())}
	s.system.Patience = time.Microsecond
	return s
}

func (d drill) stage(t testing.TB) *stage {
	s := newStage(t)
	d.prepare(s.Estate)
	s.write("acl.yaml", "version: 1\nbackend: "+d.backend+"\nmode: authoritative\nresources:"+d.resources)
	return s
}

func eachDrill(t *testing.T, test func(*testing.T, drill)) {
	for _, d := range drills {
		t.Run(d.backend, func(t *testing.T) {
			t.Parallel()
			test(t, d)
		})
	}
}

// disturb lets before pick the fault of every request from now on. Nil picks none.
func (s *stage) disturb(before func(sim.Call) sim.Fault) {
	afterWrite := s.afterWrite
	for _, server := range s.Servers() {
		server.SetHooks(sim.Hooks{Before: before, After: func(c sim.Call) {
			if c.Write && afterWrite != nil {
				afterWrite()
			}
		}})
	}
}

// meanwhile makes a change between the plan and the apply's first request,
// which is when the file "receipt" appears.
func (s *stage) meanwhile(change func()) {
	once := sync.OnceFunc(change)
	s.disturb(func(sim.Call) sim.Fault {
		if s.content("receipt") != "" {
			once()
		}
		return sim.None
	})
}

// watch fails the test if a write ever changes an answer on which the present
// access and the target's agree.
func (s *stage) watch(access func(*estate.Estate) map[string]bool, target map[string]bool) {
	start := access(s.Estate)
	s.afterWrite = func() {
		for question, can := range access(s.Estate) {
			if start[question] == target[question] && can != start[question] {
				s.t.Errorf("%s is %v before and after, but %v between", question, start[question], can)
			}
		}
	}
	s.disturb(nil)
}

// try runs aclctl without back-off, whatever its exit code.
func (s *stage) try(ctx context.Context, args ...string) outcome {
	return runIn(wire.WithBackoff(ctx, 0), s.system, args...)
}

// must is world.run without back-off.
func (s *stage) must(code int, args ...string) outcome {
	s.t.Helper()
	o := s.try(s.t.Context(), args...)
	if o.code != code {
		s.t.Fatalf("aclctl %s: exit %d, want %d\n%s", strings.Join(args, " "), o.code, code, o)
	}
	return o
}

// refuses expects an exit code and texts, and that no service gets a write.
func (s *stage) refuses(code int, text string, args ...string) outcome {
	s.t.Helper()
	before := writes(s.Estate)
	o := s.must(code, args...)
	s.contains(o, text)
	if n := writes(s.Estate) - before; n > 0 {
		s.t.Fatalf("aclctl %s sent %d writes\n%s", strings.Join(args, " "), n, o)
	}
	return o
}

func (s *stage) same(what string, want, got any) {
	s.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// content gives a file's text, or "" if there is none.
func (s *stage) content(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.system.Dir, name))
	return string(text)
}

func (s *stage) requests() (n int) {
	for _, server := range s.Servers() {
		n += len(server.Calls())
	}
	return n
}

// A tally is the summary of a JSON plan.
type tally struct {
	Add, Change, Remove, Revokes int
	Applied                      struct {
		Done, Failed int
		NotTried     int `json:"not_tried"`
	}
}

func (s *stage) tally(o outcome) tally {
	s.t.Helper()
	var doc struct{ Summary tally }
	if err := json.Unmarshal([]byte(o.stdout), &doc); err != nil {
		s.t.Fatalf("%v\n%s", err, o)
	}
	return doc.Summary
}

// keepsSecrets searches the outcomes, and every file of the world, for credentials.
func (s *stage) keepsSecrets(outcomes ...outcome) {
	s.t.Helper()
	var texts []string
	for _, o := range outcomes {
		texts = append(texts, o.String())
	}
	err := fs.WalkDir(os.DirFS(s.system.Dir), ".", func(name string, _ fs.DirEntry, err error) error {
		texts = append(texts, s.content(name))
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	secrets := []string{"signature=", "Bearer "}
	for name, value := range s.system.Env {
		if regexp.MustCompile(`_(TOKEN|KEY)$`).MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	for _, secret := range secrets {
		if all := strings.Join(texts, "\n"); strings.Contains(all, secret) {
			s.t.Fatalf("%q shows in:\n%s", secret, all)
		}
	}
}
