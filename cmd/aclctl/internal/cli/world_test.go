package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aclctl/cmd/aclctl/internal/cli"
	"aclctl/pkg/backends/sim/estate"
)

// A world is a folder, simulated services, and a user who runs aclctl there.
type world struct {
	*estate.Estate
	t      testing.TB
	system cli.System
}

// An outcome is what one command left on its streams, and its exit code.
type outcome struct {
	stdout, stderr string
	code           int
}

func (o outcome) String() string { return o.stdout + o.stderr }

// today is the date in every world, unless a test sets another.
var today = time.Date(2030, 5, 10, 12, 0, 0, 0, time.UTC)

func newWorld(t testing.TB, services *estate.Estate) *world {
	t.Cleanup(services.Close)
	return &world{Estate: services, t: t, system: newSystem(t.TempDir(), services.Env())}
}

func newSystem(dir string, env map[string]string) cli.System {
	return cli.System{Stdin: strings.NewReader(""), Env: env, Dir: dir, Now: func() time.Time { return today }, Patience: time.Millisecond}
}

func runIn(ctx context.Context, system cli.System, args ...string) outcome {
	var stdout, stderr strings.Builder
	system.Stdout, system.Stderr = &stdout, &stderr
	code := cli.Run(ctx, args, system)
	return outcome{stdout.String(), stderr.String(), code}
}

// run runs aclctl, and fails the test unless it exits with the given code.
func (w *world) run(code int, args ...string) outcome {
	w.t.Helper()
	o := runIn(w.t.Context(), w.system, args...)
	if o.code != code {
		w.t.Fatalf("aclctl %s: exit %d, want %d\n%s", strings.Join(args, " "), o.code, code, o)
	}
	return o
}

// converge applies the spec, and proves that the next plan is empty.
func (w *world) converge(args ...string) outcome {
	w.t.Helper()
	applied := w.run(0, append([]string{"apply"}, args...)...)
	w.run(0, append([]string{"plan", "--detailed-exitcode"}, args...)...)
	return applied
}

func (w *world) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.system.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		w.t.Fatal(err)
	}
}

// spec writes acl.yaml for one backend. Resources is the YAML under that key.
func (w *world) spec(backend, resources string) {
	w.t.Helper()
	w.write("acl.yaml", "version: 1\nbackend: "+backend+"\nresources:\n"+strings.TrimLeft(resources, "\n"))
}

// writes counts the write requests that the services have had.
func writes(services *estate.Estate) (n int) {
	for _, s := range services.Servers() {
		n += s.Counts().Writes
	}
	return n
}

// contains fails the test unless the outcome has every one of the texts.
func (w *world) contains(o outcome, texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.String(), text) {
			w.t.Fatalf("the output lacks %q:\n%s", text, o)
		}
	}
}
