package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// A System is all that a run takes from its process.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// These say which of the streams are terminals.
	StdinTTY, StdoutTTY, StderrTTY bool

	Env map[string]string
	// Dir is the working directory, and Home the user's.
	Dir, Home string

	Now func() time.Time
	// Patience is the first wait for a write to show in a read.
	Patience time.Duration
}

// RealSystem describes this process.
func RealSystem() (System, error) {
	dir, err := os.Getwd()
	// Without a home there are no profile files, which the drivers report.
	home, _ := os.UserHomeDir()
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	isTerminal := func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
	return System{
		Stdin: os.Stdin, Stdout: color.Output, Stderr: color.Error,
		StdinTTY: isTerminal(os.Stdin), StdoutTTY: isTerminal(os.Stdout), StderrTTY: isTerminal(os.Stderr),
		Env: env, Dir: dir, Home: home, Now: time.Now, Patience: 100 * time.Millisecond,
	}, err
}

// path resolves a file name from the command line.
func (s System) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// A lockedWriter lets the transports of several services share one stream.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
