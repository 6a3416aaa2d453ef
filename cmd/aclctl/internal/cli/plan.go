package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/reconcile/guard"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/record"
	"aclctl/pkg/spec"
)

// planFlags are those of plan and apply.
type planFlags struct {
	specFlags
	runFlags
	authoritative, additive bool
	only                    []string
	base, out               string
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [SPEC...]",
		Short: "Print what apply would change",
		Long: `Read the live service, compare it with the spec, and print the changes.

The spec is "specs:" in aclctl.yaml, else acl.yaml, else acl/. Naming a part of
it narrows the run to that part's objects. Nothing is written without --apply.`,
		Example: `  aclctl plan
  aclctl plan --authoritative --detailed-exitcode   # exit 2 on any drift
  aclctl plan --only 'table:shop.sales.*'
  aclctl plan --base origin/main -o markdown        # for a pull request
  aclctl plan --out release.plan`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.runPlan(cmd.Context(), f, args) },
	}
	a.addPlanFlags(cmd, &f)
	f.addPlanOnly(cmd)
	cmd.Flags().StringVar(&f.out, "out", "", "save the plan to this `file`, for apply --plan")
	return cmd
}

func (a *app) addPlanFlags(cmd *cobra.Command, f *planFlags) {
	f.specFlags.add(cmd)
	a.addRunFlags(cmd, &f.runFlags)
	cmd.Flags().BoolVar(&f.authoritative, "authoritative", false, "revoke undeclared grants wherever the spec states no mode")
	cmd.Flags().BoolVar(&f.additive, "additive", false, "make the whole run additive")
	cmd.Flags().StringArrayVar(&f.only, "only", nil, "narrow the run to these objects, as `KIND:NAME` (repeatable)")
	cmd.Flags().StringVar(&f.base, "base", "", "also revoke what the spec gave at this git `revision` and no longer gives")
	completeFlag(cmd, "only", a.completeKinds)
}

func (a *app) runPlan(ctx context.Context, f planFlags, args []string) error {
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return err
	}
	request, err := a.planRequest(f)
	if err != nil {
		return err
	}
	source := a.specRequest(f.specFlags, args)
	source.WithBase = f.base != ""
	set, offline := a.load(source)
	if verdict(offline) != nil {
		return a.stopOffline(offline, f.output)
	}
	request.Current = set.Declarations
	if f.base != "" {
		base, err := spec.LoadBase(ctx, source, f.base)
		if err != nil {
			return a.stopOffline(&plan.Plan{Errors: findingsOf(err)}, f.output)
		}
		request.Base = base.Declarations
	}

	began := a.Now()
	p, err := engine.Plan(ctx, request)
	if err != nil {
		return err
	}
	a.hintAtBulk(p, f, a.Now().Sub(began))
	p.Notices = append(p.Notices, offline.Notices...)
	guard.CheckLive(p, set.Rules, request.Now)
	if err := f.guard(p, set.Rules); err != nil {
		return err
	}
	p.Notices = append(p.Notices, engine.Forecast(ctx, p)...).Sorted()
	if err := a.save(p, f.out); err != nil {
		return err
	}
	return a.conclude(ctx, engine, p, f.runFlags)
}

func (a *app) planRequest(f planFlags) (r reconcile.Request, err error) {
	r.Options = plan.Options{Now: a.Now(), HasBase: f.base != ""}
	switch {
	case f.authoritative && f.additive:
		return r, errors.New("--authoritative and --additive contradict each other; pass one")
	case f.authoritative:
		r.Mode = acl.Authoritative
	case f.additive:
		r.Mode = acl.Additive
	}
	r.Only, err = parseObjects(a.drivers, f.only)
	return r, err
}

// save writes no plan that could not be applied.
func (a *app) save(p *plan.Plan, name string) error {
	if name == "" {
		return nil
	}
	if verdict(p) != nil {
		a.say("The plan is not saved, since it cannot be applied.")
		return nil
	}
	if err := a.writeFile(name, os.O_TRUNC, 0o600, func(w io.Writer) error { return record.WritePlan(w, p) }); err != nil {
		return err
	}
	a.say("Saved the plan. To apply it: aclctl apply --plan %s", name)
	return nil
}

func (a *app) hintAtBulk(p *plan.Plan, f planFlags, took time.Duration) {
	const slow, many = 5 * time.Second, 200
	if took < slow || f.warehouse != "" {
		return
	}
	counts := map[*acl.Driver]int{}
	for _, it := range p.Items {
		driver := it.Service.Driver
		if counts[driver]++; counts[driver] == many && driver.BulkHint != "" {
			a.say("hint: %s", driver.BulkHint)
		}
	}
}
