package login

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

// A Directory tells who is in which group, as far as the workspace shows it.
// It implements acl.Explainer.
type Directory struct {
	Client *Client
	// Spell gives a principal's spelling in the backend's lists.
	Spell func(Principal) string
	// Everyone is the group that holds all users and service principals.
	Everyone string
	// AccountLevel leaves out the workspace-local groups, which Unity Catalog
	// does not know.
	AccountLevel bool

	listings wire.Memo[scimQuery, []scimResource]
	groups   wire.Memo[struct{}, groupIndex]
	people   wire.Memo[struct{}, map[string]person]
	names    wire.Memo[Type, map[string]string]
	labels   wire.Memo[struct{}, map[string]string]
}

type groupIndex struct {
	byName map[string]scimResource
	// names holds the groups, and parents their groups, by a member's id.
	names   map[string]string
	parents map[string][]string
}

// A person is a user or a service principal.
type person struct{ name, label string }

var errMembersHidden = acl.Classify(acl.ErrDenied, errors.New("the workspace shows them only to its admins"))

func (d *Directory) groupIndex(ctx context.Context) (groupIndex, error) {
	return d.groups.Get(struct{}{}, func() (groupIndex, error) {
		groups, err := d.list(ctx, scimQuery{of: Group, members: true})
		index := groupIndex{map[string]scimResource{}, map[string]string{}, map[string][]string{}}
		// A caller that may not see members gets the groups without, and admins is never empty.
		shown := false
		for _, g := range groups {
			shown = shown || len(g.Members) > 0
			if d.AccountLevel && g.Meta.ResourceType == "WorkspaceGroup" {
				continue
			}
			name := d.Spell(Principal{Group, g.DisplayName})
			index.byName[name], index.names[g.ID] = g, name
			for _, member := range g.Members {
				index.parents[member.Value] = append(index.parents[member.Value], name)
			}
		}
		if err == nil && !shown {
			err = errMembersHidden
		}
		return index, err
	})
}

// everybody lists the users and service principals by id.
func (d *Directory) everybody(ctx context.Context) (map[string]person, error) {
	return d.people.Get(struct{}{}, func() (map[string]person, error) {
		people := map[string]person{}
		for _, t := range []Type{User, ServicePrincipal} {
			listed, err := d.list(ctx, scimQuery{of: t})
			if err != nil {
				return nil, err
			}
			for _, r := range listed {
				people[r.ID] = person{d.Spell(Principal{t, r.name(t)}), r.label(t)}
			}
		}
		return people, nil
	})
}

// idOf is empty for a principal that the workspace does not list. It spares a
// plan the listing of every user.
func (d *Directory) idOf(ctx context.Context, index groupIndex, principal string) (string, error) {
	if g, ok := index.byName[principal]; ok {
		return g.ID, nil
	}
	p := Parse(principal)
	if p.Type == Group {
		// Unity Catalog drops the type of a user whose name has no @.
		if !d.AccountLevel {
			return "", nil
		}
		p.Type = User
	}
	found, err := d.list(ctx, scimQuery{of: p.Type, name: p.Name})
	if i := slices.IndexFunc(found, func(r scimResource) bool { return strings.EqualFold(r.name(p.Type), p.Name) }); i >= 0 {
		return found[i].ID, nil
	}
	return "", err
}

// hidden turns a refusal into something unseen.
func hidden(err error) (acl.Sighting, error) {
	if errors.Is(err, acl.ErrTransient) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return acl.Sighting{}, fmt.Errorf("listing the members of groups: %w", err)
	}
	return unseen("the members of any group: %v", err), nil
}

func unseen(format string, args ...any) acl.Sighting {
	return acl.Sighting{Unseen: []string{fmt.Sprintf(format, args...)}}
}

// Identify also takes a service principal's display name.
func (d *Directory) Identify(ctx context.Context, text string) (acl.Sighting, bool, error) {
	name := d.Spell(Parse(text))
	s := acl.Sighting{Principals: []string{name}}
	index, err := d.groupIndex(ctx)
	if err != nil {
		_, err = hidden(err)
		return s, true, err
	}
	people, err := d.everybody(ctx)
	if err != nil {
		_, err = hidden(err)
		return s, true, err
	}
	_, exists := index.byName[name]
	var nicknamed []string
	for _, p := range people {
		exists = exists || p.name == name
		if strings.TrimSuffix(p.label, ", "+deactivated) == strings.TrimPrefix(text, "sp:") && Parse(p.name).Type == ServicePrincipal {
			nicknamed = append(nicknamed, p.name)
		}
	}
	if !exists && len(nicknamed) > 0 {
		return acl.Sighting{Principals: nicknamed}, true, nil
	}
	return s, exists || name == d.Everyone, nil
}

// Groups inverts the groups' member lists.
func (d *Directory) Groups(ctx context.Context, principal string) (acl.Sighting, error) {
	if principal == d.Everyone && d.AccountLevel {
		return acl.Sighting{}, nil
	}
	index, err := d.groupIndex(ctx)
	if err != nil {
		return hidden(err)
	}
	id, err := d.idOf(ctx, index, principal)
	switch {
	case err != nil:
		return hidden(err)
	case id == "" && principal != d.Everyone:
		return unseen("the groups of %s, which the workspace does not list", principal), nil
	}
	return acl.Sighting{Principals: index.parents[id]}, nil
}

// Members gives none for a user or a service principal, but its label.
func (d *Directory) Members(ctx context.Context, principal string) (acl.Sighting, error) {
	index, err := d.groupIndex(ctx)
	group, listed := index.byName[principal]
	if !listed && Parse(principal).Type != Group {
		return d.labelled(ctx, principal), nil
	}
	if err != nil && principal != d.Everyone {
		return hidden(err)
	}
	people, err := d.everybody(ctx)
	if err != nil {
		return hidden(err)
	}
	var s acl.Sighting
	switch {
	case principal == d.Everyone:
		for _, p := range people {
			s.Principals = append(s.Principals, p.name)
		}
		if d.AccountLevel {
			s.Unseen = []string{"the members of " + principal + " that are not in this workspace"}
		}
		return s, nil
	case !listed:
		return unseen("the members of %s, a group that the workspace does not list", principal), nil
	}
	for _, member := range group.Members {
		if name := index.names[member.Value] + people[member.Value].name; name != "" {
			s.Principals = append(s.Principals, name)
		} else {
			s.Unseen = append(s.Unseen, fmt.Sprintf("who %q in %s is: the workspace does not list it", member.Display, principal))
		}
	}
	return s, nil
}

// labelled gives nothing if the listing fails, since a label changes no answer.
func (d *Directory) labelled(ctx context.Context, principal string) acl.Sighting {
	labels, _ := d.labels.Get(struct{}{}, func() (map[string]string, error) {
		people, err := d.everybody(ctx)
		labels := map[string]string{}
		for _, p := range people {
			labels[p.name] = p.label
		}
		return labels, err
	})
	if labels[principal] == "" {
		return acl.Sighting{}
	}
	return acl.Sighting{Labels: map[string]string{principal: labels[principal]}}
}
