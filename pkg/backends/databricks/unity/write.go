package unity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

type change struct {
	Principal string   `json:"principal"`
	Add       []string `json:"add,omitempty"`
	Remove    []string `json:"remove,omitempty"`
}

func (b *backend) Write(ctx context.Context, p acl.Part, seen acl.Snapshot, s acl.Step) error {
	n, err := locate(p.Kind, p.Name)
	if err != nil {
		return err
	}
	var errs []error
	if changes := n.changes(seen, s); len(changes) > 0 {
		errs = append(errs, b.writeGrants(ctx, n, changes))
	}
	// The owner goes last, since a transfer can cost the caller its authority.
	for _, e := range s.Edits {
		if e.Op == acl.Transfer {
			errs = append(errs, b.transfer(ctx, n, cmp.Or(seen.Handles[e.Subject], login.Parse(e.Subject).Name)))
		}
	}
	return errors.Join(errs...)
}

// changes gives one change for each principal that a step touches.
func (s *securable) changes(seen acl.Snapshot, step acl.Step) []change {
	bySubject := map[string]change{}
	for _, e := range step.Edits {
		c := bySubject[e.Subject]
		switch e.Op {
		case acl.Add:
			c.Add = append(c.Add, e.Value)
		case acl.Remove:
			c.Remove = append(c.Remove, e.Value)
		default:
			continue
		}
		bySubject[e.Subject] = c
	}
	var changes []change
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		c := bySubject[subject]
		c.Principal = cmp.Or(seen.Handles[subject], s.grantee(subject))
		// Removing ALL_PRIVILEGES takes the explicit privileges with it. Within
		// a change removals act first, so what must stay is granted again.
		if slices.Contains(c.Remove, allPrivileges) {
			c.Add = nil
			for _, e := range step.After.Of(subject) {
				if !guarded(e.Value) || !seen.Direct.Has(e) {
					c.Add = append(c.Add, e.Value)
				}
			}
		}
		changes = append(changes, c)
	}
	return changes
}

func (b *backend) writeGrants(ctx context.Context, n node, changes []change) error {
	names := make([]*string, len(changes))
	for i := range changes {
		names[i] = &changes[i].Principal
	}
	return b.send(ctx, n, b.grantsPath(n), map[string][]change{"changes": changes}, names)
}

func (b *backend) transfer(ctx context.Context, n node, owner string) error {
	path, fields := n.path+"/"+b.segment(n), map[string]*string{"owner": &owner}
	var body any = fields
	switch n.securable {
	case function, model:
		var err error
		if _, path, err = b.readDetail(ctx, n); err != nil {
			return b.explain(ctx, n, err)
		}
	case cleanRoom:
		body = map[string]map[string]*string{"clean_room": fields}
	case externalMetadata:
		path += "?update_mask=owner"
	}
	return b.send(ctx, n, path, body, []*string{&owner})
}

// send patches. Names point at the principals in the body: a refusal for an
// unknown one changed nothing, so the request may go again in another spelling.
func (b *backend) send(ctx context.Context, n node, path string, body any, names []*string) error {
	err := b.client.Send(ctx, http.MethodPatch, path, body)
	for login.UnknownPrincipal(err) {
		respelt, lookupErr := b.respell(ctx, names, err.Error())
		if errors.Is(lookupErr, acl.ErrTransient) {
			return lookupErr
		}
		if !respelt {
			return fmt.Errorf("%w; check the spelling: a group's name is case-sensitive, a service principal goes by its application id, and workspace-local groups such as admins and users cannot be used", err)
		}
		err = b.client.Send(ctx, http.MethodPatch, path, body)
	}
	switch {
	case errors.Is(err, acl.ErrDenied):
		return n.denied(err)
	case errors.Is(err, acl.ErrNotFound) && n.securable == share:
		// It may be a recipient that is missing, and not the share.
		return errors.New(err.Error())
	}
	return err
}

// respell restores the capitals of a group whose name was folded as if it were
// an email address, if the refusal is about one.
func (b *backend) respell(ctx context.Context, names []*string, refusal string) (bool, error) {
	for _, name := range names {
		if !strings.Contains(*name, "@") || *name != strings.ToLower(*name) || !strings.Contains(refusal, *name) {
			continue
		}
		found, err := b.directory.SpellGroup(ctx, *name)
		if err != nil || found != *name {
			*name = found
			return err == nil, err
		}
	}
	return false, nil
}
