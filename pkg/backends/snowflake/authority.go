package snowflake

import (
	"context"
	"maps"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

const leastPrivilege = "to plan and to apply, the role needs MANAGE GRANTS on the account (SECURITYADMIN has it); " +
	"to create roles it also needs CREATE ROLE, or CREATE DATABASE ROLE on the database; " +
	"for database roles, USAGE on their database; and for some account privileges, ACCOUNTADMIN"

const (
	public        = "PUBLIC"
	accountAdmin  = "ACCOUNTADMIN"
	securityAdmin = "SECURITYADMIN"
)

var builtInRoles = []string{public, accountAdmin, securityAdmin, "SYSADMIN", "USERADMIN", "ORGADMIN", "GLOBALORGADMIN"}

// A caller is who the statements run as.
type caller struct {
	user, role principal
	// active holds the current role and those that it inherits, as principals.
	active map[string]bool
	// managers are all the roles that were granted MANAGE GRANTS.
	managers []principal
	// login is the chain of roles by which the user holds the current one.
	login []link
}

// A link is one role of a chain, with its members.
type link struct {
	role    principal
	members acl.State
}

func (b *backend) findActiveRoles(ctx context.Context) error {
	roles, err := b.children(ctx, roleType, ident.Name{})
	b.caller.active = map[string]bool{b.caller.role.String(): true, accountRole(public).String(): true}
	for _, r := range roles {
		if r.row.Is("is_inherited") {
			b.caller.active[principal{roleType, r.name}.String()] = true
		}
	}
	return err
}

func (b *backend) findManagers(ctx context.Context) error {
	table, err := b.client.Query(ctx, "SHOW GRANTS ON ACCOUNT", "privilege", "granted_to", "grantee_name")
	if err != nil {
		return err
	}
	for _, row := range table.Rows {
		if row.Get("privilege") == manageGrants && typeShown(row.Get("granted_to")) == roleType {
			b.caller.managers = append(b.caller.managers, accountRole(ident.Unquote(row.Get("grantee_name"))))
		}
	}
	return nil
}

func (b *backend) findLogin(ctx context.Context) (err error) {
	b.caller.login, err = b.chain(ctx, b.caller.user, b.caller.role, func(principal) bool { return true })
	return err
}

// manager picks the active role with MANAGE GRANTS that is hardest to lose.
func (c caller) manager() (principal, bool) {
	preferred := []principal{c.role, accountRole(securityAdmin)}
	if c.role.is(accountAdmin) {
		slices.Reverse(preferred)
	}
	others := slices.SortedFunc(slices.Values(c.managers), func(a, b principal) int { return slices.Compare(a.name.Parts, b.name.Parts) })
	for _, role := range append(preferred, others...) {
		if c.active[role.String()] && c.manages(role) {
			return role, true
		}
	}
	return principal{}, false
}

func (c caller) manages(role principal) bool {
	return slices.ContainsFunc(c.managers, func(m principal) bool { return m.is(role.name.Leaf()) })
}

func (c caller) principals() []string {
	others := maps.Clone(c.active)
	for _, l := range c.login {
		others[l.role.String()] = true
	}
	delete(others, c.role.String())
	return append([]string{c.user.String(), c.role.String()}, slices.Sorted(maps.Keys(others))...)
}

// chain finds a shortest route by which holder has role, through roles that
// pass the test. It starts at the holder's end.
func (b *backend) chain(ctx context.Context, holder, role principal, through func(principal) bool) ([]link, error) {
	if role.is(public) || role.String() == holder.String() {
		return nil, nil
	}
	seen := map[string]bool{role.String(): true}
	for queue := [][]link{{{role: role}}}; len(queue) > 0; queue = queue[1:] {
		route := queue[0]
		snapshot, err := b.readMembers(ctx, route[0].role)
		if err != nil {
			return nil, err
		}
		route[0].members = append(snapshot.Direct, snapshot.Fixed...).Sorted()
		if route[0].has(holder) || route[0].has(accountRole(public)) {
			return route, nil
		}
		for _, e := range route[0].members {
			if next, err := parsePrincipal(e.Subject); err == nil && next.typ == roleType && !seen[e.Subject] && through(next) {
				seen[e.Subject] = true
				queue = append(queue, append([]link{{role: next}}, route...))
			}
		}
	}
	return nil, nil
}

func (l link) has(member principal) bool { return len(l.members.Of(member.String())) > 0 }

// Needs is the same for every part: one route from the user to the current
// role, and one from there to MANAGE GRANTS.
func (b *backend) Needs(ctx context.Context, _ acl.Part, _ acl.Snapshot) ([]acl.Need, error) {
	return b.needs.Get(struct{}{}, func() ([]acl.Need, error) {
		c := b.caller
		needs := chainNeeds(c.user, c.login)
		manager, proven := c.manager()
		if !proven {
			return needs, nil
		}
		route, err := b.chain(ctx, c.role, manager, func(p principal) bool { return c.active[p.String()] })
		if err != nil {
			return nil, err
		}
		holders := []principal{c.role, accountRole(public)}
		for _, l := range route {
			holders = append(holders, l.role)
		}
		manage := acl.Need{What: "MANAGE GRANTS on the account"}
		for _, role := range holders {
			entry := acl.Entry{Subject: accountType.word(), Value: manageGrants}
			manage.Any = append(manage.Any, hold(role, privilegesKey, entry, c.manages(role)))
		}
		return append(append(needs, chainNeeds(c.role, route)...), manage), nil
	})
}

// chainNeeds asks that each role stay with someone before it in the chain.
func chainNeeds(holder principal, route []link) []acl.Need {
	var needs []acl.Need
	before := []principal{holder, accountRole(public)}
	for _, l := range route {
		need := acl.Need{What: "the role " + l.role.name.String()}
		for _, member := range before {
			entry := acl.Entry{Subject: member.String(), Value: acl.Member}
			need.Any = append(need.Any, hold(l.role, membersKey, entry, l.has(member)))
		}
		needs, before = append(needs, need), append(before, l.role)
	}
	return needs
}

func hold(role principal, list string, e acl.Entry, live bool) acl.Hold {
	return acl.Hold{Kind: role.typ.kind.Name, ID: role.name.String(), List: list, Entry: e, Live: live}
}
