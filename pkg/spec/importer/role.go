package importer

import (
	"strings"

	"aclctl/pkg/acl"
)

const (
	accountRole   = "role"
	databaseRole  = "database_role"
	membersKey    = "members"
	privilegesKey = "privileges"
)

// A role is a Snowflake role of either kind, named as in SQL.
type role struct{ kind, name string }

func (r role) member() string { return r.kind + ":" + r.name }

// claimRole is always additive. The other tools revoke only some privileges on
// some objects, and the stronger modes know no such bounds.
func (s *source) claimRole(r role, key string) *claim {
	return s.claim(target{backend: snowflake, kind: r.kind, pattern: acl.Escape(r.name)}, key, acl.Additive)
}

// grantRole makes one member, given as in a spec, hold a role.
func (s *source) grantRole(r role, member string) {
	if r.kind == accountRole && (r.name == `"PUBLIC"` || strings.EqualFold(r.name, "public")) {
		s.note(Differs, "left out the grant of PUBLIC, which everyone holds anyway")
		return
	}
	s.claimRole(r, membersKey).give(member, acl.Member)
}

// A container is a database or a schema, named by a pattern.
type container struct{ typ, pattern string }

// every gives the subject for what ON ALL reaches.
func (c container) every(singular string) string {
	subject := singular + " " + c.pattern + ".*"
	if c.typ == "database" && singular != "schema" {
		subject += ".*"
	}
	if singular == "table" {
		subject += " (tables only)"
	}
	return subject
}

func (c container) future(plural string) string {
	return "future " + plural + " in " + c.typ + " " + c.pattern
}
