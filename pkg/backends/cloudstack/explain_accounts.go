package cloudstack

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

func accountHolding(role acl.Object, account string) acl.Holding {
	return acl.Holding{Object: role, Principal: account, Value: acl.Member, Route: acl.ByGrant}
}

// An accountRow leaves out the keys that the reply may hold.
type accountRow struct {
	Name, RoleID, Domain, DomainPath, State string
	User                                    []struct{ Username, Email string }
}

// principal names the domain unless it is the root, since names repeat across domains.
func (a accountRow) principal() string {
	domain := a.DomainPath
	if domain == "" {
		domain = a.Domain
	}
	if domain = strings.Trim(strings.TrimPrefix(strings.Trim(domain, "/")+"/", "ROOT/"), "/"); domain != "" {
		domain += "/"
	}
	return "account:" + domain + a.Name
}

func (a accountRow) label() string {
	var parts []string
	for _, u := range a.User {
		if len(a.User) > 1 || u.Username != a.Name {
			parts = append(parts, "user "+u.Username)
		}
	}
	slices.Sort(parts)
	if a.State != "" && a.State != "enabled" {
		parts = append(parts, a.State)
	}
	return strings.Join(parts, ", ")
}

// eachAccount adds to a sighting the principal that pick gives for each account.
func (l *ledger) eachAccount(ctx context.Context, pick func(directory, accountRow) string) (acl.Sighting, error) {
	s := acl.Sighting{Labels: map[string]string{}}
	d, err := l.b.roles(ctx)
	if err != nil {
		return s, err
	}
	accounts, err := l.accounts.Get(struct{}{}, func() ([]accountRow, error) {
		reply, err := query[struct{ Account []accountRow }](ctx, l.b.client, "listAccounts", url.Values{"listall": {"true"}, "pagesize": {"-1"}})
		return reply.Account, err
	})
	if declined(err) || (err != nil && !errors.Is(err, acl.ErrTransient) && ctx.Err() == nil) {
		return acl.Sighting{Unseen: []string{"which accounts hold each role; allow the caller listAccounts"}}, nil
	}
	for _, a := range accounts {
		if name := pick(d, a); name != "" {
			s.Principals, s.Labels[a.principal()] = append(s.Principals, name), a.label()
		}
	}
	return s, err
}

func (l *ledger) Members(ctx context.Context, principal string) (acl.Sighting, error) {
	d, err := l.b.roles(ctx)
	r, ok := d.rolePrincipal(principal)
	if !ok {
		return acl.Sighting{}, err
	}
	return l.eachAccount(ctx, func(_ directory, a accountRow) string {
		if a.RoleID != r.ID {
			return ""
		}
		return a.principal()
	})
}

func (l *ledger) Groups(ctx context.Context, principal string) (acl.Sighting, error) {
	if strings.HasPrefix(principal, kindName+":") {
		return acl.Sighting{}, nil
	}
	return l.eachAccount(ctx, func(d directory, a accountRow) string {
		if r, ok := d.byID[a.RoleID]; ok && a.principal() == principal {
			return d.principal(r)
		}
		return ""
	})
}

// Identify takes a user's name or email address for the user's account.
func (l *ledger) Identify(ctx context.Context, text string) (acl.Sighting, bool, error) {
	is := func(prefix, name string) bool { return strings.EqualFold(strings.TrimPrefix(text, prefix), name) }
	s, err := l.eachAccount(ctx, func(_ directory, a accountRow) string {
		named := is("account:", a.Name) || strings.EqualFold(text, a.principal())
		for _, u := range a.User {
			named = named || is("user:", u.Username) || is("user:", u.Email)
		}
		if !named {
			return ""
		}
		return a.principal()
	})
	if err != nil {
		return s, false, err
	}
	d, err := l.b.roles(ctx)
	for _, r := range d.all {
		if is(kindName+":", r.Name) || text == d.principal(r) {
			s.Principals = append(s.Principals, d.principal(r))
		}
	}
	return s, len(s.Principals) > 0, err
}
