package snowflake

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

const rolesAtOnce = 32

func (l *ledger) On(ctx context.Context, o acl.Object) (acl.Sighting, error) {
	t := typeShown(o.Kind)
	if t == roleType || t == databaseRoleType {
		return l.onRole(ctx, o)
	}
	// The list on an object leaves out what is inherited, so every role is read.
	scopes := []string{""}
	if t == databaseType || t.parts > 1 {
		scopes = append(scopes, ident.Split(o.Name)[0])
	}
	s, err := l.othersOn(ctx, t, o)
	if err != nil {
		return s, err
	}
	for _, database := range scopes {
		byObject, err := l.scans.Get(database, func() (map[acl.Ref][]acl.Holding, error) { return l.scan(ctx, database) })
		if database != "" && sqlapi.Refused(err) {
			s.Unseen = append(s.Unseen, "what the roles of database "+ident.New(database).String()+" hold: "+err.Error())
		} else if err != nil {
			return s, err
		}
		s.Holdings = append(s.Holdings, byObject[o.Ref]...)
	}
	return s, nil
}

func (l *ledger) scan(ctx context.Context, database string) (map[acl.Ref][]acl.Holding, error) {
	t, in := roleType, ident.Name{}
	if database != "" {
		if shared, err := l.b.shared(ctx, database); shared || err != nil {
			return nil, err
		}
		t, in = databaseRoleType, ident.New(database)
	}
	roles, err := l.b.children(ctx, t, in)
	if err != nil {
		return nil, err
	}
	held := make([]acl.Sighting, len(roles))
	var g errgroup.Group
	g.SetLimit(rolesAtOnce)
	for i, role := range roles {
		g.Go(func() (err error) {
			held[i], err = l.grantedTo(ctx, principal{t, role.name}.String())
			return err
		})
	}
	err = g.Wait()
	byObject := map[acl.Ref][]acl.Holding{}
	for _, s := range held {
		for _, h := range s.Holdings {
			byObject[h.Object.Ref] = append(byObject[h.Object.Ref], h)
		}
	}
	return byObject, err
}

func (l *ledger) onRole(ctx context.Context, o acl.Object) (acl.Sighting, error) {
	role, err := roleOf(o)
	if err != nil {
		return acl.Sighting{}, err
	}
	listed, err := l.b.lookup(ctx, role.typ, role.name)
	if err != nil {
		return acl.Sighting{}, err
	}
	members, err := l.membersOf(ctx, role)
	s := acl.Sighting{Unseen: passedOver(role.String(), members)}
	for _, e := range slices.Concat(members.Direct, members.Fixed) {
		s.Holdings = append(s.Holdings, membership(role, e.Subject, members.Fixed.Has(e)))
	}
	if role.is(public) {
		s.Holdings = append(s.Holdings, membership(role, role.String(), true))
	}
	if owner := listed.row.Get("owner"); owner != "" {
		s.Holdings = append(s.Holdings, acl.Holding{Object: o, Principal: accountRole(owner).String(), Value: acl.Owner, Route: acl.ByOwnership})
	}
	return s, err
}

// othersOn gives what users, shares and applications hold on an object themselves.
func (l *ledger) othersOn(ctx context.Context, t *objectType, o acl.Object) (s acl.Sighting, err error) {
	target, err := l.b.targetSQL(ctx, subject{typ: t, name: o.Name}.String(), "")
	var table *sqlapi.Table
	if err == nil {
		table, err = l.b.client.Query(ctx, "SHOW GRANTS ON "+target, "privilege", "granted_to", "grantee_name")
	}
	if err != nil {
		return unseenIfRefused(err, "grants straight to users and shares on "+o.String())
	}
	for _, row := range table.Rows {
		name := ident.New(ident.Unquote(row.Get("grantee_name"))).String()
		h := acl.Holding{Object: o, Principal: snake(row.Get("granted_to")) + ":" + name, Value: row.Get("privilege"), Route: acl.ByGrant}
		if user, err := parsePrincipal(h.Principal); err == nil {
			h.Source = hold(user, privilegesKey, acl.Entry{Subject: subject{typ: t, name: o.Name}.String(), Value: h.Value}, false)
		}
		if h.Value == ownership {
			h.Value, h.Route = acl.Owner, acl.ByOwnership
		}
		if to := typeShown(row.Get("granted_to")); to == roleType || (to == databaseRoleType && !l.providerSets(ctx, t, o)) {
			continue
		} else if to == databaseRoleType {
			member, _ := grantee(principal{name: ident.New(ident.Split(o.Name)[0])}, row)
			h.Principal = member.String()
		}
		s.Holdings = append(s.Holdings, h)
		if row.Is("grant_option") && h.Value != acl.Owner {
			h.Value += withOption
			s.Holdings = append(s.Holdings, h)
		}
	}
	return s, nil
}

// providerSets reports whether the object lies in a shared database, whose
// roles cannot be read one by one.
func (l *ledger) providerSets(ctx context.Context, t *objectType, o acl.Object) bool {
	// The read that follows reports a failure of this listing.
	shared, _ := l.b.sharedPlace(ctx, t, ident.New(ident.Split(o.Name)...))
	return shared
}
