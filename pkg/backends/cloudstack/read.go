package cloudstack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

type rule struct{ ID, RoleID, Rule, Permission, Description string }

// A ruleList is in the order of evaluation, and never paged.
type ruleList struct {
	Count          int
	RolePermission []rule
}

func (l ruleList) whole() bool {
	return (l.Count == 0 || len(l.RolePermission) > 0) && !slices.ContainsFunc(l.RolePermission, func(r rule) bool {
		_, err := foldVerdict(r.Permission)
		return err != nil || r.ID == "" || r.RoleID == "" || r.Rule == ""
	})
}

// listRules groups rules by role. Those of several roles come interleaved.
func (b *backend) listRules(ctx context.Context, params url.Values) (map[string][]rule, error) {
	reply, err := query[ruleList](ctx, b.client, "listRolePermissions", params)
	byRole := map[string][]rule{}
	for _, r := range reply.RolePermission {
		byRole[r.RoleID] = append(byRole[r.RoleID], r)
	}
	return byRole, err
}

func (b *backend) Read(ctx context.Context, p acl.Part) (acl.Snapshot, error) {
	// The shared listing only tells the default roles, which never change.
	d, err := b.roles(ctx)
	if err != nil {
		return acl.Snapshot{}, err
	}
	id, err := b.resolve(ctx, p.Object)
	if err != nil {
		return acl.Snapshot{}, err
	}
	rules, err := b.listRules(ctx, url.Values{"roleid": {id}})
	if refusalIn(err).status == statusBadParameter {
		err = errNoRole
	}
	if err != nil {
		return acl.Snapshot{}, err
	}
	return b.snapshot(d.byID[id], rules[id])
}

func (b *backend) ReadMany(ctx context.Context, parts []acl.Part) (map[int]acl.Snapshot, error) {
	if len(parts) < 2 {
		return nil, nil // One role is not worth the rules of all.
	}
	d, err := b.roles(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := b.listRules(ctx, nil)
	if declined(err) && !errors.Is(err, acl.ErrDenied) {
		return nil, nil // The server may still answer for each role.
	}
	if err != nil {
		return nil, err
	}
	// A role without rules looks the same as one deleted since the listing.
	if slices.ContainsFunc(parts, func(p acl.Part) bool { return !p.Missing && len(rules[p.ID]) == 0 }) {
		if d, err = b.listRoles(ctx, ""); err != nil {
			return nil, err
		}
	}
	snapshots := make(map[int]acl.Snapshot, len(parts))
	for i, p := range parts {
		if r, listed := d.byID[p.ID]; listed {
			// Read reports a role that is left out for its error.
			if s, err := b.snapshot(r, rules[p.ID]); err == nil {
				snapshots[i] = s
			}
		}
	}
	return snapshots, nil
}

func (b *backend) snapshot(r role, rules []rule) (acl.Snapshot, error) {
	s := acl.Snapshot{Direct: make(acl.State, len(rules)), Handles: make(map[string]string, len(rules))}
	for i, rule := range rules {
		handle := strings.ToLower(rule.Rule)
		if other, repeat := s.Handles[handle]; repeat {
			return acl.Snapshot{}, fmt.Errorf("the server holds rule %q twice (ids %s and %s); delete the second, which can never match", rule.Rule, other, rule.ID)
		}
		s.Direct[i] = acl.Entry{Subject: rule.Rule, Value: strings.ToLower(rule.Permission), Note: rule.Description}
		s.Handles[handle] = rule.ID
	}
	switch {
	case r.IsDefault:
		s.Frozen = "CloudStack refuses changes to a default role; declare a role of your own with these rules"
	case b.caller.RoleID == "" && r.Type == adminType:
		// Only a role of this type can be that of a caller who writes.
		s.Notices = []string{"lock-out was not checked, because the caller's own role is unknown; allow it getUser or listUsers"}
	}
	return s, nil
}
