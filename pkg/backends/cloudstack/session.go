package cloudstack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

// The commands without which a caller cannot mend its own role.
var (
	planCommands  = []string{"listRoles", "listRolePermissions"}
	applyCommands = []string{"createRolePermission", "updateRolePermission", "deleteRolePermission"}
)

func denied(cause error) error {
	return acl.Classify(acl.ErrDenied, fmt.Errorf("%w; to plan, the caller needs a role of type Admin that allows %s, and to apply also %s, with createRole for a new role",
		cause, strings.Join(planCommands, " and "), strings.Join(applyCommands, ", ")))
}

type backend struct {
	*client
	// caller is zero if the server would not say.
	caller        user
	allowUnproven bool

	listing wire.Memo[struct{}, directory]
	apis    wire.Memo[struct{}, []string]
}

// A user leaves out the secret key that the reply may hold.
type user struct {
	APIKey   string `json:"apikey"`
	RoleID   string `json:"roleid"`
	RoleName string `json:"rolename"`
	RoleType string `json:"roletype"`
}

func open(ctx context.Context, c acl.Config) (acl.Backend, error) {
	login, err := findCredentials(c)
	if err != nil {
		return nil, err
	}
	host, err := wire.ParseHost(login.url)
	if err != nil {
		return nil, err
	}
	// The address of the UI is the one that people have at hand.
	if host.Path == "" || host.Path == "/client" {
		host.Path = "/client/api"
	}
	if err := wire.CheckPin(c.Pin, host); err != nil {
		return nil, err
	}
	login.url = host.String()
	b := &backend{client: &client{login, wire.NewTransport(c)}, allowUnproven: c.AllowUnproven}
	if b.caller, err = b.identify(ctx); err != nil {
		return nil, err
	}
	if b.caller.RoleName != "" && b.caller.RoleType != "" {
		return b, nil
	}
	// Bad credentials, a wrong URL and an unknown command look alike, but listRoles
	// is always known. It also tells what the caller's own record left out.
	d, err := b.roles(ctx)
	if err != nil {
		return nil, err
	}
	if own, ok := d.byID[b.caller.RoleID]; ok {
		b.caller.RoleName, b.caller.RoleType = own.Name, own.Type
	}
	return b, nil
}

// declined reports whether the server refused, and would again.
func declined(err error) bool {
	return refusalIn(err).status != 0 && !errors.Is(err, acl.ErrTransient)
}

func (b *backend) identify(ctx context.Context) (user, error) {
	// No role type may call getUser by default.
	own, err := query[struct{ User user }](ctx, b.client, "getUser", url.Values{"userapikey": {b.key}})
	if own.User.RoleID != "" || (err != nil && !declined(err)) {
		return own.User, err
	}
	account, err := query[struct{ User []user }](ctx, b.client, "listUsers", url.Values{"pagesize": {"-1"}})
	if err != nil && !declined(err) {
		return user{}, err
	}
	users := account.User
	if i := slices.IndexFunc(users, func(u user) bool { return u.APIKey == b.key }); i >= 0 {
		return users[i], nil
	}
	// Where keys are not shown, the caller is still one of those listed.
	if len(users) > 0 && !slices.ContainsFunc(users, func(u user) bool { return u.APIKey != "" || u.RoleID != users[0].RoleID }) {
		return users[0], nil
	}
	return user{}, nil
}

func (b *backend) Session() acl.Session {
	s := acl.Session{Host: b.url, Service: b.url}
	if b.caller.RoleID != "" {
		s.Self = []string{kindName + ":" + b.caller.RoleName}
	}
	return s
}

// trustListing refuses to take a listing for complete when it may lack the
// private roles and those of type Admin.
func (b *backend) trustListing(d directory) error {
	admin := strings.EqualFold(b.caller.RoleType, adminType)
	if b.allowUnproven || admin || (b.caller.RoleType == "" && !d.hidesAdmins()) {
		return nil
	}
	return denied(errors.New("the caller's role is not of type Admin, so some roles may be hidden from it (--allow unproven-view trusts the listing)"))
}

func (b *backend) Needs(_ context.Context, p acl.Part, seen acl.Snapshot) ([]acl.Need, error) {
	if p.ID != b.caller.RoleID {
		return nil, nil
	}
	var needs []acl.Need
	for _, command := range slices.Concat(planCommands, applyCommands) {
		first := slices.IndexFunc(seen.Direct, func(e acl.Entry) bool {
			return acl.Glob(strings.ToLower(e.Subject), strings.ToLower(command))
		})
		needs = append(needs, acl.Need{What: "the command " + command, Any: []acl.Hold{{
			Kind: kindName, ID: p.ID, List: listKey,
			Entry: acl.Entry{Subject: command, Value: acl.Allow},
			// Type Admin may call these when no rule matches.
			Live: first < 0 || seen.Direct[first].Value == acl.Allow,
		}}})
	}
	return needs, nil
}

// Calls lists the APIs that the caller itself may call.
func (b *backend) Calls(ctx context.Context) ([]string, error) {
	return b.apis.Get(struct{}{}, func() ([]string, error) {
		reply, err := query[struct{ API []struct{ Name string } }](ctx, b.client, "listApis", nil)
		if err != nil {
			// Plans are right without the list, and it is large enough to time out.
			return nil, ctx.Err()
		}
		var names []string
		for _, api := range reply.API {
			names = append(names, api.Name)
		}
		slices.Sort(names)
		return slices.Compact(names), nil
	})
}
