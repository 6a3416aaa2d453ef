// Package unity is the backend for the grants and owners of Unity Catalog.
package unity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/wire"
)

const (
	driverName = "databricks-uc"
	listKey    = "grants"
	everyone   = "account users"
)

// Driver describes Unity Catalog, and opens it with a client of the pool.
func Driver(pool *login.Pool) *acl.Driver {
	d := &acl.Driver{
		Name:     driverName,
		Qualify:  login.Qualify,
		Access:   accessRules(),
		BulkHint: "--sql-warehouse ID reads Unity Catalog grants in bulk, which is far faster; the warehouse is billed while it runs",
		Open: func(ctx context.Context, c acl.Config) (acl.Backend, error) {
			return open(ctx, pool, c)
		},
	}
	for _, s := range securables {
		d.Kinds = append(d.Kinds, s.describe())
	}
	return d
}

type backend struct {
	client        *login.Client
	directory     *login.Directory
	allowUnproven bool
	metastoreID   string
	// self is the caller and its groups; admin says that one of them owns the metastore.
	self  []string
	admin bool

	details  wire.Memo[node, item]
	held     wire.Memo[node, acl.State]
	listings wire.Memo[listingKey, listing]
}

func open(ctx context.Context, pool *login.Pool, c acl.Config) (acl.Backend, error) {
	client, err := pool.Open(ctx, c)
	if err != nil {
		return nil, err
	}
	b := &backend{client: client, directory: newDirectory(client), allowUnproven: c.AllowUnproven}
	for _, principal := range client.Self {
		b.self = append(b.self, foldLive(login.Parse(principal).Name))
	}
	if !b.isSelf(everyone) {
		b.self = append(b.self, everyone)
	}
	if err := b.findMetastore(ctx); err != nil {
		return nil, err
	}
	if c.SQLWarehouse != "" {
		return &bulk{b, c.SQLWarehouse}, nil
	}
	return b, nil
}

func (b *backend) findMetastore(ctx context.Context) error {
	summary, err := b.getItem(ctx, api+"metastore_summary")
	if errors.Is(err, acl.ErrDenied) {
		// If this fails too, the refusal stands: it shows that there is a metastore.
		if assigned, failure := b.getItem(ctx, api+"current-metastore-assignment"); failure == nil {
			summary, err = assigned, nil
		}
	}
	switch {
	case unavailable(err):
		return acl.Classify(acl.ErrUnconfigured, fmt.Errorf("%s has no Unity Catalog metastore (%s); use a workspace that has one", b.client.Host, err.Error()))
	case err == nil && summary.MetastoreID == "":
		err = login.ErrMalformed
	}
	if err != nil {
		return fmt.Errorf("cannot read the metastore of %s: %w", b.client.Host, err)
	}
	b.metastoreID, b.admin = summary.MetastoreID, b.isSelf(foldLive(summary.Owner))
	return nil
}

func (b *backend) Session() acl.Session {
	return acl.Session{Host: b.client.Host, Service: b.metastoreID, Self: b.self}
}

func (b *backend) isSelf(principal string) bool { return slices.Contains(b.self, principal) }

// locate gives the node for a kind and a name, which may come from a stored file.
func locate(kind, name string) (node, error) {
	for _, s := range securables {
		if s.kind == kind {
			return node{s, name}, nil
		}
	}
	return node{}, fmt.Errorf("%s has no kind %q", driverName, kind)
}

func (n node) object() acl.Object {
	return acl.Object{Ref: acl.Ref{Backend: driverName, Kind: n.kind, Name: n.name}, ID: n.name}
}
