package snowflake

import "slices"

func (x *session) atRole() bool { return x.peek() == "ROLE" || x.peek() == "DATABASE" }

func (x *session) membership(preposition string) (role, member *object) {
	r := x.principal()
	x.expect(preposition)
	m := x.principal()
	x.end()
	return x.find(r), x.find(m)
}

func (x *session) grantRole() table {
	role, member := x.membership("TO")
	if role == x.role("PUBLIC") {
		return status("Granting role PUBLIC has no effect. Every user and role has role PUBLIC implicitly granted.")
	}
	by := x.grantor("USAGE", role, member)
	if by == nil {
		denied(role)
	}
	if member.typ.name == "DATABASE ROLE" && role.parent != member.parent {
		fail("003029", "42501", "SQL compilation error:\nDatabase role '%s' can hold only roles of its own database.", member.key.name)
	}
	if x.closure(role)[member] {
		fail("003013", "42501", "SQL execution error: Granting role '%s' to role '%s' would create a cycle.", role.key.name, member.key.name)
	}
	copies := role.copies(member, "USAGE")
	for _, g := range copies {
		g.expires = g.expires && x.discard
	}
	if !slices.ContainsFunc(copies, (*grant).isFixed) {
		x.keep(grant{privilege: "USAGE", on: role, to: member, by: by})
	}
	return status(executed)
}

func (x *session) revokeRole() table {
	role, member := x.membership("FROM")
	if slices.ContainsFunc(role.copies(member, "USAGE"), (*grant).isFixed) {
		fail("003042", "23001", "SQL execution error: Cannot revoke system grant of role '%s' from '%s'.", role.key.name, member.key.name)
	}
	found := x.revocable([]string{"USAGE"}, role, member)
	x.take(found)
	return affected(min(len(found), 1))
}
