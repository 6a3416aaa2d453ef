package cli

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/backends/sim/estate"
)

//go:embed demo.yaml
var demoSpec string

// A scene is one command of the demo, and what is said before it.
type scene struct{ say, command string }

var scenes = []scene{
	{"Export writes a spec of what is live.", "export catalog:finance"},
	{"Now a spec for Unity Catalog, the Databricks workspace, CloudStack and Snowflake.", "cat acl.yaml"},
	{"By default a plan only adds. It shows the grants that were made by hand.", "plan"},
	{"Authoritative mode revokes them too.", "apply --authoritative --yes"},
	{"The next plan is empty.", "plan --authoritative"},
}

func (a *app) demoCommand() *cobra.Command {
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run export, plan and apply on built-in simulated services",
		Long: `Run the real commands, over HTTP, on simulated services on this machine. It
needs no account, and reads none of your credentials.`,
		Example: `  aclctl demo
  aclctl demo --serve   # keep the services up, and try commands in another shell`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			services := estate.Demo()
			defer services.Close()
			if serve {
				return a.serveDemo(cmd.Context(), services.Env())
			}
			return a.playDemo(cmd.Context(), services.Env())
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "keep the services up, and print the environment that points at them")
	return cmd
}

func (a *app) serveDemo(ctx context.Context, env map[string]string) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&lines, "export %s=%s\n", name, env[name])
	}
	if _, err := fmt.Fprint(a.Stdout, lines.String()); err != nil {
		return err
	}
	a.say("# Paste these lines into another shell, then try: aclctl export catalog:shop > acl.yaml")
	a.say("# Ctrl-C stops the services, and forgets all changes.")
	<-ctx.Done()
	return nil
}

func (a *app) playDemo(ctx context.Context, env map[string]string) error {
	dir, err := os.MkdirTemp("", "aclctl-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// A configuration of its own keeps the search for one inside the folder.
	for name, content := range map[string]string{"acl.yaml": demoSpec, "aclctl.yaml": "version: 1\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	style, inside := a.style(a.StdoutTTY), a.System
	inside.Env, inside.Dir, inside.Home, inside.StdoutTTY = env, dir, "", style.Color
	inside.StderrTTY = a.style(a.StderrTTY).Color
	for _, s := range scenes {
		if s.command == "cat acl.yaml" {
			render.Scene(a.Stdout, s.say, s.command, style)
			fmt.Fprintln(a.Stdout, demoSpec)
			continue
		}
		render.Scene(a.Stdout, s.say, "aclctl "+s.command, style)
		if code := Run(ctx, strings.Fields(s.command), inside); code != 0 {
			return exit(code)
		}
		fmt.Fprintln(a.Stdout)
	}
	render.Scene(a.Stdout, "To try your own commands on these services:", "aclctl demo --serve", style)
	return nil
}
