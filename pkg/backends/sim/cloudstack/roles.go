package cloudstack

import (
	"cmp"
	"regexp"
	"strings"
)

type roleReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	IsDefault   bool   `json:"isdefault"`
	IsPublic    bool   `json:"ispublic"`
	State       string `json:"state"`
}

func (r Role) state() string {
	if r.Disabled {
		return "disabled"
	}
	return "enabled"
}

func (r Role) reply() roleReply {
	return roleReply{r.ID, r.Name, r.Type, r.Description, r.Default, !r.Private, r.state()}
}

// written answers a write. Only listRoles fills in isdefault.
func (r Role) written() reply {
	r.Default = false
	return reply{"role": r.reply()}
}

func (s *Service) roleParameter(q request, name string) (*role, *failure) {
	if r := s.byID[q.get(name)]; r != nil {
		return r, nil
	}
	return nil, unknownID(name, q.get(name))
}

func (s *Service) listRoles(q request) (reply, *failure) {
	found, f := s.searchRoles(q)
	if f != nil {
		return nil, f
	}
	if state := q.get("state"); state != "" {
		found = filter(found, func(r *role) bool { return strings.EqualFold(r.state(), state) })
	}
	shown, f := page(q, found, s.quirks)
	// Roles are hidden after paging, and not from a search by type alone.
	if q.get("type") == "" || q.get("id")+q.get("name")+q.get("keyword") != "" {
		shown = s.visible(shown, q.caller.role)
	}
	return listing("role", len(found)+s.quirks.ExtraCount, convert(shown, (*role).reply)), f
}

// searchRoles uses only the first filter that is present.
func (s *Service) searchRoles(q request) ([]*role, *failure) {
	switch {
	case q.get("id") != "":
		r, f := s.roleParameter(q, "id")
		return []*role{r}, f
	case q.get("name") != "" && s.quirks.SubstringNames:
		return s.rolesLike("%" + q.get("name") + "%"), nil
	case q.get("name") != "":
		return s.rolesLike(q.get("name")), nil
	case q.get("keyword") != "":
		return s.rolesLike("%" + q.get("keyword") + "%"), nil
	case q.get("type") != "":
		roleType, f := q.roleType()
		// Only a caller of type Admin sees that type, and private roles.
		return filter(s.roles, func(r *role) bool {
			return r.Type == roleType && (q.caller.role.Type == Admin || (r.Type != Admin && !r.Private))
		}), f
	}
	return s.roles, nil
}

var likeToRegexp = strings.NewReplacer("%", ".*", "_", ".")

func (s *Service) rolesLike(pattern string) []*role {
	pattern = strings.ToLower(pattern)
	if !strings.ContainsAny(pattern, "%_") {
		return s.byName[pattern]
	}
	like := regexp.MustCompile("(?is)^" + likeToRegexp.Replace(regexp.QuoteMeta(pattern)) + "$")
	return filter(s.roles, func(r *role) bool { return like.MatchString(r.Name) })
}

// sentRole reads the role that a create or an import describes.
func (q request) sentRole() (Role, *failure) {
	roleType, f := q.roleType()
	sent := Role{Name: q.get("name"), Type: roleType, Description: q.get("description"), Private: q.private()}
	return sent, cmp.Or(f, q.storable("name", "description"))
}

func (s *Service) createRole(q request) (reply, *failure) {
	sent, f := q.sentRole()
	if f != nil {
		return nil, f
	}
	if (sent.Type == "") == (q.get("roleid") == "") {
		return nil, fail(statusBadParameter, "Exactly one of role type and role ID must be provided")
	}
	var rules []Rule
	if sent.Type == "" {
		source, f := s.roleParameter(q, "roleid")
		if f != nil {
			return nil, f
		}
		sent.Type = source.Type
		rules = convert(source.rules, func(rule Rule) Rule {
			rule.ID = ""
			return rule
		})
	}
	if s.find(sent.Name, sent.Type) != nil {
		return nil, duplicateRole(sent)
	}
	return s.create(sent, rules), nil
}

func (s *Service) create(sent Role, rules []Rule) reply {
	sent.ID = s.newID()
	s.keep(func() { s.insert(sent, s.identify(sent.ID, rules)) })
	return sent.written()
}

func duplicateRole(r Role) *failure {
	return fail(statusInternal, "Entity already exists: Duplicate entry '%s-%s' for key 'roles.name'", r.Name, r.Type)
}

func (s *Service) updateRole(q request) (reply, *failure) {
	r, missing := s.roleParameter(q, "id")
	sent, bad := q.sentRole()
	if f := cmp.Or(missing, bad); f != nil {
		return nil, f
	}
	if r.Default && sent.Name+sent.Type+sent.Description != "" {
		return nil, fail(statusRefused, "Default roles cannot be updated (with the exception of making it private/public).")
	}
	if sent.Type != "" && r.accounts > 0 {
		return nil, fail(statusRefused, "Found accounts that have role in use, won't allow to change role type")
	}
	next := r.Role
	next.Name, next.Type = cmp.Or(sent.Name, r.Name), cmp.Or(sent.Type, r.Type)
	next.Description = cmp.Or(sent.Description, r.Description)
	if q.get("ispublic") != "" {
		next.Private = sent.Private
	}
	if other := s.find(next.Name, next.Type); other != nil && other != r {
		return nil, duplicateRole(next)
	}
	s.keep(func() {
		s.forgetName(r)
		r.Role = next
		s.indexName(r)
	})
	return next.written(), nil
}

func (s *Service) deleteRole(q request) (reply, *failure) {
	r, f := s.roleParameter(q, "id")
	switch {
	case f != nil:
		return nil, f
	case r.Default:
		return nil, fail(statusRefused, "Default roles cannot be deleted")
	case r.accounts > 0:
		return nil, fail(statusRefused, "Found accounts that have role in use, won't allow to delete role")
	}
	s.keep(func() { s.remove(r) })
	return s.success(true), nil
}

func (s *Service) importRole(q request) (reply, *failure) {
	sent, badRole := q.sentRole()
	rules, badRules := q.sentRules()
	if f := cmp.Or(badRole, badRules); f != nil {
		return nil, f
	}
	if !q.flag("forced") && len(s.byName[strings.ToLower(sent.Name)]) > 0 {
		return nil, fail(statusInternal, "Role already exists")
	}
	r := s.find(sent.Name, sent.Type)
	if r == nil {
		return s.create(sent, rules), nil
	}
	if r.Default {
		return nil, fail(statusInternal, "Failed to import role: %s, default role cannot be overridden", sent.Name)
	}
	// What the request leaves out is reset, so a private role turns public.
	next := r.Role
	next.Description, next.Private = sent.Description, sent.Private
	s.keep(func() {
		r.Role = next
		r.setRules(s.identify(r.ID, rules))
	})
	return next.written(), nil
}
