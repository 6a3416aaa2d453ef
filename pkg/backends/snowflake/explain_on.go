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
	held, err := l.heldOn(ctx, o, "")
	if err != nil {
		return acl.Sighting{}, err
	}
	var unseen []string
	scanned := []*objectType{roleType}
	if (t == databaseType || t.parts > 1) && !l.providerSets(ctx, t, o) {
		database := ident.Split(o.Name)[0]
		switch inside, err := l.heldOn(ctx, o, database); {
		case err == nil:
			held, scanned = slices.Concat(held, inside), append(scanned, databaseRoleType)
		case sqlapi.Refused(err):
			unseen = []string{"what the roles of database " + ident.New(database).String() + " hold by GRANT INHERITED: " + err.Error()}
		default:
			return acl.Sighting{}, err
		}
	}
	s, err := l.othersOn(ctx, t, o, scanned)
	return acl.Sighting{Holdings: append(s.Holdings, held...), Unseen: append(s.Unseen, unseen...)}, err
}

// heldOn gives what a database's roles hold on an object, or the account's for "".
func (l *ledger) heldOn(ctx context.Context, o acl.Object, database string) ([]acl.Holding, error) {
	byObject, err := l.scans.Get(database, func() (map[acl.Ref][]acl.Holding, error) { return l.scan(ctx, database) })
	return byObject[o.Ref], err
}

func (l *ledger) scan(ctx context.Context, database string) (map[acl.Ref][]acl.Holding, error) {
	t, in := roleType, ident.Name{}
	if database != "" {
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

// othersOn gives the grants on an object to all but the scanned sorts of role.
func (l *ledger) othersOn(ctx context.Context, t *objectType, o acl.Object, scanned []*objectType) (s acl.Sighting, err error) {
	text := subject{typ: t, name: o.Name}.String()
	target, err := l.b.targetSQL(ctx, text, "")
	var table *sqlapi.Table
	if err == nil {
		table, err = l.b.client.Query(ctx, "SHOW GRANTS ON "+target, "privilege", "granted_to", "grantee_name")
	}
	if err != nil {
		return unseenIfRefused(err, "grants straight to users and shares on "+o.String())
	}
	for _, row := range table.Rows {
		to := typeShown(row.Get("granted_to"))
		if slices.Contains(scanned, to) {
			continue
		}
		name := ident.New(ident.Unquote(row.Get("grantee_name")))
		if to == databaseRoleType {
			name = sibling(ident.Split(o.Name)[0], row.Get("grantee_name"))
		}
		h := acl.Holding{Object: o, Principal: snake(row.Get("granted_to")) + ":" + name.String(), Value: row.Get("privilege"), Route: acl.ByGrant}
		if isPrincipal(to) {
			h.Source = hold(principal{to, name}, privilegesKey, acl.Entry{Subject: text, Value: h.Value}, false)
		}
		if h.Value == ownership {
			h.Value, h.Route = acl.Owner, acl.ByOwnership
		}
		s.Holdings = append(s.Holdings, h)
		if row.Is("grant_option") && h.Value != acl.Owner {
			h.Value += withOption
			h.Source.Entry.Value = h.Value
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
