package cloudstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

type role struct {
	ID, Name, Type, Description string
	IsDefault                   bool
	// IsPublic is nil on servers that have no private roles.
	IsPublic *bool
}

type roleList struct{ Role []role }

func (l roleList) whole() bool {
	return !slices.ContainsFunc(l.Role, func(r role) bool { return r.ID == "" || r.Name == "" })
}

// A directory is one listing of roles, in order of name and type.
type directory struct {
	all    []role
	byID   map[string]role
	byName map[string][]role
}

func (d directory) named(name, roleType string) []role {
	return slices.DeleteFunc(slices.Clone(d.byName[strings.ToLower(name)]), func(r role) bool {
		return roleType != "" && r.Type != roleType
	})
}

func (d directory) object(r role) acl.Object {
	return acl.Object{
		Ref: acl.Ref{Backend: backendName, Kind: kindName, Name: r.Name},
		ID:  r.ID, Type: r.Type,
		SharedName: slices.ContainsFunc(d.byName[strings.ToLower(r.Name)], func(o role) bool { return o.ID != r.ID }),
	}
}

// custom gives the roles that pass, without the default ones.
func (d directory) custom(pass func(role) bool) []acl.Object {
	var objects []acl.Object
	for _, r := range d.all {
		if !r.IsDefault && pass(r) {
			objects = append(objects, d.object(r))
		}
	}
	return objects
}

// hidesAdmins reports whether the default roles show without those of type
// Admin, as they do to a caller of any other type.
func (d directory) hidesAdmins() bool {
	return slices.ContainsFunc(d.all, func(r role) bool { return r.IsDefault }) &&
		!slices.ContainsFunc(d.all, func(r role) bool { return r.Type == adminType })
}

// roles is the listing that a run shares.
func (b *backend) roles(ctx context.Context) (directory, error) {
	return b.listing.Get(struct{}{}, func() (directory, error) { return b.listRoles(ctx, "") })
}

// listRoles asks afresh for the roles of one type, or of each. Any other search
// hides the roles that allow more than the caller's own.
func (b *backend) listRoles(ctx context.Context, only string) (directory, error) {
	types := roleTypes
	if only != "" {
		types = []string{only}
	}
	lists := make([]roleList, len(types))
	var group errgroup.Group
	for i, roleType := range types {
		group.Go(func() (err error) {
			lists[i], err = query[roleList](ctx, b.client, "listRoles", url.Values{"type": {roleType}, "pagesize": {"-1"}})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return directory{}, err
	}
	d := directory{byID: map[string]role{}, byName: map[string][]role{}}
	for _, list := range lists {
		for _, r := range list.Role {
			if _, repeat := d.byID[r.ID]; !repeat {
				name := strings.ToLower(r.Name)
				d.all, d.byID[r.ID], d.byName[name] = append(d.all, r), r, append(d.byName[name], r)
			}
		}
	}
	slices.SortFunc(d.all, func(a, b role) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
	return d, nil
}

func (b *backend) Find(ctx context.Context, s acl.Selector) ([]acl.Object, error) {
	d, err := b.roles(ctx)
	if err != nil {
		return nil, err
	}
	if s.Wild() {
		if err := b.trustListing(d); err != nil {
			return nil, err
		}
		matches := s.Kind.Matcher(s.Name)
		return d.custom(func(r role) bool { return cmp.Or(s.Type, r.Type) == r.Type && matches(r.Name) }), nil
	}
	name := acl.Unescape(s.Name)
	switch found := d.named(name, s.Type); len(found) {
	case 0:
		if err := b.trustListing(d); err != nil {
			return nil, err
		}
		o := d.object(role{ID: "new:" + s.Type + ":" + strings.ToLower(name), Name: name, Type: s.Type})
		o.Missing = true
		return []acl.Object{o}, nil
	case 1:
		return []acl.Object{d.object(found[0])}, nil
	default:
		return nil, ambiguous(found)
	}
}

func ambiguous(twins []role) error {
	var choices []string
	for _, r := range twins {
		choices = append(choices, fmt.Sprintf("type: %s (id %s)", r.Type, r.ID))
	}
	return fmt.Errorf("%d roles are named %q; say which with %s", len(twins), twins[0].Name, strings.Join(choices, " or "))
}

func (b *backend) Inventory(ctx context.Context, under *acl.Object) ([]acl.Object, []string, error) {
	if under != nil {
		return nil, nil, nil
	}
	d, err := b.roles(ctx)
	if err := cmp.Or(err, b.trustListing(d)); err != nil {
		return nil, nil, err
	}
	return d.custom(func(role) bool { return true }), nil, nil
}

var errNoRole = acl.Classify(acl.ErrNotFound, errors.New("the role does not exist"))

// resolve gives the role's id. One that was missing may have been made since.
func (b *backend) resolve(ctx context.Context, o acl.Object) (string, error) {
	// Without an id, listRolePermissions answers with the rules of every role.
	if !o.Missing && o.ID != "" {
		return o.ID, nil
	}
	d, err := b.listRoles(ctx, o.Type)
	if err != nil {
		return "", err
	}
	switch found := d.named(o.Name, o.Type); len(found) {
	case 0:
		return "", errNoRole
	case 1:
		return found[0].ID, nil
	default:
		return "", ambiguous(found)
	}
}
