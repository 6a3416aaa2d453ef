package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/reconcile/plan"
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
			return a.runStored(cmd.Context(), f.specFlags, f.runFlags, saved, a.refresh)
		},
	}
	a.addPlanFlags(cmd, &f)
	cmd.Flags().StringVar(&saved, "plan", "", "apply the plan saved in this `file`, unless it is stale")
	return cmd
}

// A reviver makes a live plan of a saved plan or a receipt.
type reviver func(context.Context, *reconcile.Engine, io.Reader) (*plan.Plan, error)

func (a *app) refresh(ctx context.Context, engine *reconcile.Engine, saved io.Reader) (*plan.Plan, error) {
	p, err := record.ReadPlan(saved, a.drivers)
	if err != nil {
		return nil, err
	}
	return p, engine.Refresh(ctx, p, a.Now())
}

// runStored takes the plan from a file, and only the guards from the repository.
func (a *app) runStored(ctx context.Context, source specFlags, f runFlags, name string, revive reviver) error {
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return err
	}
	rules, err := spec.LoadRules(a.specRequest(source, nil))
	if err != nil {
		return a.stopOffline(&plan.Plan{Errors: findingsOf(err)}, f.output)
	}
	file, err := os.Open(a.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	p, err := revive(ctx, engine, transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		finding := acl.Findingf("unusable-file", acl.Pos{File: name}, "%v", err)
		if errors.Is(err, acl.ErrWrongHost) {
			finding.Code = "wrong-host"
		}
		return a.stopOffline(&plan.Plan{Errors: acl.Findings{finding}}, f.output)
	case p.Invalid:
		return a.stopOffline(p, f.output)
	}
	if err := f.guard(p, rules); err != nil {
		return err
	}
	return a.conclude(ctx, engine, p, f)
}
