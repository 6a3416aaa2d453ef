package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/guard"
	"aclctl/pkg/reconcile/plan"
)

var planFormats = []string{"text", "json", "markdown"}

// runFlags say what to do with a plan, wherever it comes from.
type runFlags struct {
	serviceFlags
	output, receipt                 string
	apply, yes, keepGoing, detailed bool
	maxRevokes                      int
	// changed tells a flag that was given from its default.
	changed func(flag string) bool
}

func (a *app) addRunFlags(cmd *cobra.Command, f *runFlags) {
	f.serviceFlags.add(cmd, allowLockout, allowTokenDeletion)
	addOutput(cmd, &f.output, planFormats...)
	a.addAll(cmd)
	flags := cmd.Flags()
	f.changed = flags.Changed
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before taking access away")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "apply what is safe of an incomplete plan, and still exit 1")
	flags.IntVar(&f.maxRevokes, "max-revokes", 0, "refuse a plan with more than `n` revokes (default: aclctl.yaml, else 50)")
	flags.StringVar(&f.receipt, "receipt", "", "write the receipt to this `file` (default: a new one in "+receiptDir+")")
}

// addPlanOnly adds the flags of the commands that do not write unless told to.
func (f *runFlags) addPlanOnly(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.apply, "apply", false, "write the changes")
	cmd.Flags().BoolVar(&f.detailed, "detailed-exitcode", false, "exit 2 if changes are pending")
}

func (f runFlags) guard(p *plan.Plan, rules acl.Rules) error {
	if f.changed("max-revokes") {
		if f.maxRevokes < 0 {
			return errors.New("--max-revokes cannot be negative")
		}
		rules.MaxRevokes = f.maxRevokes
	}
	guard.Check(p, rules, guard.Overrides{
		Lockout: slices.Contains(f.allow, allowLockout), TokenDeletion: slices.Contains(f.allow, allowTokenDeletion),
	})
	return nil
}
