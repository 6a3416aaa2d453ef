package unity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

type assignment struct {
	Principal  string   `json:"principal"`
	Privileges []string `json:"privileges"`
}

func (b *backend) Read(ctx context.Context, p acl.Part) (acl.Snapshot, error) {
	n, err := locate(p.Kind, p.Name)
	if err != nil {
		return acl.Snapshot{}, err
	}
	seen, err := b.readGrants(ctx, n)
	if err != nil {
		return acl.Snapshot{}, b.explain(ctx, n, err)
	}
	if !b.admin {
		// The proof may need this object's own grants, and here they are.
		_, _ = b.held.Get(n, func() (acl.State, error) { return b.own(seen.Direct), nil })
	}
	if err := b.prove(ctx, n, nil); err != nil {
		return acl.Snapshot{}, err
	}
	if p.WithOwner {
		detail, _, err := b.readDetail(ctx, n)
		if err != nil {
			return acl.Snapshot{}, b.explain(ctx, n, err)
		}
		seen.Owner = foldLive(detail.Owner)
	}
	return seen, nil
}

func (b *backend) grantsPath(n node) string {
	if n.securable == share {
		return share.path + "/" + b.segment(n) + "/permissions"
	}
	return api + "permissions/" + b.securablePath(n)
}

func (b *backend) securablePath(n node) string {
	return cmp.Or(n.grantType, n.kind) + "/" + b.segment(n)
}

func (b *backend) readGrants(ctx context.Context, n node) (acl.Snapshot, error) {
	rows, err := pages[assignment](ctx, b, b.grantsPath(n), "max_results=0", "privilege_assignments")
	if err != nil {
		return acl.Snapshot{}, err
	}
	return n.snapshot(rows)
}

// snapshot folds the rows of a read, over REST or SQL.
func (s *securable) snapshot(rows []assignment) (acl.Snapshot, error) {
	var seen acl.Snapshot
	spelt := map[string]string{}
	for _, row := range rows {
		if row.Principal == "" {
			seen.Notices = []string{"a deleted principal still has grants here; aclctl cannot name or revoke them"}
			continue
		}
		subject := s.subject(row.Principal)
		if other, ok := spelt[subject]; ok && other != row.Principal {
			return acl.Snapshot{}, fmt.Errorf("the grantees %q and %q differ only in case, so a spec cannot tell them apart; rename the group",
				min(other, row.Principal), max(other, row.Principal))
		}
		spelt[subject] = row.Principal
		if s.grantee(subject) != row.Principal {
			if seen.Handles == nil {
				seen.Handles = map[string]string{}
			}
			seen.Handles[subject] = row.Principal
		}
		for _, word := range row.Privileges {
			if name := upperSnake(word); name != "" {
				seen.Direct = append(seen.Direct, acl.Entry{Subject: subject, Value: cmp.Or(s.legacy[name], name)})
			}
		}
	}
	seen.Direct = seen.Direct.Sorted()
	return seen, nil
}

// readDetail reads the object itself, and says at which path it was. Functions
// and models share their grants, so either word may have named the other.
func (b *backend) readDetail(ctx context.Context, n node) (item, string, error) {
	if n == root {
		detail, err := b.getItem(ctx, api+"metastore_summary")
		return detail, n.path + "/" + b.segment(n), err
	}
	path := n.path + "/" + b.segment(n)
	detail, err := b.getItem(ctx, path)
	if twin := map[*securable]*securable{function: model, model: function}[n.securable]; twin != nil && login.Status(err) == http.StatusNotFound {
		path = twin.path + "/" + b.segment(n)
		if detail, twinErr := b.getItem(ctx, path); !errors.Is(twinErr, acl.ErrNotFound) {
			return detail, path, twinErr
		}
	}
	return detail, path, err
}

// detail is the object as it was first seen in this run.
func (b *backend) detail(ctx context.Context, n node) (item, error) {
	return b.details.Get(n, func() (item, error) {
		detail, _, err := b.readDetail(ctx, n)
		return detail, err
	})
}
