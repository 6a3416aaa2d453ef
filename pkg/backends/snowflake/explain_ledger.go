package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
	"aclctl/pkg/backends/wire"
)

// A ledger implements acl.Ledger.
type ledger struct {
	// b has listings of its own, since a failed one is remembered.
	b *backend
	// lastRows is that of the backend that made the ledger.
	lastRows *sync.Map

	granted wire.Memo[string, acl.Sighting]
	members wire.Memo[string, acl.Snapshot]
	// scans holds what all roles hold, by their database, and "" for the account's.
	scans wire.Memo[string, map[acl.Ref][]acl.Holding]
}

func (b *backend) Explainer() acl.Explainer {
	return &ledger{b: &backend{client: b.client, session: b.session, caller: b.caller}, lastRows: &b.lastRows}
}

func (l *ledger) Find(ctx context.Context, s acl.Selector) ([]acl.Object, []string, error) {
	objects, err := l.b.Find(ctx, s)
	for i, o := range objects {
		// Nothing can be granted on a shared object, but it can be used.
		if l.providerSets(ctx, typeShown(o.Kind), o) {
			objects[i].Unfit = nil
		}
	}
	return objects, nil, err
}

// Identify takes a name without a type for a user's or a role's, and also finds
// a user by email address.
func (l *ledger) Identify(ctx context.Context, text string) (acl.Sighting, bool, error) {
	var s acl.Sighting
	for _, spelling := range []string{text, "user:" + text, "role:" + text, "database_role:" + text} {
		p, err := parsePrincipal(spelling)
		if err != nil {
			continue
		}
		switch _, err := l.b.lookup(ctx, p.typ, p.name); {
		case err == nil:
			s.Principals = append(s.Principals, p.String())
		case !errors.Is(err, acl.ErrNotFound):
			return s, false, err
		}
	}
	if len(s.Principals) > 0 {
		return s, true, nil
	}
	users, err := l.b.children(ctx, userType, ident.Name{})
	name := strings.TrimPrefix(text, "user:")
	for _, u := range users {
		if strings.EqualFold(u.leaf, name) || strings.EqualFold(u.row.Get("email"), name) {
			s.Principals = append(s.Principals, principal{userType, u.name}.String())
		}
	}
	return s, len(s.Principals) > 0, err
}

func (l *ledger) Groups(ctx context.Context, name string) (acl.Sighting, error) {
	held, err := l.grantedTo(ctx, name)
	s := acl.Sighting{Holdings: held.Holdings}
	for _, h := range held.Holdings {
		if h.Value == acl.Member {
			s.Principals = append(s.Principals, h.Object.String())
		}
	}
	return s, err
}

func (l *ledger) membersOf(ctx context.Context, role principal) (acl.Snapshot, error) {
	return l.members.Get(role.String(), func() (acl.Snapshot, error) {
		return l.b.Read(ctx, acl.Part{Object: object(role.typ, role.name.String()), List: membersKey})
	})
}

func (l *ledger) Members(ctx context.Context, name string) (acl.Sighting, error) {
	var s acl.Sighting
	p, err := parsePrincipal(name)
	switch {
	case err != nil:
		return acl.Sighting{Unseen: []string{"who is behind " + name}}, nil
	case p.typ == userType:
		return s, nil
	case p.is(public):
		for _, t := range []*objectType{userType, roleType} {
			all, err := l.b.children(ctx, t, ident.Name{})
			if err != nil {
				return unseenIfRefused(err, "who holds "+name)
			}
			for _, it := range all {
				s.Principals = append(s.Principals, principal{t, it.name}.String())
			}
		}
		return s, nil
	}
	members, err := l.membersOf(ctx, p)
	if err != nil {
		return unseenIfRefused(err, "who holds "+name)
	}
	for _, e := range slices.Concat(members.Direct, members.Fixed) {
		s.Principals = append(s.Principals, e.Subject)
	}
	s.Unseen = passedOver(name, members)
	return s, nil
}

func unseenIfRefused(err error, what string) (acl.Sighting, error) {
	if sqlapi.Refused(err) {
		return acl.Sighting{Unseen: []string{fmt.Sprintf("%s: %v", what, err)}}, nil
	}
	return acl.Sighting{}, err
}

// passedOver picks from a read's notices those about rows that it left out.
func passedOver(name string, seen acl.Snapshot) []string {
	var unseen []string
	for _, text := range seen.Notices {
		if _, rows, ok := strings.Cut(text, "left alone: "); ok {
			unseen = append(unseen, "some grants of "+name+": "+rows)
		}
	}
	return unseen
}
