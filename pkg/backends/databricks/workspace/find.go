package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"aclctl/pkg/acl"
)

const rootID = "root"

func (b *backend) Find(ctx context.Context, s acl.Selector) ([]acl.Object, error) {
	t := typeNamed[s.Kind.Name]
	if t.name == kindTokens {
		return []acl.Object{t.object(tokensName, tokensID)}, nil
	}
	if s.Wild() {
		return b.findAll(ctx, t, s)
	}
	var o acl.Object
	var err error
	switch {
	case s.ID != "":
		o, err = b.findID(ctx, t, s.ID)
	case t.inTree:
		o, err = b.findPath(ctx, t, acl.Unescape(s.Name))
	default:
		o, err = b.findName(ctx, t, acl.Unescape(s.Name))
	}
	if err != nil {
		return nil, t.advise(b.trustAbsence(err))
	}
	return []acl.Object{o}, nil
}

func (b *backend) findAll(ctx context.Context, t *objectType, s acl.Selector) ([]acl.Object, error) {
	if err := b.prove("cannot tell all that the wildcard matches"); err != nil {
		return nil, err
	}
	if t.inTree {
		return b.glob(ctx, t, s.Name)
	}
	c, err := b.catalogue(ctx, t)
	if err != nil {
		return nil, err
	}
	found := c.matching(s.Name, s.Kind.Matcher(s.Name))
	if len(found) == 0 && t.byPath {
		parent, _ := literalParent(s.Name)
		_, err := b.status(ctx, parent)
		return nil, err
	}
	return b.withIDs(ctx, t, found)
}

func (b *backend) findName(ctx context.Context, t *objectType, name string) (acl.Object, error) {
	if t.idFrom != "" {
		id, err := b.idOf(ctx, t, name)
		return t.object(name, id), err
	}
	c, err := b.catalogue(ctx, t)
	if err != nil {
		return acl.Object{}, err
	}
	switch found := c.named(name); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		ids := make([]string, len(found))
		for i, o := range found {
			ids[i] = o.ID
		}
		return acl.Object{}, fmt.Errorf("%d objects share this name, with the ids %s; pick one, as in `%s: {id: %s}`", len(ids), strings.Join(ids, ", "), t.name, ids[0])
	case c.skipped[name] != "":
		return acl.Object{}, errors.New(c.skipped[name])
	}
	return acl.Object{}, notFound("no %s has this name; check its spelling and case", t.name)
}

// findID goes by the listing, because a deleted job can go on serving permissions.
func (b *backend) findID(ctx context.Context, t *objectType, id string) (acl.Object, error) {
	switch {
	case t.hasRoot && id == rootID:
		return t.root(), nil
	case t.name == kindDirectory && id == rootFolderID:
		return t.object("/", id), nil
	}
	all, err := b.everyID(ctx, t)
	if o, ok := all.byID[id]; ok || err != nil {
		return o, err
	}
	if t.unlisted != "" {
		return b.findUnlisted(ctx, t, id)
	}
	if t.skip != nil {
		if c, _ := b.catalogue(ctx, t); c.skipped[id] != "" {
			return acl.Object{}, errors.New(c.skipped[id])
		}
	}
	return acl.Object{}, notFound("no %s has this id; it may have been deleted", t.name)
}

func (b *backend) findUnlisted(ctx context.Context, t *objectType, id string) (acl.Object, error) {
	// The permissions say best why a cluster is gone.
	if _, err := b.readPermissions(ctx, t, t.object("", id)); err != nil {
		return acl.Object{}, err
	}
	reply, err := b.get(ctx, t.unlisted, url.Values{t.idField: {id}}, has(t.idField))
	if err != nil && ctx.Err() == nil && !errors.Is(err, acl.ErrTransient) {
		return t.object("", id), nil // It exists, and only its name is lacking.
	}
	o := t.listed(reply)
	o.SharedName = true // Names lead only to what is listed.
	return o, err
}

// root stands for all objects of the type. Of patterns, only `*` covers its name.
func (t *objectType) root() acl.Object {
	o := t.object("*", rootID)
	o.SharedName = true
	return o
}

func notFound(format string, args ...any) error {
	return acl.Classify(acl.ErrNotFound, fmt.Errorf(format, args...))
}
