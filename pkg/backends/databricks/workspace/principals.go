package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/wire"
)

// hurried is for look-ups that a run can do without, and so does not wait for.
func hurried(ctx context.Context) context.Context { return wire.WithBackoff(ctx, 20*time.Millisecond) }

// callerAndGroups adds the nested groups, which the workspace may leave out of
// the caller's own record. It stops at admins, who need no other group.
func (b *backend) callerAndGroups(ctx context.Context) []string {
	self := slices.Clone(b.client.Self)
	add := func(groups ...string) {
		for _, group := range groups {
			if !slices.Contains(self, group) {
				self = append(self, group)
			}
		}
	}
	add(allUsers)
	for i := 0; i < len(self) && !slices.Contains(self, admins); i++ {
		// A failure leaves the caller with less proof, never with more.
		above, _ := b.directory.Groups(hurried(ctx), self[i])
		add(above.Principals...)
	}
	return self
}

// identify types a scope's principal. A group can be named like a user or an
// application, which only a caller that may list the groups can tell.
func (b *backend) identify(ctx context.Context, name string) (login.Principal, error) {
	p := login.Infer(name)
	if p.Type == login.Group {
		return p, nil
	}
	groups, err := b.directory.DisplayNames(ctx, login.Group)
	if errors.Is(err, acl.ErrTransient) || err != nil && ctx.Err() != nil {
		return p, fmt.Errorf("listing the workspace's groups: %w", err)
	}
	if groups[name] != "" {
		p.Type = login.Group
	}
	return p, nil
}

// label looks up the service principals that a read gave no display name for.
func (b *backend) label(ctx context.Context, seen acl.Snapshot) {
	for _, e := range append(acl.State{{Subject: seen.Owner}}, seen.Direct...) {
		if p := login.Parse(e.Subject); p.Type == login.ServicePrincipal && seen.Labels[e.Subject] == "" {
			if names, _ := b.directory.DisplayNames(hurried(ctx), p.Type); names[p.Name] != "" {
				seen.Labels[e.Subject] = names[p.Name]
			}
		}
	}
}
