package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func (b *backend) readScope(ctx context.Context, t *objectType, o acl.Object) (acl.Snapshot, error) {
	_, items, err := b.page(ctx, "2.0/secrets/acls/list", url.Values{"scope": {o.ID}}, "items")
	if err != nil {
		return acl.Snapshot{}, err
	}
	seen := t.blank()
	for _, item := range items {
		p, err := b.identify(ctx, item.text("principal"))
		level := t.spell(item.text("permission"))
		switch {
		case err != nil:
			return acl.Snapshot{}, err
		case p.Name == "" || level == "":
			return acl.Snapshot{}, login.ErrMalformed
		case p.String() != admins:
			seen.Direct = append(seen.Direct, acl.Entry{Subject: p.String(), Value: level})
			seen.Handles[storedName+p.String()] = p.Name
		}
	}
	seen.Direct = seen.Direct.Sorted()
	return seen, nil
}

// writeScope sends one edit at a time, because a scope loses parallel writes.
// Grants go first, and what takes from the caller last.
func (b *backend) writeScope(ctx context.Context, scope string, seen acl.Snapshot, edits []acl.Edit) error {
	turn := func(e acl.Edit) int {
		switch {
		case typeNamed[kindScope].raises(e):
			return 0
		case !slices.Contains(b.self, e.Subject):
			return 1
		case e.Value != scopeManage && e.From != scopeManage:
			return 2
		}
		return 3
	}
	var failures []error
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b acl.Edit) int { return cmp.Compare(turn(a), turn(b)) }) {
		err := b.editScope(ctx, scope, cmp.Or(seen.Handles[storedName+e.Subject], login.Parse(e.Subject).Name), e)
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

func (b *backend) editScope(ctx context.Context, scope, principal string, e acl.Edit) error {
	body := map[string]string{"scope": scope, "principal": principal}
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
