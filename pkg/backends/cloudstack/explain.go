package cloudstack

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

const callKind = "api"

func accessRules() acl.Access {
	return acl.Access{
		Calls: &acl.Kind{Backend: backendName, Name: callKind, Fold: checkRule, IgnoreCase: true},
		Blind: []string{"what project roles take away, and which resources a call reaches"},
	}
}

// A ledger implements acl.Ledger.
type ledger struct {
	b *backend

	rules    wire.Memo[struct{}, map[string][]rule]
	accounts wire.Memo[struct{}, []accountRow]
}

func (b *backend) Explainer() acl.Explainer { return &ledger{b: b} }

func callObject(name string) acl.Object {
	return acl.Object{Ref: acl.Ref{Backend: backendName, Kind: callKind, Name: name}, ID: strings.ToLower(name)}
}

// unlimited reports whether CloudStack skips the role's rules.
func (r role) unlimited() bool { return r.IsDefault && r.Type == adminType && r.Name == "Root Admin" }

// principal tells namesakes apart.
func (d directory) principal(r role) string { return d.object(r).Label() }

func (l *ledger) Find(ctx context.Context, s acl.Selector) ([]acl.Object, []string, error) {
	if s.Kind.Name != callKind {
		objects, err := l.b.Find(ctx, s)
		return objects, nil, err
	}
	d, err := l.b.roles(ctx)
	if err != nil {
		return nil, nil, err
	}
	calls, err := l.b.Calls(ctx)
	var found []acl.Object
	for _, name := range calls {
		if s.Kind.Match(s.Name, name) {
			found = append(found, callObject(name))
		}
	}
	// The list has only the calls that the caller itself may make.
	switch whole := len(calls) > 0 && d.byID[l.b.caller.RoleID].unlimited(); {
	case whole, err != nil, len(found) > 0 && !s.Wild():
		return found, nil, err
	case s.Wild():
		return found, []string{"the calls that the caller itself may not make, which CloudStack does not list"}, nil
	}
	return []acl.Object{callObject(s.Name)}, []string{"whether the call " + s.Name + " exists: CloudStack does not list it for the caller"}, nil
}

// everyRule gives all roles, the default ones too, and their rules by id.
func (l *ledger) everyRule(ctx context.Context) (directory, map[string][]rule, error) {
	d, err := l.b.roles(ctx)
	if err != nil {
		return d, nil, err
	}
	rules, err := l.rules.Get(struct{}{}, func() (map[string][]rule, error) { return l.b.listRules(ctx, nil) })
	return d, rules, errors.Join(err, l.b.trustListing(d))
}

func (l *ledger) On(ctx context.Context, o acl.Object) (s acl.Sighting, err error) {
	if o.Kind != callKind {
		members, err := l.Members(ctx, o.Label())
		for _, name := range members.Principals {
			members.Holdings = append(members.Holdings, accountHolding(o, name))
		}
		members.Principals = nil
		return members, err
	}
	d, rules, err := l.everyRule(ctx)
	for _, r := range d.all {
		// The list ends in one that matches every call.
		all := d.verdicts(r, rules[r.ID])
		h := all[slices.IndexFunc(all, func(h acl.Holding) bool { return acl.Glob(h.Object.ID, o.ID) })]
		h.Object = o
		s.Holdings = append(s.Holdings, h)
	}
	return s, err
}

// verdicts gives a role's rules in order, then what holds for the calls that
// none of them matches.
func (d directory) verdicts(r role, rules []rule) []acl.Holding {
	rest := acl.Holding{Object: callObject("*"), Principal: d.principal(r), Value: acl.Allow, Route: acl.ByAdmin}
	if r.unlimited() {
		return []acl.Holding{rest}
	}
	var all []acl.Holding
	for i, rule := range rules {
		e := acl.Entry{Subject: rule.Rule, Value: strings.ToLower(rule.Permission)}
		all = append(all, acl.Holding{
			Object: callObject(e.Subject), Principal: rest.Principal, Value: e.Value, Route: acl.ByRule, Rule: i + 1,
			From:   e.Value + " " + e.Subject,
			Source: acl.Hold{Kind: kindName, ID: r.ID, List: listKey, Entry: e},
		})
	}
	if !slices.ContainsFunc(rules, func(r rule) bool { return strings.Trim(r.Rule, "*") == "" }) {
		rest.Value, rest.Route, rest.From, rest.Rule = string(acl.ByDefault), acl.ByDefault, "type "+r.Type, len(rules)+1
		all = append(all, rest)
	}
	return all
}

// reachable leaves out the rules that can never match, because one above covers them.
func reachable(verdicts []acl.Holding) []acl.Holding {
	var kept []acl.Holding
	var patterns []string
	for _, h := range verdicts {
		if slices.ContainsFunc(patterns, func(above string) bool { return acl.Glob(above, h.Object.ID) }) {
			continue
		}
		if kept = append(kept, h); acl.HasWildcard(h.Object.ID) {
			patterns = append(patterns, h.Object.ID)
		}
	}
	return kept
}

func (l *ledger) Of(ctx context.Context, principal string) (s acl.Sighting, err error) {
	d, rules, err := l.everyRule(ctx)
	if err != nil {
		return s, err
	}
	if r, ok := d.rolePrincipal(principal); ok {
		return acl.Sighting{Holdings: reachable(d.verdicts(r, rules[r.ID]))}, nil
	}
	s, err = l.Groups(ctx, principal)
	for _, name := range s.Principals {
		r, _ := d.rolePrincipal(name)
		s.Holdings = append(s.Holdings, accountHolding(d.object(r), principal))
	}
	s.Principals = nil
	return s, err
}

func (d directory) rolePrincipal(principal string) (role, bool) {
	name := strings.TrimPrefix(principal, kindName+":")
	bare := name[:max(strings.LastIndex(name, " (type "), 0)]
	for _, r := range slices.Concat(d.named(name, ""), d.named(bare, "")) {
		if d.principal(r) == principal {
			return r, true
		}
	}
	return role{}, false
}
