package databricks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The principals that every Host starts with.
const (
	// Admin is the application id of the default caller, a member of Admins.
	Admin = "0a11c0de-0000-4000-8000-000000000001"
	// Admins is the workspace-local group of workspace admins.
	Admins = "admins"
	// Users is the workspace-local group that holds everyone.
	Users = "users"
	// AccountUsers is the account group that holds everyone. The workspace
	// does not know it, so SCIM never shows it.
	AccountUsers = "account users"
)

// A Kind is a kind of principal.
type Kind int

// The kinds.
const (
	User Kind = iota
	Group
	ServicePrincipal
)

// A Principal is a user, a group or a service principal.
type Principal struct {
	// ID is never reused, so a re-created principal has a new one.
	ID   string
	Kind Kind
	// Name is the lower-case email, the group's name or the application id.
	Name        string
	DisplayName string
	// Local marks a workspace-local group, which Unity Catalog does not know.
	Local bool
}

// An Identity is a principal with all of its groups, nested ones too.
type Identity struct {
	Principal
	// IDs holds the principal's own id and those of its groups.
	IDs map[string]bool
	// Admin says whether it is a workspace admin.
	Admin bool
}

type account struct {
	Principal
	groups, members []*account
	disabled        bool
}

// fold gives the stored form of a name: only emails ignore case.
func fold(name string) string {
	if strings.Contains(name, "@") {
		return strings.ToLower(name)
	}
	return name
}

// AddUser creates a user.
func (h *Host) AddUser(email string) Principal {
	return h.add(Principal{Kind: User, Name: fold(email), DisplayName: email}, nil)
}

// AddServicePrincipal creates a service principal.
func (h *Host) AddServicePrincipal(applicationID, displayName string) Principal {
	return h.add(Principal{Kind: ServicePrincipal, Name: applicationID, DisplayName: displayName}, nil)
}

// AddGroup creates an account group. Its members may be groups.
func (h *Host) AddGroup(name string, members ...string) Principal {
	return h.add(Principal{Kind: Group, Name: name, DisplayName: name}, members)
}

// AddLocalGroup creates a workspace-local group.
func (h *Host) AddLocalGroup(name string, members ...string) Principal {
	return h.add(Principal{Kind: Group, Name: name, DisplayName: name, Local: true}, members)
}

// add keeps a principal that already has the name, so that fixtures can overlap.
func (h *Host) add(p Principal, members []string) Principal {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.byName[fold(p.Name)]
	if a == nil {
		p.ID = strconv.Itoa(1000001 + len(h.created))
		a = &account{Principal: p}
		h.created = append(h.created, a)
		h.byID[p.ID], h.byName[fold(p.Name)] = a, a
		if p.Kind != Group {
			h.byToken[a.token()] = a
			join(h.byName[Users], a)
			join(h.byName[AccountUsers], a)
		}
	}
	for _, member := range members {
		join(a, h.must(member))
	}
	return a.Principal
}

// AddMembers puts principals in a group.
func (h *Host) AddMembers(group string, members ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, member := range members {
		join(h.must(group), h.must(member))
	}
}

// RemoveMember takes a principal out of a group.
func (h *Host) RemoveMember(group, member string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	leave(h.must(group), h.must(member))
}

func join(group, member *account) {
	if !slices.Contains(member.groups, group) {
		member.groups = append(member.groups, group)
		group.members = append(group.members, member)
	}
}

func leave(group, member *account) {
	member.groups = slices.DeleteFunc(member.groups, func(a *account) bool { return a == group })
	group.members = slices.DeleteFunc(group.members, func(a *account) bool { return a == member })
}

// Delete removes a principal with its token and memberships.
func (h *Host) Delete(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.must(name)
	for _, group := range slices.Clone(a.groups) {
		leave(group, a)
	}
	for _, member := range slices.Clone(a.members) {
		leave(a, member)
	}
	delete(h.byID, a.ID)
	delete(h.byName, fold(name))
	delete(h.byToken, a.token())
}

// SetActive disables or re-enables a principal and with it its token.
func (h *Host) SetActive(name string, active bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.must(name).disabled = !active
}

// Token gives the dummy bearer token of a user or service principal.
func (h *Host) Token(name string) string {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.must(name).token()
}

func (a *account) token() string { return "dummy-token-" + a.ID }

// Lookup finds a principal by name. Emails match in any case, groups exactly.
func (h *Host) Lookup(name string) (Principal, bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.byName[fold(name)].principal()
}

// ByID finds a principal that has not been deleted.
func (h *Host) ByID(id string) (Principal, bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.byID[id].principal()
}

func (a *account) principal() (Principal, bool) {
	if a == nil {
		return Principal{}, false
	}
	return a.Principal, true
}

// Principals lists all principals in order of creation.
func (h *Host) Principals() []Principal {
	h.mu.RLock()
	defer h.mu.RUnlock()
	var all []Principal
	for _, a := range h.created {
		if h.byID[a.ID] != nil {
			all = append(all, a.Principal)
		}
	}
	return all
}

// Identity resolves a principal's groups. An unknown name belongs to nothing.
func (h *Host) Identity(name string) Identity {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if a := h.byName[fold(name)]; a != nil {
		return h.identity(a)
	}
	return Identity{}
}

func (h *Host) identity(a *account) Identity {
	who := Identity{Principal: a.Principal, IDs: map[string]bool{}}
	for queue := []*account{a}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !who.IDs[next.ID] {
			who.IDs[next.ID] = true
			who.Admin = who.Admin || next.Name == Admins
			queue = append(queue, next.groups...)
		}
	}
	return who
}

func (h *Host) must(name string) *account {
	a := h.byName[fold(name)]
	if a == nil {
		panic(fmt.Sprintf("no principal is named %q", name))
	}
	return a
}
