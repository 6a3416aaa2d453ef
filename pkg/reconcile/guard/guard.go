// Package guard judges a spec or a plan against the guards, the boundaries and
// the policy. It is pure.
package guard

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// Overrides are what one run allows beyond the defaults.
type Overrides struct {
	Lockout, TokenDeletion bool
}

// Check runs the four guards over a plan. It drops the changes that would lock
// the caller out, and adds its notices and refusals.
func Check(p *plan.Plan, rules acl.Rules, allow Overrides) {
	if !allow.Lockout {
		keepCaller(p)
	}
	for _, it := range p.Changed() {
		for _, c := range it.Shown() {
			if !it.Takes(c) {
				continue
			}
			if it.Of.DeletesTokens && !allow.TokenDeletion {
				p.Refusals = append(p.Refusals, it.Finding("token-deletion", c.Pos,
					"taking token permission from %s can delete its tokens for good; pass --allow token-deletion if that is meant", it.Loser(c)))
			}
			if loser := it.Loser(c); names(rules.Protected, it.Service.Driver.Qualify(loser)) {
				p.Refusals = append(p.Refusals, it.Finding("protected", acl.Pos{},
					"%s would lose access, and is protected; keep its access in the spec, or take it off guards.protected in aclctl.yaml", loser))
			}
		}
	}
	if n := p.Summary().Revokes; n > rules.MaxRevokes {
		p.Refusals = append(p.Refusals, acl.Findingf("max-revokes", acl.Pos{},
			"the plan has %d revokes, above the limit of %d; if they are all meant, pass --max-revokes %d", n, rules.MaxRevokes, n))
	}
	p.Sort()
}

// names reports whether a list of aclctl.yaml names a principal. It errs on the
// side of yes: one list serves every backend, so case and quotes do not count,
// and a name without a type stands for any type.
func names(patterns []string, qualified string) bool {
	loose := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, `"`, "")) }
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		typed := loose(qualified)
		_, bare, _ := strings.Cut(typed, ":")
		return acl.Glob(loose(pattern), typed) || acl.Glob(loose(pattern), bare)
	})
}
