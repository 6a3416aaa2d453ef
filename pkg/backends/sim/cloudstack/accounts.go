package cloudstack

import "strings"

const (
	apiPath      = "/client/api"
	rootDomainID = "5d1c7a40-93be-4f62-8a07-c2e6b1f08d35"
)

// An account has one user of the same name, and lives in the ROOT domain.
type account struct {
	id, userID, name, key, secret string
	role                          *role
}

// AddAccount adds an account that holds a role, with one user of the same name
// and keys of its own. If the account exists, it moves to that role.
func (s *Service) AddAccount(name, roleID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.mustRole(roleID)
	if a := s.byAccount[name]; a != nil {
		a.role.accounts--
		r.accounts++
		a.role = r
		return
	}
	s.addAccount(name, r, "Demo-Key_"+s.newID(), "Demo-Secret_"+s.newID())
}

// Env returns the variables that sign in as "admin" to the server at url.
func (s *Service) Env(url string) map[string]string { return s.EnvFor(url, "admin") }

// EnvFor returns the variables that sign in as an account to the server at url.
func (s *Service) EnvFor(url, accountName string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.mustAccount(accountName)
	return map[string]string{
		"CLOUDSTACK_API_URL":    url + apiPath,
		"CLOUDSTACK_API_KEY":    a.key,
		"CLOUDSTACK_SECRET_KEY": a.secret,
	}
}

func (s *Service) addAccount(name string, r *role, key, secret string) {
	a := &account{id: s.newID(), userID: s.newID(), name: name, key: key, secret: secret, role: r}
	r.accounts++
	s.accounts = append(s.accounts, a)
	s.byAccount[name], s.byKey[key] = a, a
}

func (s *Service) mustAccount(name string) *account {
	a := s.byAccount[name]
	if a == nil {
		panic("cloudstack: no account is named " + name)
	}
	return a
}

var accountTypes = map[string]int{User: 0, Admin: 1, DomainAdmin: 2, ResourceAdmin: 3}

// A standing is what the replies for users and for accounts share.
type standing struct {
	AccountType int    `json:"accounttype"`
	RoleID      string `json:"roleid"`
	RoleName    string `json:"rolename"`
	RoleType    string `json:"roletype"`
	Domain      string `json:"domain"`
	DomainID    string `json:"domainid"`
	State       string `json:"state"`
}

type userReply struct {
	ID        string `json:"id"`
	Username  string `json:"username"`
	Account   string `json:"account"`
	AccountID string `json:"accountid"`
	APIKey    string `json:"apikey"`
	SecretKey string `json:"secretkey,omitempty"`
	standing
}

type accountReply struct {
	ID    string      `json:"id"`
	Name  string      `json:"name"`
	Users []userReply `json:"user"`
	standing
}

func (a *account) standing() standing {
	return standing{accountTypes[a.role.Type], a.role.ID, a.role.Name, a.role.Type, "ROOT", rootDomainID, "enabled"}
}

func (a *account) userReply() userReply {
	return userReply{ID: a.userID, Username: a.name, Account: a.name, AccountID: a.id, APIKey: a.key, standing: a.standing()}
}

func (a *account) reply() accountReply {
	return accountReply{a.id, a.name, []userReply{a.userReply()}, a.standing()}
}

func (s *Service) getUser(q request) (reply, *failure) {
	a := s.byKey[q.get("userapikey")]
	if a == nil {
		return nil, fail(statusBadParameter, "User with specified API key does not exist")
	}
	user := a.userReply()
	user.SecretKey = a.secret
	return reply{"user": user}, nil
}

func (s *Service) listUsers(q request) (reply, *failure) {
	found := s.accountsFor(q, "username")
	shown, f := page(q, found, s.quirks)
	return listing("user", len(found), convert(shown, (*account).userReply)), f
}

func (s *Service) listAccounts(q request) (reply, *failure) {
	found := s.accountsFor(q, "name")
	shown, f := page(q, found, s.quirks)
	return listing("account", len(found), convert(shown, (*account).reply)), f
}

// accountsFor gives only the caller's own account, unless an administrator
// sends listall=true.
func (s *Service) accountsFor(q request, nameParameter string) []*account {
	found := []*account{q.caller}
	if q.flag("listall") && q.caller.role.Type != User {
		found = s.accounts
	}
	if name := q.get(nameParameter); name != "" {
		return filter(found, func(a *account) bool { return strings.EqualFold(a.name, name) })
	}
	return found
}
