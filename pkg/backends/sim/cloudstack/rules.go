package cloudstack

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var ruleGrammar = regexp.MustCompile(`^[a-zA-Z0-9*]+$`)

type ruleReply struct {
	ID          string `json:"id"`
	RoleID      string `json:"roleid"`
	RoleName    string `json:"rolename"`
	Rule        string `json:"rule"`
	Permission  string `json:"permission"`
	Description string `json:"description,omitempty"`
}

func (rule Rule) reply(r *role) ruleReply {
	return ruleReply{rule.ID, r.ID, r.Name, rule.Pattern, rule.Permission, rule.Description}
}

func (q request) permission(name string) (string, *failure) {
	permission := strings.ToLower(q.get(name))
	if permission != "allow" && permission != "deny" {
		return "", fail(statusBadParameter, "Values for permission parameter should be: allow or deny")
	}
	return permission, nil
}

// sentRule reads the rule whose parameters start with prefix.
func (q request) sentRule(prefix string) (Rule, *failure) {
	if f := q.require(prefix+"rule", prefix+"permission"); f != nil {
		return Rule{}, f
	}
	pattern := q.get(prefix + "rule")
	if !ruleGrammar.MatchString(pattern) {
		return Rule{}, fail(statusBadParameter, "Only API names and wildcards are allowed, invalid rule provided: %s", pattern)
	}
	permission, f := q.permission(prefix + "permission")
	rule := Rule{Pattern: pattern, Permission: permission, Description: q.get(prefix + "description")}
	return rule, cmp.Or(f, q.storable(prefix+"rule", prefix+"description"))
}

// sentRules reads the list of an import: at least one rule, numbered from 0
// without gaps.
func (q request) sentRules() ([]Rule, *failure) {
	numbers := map[string]bool{}
	for name := range q.params {
		if number, _, _ := strings.Cut(name, "]"); strings.HasPrefix(number, "rules[") {
			numbers[number] = true
		}
	}
	var rules []Rule
	seen := map[string]bool{}
	for i := range max(len(numbers), 1) {
		rule, f := q.sentRule("rules[" + strconv.Itoa(i) + "].")
		if f != nil {
			return nil, f
		}
		text := strings.ToLower(rule.Pattern)
		if seen[text] {
			return nil, fail(statusInternal, "Entity already exists: Duplicate entry '%s' for key 'role_permissions.role_id'", rule.Pattern)
		}
		seen[text] = true
		rules = append(rules, rule)
	}
	return rules, nil
}

// listRules interleaves all roles' rules by position if no role is named.
func (s *Service) listRules(q request) (reply, *failure) {
	roles := s.roles
	if q.get("roleid") != "" {
		r, f := s.roleParameter(q, "roleid")
		if f != nil {
			return nil, f
		}
		roles = []*role{r}
	}
	var rules []ruleReply
	for position := 0; len(roles) > 0; position++ {
		roles = filter(roles, func(r *role) bool { return position < len(r.rules) })
		for _, r := range roles {
			rules = append(rules, r.rules[position].reply(r))
		}
	}
	return listing("rolepermission", len(rules), rules), nil
}

func (r *role) checkEditable() *failure {
	if r.Default {
		return fail(statusRefused, "Role permissions cannot be changed for default roles")
	}
	return nil
}

func (s *Service) createRule(q request) (reply, *failure) {
	r, missing := s.roleParameter(q, "roleid")
	rule, bad := q.sentRule("")
	if f := cmp.Or(missing, bad); f != nil {
		return nil, f
	}
	if f := r.checkEditable(); f != nil {
		return nil, f
	}
	if slices.ContainsFunc(r.rules, func(old Rule) bool { return strings.EqualFold(old.Pattern, rule.Pattern) }) {
		return nil, fail(statusRefused, "Rule already exists for the role: %s", r.Name)
	}
	rule = s.identify(r.ID, []Rule{rule})[0]
	s.keep(func() { r.setRules(append(r.rules, rule)) })
	return reply{"rolepermission": rule.reply(r)}, nil
}

// locate finds the role and the position of the rule that a parameter names.
func (s *Service) locate(name, id string) (*role, int, *failure) {
	if r := s.byID[s.ruleRole[id]]; r != nil {
		if i := slices.IndexFunc(r.rules, func(rule Rule) bool { return rule.ID == id }); i >= 0 {
			return r, i, nil
		}
	}
	return nil, 0, unknownID(name, id)
}

func (s *Service) updateRule(q request) (reply, *failure) {
	r, f := s.roleParameter(q, "roleid")
	if f != nil {
		return nil, f
	}
	if q.has("ruleorder") && (q.has("ruleid") || q.has("permission")) {
		return nil, fail(statusBadParameter, "Parameters permission and ruleid must be mutually exclusive with ruleorder")
	}
	if f := r.checkEditable(); f != nil {
		return nil, f
	}
	switch {
	case q.get("ruleorder") != "":
		return s.reorder(r, strings.Split(q.get("ruleorder"), ","))
	case q.get("ruleid") != "" && q.get("permission") != "":
		return s.flip(r, q)
	}
	return s.success(false), nil
}

func (s *Service) reorder(r *role, ids []string) (reply, *failure) {
	unplaced := make(map[string]Rule, len(r.rules))
	for _, rule := range r.rules {
		unplaced[rule.ID] = rule
	}
	var next []Rule
	for _, id := range ids {
		if rule, ok := unplaced[id]; ok {
			next = append(next, rule)
			delete(unplaced, id)
		} else if _, _, f := s.locate("ruleorder", id); f != nil {
			return nil, f
		}
	}
	if len(unplaced) > 0 || len(next) != len(ids) {
		return nil, fail(statusInternal, "Failed to update role permissions: the list has changed while you were making updates. Please try again.")
	}
	s.keep(func() { r.setRules(next) })
	return s.success(true), nil
}

func (s *Service) flip(r *role, q request) (reply, *failure) {
	owner, i, missing := s.locate("ruleid", q.get("ruleid"))
	permission, bad := q.permission("permission")
	if f := cmp.Or(missing, bad); f != nil {
		return nil, f
	}
	if owner != r {
		return s.success(false), nil
	}
	next := slices.Clone(r.rules)
	next[i].Permission = permission
	s.keep(func() { r.setRules(next) })
	return s.success(true), nil
}

func (s *Service) deleteRule(q request) (reply, *failure) {
	r, i, f := s.locate("id", q.get("id"))
	if f != nil {
		return nil, f
	}
	if f := r.checkEditable(); f != nil {
		return nil, f
	}
	s.keep(func() { r.setRules(slices.Concat(r.rules[:i], r.rules[i+1:])) })
	return s.success(true), nil
}
