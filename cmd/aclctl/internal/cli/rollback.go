package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/record"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runStored(cmd.Context(), source, f, args[0], a.undo)
		},
	}
	source.addConfig(cmd)
	a.addRunFlags(cmd, &f)
	f.addPlanOnly(cmd)
	return cmd
}

func (a *app) undo(ctx context.Context, engine *reconcile.Engine, receipt io.Reader) (*plan.Plan, error) {
	p, pasts, err := record.ReadReceipt(receipt, a.drivers)
	if err != nil {
		return nil, err
	}
	if err := engine.Undo(ctx, p, pasts); err != nil {
		return nil, err
	}
	if len(p.Changed()) > 0 {
		p.Notices = append(p.Notices, acl.Findingf("spec-unchanged", acl.Pos{}, "the spec still says otherwise: revert it too, or the next apply makes these changes again"))
	}
	return p, nil
}
