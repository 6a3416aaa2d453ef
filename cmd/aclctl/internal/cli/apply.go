package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"aclctl/pkg/reconcile/record"
	"aclctl/pkg/spec"
)

func (a *app) applyCommand() *cobra.Command {
	var f planFlags
	var saved string
	cmd := &cobra.Command{
		Use:   "apply [SPEC...]",
		Short: "Plan, write the changes, and read them back",
		Long: `Plan, print the plan, write the changes, and read them back.

Every addition is written before the first removal. A receipt is written first,
from which "aclctl rollback" can undo the run. On a terminal, apply asks before
it takes access away.`,
		Example: `  aclctl apply
  aclctl apply --authoritative --yes
  aclctl apply --plan release.plan`,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.apply = true
			if !cmd.Flags().Changed("plan") {
				return a.runPlan(cmd.Context(), f, args)
			}
			for _, name := range []string{"file", "only", "base", "authoritative", "additive"} {
				if cmd.Flags().Changed(name) {
					return fmt.Errorf("a saved plan is applied as it is; pass --%s to `plan --out`", name)
				}
			}
			if len(args) > 0 {
				return fmt.Errorf("a saved plan is applied as it is; pass %s to `plan --out`", args[0])
			}
			return a.runSaved(cmd.Context(), f, saved)
		},
	}
	a.addPlanFlags(cmd, &f)
	cmd.Flags().StringVar(&saved, "plan", "", "apply the plan saved in this `file`, unless it is stale")
	return cmd
}

func (a *app) runSaved(ctx context.Context, f planFlags, name string) error {
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return err
	}
	rules, err := spec.LoadRules(a.specRequest(f.specFlags, nil))
	if err != nil {
		return err
	}
	file, err := os.Open(a.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	p, err := record.ReadPlan(file, a.drivers)
	if err == nil {
		err = engine.Refresh(ctx, p)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if p.Invalid {
		return a.stopOffline(p, f.output)
	}
	if err := f.guard(p, rules); err != nil {
		return err
	}
	return a.conclude(ctx, engine, p, f.runFlags)
}
