package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/spec"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// choices is a choice that can be repeated, or given with commas.
type choices struct {
	values *[]string
	words  []string
}

func (c choices) String() string { return strings.Join(*c.values, ",") }
func (c choices) Type() string   { return "strings" }

func (c choices) Set(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		if err := (choice{&word, c.words}).Set(word); err != nil {
			return err
		}
		*c.values = append(*c.values, word)
	}
	return nil
}

func addChoice(cmd *cobra.Command, value *string, name, short, usage string, words ...string) {
	cmd.Flags().VarP(choice{value, words}, name, short, usage+": "+strings.Join(words, ", "))
	completeFlag(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// addOutput adds -o. The first format is the default.
func addOutput(cmd *cobra.Command, value *string, formats ...string) {
	*value = formats[0]
	addChoice(cmd, value, "output", "o", "output `format`", formats...)
}

func (a *app) addAll(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.all, "all", false, "print long lists in full")
}

func (a *app) addBackend(cmd *cobra.Command, value *string) {
	names := make([]string, len(a.drivers))
	for i, d := range a.drivers {
		names[i] = d.Name
	}
	addChoice(cmd, value, "backend", "", "only this `backend`", names...)
}

// specFlags say which spec to load.
type specFlags struct {
	files       []string
	config, env string
}

func (f *specFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.files, "file", "f", nil, "a spec `path`: a file, a folder, or - for standard input (repeatable)")
	cmd.Flags().StringVar(&f.env, "env", "", "the environment of aclctl.yaml that fills in ${variables}, by `name`")
	f.addConfig(cmd)
}

func (f *specFlags) addConfig(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.config, "config", "", "the `path` of aclctl.yaml (default: the nearest, up to the git root)")
}

func (a *app) specRequest(f specFlags, args []string) spec.Request {
	return spec.Request{Drivers: a.drivers, Dir: a.Dir, Config: f.config, Env: f.env, Paths: slices.Concat(args, f.files), Stdin: a.Stdin}
}

// The words of --allow.
const (
	allowUnproven      = "unproven-view"
	allowLockout       = "lockout"
	allowTokenDeletion = "token-deletion"
)

// serviceFlags say how to talk to the services.
type serviceFlags struct {
	allow     []string
	warehouse string
	maxRate   float64
	debug     bool
}

// add takes the words that --allow has besides unproven-view.
func (f *serviceFlags) add(cmd *cobra.Command, allowed ...string) {
	allowed = append(allowed, allowUnproven)
	cmd.Flags().Var(choices{&f.allow, allowed}, "allow", "override one `check` (repeatable): "+strings.Join(allowed, ", "))
	completeFlag(cmd, "allow", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringVar(&f.warehouse, "sql-warehouse", "", "read Unity Catalog grants in bulk through the SQL warehouse with this `id`")
	cmd.Flags().Float64Var(&f.maxRate, "max-rate", 0, "send each service at most `n` requests a second (default: its own limit)")
	cmd.Flags().BoolVar(&f.debug, "debug", false, "log each request, without secrets")
}

func (a *app) engine(f serviceFlags) (*reconcile.Engine, error) {
	if f.maxRate < 0 {
		return nil, errors.New("--max-rate must be above zero")
	}
	e := &reconcile.Engine{Drivers: a.drivers, Patience: a.Patience, Config: acl.Config{
		Env: a.Env, Home: a.Home, AllowUnproven: slices.Contains(f.allow, allowUnproven), SQLWarehouse: f.warehouse, MaxRate: f.maxRate,
	}}
	if f.debug {
		e.Config.Debug = &lockedWriter{w: a.Stderr}
	} else if a.StderrTTY {
		e.Progress = a.bar.start
	}
	return e, nil
}

// parseObjects reads KIND:NAME arguments. Each can have a reading on several backends.
func parseObjects(drivers acl.Drivers, args []string) ([][]acl.Selector, error) {
	objects := make([][]acl.Selector, len(args))
	for i, arg := range args {
		var err error
		if objects[i], err = spec.ParseObjects(drivers, arg); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
