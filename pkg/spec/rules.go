package spec

import (
	"regexp"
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
	selectors, err := ParseObjects(c.drivers, text)
	if err != nil {
		c.fail(n, "invalid", "%v", err)
	}
	return selectors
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
		for _, n := range rec.list("unless") {
			policy.Unless = append(policy.Unless, c.oneOf(n, "condition", []string{acl.UnlessExpires, acl.UnlessReason}))
		}
		before := len(c.errors)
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
	policy.Principals = c.texts(forbid.list("principals"))
	for _, n := range forbid.list("objects") {
		if text, ok := c.text(n); ok {
			policy.Objects = append(policy.Objects, c.objects(n, text)...)
		}
	}
	alsoValid := func(word string) bool { return strings.EqualFold(word, acl.Owner) || callName.MatchString(word) }
	for _, word := range c.privileges(forbid.list("privileges"), alsoValid) {
		word, _ = cutPrefix(word, rawPrefix)
		policy.Privileges = append(policy.Privileges, word)
	}
}
