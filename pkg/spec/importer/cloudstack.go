package importer

import (
	"cmp"
	"slices"

	"aclctl/pkg/acl"
)

type cloudStackRole struct{ name, typ string }

// cloudStackRoles reads data sources too: rules name their role only by its
// id, and a spec only by its name.
func cloudStackRoles(all []instance) map[string]cloudStackRole {
	roles := map[string]cloudStackRole{}
	for _, in := range all {
		if in.typ == "cloudstack_role" && !in.sensitive && !in.deposed {
			a := newAttributes(in.attributes)
			roles[a.text("id")] = cloudStackRole{a.text("name"), a.text("type")}
		}
	}
	return roles
}

func (r resource) claimRules(id string, mode acl.Mode) *claim {
	role, ok := r.run.roles[id]
	if !ok {
		r.lose("the state does not have the name of its role; look the role up with a cloudstack_role data source, or use `aclctl export`")
		return &claim{from: r.source}
	}
	c := r.claim(target{cloudStack, "role", acl.Escape(role.name), id}, "rules", mode)
	if c.list != nil && slices.Contains(c.selector.Kind.Types, role.typ) {
		c.selector.Type = role.typ
	}
	return c
}

func (r resource) cloudStackRole() {
	r.declareRole(r.claimRules(r.text("id"), acl.Additive))
}

func (r resource) cloudStackRules() {
	mode := acl.Additive
	if r.flag("authoritative") {
		mode = acl.Authoritative
	}
	c := r.claimRules(r.text("role_id"), mode)
	// Early builds of the provider have one resource for each rule.
	rules := []attributes{r.attributes}
	if r.text("rule") == "" {
		rules = r.blocks("permission")
	}
	for _, rule := range rules {
		if c.list == nil || !c.giveRule(rule) {
			return
		}
	}
}

// giveRule drops the whole list for one bad rule, because the rest could allow
// what that rule denies.
func (c *claim) giveRule(rule attributes) bool {
	text, textErr := c.list.Subject(rule.text("rule"))
	verdict, verdictErr := c.list.Value(rule.text("permission"))
	note := rule.text("description")
	if err := cmp.Or(textErr, verdictErr, c.list.Note(note)); err != nil {
		c.drop("%v", err)
		return false
	}
	if hasRule(c.entries, text) {
		c.lose("the second rule %q, which the first one hides", text)
	} else {
		c.entries = append(c.entries, acl.Entry{Subject: text, Value: verdict, Note: note})
	}
	return true
}
