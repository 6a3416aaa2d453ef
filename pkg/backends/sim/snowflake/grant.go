package snowflake

import (
	"cmp"
	"slices"
	"strings"
)

const executed = "Statement executed successfully."

// A change is what a GRANT or REVOKE of privileges names.
type change struct {
	privileges []string
	scope      string // empty, ALL, FUTURE or INHERITED
	typ        *objectType
	on, to     ref // with a scope, on is the container
}

func (x *session) change(preposition string) change {
	inherited := x.accept("INHERITED")
	c := change{privileges: x.privileges()}
	if word := x.peek(); word == "ALL" || word == "FUTURE" {
		c.scope, c.typ = x.next(), x.objectType(plurals)
		x.expect("IN")
		c.on = x.container()
		x.require(c.typ.parts > c.on.typ.parts)
		if c.scope == "ALL" && c.typ.noBulk || c.scope == "FUTURE" && c.typ.noFuture {
			fail("000002", "0A000", "Unsupported feature '%s %s'.", c.scope, c.typ.plural())
		}
	} else {
		c.typ = x.objectType(singulars)
		c.on = x.ref(c.typ)
	}
	if inherited {
		x.require(c.scope == "ALL")
		c.scope = "INHERITED"
	}
	x.expect(preposition)
	c.to = x.principal()
	return c
}

func (c change) isAll() bool {
	return len(c.privileges) == 1 && strings.TrimSuffix(c.privileges[0], " PRIVILEGES") == "ALL"
}

// privilegesOn expands ALL and refuses what the target does not take. In bulk,
// an object that differs from its type, as an external stage does, is passed over.
func (c change) privilegesOn(o *object) []string {
	if c.isAll() {
		c.privileges = o.privileges()
	}
	var list []string
	for _, p := range c.privileges {
		switch {
		case slices.Contains(o.privileges(), p), p == "OWNERSHIP" && len(c.privileges) == 1 && o.parent != nil:
			list = append(list, cmp.Or(renamedPrivileges[p], p))
		case c.scope != "ALL" || !slices.Contains(privilegesOf[c.typ.name], p):
			fail("003008", "42601", "SQL compilation error:\nInvalid object type '%s' for privilege '%s'.", o.typ.shown, p)
		}
	}
	return list
}

func (x *session) targets(c change, on, to *object) []*object {
	if on.database().shared != "" && (c.scope != "" || !slices.Equal(c.privileges, []string{"IMPORTED PRIVILEGES"})) {
		fail("003028", "42501", "SQL compilation error:\nIndividual privileges on an imported database are not allowed. Use IMPORTED PRIVILEGES instead.")
	}
	if to.typ.name == "DATABASE ROLE" && (on.database() != to.parent || on.shared != "") {
		fail("003029", "42501", "SQL compilation error:\nDatabase role '%s' can hold privileges only inside its own database.", to.key.name)
	}
	switch c.scope {
	case "":
		return []*object{on}
	case "ALL":
		return on.inside(c.typ.parts, func(o *object) bool { return o.typ.bulkType() == c.typ.name && x.sees(o) })
	}
	return []*object{x.scopeIn(c.scope, c.typ, on)}
}

// grantor is the role in whose name the session can grant, or nil.
func (x *session) grantor(privilege string, on, to *object) *object {
	switch {
	case adminOnly(on, privilege) && !x.active[x.role("ACCOUNTADMIN")]:
		return nil
	case on.scope == "FUTURE" && to.typ.name == "DATABASE ROLE" && !to.parent.allows(x.active, "USAGE"):
		return nil
	case x.manages && on.scope == "":
		return cmp.Or(on.owner(), x.current)
	case x.manages:
		return x.current
	case on.scope != "":
		return nil
	}
	if g := on.heldBy(x.active, func(g *grant) bool { return g.privilege == "OWNERSHIP" || g.privilege == privilege && g.option }); g != nil {
		return g.to
	}
	return nil
}

func (x *session) keep(g grant) {
	if g.on.scope == "FUTURE" {
		g.by = nil
	}
	if !x.discard {
		x.add(g)
	}
}

func (x *session) grant() table {
	if x.atRole() {
		return x.grantRole()
	}
	c := x.change("TO")
	option := x.accept("WITH GRANT OPTION")
	copyGrants, revokeGrants := false, false
	if c.privileges[0] == "OWNERSHIP" {
		copyGrants = x.accept("COPY CURRENT GRANTS")
		revokeGrants = !copyGrants && x.accept("REVOKE CURRENT GRANTS")
	}
	x.end()
	x.require(!option || c.privileges[0] != "IMPORTED PRIVILEGES")
	to := x.find(c.to)
	targets := x.targets(c, x.findVisible(c.on), to)
	var granted int
	var refused []string
	for _, on := range targets {
		privileges := c.privilegesOn(on)
		if on.typ.name == "STAGE" && slices.Contains(privileges, "WRITE") && !slices.Contains(privileges, "READ") && len(on.copies(to, "READ")) == 0 {
			fail("003511", "23001", "SQL compilation error:\nPrivilege order violation for stage. READ should be granted before/simultaneously with WRITE.")
		}
		for _, p := range privileges {
			by := x.grantor(p, on, to)
			switch {
			case by == nil && c.isAll():
				continue
			case by == nil:
				refused = append(refused, p)
				continue
			case p == "OWNERSHIP":
				x.clearForOwner(on, copyGrants, revokeGrants)
				x.keep(grant{privilege: p, on: on, to: to, by: to, option: on.scope == ""})
			default:
				x.keep(grant{privilege: p, on: on, to: to, by: by, option: option})
			}
			granted++
		}
	}
	return x.grantOutcome(granted, refused, len(targets))
}

func (x *session) grantOutcome(granted int, refused []string, targets int) table {
	code, message := "003011", "Grant partially executed: privileges ["+strings.Join(refused, ", ")+"] not granted."
	if granted == 0 && (len(refused) > 0 || targets == 1) {
		code, message = "003102", "Grant not executed: Insufficient privileges."
	} else if len(refused) == 0 {
		return affected(targets)
	}
	if !x.quirks.RefusedGrantsSucceed {
		fail(code, "42501", "%s", message)
	}
	return status("%s", message)
}

func affected(objects int) table { return status("%s %d objects affected.", executed, objects) }

// clearForOwner takes the old owner off an object, and its grants if asked to.
func (x *session) clearForOwner(on *object, copyGrants, revokeGrants bool) {
	var gone []*grant
	for _, g := range on.grantsOn() {
		dependent := g.privilege != "OWNERSHIP" && g.by != nil && !g.isMembership()
		if dependent && !copyGrants && !revokeGrants {
			fail("003036", "23001", "SQL execution error: Dependent grant of privilege '%s' on securable '%s' to role '%s' exists. It must be revoked first.", g.privilege, on.key.name, g.to.leaf())
		}
		if g.privilege == "OWNERSHIP" || dependent && revokeGrants {
			gone = append(gone, g)
		}
	}
	x.take(gone)
}

func (x *session) take(grants []*grant) {
	for _, g := range grants {
		if !x.discard {
			x.remove(g)
		}
	}
}

func (x *session) revoke() table {
	if x.atRole() {
		return x.revokeRole()
	}
	onlyOption := x.accept("GRANT OPTION FOR")
	c := x.change("FROM")
	cascade := !x.accept("RESTRICT") && x.accept("CASCADE")
	x.end()
	if slices.Contains(c.privileges, "OWNERSHIP") && c.scope != "FUTURE" {
		fail("003035", "23001", "SQL execution error: OWNERSHIP can only be transferred.")
	}
	to := x.find(c.to)
	var chosen, dependents []*grant
	objects := 0
	for _, on := range x.targets(c, x.find(c.on), to) {
		privileges := c.privilegesOn(on)
		if !onlyOption && on.typ.name == "STAGE" && slices.Contains(privileges, "READ") && !slices.Contains(privileges, "WRITE") && len(on.copies(to, "WRITE")) > 0 {
			fail("003512", "23001", "SQL compilation error:\nPrivilege order violation for stage. WRITE should be revoked before/simultaneously with READ.")
		}
		found := x.revocable(privileges, on, to)
		chosen, dependents = append(chosen, found...), append(dependents, passedOn(found)...)
		objects += min(len(found), 1)
	}
	if len(dependents) > 0 && !cascade {
		fail("003037", "23001", "SQL execution error: Revoke failed: dependent grants exist. Revoke them first, or use CASCADE.")
	}
	x.take(dependents)
	if !onlyOption {
		x.take(chosen)
	} else if !x.discard {
		for _, g := range chosen {
			g.option = false
		}
	}
	return affected(objects)
}

// revocable leaves out, without a word, the rows that the session cannot revoke.
func (x *session) revocable(privileges []string, on, to *object) []*grant {
	return slices.DeleteFunc(slices.Clone(on.grants[to]), func(g *grant) bool {
		// A grant on database SNOWFLAKE may lack a grantor and still be revocable.
		fixed := g.isFixed() && on.shared == ""
		return !slices.Contains(privileges, g.privilege) || fixed || x.grantor(g.privilege, on, to) == nil || !x.manages && !x.active[g.by]
	})
}

// passedOn lists the grants made, at any remove, with these grants' options.
func passedOn(grants []*grant) []*grant {
	var found []*grant
	for queue := slices.Clone(grants); len(queue) > 0; queue = queue[1:] {
		source := queue[0]
		if !source.option || source.on.owner() == source.to {
			continue
		}
		for _, g := range source.on.grantsOn() {
			if g.by == source.to && g.to != source.to && g.privilege == source.privilege && !slices.Contains(found, g) {
				found, queue = append(found, g), append(queue, g)
			}
		}
	}
	return found
}
