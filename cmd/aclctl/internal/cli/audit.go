package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

// auditFlags are those of who-can, access and report.
type auditFlags struct {
	serviceFlags
	reconcile.Scope
	spec   specFlags
	output string
}

func (a *app) addAuditFlags(cmd *cobra.Command, f *auditFlags) {
	f.add(cmd)
	a.addBackend(cmd, &f.Backend)
	cmd.Flags().StringVar(&f.Profile, "profile", "", "reach the objects in the arguments with the profile of this `name`")
}

func (a *app) addAnswerFlags(cmd *cobra.Command, f *auditFlags) {
	a.addAuditFlags(cmd, f)
	addOutput(cmd, &f.output, "text", "json", "markdown", "csv")
	a.addAll(cmd)
}

func (a *app) accessCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "access PRINCIPAL [KIND:NAME...]",
		Short: "List all that one principal holds and owns",
		Long: `List all that a user, group, role or account holds and owns, itself or through
its groups and roles, each with the line of the spec that declares it.

It covers the objects in the spec, or the named ones with all that lies beneath
them. Nothing is written.`,
		Example: `  aclctl access ann@example.com
  aclctl access ann@example.com catalog:shop 'job:*' -o csv > ann.csv
  aclctl access role:ANALYST --backend snowflake`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return errors.New("name a principal, as in `aclctl access ann@example.com`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, audit, err := a.audit(f, args[1:])
			if err != nil {
				return err
			}
			answer, err := engine.Access(cmd.Context(), audit, args[0])
			if err != nil {
				return err
			}
			return a.printAnswer(answer, render.AccessView, f.output)
		},
	}
	a.addAnswerFlags(cmd, &f)
	f.spec.add(cmd)
	return cmd
}

func (a *app) reportCommand() *cobra.Command {
	var f auditFlags
	var out string
	cmd := &cobra.Command{
		Use:   "report --out FILE [KIND:NAME...]",
		Short: "Write one HTML page for an access review",
		Long: `Write one self-contained HTML page with the drift, the undeclared and the
expiring access, and a searchable view by principal and by object.

It covers the objects in the spec, or the named ones with all that lies beneath
them. Nothing is written to any service.`,
		Example: `  aclctl report --out review.html
  aclctl report --out shop.html catalog:shop`,
		ValidArgsFunction: a.completeKinds,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runReport(cmd.Context(), f, out, args) },
	}
	a.addAuditFlags(cmd, &f)
	f.spec.add(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the page to this `file`")
	return cmd
}

func (a *app) runReport(ctx context.Context, f auditFlags, out string, args []string) error {
	if out == "" {
		return errors.New("name the page, as in `aclctl report --out review.html`")
	}
	engine, audit, err := a.audit(f, args)
	if err != nil {
		return err
	}
	review, err := engine.Review(ctx, audit)
	if err != nil {
		return err
	}
	if len(review.Estates) == 0 && len(review.Plan.Errors) > 0 {
		return review.Plan.Errors
	}
	// The page is a map of who can reach what.
	if err := a.writeFile(out, os.O_TRUNC, 0o600, func(w io.Writer) error { return render.ReportHTML(w, review, audit.Now) }); err != nil {
		return err
	}
	a.problems(review.Plan.Errors, nil)
	if len(review.Plan.Errors) > 0 {
		a.say("Wrote %s, which is incomplete and says so.", out)
		return exitError
	}
	a.say("Wrote %s.", out)
	return nil
}

// audit loads the spec, which named objects can do without. What its policy
// forbids is no reason not to look.
func (a *app) audit(f auditFlags, args []string) (*reconcile.Engine, reconcile.Audit, error) {
	audit := reconcile.Audit{Scope: f.Scope, Options: plan.Options{Now: a.Now()}}
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return nil, audit, err
	}
	if audit.Objects, err = a.objectsAndCalls(args); err != nil {
		return nil, audit, err
	}
	if len(args) == 0 && f.Profile != "" {
		return nil, audit, errors.New("--profile is for objects named as arguments; the spec names its own profiles")
	}
	set, offline := a.load(a.specRequest(f.spec, nil))
	noSpec := len(offline.Errors) == 1 && offline.Errors[0].Code == "no-spec" && len(f.spec.files) == 0
	switch {
	case noSpec && len(args) == 0:
		return nil, audit, errors.New("no spec found, so name the objects to cover, as in catalog:shop, or a spec with -f")
	case !noSpec && len(offline.Errors) > 0:
		return nil, audit, offline.Errors
	case len(args) == 0 && f.Backend != "" && !slices.ContainsFunc(set.Declarations, func(d acl.Declaration) bool { return d.Login.Backend == f.Backend }):
		return nil, audit, fmt.Errorf("the spec has nothing on %s; name the objects to cover", f.Backend)
	}
	audit.Spec = set.Declarations
	return engine, audit, nil
}

// objectsAndCalls is parseObjects, and also takes the calls that rules match.
func (a *app) objectsAndCalls(args []string) ([][]acl.Selector, error) {
	drivers := slices.Clone(a.drivers)
	for i, d := range drivers {
		if d.Access.Calls != nil {
			withCalls := *d
			withCalls.Kinds = append(slices.Clone(d.Kinds), d.Access.Calls)
			drivers[i] = &withCalls
		}
	}
	return parseObjects(drivers, args)
}

func (a *app) printAnswer(answer *query.Answer, view render.View, output string) error {
	a.bar.clear()
	var err error
	switch output {
	case "json":
		err = render.AnswerJSON(a.Stdout, answer, view)
	case "markdown":
		err = render.AnswerMarkdown(a.Stdout, answer, view)
	case "csv":
		err = render.AnswerCSV(a.Stdout, answer, view)
		render.Unseen(a.Stderr, answer, a.style(a.StderrTTY))
	default:
		err = render.AnswerText(a.Stdout, answer, view, a.style(a.StdoutTTY))
	}
	a.problems(answer.Errors, nil)
	if err == nil && len(answer.Errors) > 0 {
		return exitError
	}
	return err
}
