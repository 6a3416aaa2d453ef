package cli

import (
	"errors"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/guard"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/spec"
)

// load reads the spec and checks all that can be checked offline. The findings
// come as a plan without items, so that every output format can show them.
func (a *app) load(r spec.Request) (*spec.Set, *plan.Plan) {
	set, err := spec.Load(r)
	p := &plan.Plan{}
	p.Errors, p.Notices = plan.Validate(set.Declarations, a.Now())
	p.Notices = append(p.Notices, set.Notices...)
	p.Refusals = guard.CheckSpec(a.drivers, set.Rules, set.Declarations, a.Now())
	for _, f := range findingsOf(err) {
		if f.Code == spec.CodeOutsideSet {
			p.Refusals = append(p.Refusals, f)
		} else {
			p.Errors = append(p.Errors, f)
		}
	}
	p.Invalid = len(p.Errors) > 0
	p.Sort()
	return set, p
}

func findingsOf(err error) acl.Findings {
	var findings acl.Findings
	if err != nil && !errors.As(err, &findings) {
		return acl.Findings{{Code: "error", Message: err.Error()}}
	}
	return slices.Clone(findings)
}

// verdict is the exit that a plan's findings call for, or nil.
func verdict(p *plan.Plan) error {
	switch {
	case len(p.Refusals) > 0 && !p.Invalid:
		return exitRefused
	case len(p.Errors) > 0:
		return exitError
	}
	return nil
}
