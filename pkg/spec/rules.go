package spec

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

func (c *config) readBoundaries(top record) {
	for _, at := range top.mapping("boundaries", "a mapping, as in `acl/sales/: [\"catalog:sales\"]`") {
		path, ok := c.path(at.key)
		if !c.has(at, "[] if it may name nothing") || !ok {
			continue
		}
		b := &acl.Boundary{Pos: c.pos(at.key), Path: path}
		for _, n := range items(at.value) {
			text, ok := c.text(n)
			if profile, isProfile := cutPrefix(text, "profile:"); isProfile {
				b.Profiles = append(b.Profiles, profile)
			} else if ok {
				b.Objects = append(b.Objects, c.objects(n, text)...)
			}
		}
		c.rules.Boundaries = append(c.rules.Boundaries, b)
	}
}

func (c *config) objects(n *yaml.Node, text string) []acl.Selector {
	if _, next, _ := strings.Cut(text, ","); next != "" {
		if _, err := ParseObjects(c.drivers, strings.TrimSpace(next)); err == nil {
			c.fail(n, "shape", "%q is several objects in one; put them in brackets, each in its own quotes", text)
			return nil
		}
	}
	selectors, err := ParseObjects(c.drivers, text)
	if err != nil {
		c.fail(n, "invalid", "%v", err)
	}
	return selectors
}

// meantType gives the type of principal that a word is or resembles, or "".
func meantType(word string) string {
	if nearest(word, []string{"service_principal"}) != "" {
		return "sp"
	}
	return nearest(word, []string{"user", "group", "sp", "role", "database_role"})
}

// principals reads patterns that no service ever checks, so that a slip in one
// would only match nobody.
func (c *config) principals(nodes []*yaml.Node) []string {
	var patterns []string
	for _, n := range nodes {
		text, ok := c.text(n)
		// SQL puts backticks around a name.
		text = strings.ReplaceAll(text, "`", "")
		typ, name, typed := strings.Cut(text, ":")
		typ = plain(typ)
		switch meant := meantType(typ); {
		case !ok:
		case strings.Contains(text, ",") && !isQuoted(n):
			c.fail(n, "shape", "%q is several names in one; put them in brackets, or in quotes if the comma is part of a name", text)
		case !typed || meant == "":
			patterns = append(patterns, text)
		case meant != typ:
			c.fail(n, "unknown-word", "unknown type of principal in %q; did you mean %s:? If the colon is part of a name, put its type first", text, meant)
		case strings.TrimSpace(name) == "":
			c.fail(n, "no-value", "%q names nobody; add a name, or * for all", text)
		default:
			patterns = append(patterns, typ+":"+strings.TrimSpace(name))
		}
	}
	return patterns
}

func (c *config) readPolicies(top record) {
	for _, n := range top.list("policy") {
		rec, ok := c.record(n, "a policy with name: and forbid:")
		if !ok {
			continue
		}
		spelt := rec.allow("name", "forbid", "unless")
		for _, key := range []string{"name", "forbid"} {
			if _, ok := rec.find(key); !ok && spelt {
				c.fail(n, "missing-key", "this policy has no %s; add `%s:`", key, key)
			}
		}
		policy := acl.Policy{Pos: c.pos(n), Name: rec.remark("name")}
		before := len(c.errors)
		for _, n := range rec.list("unless") {
			policy.Unless = append(policy.Unless, c.oneOf(n, "condition", []string{acl.UnlessExpires, acl.UnlessReason}))
		}
		// A policy that was read in part would forbid more than it says.
		if n := rec.value("forbid", "what it forbids"); n != nil {
			if c.readForbid(n, &policy); len(c.errors) == before {
				c.rules.Policies = append(c.rules.Policies, policy)
			}
		}
	}
}

// callName is the form of the API names that an Ordered list matches.
var callName = regexp.MustCompile(`^[a-z]+[A-Z][A-Za-z0-9]*$`)

func (c *config) readForbid(n *yaml.Node, policy *acl.Policy) {
	forbid, ok := c.record(n, "a mapping with principals, objects or privileges")
	if ok && len(forbid.pairs) == 0 {
		c.fail(n, "no-value", "forbid is empty; list principals, objects or privileges")
	}
	forbid.allow("principals", "objects", "privileges")
	for _, at := range forbid.pairs {
		if isEmpty(at.value) {
			c.fail(at.key, "no-value", "%s is empty; list some, or remove the key to match all", at.key.Value)
		}
	}
	policy.Principals = c.principals(forbid.list("principals"))
	for _, n := range forbid.list("objects") {
		if text, ok := c.text(n); ok {
			selectors := c.objects(n, text)
			if slices.ContainsFunc(selectors, c.isContainerByID) {
				c.fail(n, "invalid", "an id does not say what lies beneath %s; name it by its path", text)
			}
			policy.Objects = append(policy.Objects, selectors...)
		}
	}
	alsoValid := func(word string) bool { return strings.EqualFold(word, acl.Owner) || callName.MatchString(word) }
	for _, word := range c.privileges(forbid.list("privileges"), alsoValid) {
		word, _ = cutPrefix(word, rawPrefix)
		policy.Privileges = append(policy.Privileges, word)
	}
}

func (c *config) isContainerByID(s acl.Selector) bool {
	return s.ID != "" && slices.ContainsFunc(c.drivers.Named(s.Kind.Backend).Kinds, func(k *acl.Kind) bool { return slices.Contains(k.Within, s.Kind.Name) })
}
