// Package cloudstack simulates the account roles of an Apache CloudStack
// management server: signed requests, ordered rules and the access check.
//
// The Go methods stand for an outside editor and an all-seeing observer. They
// skip the API's checks, are safe to call from hooks, and panic on a role or an
// account that does not exist.
package cloudstack

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

// The role types.
const (
	Admin         = "Admin"
	ResourceAdmin = "ResourceAdmin"
	DomainAdmin   = "DomainAdmin"
	User          = "User"
)

var roleTypes = []string{Admin, ResourceAdmin, DomainAdmin, User}

// A Role is identified by its name and type together, ignoring case.
type Role struct {
	ID, Name, Type, Description string
	Default, Private, Disabled  bool
}

// A Rule is one line of a role's list. Permission is "allow" or "deny".
type Rule struct{ ID, Pattern, Permission, Description string }

// Allow returns a rule that allows what pattern matches.
func Allow(pattern string) Rule { return Rule{Pattern: pattern, Permission: "allow"} }

// Deny returns a rule that denies what pattern matches.
func Deny(pattern string) Rule { return Rule{Pattern: pattern, Permission: "deny"} }

// Because returns the rule with a description.
func (r Rule) Because(description string) Rule {
	r.Description = description
	return r
}

// Quirks are the ways in which servers differ. The zero value is a recent
// server with default settings and the lower cap on form keys.
type Quirks struct {
	DropWrites      bool // acknowledge writes but do not keep them
	RequirePOST     bool // refuse writes by GET, and an expiry that is absent or over 15 minutes away
	NoListAPIs      bool // listApis is an unknown command
	DynamicRolesOff bool // writes give 531
	ShowAllRoles    bool // listRoles does not hide roles that allow more than the caller's
	SubstringNames  bool // the name filter of listRoles matches substrings
	StringSuccess   bool // "success" is a string
	BracketedWait   bool // a 429 gives its wait as "[N] ms"
	ExtraCount      int  // added to the count of listRoles
	MaxFormKeys     int  // 1000 if zero
	PageSize        int  // default and largest page, 500 if zero
}

type role struct {
	Role
	// Lists share memory with the history, so their elements never change.
	rules    []Rule
	history  [][]Rule
	accounts int
}

// A Service is one management server. It implements sim.Service.
type Service struct {
	now func() time.Time

	mu        sync.Mutex
	quirks    Quirks
	serial    int
	roles     []*role // oldest first; Root Admin leads
	byID      map[string]*role
	byName    map[string][]*role // by lower-cased name
	ruleRole  map[string]string  // the role of every rule ID ever given out
	accounts  []*account
	byAccount map[string]*account
	byKey     map[string]*account
	apis      map[string][]string // the role types that may call each API by default
}

// New returns a server with the eight default roles and the account "admin",
// which holds Root Admin.
func New() *Service {
	s := &Service{
		now:       time.Now,
		byID:      map[string]*role{},
		byName:    map[string][]*role{},
		ruleRole:  map[string]string{},
		byAccount: map[string]*account{},
		byKey:     map[string]*account{},
		apis:      builtInAPIs(),
	}
	s.addDefaultRoles()
	s.addAccount("admin", s.roles[0], "Demo-Key_1", "Demo-Secret_2")
	return s
}

// SetQuirks replaces the quirks.
func (s *Service) SetQuirks(q Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = q
}

// AddRole adds a role and returns the ID that it was given.
func (s *Service) AddRole(r Role, rules ...Rule) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.ID = s.newID()
	s.insert(r, s.identify(r.ID, rules))
	return r.ID
}

// SetRules replaces a role's list. A rule keeps its ID if it has one, so an
// edited result of Rules makes an outside flip, reorder, append or delete.
func (s *Service) SetRules(roleID string, rules ...Rule) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mustRole(roleID).setRules(s.identify(roleID, rules))
}

// DropRole deletes a role that no account holds.
func (s *Service) DropRole(roleID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.mustRole(roleID)
	if r.accounts > 0 {
		panic("cloudstack: an account holds the role " + r.Name)
	}
	s.remove(r)
}

// FindRole looks a role up by name and type.
func (s *Service) FindRole(name, roleType string) (Role, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.find(name, roleType); r != nil {
		return r.Role, true
	}
	return Role{}, false
}

// Roles lists all roles, oldest first.
func (s *Service) Roles() []Role {
	s.mu.Lock()
	defer s.mu.Unlock()
	return convert(s.roles, func(r *role) Role { return r.Role })
}

// Rules returns a role's list in evaluation order.
func (s *Service) Rules(roleID string) []Rule {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mustRole(roleID).rules)
}

// History returns a role's first list, then its list after each change.
func (s *Service) History(roleID string) [][]Rule {
	s.mu.Lock()
	defer s.mu.Unlock()
	return convert(s.mustRole(roleID).history, slices.Clone[[]Rule])
}

func (s *Service) mustRole(id string) *role {
	r := s.byID[id]
	if r == nil {
		panic("cloudstack: no role has the ID " + id)
	}
	return r
}

func (s *Service) find(name, roleType string) *role {
	for _, r := range s.byName[strings.ToLower(name)] {
		if strings.EqualFold(r.Type, roleType) {
			return r
		}
	}
	return nil
}

// newID gives the same IDs in every run.
func (s *Service) newID() string {
	s.serial++
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(strconv.Itoa(s.serial))).String()
}

// identify copies rules, giving an ID to each that has none.
func (s *Service) identify(roleID string, rules []Rule) []Rule {
	return convert(rules, func(rule Rule) Rule {
		if rule.ID == "" {
			rule.ID = s.newID()
		}
		s.ruleRole[rule.ID] = roleID
		return rule
	})
}

func (s *Service) insert(fields Role, rules []Rule) {
	r := &role{Role: fields}
	r.setRules(rules)
	s.roles = append(s.roles, r)
	s.byID[r.ID] = r
	s.indexName(r)
}

func (s *Service) remove(r *role) {
	s.roles = without(s.roles, r)
	delete(s.byID, r.ID)
	s.forgetName(r)
}

func (s *Service) indexName(r *role) {
	name := strings.ToLower(r.Name)
	s.byName[name] = append(s.byName[name], r)
}

func (s *Service) forgetName(r *role) {
	name := strings.ToLower(r.Name)
	s.byName[name] = without(s.byName[name], r)
}

func (r *role) setRules(rules []Rule) {
	r.rules = rules
	r.history = append(r.history, rules)
}

// keep makes a change that the API has accepted.
func (s *Service) keep(change func()) {
	if !s.quirks.DropWrites {
		change()
	}
}

func without(roles []*role, gone *role) []*role {
	return slices.DeleteFunc(roles, func(r *role) bool { return r == gone })
}

func filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func convert[From, To any](items []From, f func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
