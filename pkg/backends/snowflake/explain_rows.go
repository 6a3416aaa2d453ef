package snowflake

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

// grantRows are the replies from which a role's privileges were read.
type grantRows struct{ current, future []sqlapi.Row }

func (l *ledger) known(holder principal) (grantRows, bool) {
	stored, _ := l.lastRows.Load(holder.String())
	rows, ok := stored.(grantRows)
	return rows, ok
}

func (l *ledger) currentRows(ctx context.Context, holder principal) ([]sqlapi.Row, error) {
	if rows, ok := l.known(holder); ok {
		return rows.current, nil
	}
	if err := l.b.reachable(ctx, holder.name); err != nil {
		return nil, err
	}
	columns := []string{"granted_by"}
	if holder.typ != userType {
		columns = append(columns, "privilege", "granted_on", "name", "grant_option")
	}
	table, err := l.b.client.Query(ctx, "SHOW GRANTS TO "+holder.sql(), columns...)
	if err != nil {
		return nil, explain(err)
	}
	return table.Rows, nil
}

func (l *ledger) Of(ctx context.Context, name string) (acl.Sighting, error) {
	s, err := l.grantedTo(ctx, name)
	holder, _ := parsePrincipal(name)
	if err != nil || holder.typ == userType {
		return s, err
	}
	if shared, err := l.b.sharedPlace(ctx, holder.typ, holder.name); shared || err != nil {
		return acl.Sighting{Unseen: []string{"what the roles of shared databases give, which their providers set"}}, err
	}
	rows, known := l.known(holder)
	if !known {
		if rows.future, err = l.b.futureGrants(ctx, holder); err != nil {
			return s, explain(err)
		}
	}
	r := l.b.reading(holder)
	for _, row := range rows.future {
		r.addFuture(row)
	}
	seen := r.finish()
	return acl.Sighting{Holdings: slices.Concat(s.Holdings, holdingsIn(holder, seen)), Unseen: slices.Concat(s.Unseen, passedOver(name, seen))}, nil
}

// grantedTo is Of without the future grants.
func (l *ledger) grantedTo(ctx context.Context, name string) (acl.Sighting, error) {
	return l.granted.Get(name, func() (s acl.Sighting, err error) {
		holder, err := parsePrincipal(name)
		if err != nil {
			return s, fmt.Errorf("cannot read what %q holds: %w", name, err)
		}
		if shared, err := l.b.sharedPlace(ctx, holder.typ, holder.name); shared || err != nil {
			return s, err
		}
		rows, err := l.currentRows(ctx, holder)
		if err != nil {
			return s, err
		}
		r := l.b.reading(holder)
		for _, row := range rows {
			var found []acl.Holding
			// Older releases list only roles for a user, without granted_on.
			switch t := typeShown(cmp.Or(row.Get("granted_on"), roleType.name)); {
			case row.Is("is_inherited") && t != nil:
				found, err = l.inherited(ctx, holder, t, row)
			case t == roleType || t == databaseRoleType:
				found = roleHoldings(holder, t, row)
			default:
				found, err = l.importedByOwner(ctx, holder, t, row), r.addCurrent(ctx, row)
			}
			if err != nil {
				return s, err
			}
			s.Holdings = append(s.Holdings, found...)
		}
		seen := r.finish()
		return acl.Sighting{Holdings: append(s.Holdings, holdingsIn(holder, seen)...), Unseen: passedOver(name, seen)}, nil
	})
}

// importedByOwner gives the owner of a shared database what lies in it.
func (l *ledger) importedByOwner(ctx context.Context, holder principal, t *objectType, row sqlapi.Row) []acl.Holding {
	o := object(databaseType, ident.New(ident.Unquote(row.Get("name"))).String())
	if t != databaseType || row.Get("privilege") != ownership || !l.providerSets(ctx, t, o) {
		return nil
	}
	return []acl.Holding{{Object: o, Principal: holder.String(), Value: importedPrivileges, Route: acl.ByOwnership}}
}

// holdingsIn leaves out the rows that IMPORTED PRIVILEGES fans out, which
// follow from that one grant.
func holdingsIn(holder principal, seen acl.Snapshot) []acl.Holding {
	var all []acl.Holding
	add := func(e acl.Entry, route acl.Route) {
		all = append(all, acl.Holding{
			Object: subjectObject(e.Subject), Principal: holder.String(), Value: e.Value, Route: route,
			Source: hold(holder, privilegesKey, e, false),
		})
	}
	for _, e := range seen.Direct {
		add(e, acl.ByGrant)
	}
	for _, e := range seen.Fixed {
		add(e, acl.ByService)
	}
	for _, e := range seen.Inherited {
		if e.Value == acl.Owner {
			add(e.Entry, acl.ByOwnership)
		}
	}
	return all
}

func membership(role principal, member string, fixed bool) acl.Holding {
	h := acl.Holding{
		Object: object(role.typ, role.name.String()), Principal: member, Value: acl.Member, Route: acl.ByGrant,
		Source: hold(role, membersKey, acl.Entry{Subject: member, Value: acl.Member}, false),
	}
	if fixed {
		h.Route = acl.ByService
	}
	return h
}

func roleHoldings(holder principal, t *objectType, row sqlapi.Row) []acl.Holding {
	name, err := shownName(t, cmp.Or(row.Get("name"), row.Get("role")))
	switch privilege := cmp.Or(row.Get("privilege"), usage); {
	case err != nil:
		return nil
	case privilege == usage:
		return []acl.Holding{membership(principal{t, name}, holder.String(), row.Get("granted_by") == "")}
	case privilege == ownership:
		return []acl.Holding{{Object: object(t, name.String()), Principal: holder.String(), Value: acl.Owner, Route: acl.ByOwnership}}
	}
	return nil
}

// inherited spells a GRANT INHERITED out over the objects that it reaches,
// because one on tables does not reach the views beside them.
func (l *ledger) inherited(ctx context.Context, holder principal, t *objectType, row sqlapi.Row) ([]acl.Holding, error) {
	var container ident.Name
	pattern := slices.Repeat([]string{"*"}, t.parts)
	from := accountType.word()
	for i, column := range []string{"inherited_from_database", "inherited_from_schema"}[:len(t.containers())] {
		if part := ident.Unquote(row.Get(column)); part != "" {
			container, pattern[i] = container.Child(part), acl.Escape(part)
			from = object(t.containers()[i], container.String()).String()
		}
	}
	items, err := l.b.match(ctx, t.family(), pattern)
	var all []acl.Holding
	for _, it := range items {
		if it.typ.granted() == t.granted() {
			all = append(all, acl.Holding{
				Object: object(t, it.name.String()), Principal: holder.String(), Value: row.Get("privilege"), Route: acl.ByInheritance, From: from,
			})
		}
	}
	return all, err
}
