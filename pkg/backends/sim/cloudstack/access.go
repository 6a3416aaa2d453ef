package cloudstack

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Outcome gives the verdict of the first rule that matches api: "allow" or
// "deny". With no match it gives "default", and the role's type decides.
func Outcome(rules []Rule, api string) string {
	api = strings.ToLower(api)
	for _, rule := range rules {
		if matched, _ := path.Match(strings.ToLower(rule.Pattern), api); matched {
			return rule.Permission
		}
	}
	return "default"
}

// Can reports whether an account may call api.
func (s *Service) Can(accountName, api string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.allows(s.mustAccount(accountName).role, api)
}

// RoleCan reports whether the holders of a role may call api.
func (s *Service) RoleCan(roleID, api string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.allows(s.mustRole(roleID), api)
}

// AddAPI puts an API in the catalogue, or changes one, naming the role types
// that may call it when no rule matches.
func (s *Service) AddAPI(name string, defaultTypes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.apis[name] = slices.Clone(defaultTypes)
}

// APIs lists the catalogue in order of name.
func (s *Service) APIs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.apiNames()
}

func (s *Service) apiNames() []string { return slices.Sorted(maps.Keys(s.apis)) }

func (s *Service) allows(r *role, api string) bool {
	// Root Admin skips evaluation; other roles of type Admin do not.
	if r == s.roles[0] {
		return true
	}
	if outcome := Outcome(r.rules, api); outcome != "default" {
		return outcome == "allow"
	}
	return slices.Contains(s.apis[api], r.Type)
}

// visible drops the roles that allow an API which the viewer's rules do not
// explicitly allow.
func (s *Service) visible(roles []*role, viewer *role) []*role {
	if s.quirks.ShowAllRoles {
		return roles
	}
	lacking := filter(s.apiNames(), func(api string) bool { return Outcome(viewer.rules, api) != "allow" })
	return filter(roles, func(r *role) bool {
		return !slices.ContainsFunc(lacking, func(api string) bool { return Outcome(r.rules, api) == "allow" })
	})
}
