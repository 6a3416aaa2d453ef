package snowflake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

const ownership = "OWNERSHIP"

// A privilegeReading turns one role's rows into entries.
type privilegeReading struct {
	*reading
	backend *backend
	role    principal
}

func (b *backend) reading(role principal) privilegeReading {
	r := privilegeReading{newReading(), b, role}
	r.Handles = map[string]string{}
	return r
}

func (b *backend) readPrivileges(ctx context.Context, role principal) (acl.Snapshot, error) {
	if shared, err := b.sharedPlace(ctx, role.typ, role.name); shared || err != nil {
		return acl.Snapshot{Frozen: "the role belongs to a shared database, whose provider sets its privileges"}, err
	}
	current, err := b.client.Query(ctx, "SHOW GRANTS TO "+role.sql(), "privilege", "granted_on", "name", "grant_option", "granted_by")
	if err != nil {
		return acl.Snapshot{}, err
	}
	future, err := b.futureGrants(ctx, role)
	if err != nil {
		return acl.Snapshot{}, err
	}
	b.lastRows.Store(role.String(), grantRows{current.Rows, future})
	r := b.reading(role)
	for _, row := range future {
		r.addFuture(row)
	}
	for _, row := range current.Rows {
		if err := r.addCurrent(ctx, row); err != nil {
			return acl.Snapshot{}, err
		}
	}
	return r.finish(), nil
}

func (r privilegeReading) addCurrent(ctx context.Context, row sqlapi.Row) error {
	t := typeShown(row.Get("granted_on"))
	if row.Get("granted_on") == "APPLICATION" {
		t = databaseType
	}
	if row.Is("is_inherited") {
		r.addInherited(t, row)
		return nil
	}
	if t == roleType || t == databaseRoleType {
		return nil // The held role's members say this.
	}
	name, err := shownName(t, row.Get("name"))
	if err != nil || isSearchIndex(t, name) {
		r.skip(row)
		return nil
	}
	text := subject{typ: t, name: name.String()}.String()
	shared, err := r.backend.sharedPlace(ctx, t, name)
	switch system := row.Get("granted_by") == ""; {
	case err != nil:
		return err
	case shared && row.Get("privilege") != ownership:
		r.addShared(t, text, row)
	case row.Get("granted_on") == "APPLICATION":
		r.skip(row)
	default:
		r.addGrant(text, row, system)
		if t.tabular && t != tableType {
			r.Handles[text] = t.granted().name
		}
	}
	return nil
}

func (r privilegeReading) skip(row sqlapi.Row) {
	if row.Get("privilege") != ownership {
		r.skipped["on objects of type "+row.Get("granted_on")]++
	}
}

func shownName(t *objectType, shown string) (ident.Name, error) {
	switch {
	case t == nil:
		return ident.Name{}, errors.New("unknown type")
	case t == accountType:
		return ident.Name{}, nil
	case t.routine:
		name, err := ident.ParseRoutine(shown)
		return name, cmp.Or(err, t.checkShape(name))
	case t.parts == 1:
		name := ident.New(ident.Unquote(shown))
		return name, name.Check()
	}
	return t.parse(shown)
}

func (r privilegeReading) addGrant(subject string, row sqlapi.Row, fixed bool) {
	shown := row.Get("privilege")
	if shown == ownership {
		r.Inherited = append(r.Inherited, acl.Inherited{Entry: acl.Entry{Subject: subject, Value: acl.Owner}, From: "ownership"})
		return
	}
	privilege, err := foldPrivilege(shown)
	// CANCEL QUERY shows, but GRANT and REVOKE do not know it.
	if err != nil || privilege == "CANCEL QUERY" {
		r.skipped["of privilege "+shown]++
		return
	}
	r.add(acl.Entry{Subject: subject, Value: privilege}, fixed)
	if row.Is("grant_option") && privilege != importedPrivileges {
		r.add(acl.Entry{Subject: subject, Value: privilege + withOption}, fixed)
	}
}

// addShared undoes how IMPORTED PRIVILEGES reads: as USAGE on the database, and
// a row for each object in it. On SNOWFLAKE even a revocable one lacks a grantor.
func (r privilegeReading) addShared(t *objectType, subject string, row sqlapi.Row) {
	privilege := row.Get("privilege")
	if t != databaseType || privilege != "USAGE" && privilege != importedPrivileges {
		r.Inherited = append(r.Inherited, acl.Inherited{Entry: acl.Entry{Subject: subject, Value: privilege}, From: importedPrivileges})
		return
	}
	mayLackGrantor := ident.Unquote(row.Get("name")) == systemDatabase && !r.role.is(accountAdmin)
	r.add(acl.Entry{Subject: subject, Value: importedPrivileges}, row.Get("granted_by") == "" && !mayLackGrantor)
}

// addInherited reports a GRANT INHERITED, which covers a whole container.
func (r privilegeReading) addInherited(t *objectType, row sqlapi.Row) {
	var container ident.Name
	for _, column := range []string{"inherited_from_database", "inherited_from_schema"} {
		if part := row.Get(column); part != "" {
			container = container.Child(ident.Unquote(part))
		}
	}
	from := strings.TrimSpace(strings.ToLower(row.Get("inherited_from")) + " " + container.String())
	r.Notices = append(r.Notices, fmt.Sprintf("%s on every %s in %s is inherited, and outlives a revoke; only REVOKE INHERITED removes it",
		row.Get("privilege"), typeKey(row.Get("granted_on")), from))
	if t != nil && len(container.Parts) < t.parts {
		pattern := strings.TrimPrefix(container.String()+strings.Repeat(".*", t.parts-len(container.Parts)), ".")
		entry := acl.Entry{Subject: subject{typ: t, name: pattern}.String(), Value: row.Get("privilege")}
		r.Inherited = append(r.Inherited, acl.Inherited{Entry: entry, From: from})
	}
}
