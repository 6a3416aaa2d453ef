package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/record"
	"aclctl/pkg/spec"
)

func (a *app) rollbackCommand() *cobra.Command {
	var source specFlags
	var f runFlags
	cmd := &cobra.Command{
		Use:   "rollback RECEIPT",
		Short: "Plan the undoing of one apply",
		Long: `Plan the undoing of one apply, from its receipt, also if that run was killed.

Only what that apply did is undone: later changes by others are left alone. The
guards hold as for any plan. Nothing is written without --apply.`,
		Example: `  aclctl rollback .aclctl/receipts/20270301T120000Z.jsonl
  aclctl rollback .aclctl/receipts/20270301T120000Z.jsonl --apply`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runRollback(cmd.Context(), source, f, args[0]) },
	}
	source.addConfig(cmd)
	a.addRunFlags(cmd, &f)
	f.addPlanOnly(cmd)
	return cmd
}

func (a *app) runRollback(ctx context.Context, source specFlags, f runFlags, name string) error {
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return err
	}
	rules, err := spec.LoadRules(a.specRequest(source, nil))
	if err != nil {
		return err
	}
	file, err := os.Open(a.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	p, pasts, err := record.ReadReceipt(file, a.drivers)
	if err == nil {
		err = engine.Undo(ctx, p, pasts)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(p.Changed()) > 0 {
		p.Notices = append(p.Notices, acl.Findingf("spec-unchanged", acl.Pos{}, "the spec still says otherwise: revert it too, or the next apply makes these changes again"))
	}
	if err := f.guard(p, rules); err != nil {
		return err
	}
	return a.conclude(ctx, engine, p, f)
}
