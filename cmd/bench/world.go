//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/estate"
)

// A benchCase is some steps, played on fresh services at each size.
type benchCase struct {
	// name has a %s for the sizes.
	name      string
	sizes     []int
	network   network
	build     func(w *world, size int)
	steps     []step
	terraform bool
}

// A network is the conditions, and how long a Databricks SQL statement runs.
type network struct {
	sim.Conditions
	statement time.Duration
}

// A step without a label prepares or checks: it runs at full speed and has no row.
type step struct {
	label, target string
	// command starts with aclctl or terraform.
	command string
	exit    int
	// then runs after the command, if there is one.
	then func(*world) error
}

type result struct {
	usage
	sim.Counts
}

// A world is the services, and the folder in which commands run.
type world struct {
	*estate.Estate
	tools
	dir   string
	size  int
	files map[string]*bytes.Buffer
}

// write adds text to a file of the folder.
func (w *world) write(name, format string, args ...any) {
	if w.files[name] == nil {
		w.files[name] = &bytes.Buffer{}
	}
	fmt.Fprintf(w.files[name], format, args...)
}

func (c benchCase) play(t tools, size int) ([]result, error) {
	dir, err := os.MkdirTemp("", "aclctl-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	w := &world{Estate: estate.Empty(), tools: t, dir: dir, size: size, files: map[string]*bytes.Buffer{}}
	defer w.Close()
	c.build(w, size)
	for name, text := range w.files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text.Bytes(), 0o600)); err != nil {
			return nil, err
		}
	}
	results := make([]result, len(c.steps))
	for i, s := range c.steps {
		conditions := c.network
		if s.label == "" {
			conditions = network{}
		}
		if s.command != "" {
			results[i], err = w.run(s, conditions)
		}
		if err == nil && s.then != nil {
			err = s.then(w)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.command, err)
		}
	}
	return results, nil
}

func (w *world) run(s step, n network) (r result, err error) {
	w.Unity.SetQuirks(unity.Quirks{StatementDuration: n.statement})
	for _, server := range w.Servers() {
		server.SetConditions(n.Conditions)
		server.ResetCounts()
	}
	if r.usage, err = w.meter(s); err != nil {
		return r, err
	}
	for _, server := range w.Servers() {
		counts := server.Counts()
		r.Reads, r.Writes, r.Throttled = r.Reads+counts.Reads, r.Writes+counts.Writes, r.Throttled+counts.Throttled
	}
	return r, nil
}

// meter runs a command with nothing of the caller's environment but PATH.
func (w *world) meter(s step) (u usage, err error) {
	self, err := os.Executable()
	if err != nil {
		return u, err
	}
	words := strings.Fields(s.command)
	words[0] = map[string]string{"aclctl": w.aclctl, "terraform": w.terraform}[words[0]]
	var printed, complaints bytes.Buffer
	cmd := exec.Command(self, append([]string{meterWord}, words...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &printed, &complaints
	cmd.Env = []string{"HOME=" + w.dir, "PATH=" + os.Getenv("PATH"), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + filepath.Join(w.dir, terraformConfig)}
	for name, value := range w.Env() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err = cmd.Run(); err == nil {
		err = json.Unmarshal(printed.Bytes(), &u)
	}
	if err == nil && u.Exit != s.exit {
		err = fmt.Errorf("exit status %d, want %d", u.Exit, s.exit)
	}
	if err != nil {
		output, _ := w.output()
		return u, fmt.Errorf("%w\n%.1000s\n%.1000s", err, output, &complaints)
	}
	return u, nil
}

func (w *world) output() ([]byte, error) { return os.ReadFile(filepath.Join(w.dir, outputFile)) }
