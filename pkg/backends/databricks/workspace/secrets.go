package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func (b *backend) readScope(ctx context.Context, t *objectType, o acl.Object) (acl.Snapshot, error) {
	_, items, err := b.page(ctx, "2.0/secrets/acls/list", url.Values{"scope": {o.ID}}, "items")
	if err != nil {
		return acl.Snapshot{}, err
	}
	// Admins manage every scope, with an entry or without.
	seen := acl.Snapshot{Fixed: acl.State{{Subject: admins, Value: scopeManage}}, Labels: map[string]string{}}
	for _, item := range items {
		p, label, err := b.identify(ctx, item.text("principal"))
		level := t.spell(item.text("permission"))
		switch {
		case err != nil:
			return acl.Snapshot{}, err
		case p.Name == "" || level == "":
			return acl.Snapshot{}, login.ErrMalformed
		case p.String() != admins:
			seen.Direct = append(seen.Direct, acl.Entry{Subject: p.String(), Value: level})
		}
		if label != "" {
			seen.Labels[p.String()] = label
		}
	}
	seen.Direct = seen.Direct.Sorted()
	return seen, nil
}

// identify types a scope's principal, and gives a service principal's display
// name. A group can be named like a user or an application.
func (b *backend) identify(ctx context.Context, name string) (p login.Principal, label string, err error) {
	if p = login.Infer(name); p.Type == login.Group {
		return p, "", nil
	}
	groups, err := b.displayNames(ctx, "Groups", "displayName")
	if groups[name] != "" {
		p.Type = login.Group
	}
	if err != nil || p.Type != login.ServicePrincipal {
		return p, "", err
	}
	applications, err := b.displayNames(ctx, "ServicePrincipals", "applicationId")
	return p, applications[name], err
}

// displayNames lists one SCIM resource by a key. It is empty for a caller that may not ask.
func (b *backend) displayNames(ctx context.Context, resource, key string) (map[string]string, error) {
	return b.principals.Get(resource, func() (map[string]string, error) {
		names := map[string]string{}
		query := url.Values{"attributes": {strings.Join(slices.Compact([]string{key, "displayName"}), ",")}, "count": {"10000"}}
		for start := 1; ; {
			query.Set("startIndex", strconv.Itoa(start))
			reply, items, err := b.page(ctx, "2.0/preview/scim/v2/"+resource, query, "Resources")
			if errors.Is(err, acl.ErrDenied) || errors.Is(err, acl.ErrNotFound) || errors.Is(err, errDisabled) {
				return names, nil
			}
			if err != nil {
				return nil, fmt.Errorf("listing the workspace's %s: %w", resource, err)
			}
			before := len(names)
			for _, item := range items {
				names[item.text(key)] = item.text("displayName")
			}
			start += len(items)
			if total, err := strconv.Atoi(reply.text("totalResults")); len(names) == before || (err == nil && start > total) {
				return names, nil
			}
		}
	})
}

// writeScope sends one edit at a time, because a scope loses parallel writes.
// Grants go first, and what takes from the caller last.
func (b *backend) writeScope(ctx context.Context, scope string, edits []acl.Edit) error {
	turn := func(e acl.Edit) int {
		switch {
		case typeNamed[kindScope].raises(e):
			return 0
		case !slices.Contains(b.client.Self, e.Subject):
			return 1
		case e.Value != scopeManage && e.From != scopeManage:
			return 2
		}
		return 3
	}
	var failures []error
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b acl.Edit) int { return cmp.Compare(turn(a), turn(b)) }) {
		err := b.editScope(ctx, scope, e)
		if err != nil {
			failures = append(failures, fmt.Errorf("%q: %w", e.Subject, err))
		}
		// A write without an answer may still be running, and would undo the next.
		if ctx.Err() != nil && err != nil || errors.Is(err, acl.ErrTransient) {
			break
		}
	}
	return errors.Join(failures...)
}

func (b *backend) editScope(ctx context.Context, scope string, e acl.Edit) error {
	body := map[string]string{"scope": scope, "principal": login.Parse(e.Subject).Name}
	if e.Op != acl.Remove {
		body["permission"] = e.Value
		return b.send(ctx, http.MethodPost, "2.0/secrets/acls/put", body)
	}
	err := b.send(ctx, http.MethodPost, "2.0/secrets/acls/delete", body)
	if errors.Is(err, acl.ErrNotFound) {
		return nil // The entry is gone already. If the scope is, the next read says so.
	}
	return err
}
