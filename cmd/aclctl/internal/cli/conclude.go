package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/reconcile/plan"
)

func (a *app) print(p *plan.Plan, result *render.Result, output string) error {
	a.bar.clear()
	style := a.style(a.StdoutTTY)
	switch {
	case output == "json":
		return render.PlanJSON(a.Stdout, p, result)
	case output == "markdown":
		return render.PlanMarkdown(a.Stdout, p, result, style)
	case result != nil:
		return render.ResultText(a.Stdout, p, result, style)
	}
	return render.PlanText(a.Stdout, p, style)
}

// stopOffline ends a run that has findings but no plan to show. The formats
// that programs read still get a whole document.
func (a *app) stopOffline(p *plan.Plan, output string) error {
	a.problems(p.Errors, p.Refusals)
	if output == "text" {
		return verdict(p)
	}
	p.Items = nil
	return cmp.Or(a.print(p, nil, output), verdict(p))
}

// conclude prints a guarded plan, and applies it if that was asked and is safe.
func (a *app) conclude(ctx context.Context, engine *reconcile.Engine, p *plan.Plan, f runFlags) error {
	if len(p.Items) == 0 && len(p.Errors) > 0 {
		return a.stopOffline(p, f.output)
	}
	pending := len(p.Changed()) > 0
	blocked := len(p.Refusals) > 0 || p.Invalid || (len(p.Errors) > 0 && !f.keepGoing)
	writes := f.apply && pending && !blocked
	// JSON and Markdown are one document, so an apply prints them at its end.
	if f.output == "text" || !writes {
		if err := a.print(p, nil, f.output); err != nil && writes {
			// Not wrapped: a closed pipe must not end an apply in silence.
			return errors.New("cannot print the plan, so nothing was written: " + err.Error())
		} else if err != nil {
			return err
		}
	}
	a.problems(p.Errors, p.Refusals)
	switch {
	case writes:
		return cmp.Or(a.write(ctx, engine, p, f), verdict(p))
	case f.apply && pending && len(p.Refusals) == 0 && !p.Invalid:
		a.say("Nothing was written. --keep-going applies what is safe of an incomplete plan.")
	case f.apply && pending:
		a.say("Nothing was written.")
	case pending && f.detailed:
		return cmp.Or(verdict(p), error(exitPending))
	}
	return verdict(p)
}

func (a *app) write(ctx context.Context, engine *reconcile.Engine, p *plan.Plan, f runFlags) error {
	var receipt *receiptFile
	err := a.confirm(ctx, p, f)
	if err == nil {
		receipt, err = a.beginReceipt(p, f.receipt)
	}
	if err != nil {
		if f.output != "text" {
			p.Errors = append(p.Errors, acl.Finding{Code: "not-applied", Message: err.Error()})
			return cmp.Or(a.print(p, nil, f.output), err)
		}
		return err
	}
	defer receipt.file.Close()
	said := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(said)
		a.say("Interrupted: finishing the requests in flight. Interrupt again to stop at once; the receipt is %s.", receipt.name)
	})
	result := render.ResultOf(p, engine.Apply(ctx, p, receipt), receipt.name)
	if !stop() {
		<-said
	}
	a.problems(result.Failures, nil)
	if err := errors.Join(receipt.file.Sync(), a.print(p, result, f.output)); err != nil {
		a.say("%s To undo: aclctl rollback %s", result.Summary(), receipt.name)
		return err
	}
	if !result.Whole() {
		return exitError
	}
	return nil
}

func (a *app) confirm(ctx context.Context, p *plan.Plan, f runFlags) error {
	if !a.StdinTTY || f.yes || !p.TakesAway() {
		return ctx.Err()
	}
	if f.output != "text" || !a.StdoutTTY {
		if err := render.PlanText(a.Stderr, p, a.style(a.StderrTTY)); err != nil {
			return err
		}
	}
	fmt.Fprint(a.Stderr, "\nThis takes access away. Apply it? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(a.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.Stderr)
		return ctx.Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	}
	return errors.New("the plan was not confirmed, so nothing was written")
}
