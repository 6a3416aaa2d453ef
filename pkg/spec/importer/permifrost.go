package importer

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

// A permifrost is one reading of a Permifrost spec.
type permifrost struct {
	yamlReader
	*draft
	roles []field
	// shared holds the databases that come from a share, by their SQL name.
	shared map[string]bool
	// settings holds where each setting of users and objects is given.
	settings map[string][]int
}

// Permifrost reads a Permifrost spec.
func Permifrost(drivers acl.Drivers, f File) (Result, error) {
	roots, err := spec.ParseYAML(f.Name, f.Content)
	var root *yaml.Node
	switch {
	case err != nil:
		return Result{}, err
	case len(roots) > 1:
		return Result{}, f.errorf(roots[1].Line, "a second YAML document starts here; import one at a time")
	case len(roots) == 1:
		root = roots[0]
	}
	p := &permifrost{yamlReader: yamlReader{file: f.Name}, draft: &draft{drivers: drivers}, shared: map[string]bool{}, settings: map[string][]int{}}
	var users []field
	for _, section := range p.fields(root) {
		switch section.key {
		case "version":
		case "roles":
			p.roles = p.entities(section)
		case "users":
			users = p.entities(section)
		case "databases", "warehouses", "integrations":
			p.readObjects(section)
		default:
			p.other("", section)
		}
	}
	for _, entity := range p.roles {
		p.readRole(entity)
	}
	for _, entity := range users {
		p.readUser(entity)
	}
	if len(p.errors) == 0 && len(p.roles)+len(users) == 0 {
		p.failf(0, "there are no `roles:` or `users:` here; name a Permifrost spec, such as roles.yml")
	}
	if err := p.errors.Err(); err != nil {
		return Result{}, err
	}
	for key, lines := range p.settings {
		p.at("", slices.Min(lines)).lose("`%s` (%d in the file); aclctl manages only members and privileges", key, len(lines))
	}
	p.at("", 0).note(Differs, "the spec is additive: Permifrost also revoked, from each role and user in its file, the roles and the read and write privileges "+
		"that the file does not give. The plan shows those of the spec's roles as undeclared; choose a stronger mode once you have read it")
	return p.result(func(login) string { return "Imported from Permifrost." }), nil
}

func (p *permifrost) at(name string, line int) *source {
	return &source{draft: p.draft, pos: acl.Pos{File: p.file, Line: line}, name: name}
}

// entities reads a list of maps from a name to its settings.
func (p *permifrost) entities(section field) []field {
	var all []field
	for _, item := range p.items(section.value) {
		named := p.fields(item)
		for _, f := range named {
			// It would otherwise become a role of that name.
			if len(named) > 1 && (f.key == "privileges" || f.key == "owns" || f.key == "member_of") {
				p.failf(f.line, "`%s:` stands beside a name; indent it further than that name", f.key)
			}
		}
		all = append(all, named...)
	}
	return all
}

var settingKeys = []string{"require-owner", "owner", "can_login", "size", "category", "meta", "has_password", "display_name",
	"first_name", "middle_name", "last_name", "email", "comment", "default_warehouse", "default_namespace", "default_role", "type"}

// other lists a key that says nothing about members or privileges.
func (p *permifrost) other(entity string, f field) {
	if slices.Contains(settingKeys, f.key) {
		p.settings[f.key] = append(p.settings[f.key], f.line)
	} else {
		p.at(entity, f.line).lose("the key %q, which aclctl does not know here", f.key)
	}
}

func (p *permifrost) readObjects(section field) {
	for _, entity := range p.entities(section) {
		for _, f := range p.fields(entity.value) {
			if f.key == "shared" && section.key == "databases" {
				p.shared[objectPart(entity.key)] = p.flag(f)
			} else {
				p.other(entity.key, f)
			}
		}
	}
}

func (p *permifrost) readUser(entity field) {
	name := "user " + entity.key
	var held []field
	for _, f := range p.fields(entity.value) {
		if f.key == "member_of" {
			held = p.names(f.value)
		} else {
			p.other(name, f)
		}
	}
	p.join(name, entity, "user:"+principalName(entity.key), held)
}

func (p *permifrost) readRole(entity field) {
	name, self := "role "+entity.key, role{accountRole, principalName(entity.key)}
	g := grantee{p, self, name}
	p.at(name, entity.line).claimRole(self, privilegesKey)
	var held []field
	for _, f := range p.fields(entity.value) {
		switch f.key {
		case "member_of":
			held = p.heldRoles(self.name, f.value)
		case "warehouses":
			g.each(f, "warehouse", "USAGE", "OPERATE", "MONITOR")
		case "integrations":
			g.each(f, "integration", "USAGE")
		case "privileges":
			g.privileges(f)
		case "owns":
			g.owns(f)
		default:
			p.other(name, f)
		}
	}
	p.join(name, entity, self.member(), held)
}

var builtInRoles = []string{"ACCOUNTADMIN", "PUBLIC", "SECURITYADMIN", "SYSADMIN", "USERADMIN"}

// heldRoles reads a role's member_of: a list, or one to include and one to exclude.
func (p *permifrost) heldRoles(self string, n *yaml.Node) []field {
	var include, exclude []field
	if n = resolved(n); n == nil || n.Kind != yaml.MappingNode {
		include = p.names(n)
	} else {
		for _, f := range p.fields(n) {
			switch f.key {
			case "include":
				include = p.names(f.value)
			case "exclude":
				exclude = p.names(f.value)
			default:
				// A misspelt exclude would hand out the roles that it keeps back.
				p.failf(f.line, "member_of takes include and exclude, not %q", f.key)
			}
		}
	}
	if len(include) == 1 && include[0].key == "*" {
		star := include[0].line
		include = nil
		for _, other := range p.roles {
			include = append(include, field{key: other.key, line: star})
		}
	}
	skipped := map[string]bool{self: true}
	for _, f := range exclude {
		skipped[principalName(f.key)] = true
	}
	return slices.DeleteFunc(include, func(f field) bool {
		held := principalName(f.key)
		return skipped[held] || slices.Contains(builtInRoles, self) && slices.Contains(builtInRoles, held)
	})
}

// join lists the member under each role that it holds.
func (p *permifrost) join(name string, entity field, member string, held []field) {
	if len(held) == 0 && strings.HasPrefix(member, "user:") {
		p.at(name, entity.line).lose("that this user holds no role; see what is left with `aclctl access`")
	}
	for _, f := range held {
		if from := p.at(name, f.line); f.key == "*" {
			from.lose(`"*", which Permifrost takes only as the whole of a role's member_of`)
		} else {
			from.grantRole(role{accountRole, principalName(f.key)}, member)
		}
	}
}
