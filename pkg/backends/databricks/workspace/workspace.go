// Package workspace reads and writes the permissions of Databricks workspace
// objects and secret scopes.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/wire"
)

const (
	admins = "admins"
	// width is the most reads in flight, however many walks are under way.
	width = 32
)

// Driver describes the backend, which logs in through the pool.
func Driver(pool *login.Pool) *acl.Driver {
	return &acl.Driver{
		Name: backendName, Kinds: kinds, Qualify: login.Qualify, Access: accessRules(),
		Open: func(ctx context.Context, c acl.Config) (acl.Backend, error) {
			client, err := pool.Open(ctx, c)
			if err != nil {
				return nil, err
			}
			b := &backend{
				client: client, allowUnproven: c.AllowUnproven, slots: semaphore.NewWeighted(width),
				directory: newDirectory(client),
			}
			b.self = b.callerAndGroups(ctx)
			return b, nil
		},
	}
}

type backend struct {
	client    *login.Client
	directory *login.Directory
	// self lists the caller, then its groups.
	self          []string
	allowUnproven bool
	slots         *semaphore.Weighted

	catalogues wire.Memo[*objectType, catalogue]
	indexes    wire.Memo[*objectType, index]
	probes     wire.Memo[*objectType, acl.Snapshot]
	ids        wire.Memo[acl.Ref, string]
	nodes      wire.Memo[string, node]
	folders    wire.Memo[string, []node]
	lookups    wire.Memo[string, *atomic.Int32]
}

func (b *backend) Session() acl.Session {
	return acl.Session{Host: b.client.Host, Service: b.client.Host, Self: b.self}
}

func (b *backend) admin() bool { return slices.Contains(b.self, admins) }

// prove stands before any trust in a listing, which shows a caller that is no
// admin only what it may use, and does not say so.
func (b *backend) prove(what string) error {
	if b.admin() || b.allowUnproven {
		return nil
	}
	return acl.Classify(acl.ErrDenied, fmt.Errorf(
		"%s, because the workspace hides from %s what it may not use; add the caller to the group admins, or name only objects that it manages (if it is an admin through a group that the workspace does not show, pass --allow unproven-view)",
		what, b.self[0]))
}

// trustAbsence lets ErrNotFound through only for a caller that would have seen the object.
func (b *backend) trustAbsence(err error) error {
	if !errors.Is(err, acl.ErrNotFound) || b.admin() || b.allowUnproven {
		return err
	}
	return acl.Classify(acl.ErrDenied, fmt.Errorf(
		"it does not exist, or the workspace hides it from %s, which only the group admins can tell apart (--allow unproven-view takes it for absent)", b.self[0]))
}

// advise adds the least privilege to a refusal.
func (t *objectType) advise(err error) error {
	if !errors.Is(err, acl.ErrDenied) {
		return err
	}
	return fmt.Errorf("%w; to plan and to apply, the caller needs %s", err, t.authority())
}

func (t *objectType) authority() string {
	switch {
	case t.adminsOnly():
		return "to be in the group admins"
	case t.owned:
		return "CAN_MANAGE on the object, to own it, or to be in the group admins"
	}
	return t.top() + " on the object, or to be in the group admins"
}

func (t *objectType) adminsOnly() bool { return t.name == kindTokens || t.top() == canUse }
