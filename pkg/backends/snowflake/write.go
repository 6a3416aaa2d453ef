package snowflake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// Create makes a role. The caller's role becomes its owner.
func (b *backend) Create(ctx context.Context, o acl.Object, _ acl.State) (acl.Object, error) {
	role, err := roleOf(o)
	if err != nil {
		return o, err
	}
	if err := b.reachable(ctx, role.name); err != nil {
		return o, err
	}
	if _, err := b.exec(ctx, "CREATE "+role.typ.name+" IF NOT EXISTS "+role.name.SQL()); err != nil {
		return o, err
	}
	return object(role.typ, role.name.String()), nil
}

func (b *backend) Write(ctx context.Context, p acl.Part, seen acl.Snapshot, step acl.Step) error {
	role, err := roleOf(p.Object)
	if err != nil {
		return err
	}
	err = eachSubject(step.Edits, maxWrites, func(subject string, edits []acl.Edit) error {
		if ctx.Err() != nil {
			return nil
		}
		if p.List == membersKey {
			return b.writeMember(ctx, role, seen, edits[0])
		}
		return b.writePrivileges(ctx, role, subject, seen.Handles[subject], edits)
	})
	return cmp.Or(err, ctx.Err())
}

func (b *backend) writeMember(ctx context.Context, role principal, seen acl.Snapshot, e acl.Edit) error {
	member, err := parsePrincipal(e.Subject)
	if err != nil {
		return err
	}
	switch err := b.reachable(ctx, member.name); {
	case err != nil:
		return err
	case e.Op == acl.Remove:
		return b.revoke(ctx, role.sql()+" FROM "+member.sql(), false)
	case seen.Direct.Has(e.Entry):
		return nil // Granting again would make a temporary membership permanent.
	}
	_, err = b.exec(ctx, "GRANT "+role.sql()+" TO "+member.sql())
	return err
}

func (b *backend) writePrivileges(ctx context.Context, role principal, text, handle string, edits []acl.Edit) error {
	for _, e := range edits {
		// A saved plan is a file that anyone may have edited.
		if folded, err := foldPrivilege(e.Value); err != nil || folded != e.Value {
			return fmt.Errorf("refusing to send %q as a privilege; make the plan again", e.Value)
		}
	}
	added, removed := valuesOf(edits, acl.Add), valuesOf(edits, acl.Remove)
	on, err := b.targetSQL(ctx, text, handle)
	if err != nil {
		return err
	}
	for _, sql := range grants(added, on+" TO "+role.sql()) {
		if _, err := b.exec(ctx, sql); err != nil {
			return err
		}
	}
	// MANAGE GRANTS is not always enough for these.
	mayBeIdle := text == accountType.word() || role.typ == databaseRoleType
	var errs []error
	for _, sql := range revokes(removed, on+" FROM "+role.sql()) {
		errs = append(errs, b.revoke(ctx, sql, mayBeIdle))
	}
	return errors.Join(errs...)
}

func splitOptions(values []string) (plain, options []string) {
	for _, v := range values {
		if privilege, ok := strings.CutSuffix(v, withOption); ok {
			options = append(options, privilege)
		} else {
			plain = append(plain, v)
		}
	}
	return plain, options
}

// grants spells sorted values as at most two statements, READ before WRITE.
func grants(values []string, rest string) []string {
	plain, options := splitOptions(values)
	var statements []string
	if plain = without(plain, options...); len(plain) > 0 {
		statements = append(statements, "GRANT "+strings.Join(plain, ", ")+" ON "+rest)
	}
	if len(options) > 0 {
		statements = append(statements, "GRANT "+strings.Join(options, ", ")+" ON "+rest+withOption)
	}
	if slices.Contains(options, "READ") {
		slices.Reverse(statements)
	}
	return statements
}

// revokes spells what follows REVOKE, WRITE before READ. A privilege takes its
// grant option with it.
func revokes(values []string, rest string) []string {
	plain, options := splitOptions(values)
	slices.Reverse(plain)
	slices.Reverse(options)
	var statements []string
	if len(plain) > 0 {
		statements = append(statements, strings.Join(plain, ", ")+" ON "+rest)
	}
	if options = without(options, plain...); len(options) > 0 {
		statements = append(statements, "GRANT OPTION FOR "+strings.Join(options, ", ")+" ON "+rest)
	}
	return statements
}

// targetSQL spells what follows ON.
func (b *backend) targetSQL(ctx context.Context, text, handle string) (string, error) {
	s, name, err := parseSubject(text)
	if err != nil {
		return "", err
	}
	switch err := b.reachable(ctx, name); {
	case err != nil:
		return "", err
	case s.typ == accountType:
		return s.typ.name, nil
	case s.in != nil:
		return "FUTURE " + strings.ToUpper(s.typ.plural()) + " IN " + s.in.name + " " + name.SQL(), nil
	case s.typ.tabular:
		s.typ = b.grantType(ctx, name, handle)
	}
	return s.typ.granted().name + " " + name.SQL(), nil
}
