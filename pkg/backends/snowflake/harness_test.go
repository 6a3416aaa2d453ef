package snowflake

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	simulated "aclctl/pkg/backends/sim/snowflake"
)

// An account is a simulated one with the role R, and a backend on it.
type account struct {
	*simulated.Service
	t       testing.TB
	server  *sim.Server
	backend acl.Backend
}

func newAccount(t testing.TB) *account {
	a := &account{Service: simulated.New(), t: t}
	a.server = sim.Serve(a.Service)
	t.Cleanup(a.server.Close)
	a.Create("ROLE", "R")
	return a
}

func (a *account) open() acl.Backend {
	if a.backend == nil {
		a.backend = must(Driver().Open(a.t.Context(), acl.Config{Env: a.Env(a.server.URL)}))
	}
	return a.backend
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func part(role, list string) acl.Part {
	p := must(parsePrincipal(role))
	return acl.Part{Object: object(p.typ, p.name.String()), List: list}
}

func (a *account) read(role, list string) acl.Snapshot {
	return must(a.open().Read(a.t.Context(), part(role, list)))
}

// edits reads lines such as "+warehouse W=USAGE" and "-user:ANN=member".
func edits(lines ...string) []acl.Edit {
	var all []acl.Edit
	for _, line := range lines {
		subject, value, _ := strings.Cut(line[1:], "=")
		all = append(all, acl.Edit{Op: map[byte]acl.Op{'+': acl.Add, '-': acl.Remove}[line[0]], Entry: acl.Entry{Subject: subject, Value: value}})
	}
	return all
}

// write returns the statements that it sent, sorted.
func (a *account) write(role, list string, lines ...string) []string {
	a.t.Helper()
	seen := a.read(role, list)
	a.server.ResetCounts()
	if err := a.open().Write(a.t.Context(), part(role, list), seen, acl.Step{Edits: edits(lines...)}); err != nil {
		a.t.Fatal(err)
	}
	var sent []string
	for _, call := range a.server.Calls() {
		if call.Write {
			sent = append(sent, call.Key)
		}
	}
	slices.Sort(sent)
	return sent
}

func lines(state acl.State) []string {
	var all []string
	for _, e := range state {
		all = append(all, e.Subject+"="+e.Value)
	}
	return all
}

func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func says(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v; want an error with %q", err, text)
	}
}
