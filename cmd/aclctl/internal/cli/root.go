// Package cli wires the commands: flags, prompts, printing and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
)

// An exit ends a run whose reasons have been printed.
type exit int

const (
	exitError   exit = 1
	exitPending exit = 2
	exitRefused exit = 3
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// An app is one run.
type app struct {
	System
	drivers acl.Drivers
	bar     *progress
	// all is --all, on the commands that shorten long lists.
	all bool
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, args []string, system System) int {
	a := &app{System: system, drivers: backends.Drivers(), bar: &progress{out: system.Stderr}}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	a.bar.clear()

	var code exit
	var file *os.PathError
	var findings acl.Findings
	switch {
	case err == nil || errors.As(err, &code):
		return int(code)
	case errors.As(err, &file) && file.Path == os.Stdout.Name() && errors.Is(file, syscall.EPIPE):
		// The reader, such as `head`, has seen enough.
		return int(exitError)
	case errors.Is(err, context.Canceled):
		findings = acl.Findings{{Message: "interrupted; nothing was written"}}
	case !errors.As(err, &findings):
		findings = acl.Findings{{Message: strings.Join(strings.Fields(err.Error()), " ")}}
	}
	a.problems(findings, nil)
	return int(exitError)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "aclctl",
		Short: "Keep access control in git",
		Long: `aclctl compares a YAML spec with a live read of Databricks Unity Catalog,
Databricks workspace permissions, CloudStack roles or Snowflake roles. It prints
a plan, and applies it only when told to.

Exit codes: 0 done, 1 error or incomplete, 2 changes pending (with
--detailed-exitcode), 3 refused by a guard, a policy or a boundary.`,
		Example: `  aclctl demo                            # try it, without an account
  aclctl export catalog:shop > acl.yaml  # start from what is live
  aclctl plan
  aclctl apply`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, c.CommandPath())
	})
	root.AddCommand(
		a.validateCommand(),
		a.planCommand(),
		a.applyCommand(),
		a.exportCommand(),
		a.importCommand(),
		a.rollbackCommand(),
		a.whoCanCommand(),
		a.accessCommand(),
		a.reportCommand(),
		a.schemaCommand(),
		a.demoCommand(),
		a.versionCommand(),
	)
	return root
}

func (a *app) style(terminal bool) render.Style {
	return render.Style{Color: terminal && a.Env["NO_COLOR"] == "" && a.Env["TERM"] != "dumb", All: a.all}
}

// problems prints errors and refusals, also as annotations under GitHub Actions.
func (a *app) problems(errs, refusals acl.Findings) {
	a.bar.clear()
	render.Problems(a.Stderr, errs, refusals, a.style(a.StderrTTY))
	if a.Env["GITHUB_ACTIONS"] != "true" {
		return
	}
	dir, err := filepath.Rel(a.Env["GITHUB_WORKSPACE"], a.Dir)
	if err != nil {
		dir = "."
	}
	render.Annotations(a.Stderr, filepath.ToSlash(dir), errs)
	render.Annotations(a.Stderr, filepath.ToSlash(dir), refusals)
}

func (a *app) notices(notices acl.Findings) {
	a.bar.clear()
	render.Notices(a.Stderr, notices, a.style(a.StderrTTY))
}

// say prints one line that is not a result.
func (a *app) say(format string, args ...any) {
	a.bar.clear()
	fmt.Fprintln(a.Stderr, render.Safe(fmt.Sprintf(format, args...)))
}
