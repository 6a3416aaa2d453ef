package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

func (b *backend) Check(ctx context.Context, p acl.Part, _ acl.Snapshot, edits []acl.Edit, missing []acl.Ref) error {
	role, err := roleOf(p.Object)
	if err != nil {
		return err
	}
	return eachSubject(edits, maxLookups, func(subject string, edits []acl.Edit) error {
		if p.List == membersKey {
			return b.checkMember(ctx, role, edits[0], missing)
		}
		return b.checkPrivileges(ctx, role, subject, valuesOf(edits, acl.Add))
	})
}

func valuesOf(edits []acl.Edit, op acl.Op) []string {
	var values []string
	for _, e := range edits {
		if e.Op == op {
			values = append(values, e.Value)
		}
	}
	slices.Sort(values)
	return values
}

func (b *backend) checkMember(ctx context.Context, role principal, e acl.Edit, missing []acl.Ref) error {
	member, err := parsePrincipal(e.Subject)
	if err != nil {
		return err
	}
	if err := b.reachable(ctx, member.name); err != nil || e.Op != acl.Add {
		return err
	}
	switch {
	case role.is(public):
		return errors.New("everyone holds PUBLIC already, and a grant of it never shows; remove its members")
	case member.String() == role.String():
		return errors.New("a role cannot hold itself; remove this member")
	case member.typ == databaseRoleType && role.typ == roleType:
		return errors.New("a database role cannot hold an account role; grant the privileges to it directly")
	case member.typ == databaseRoleType && member.name.Parts[0] != role.name.Parts[0]:
		return errors.New("a database role can hold only roles of its own database; use an account role")
	}
	if _, err = b.lookup(ctx, member.typ, member.name); err == nil || slices.Contains(missing, object(member.typ, member.name.String()).Ref) {
		return nil
	}
	return b.confirm(ctx, err)
}

func (b *backend) checkPrivileges(ctx context.Context, role principal, text string, added []string) error {
	s, name, err := parseSubject(text)
	if err != nil {
		return err
	}
	if err := b.reachable(ctx, name); err != nil || len(added) == 0 {
		return err
	}
	t := s.named()
	if role.typ == databaseRoleType && (t.parts < 2 && t != databaseType || name.Parts[0] != role.name.Parts[0]) {
		return fmt.Errorf("a database role holds privileges only inside its own database, %s; use an account role", ident.New(role.name.Parts[0]))
	}
	if t == accountType {
		return nil
	}
	if shared, err := b.sharedPlace(ctx, t, name); err != nil {
		return err
	} else if shared && !slices.Equal(added, []string{importedPrivileges}) {
		return fmt.Errorf("a shared database takes one grant for all that is in it; write database %s: [IMPORTED PRIVILEGES]", ident.New(name.Parts[0]))
	}
	it, err := b.lookup(ctx, t, name)
	if err != nil {
		return b.confirm(ctx, err)
	}
	// Snowflake accepts a table's privileges on a view, to no effect, and a
	// rollback must be able to put them back.
	if s.in != nil || it.typ == viewType {
		return nil
	}
	return b.checkFit(ctx, it, added)
}

func (b *backend) checkFit(ctx context.Context, it item, added []string) error {
	unfit, err := b.unfit(ctx, it.typ.kind, it)
	if i := slices.IndexFunc(added, func(v string) bool { return slices.Contains(unfit, v) }); i >= 0 {
		fit := slices.DeleteFunc(without(it.typ.kind.Privileges, unfit...), func(v string) bool { return strings.HasSuffix(v, withOption) })
		return fmt.Errorf("%s does not apply to this %s, which takes %s", added[i], it.typ.word(), strings.Join(fit, ", "))
	}
	return err
}
