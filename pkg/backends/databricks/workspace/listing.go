package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

// A catalogue is the listing of one type.
type catalogue struct {
	index
	// skipped says, by name and by id, why a listed object is not in the index.
	skipped map[string]string
	// runAsOwner holds the ids of the queries that run as their owner.
	runAsOwner map[string]bool
}

func (b *backend) catalogue(ctx context.Context, t *objectType) (catalogue, error) {
	return b.catalogues.Get(t, func() (catalogue, error) {
		c := catalogue{skipped: map[string]string{}, runAsOwner: map[string]bool{}}
		var objects []acl.Object
		err := b.pages(ctx, t, func(r record) error {
			o := t.listed(r)
			switch {
			case t.skip != nil && t.skip(r) != "":
				c.skipped[o.Name], c.skipped[o.ID] = t.skip(r), t.skip(r)
				return nil
			case o.ID == "" && t.idFrom == "":
				return fmt.Errorf("an item has no %s", t.idField)
			case r.text("run_as_mode") == "OWNER":
				c.runAsOwner[o.ID] = true
			}
			objects = append(objects, o)
			return nil
		})
		switch {
		case errors.Is(err, acl.ErrNotFound) && len(objects) == 0:
			// The path of a listing names no object, so it is the API that is missing.
			err = notOffered(err)
		case errors.Is(err, acl.ErrNotFound), errors.Is(err, errDisabled) && len(objects) > 0:
			// A page is lost, which says nothing about any object, or about the type.
			err = errors.New(err.Error())
		}
		if err != nil {
			return c, fmt.Errorf("listing every %s: %w", t.name, err)
		}
		c.index = newIndex(objects)
		return c, nil
	})
}

func (t *objectType) listed(r record) acl.Object {
	name, id := r.text(t.nameField), r.text(t.idField)
	if t.byPath {
		if folded, err := foldPath(name); err == nil {
			name = folded
		}
	}
	// Some types give their id as a resource name, "type/id".
	return t.object(name, strings.TrimPrefix(id, t.segment+"/"))
}

// pages visits every item. A page can be empty and still carry a next token.
func (b *backend) pages(ctx context.Context, t *objectType, visit func(record) error) error {
	query := url.Values{}
	maps.Copy(query, t.query)
	seen := map[string]bool{}
	for number := 1; ; number++ {
		if t.numbered {
			query.Set("page", strconv.Itoa(number))
		}
		reply, items, err := b.page(ctx, t.list, query, t.array)
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		next := reply.text("next_page_token")
		switch {
		case !t.numbered:
			query.Set("page_token", next)
		case len(items) > 0:
			next = items[0].text(t.idField)
		}
		if next == "" {
			return nil
		}
		if seen[next] {
			return errors.New("the service sent the same page twice; try again later")
		}
		seen[next] = true
	}
}

// withIDs copies the objects, and fills in the ids that the listing lacks. It
// leaves out what has been deleted since.
func (b *backend) withIDs(ctx context.Context, t *objectType, listed []acl.Object) ([]acl.Object, error) {
	objects := slices.Clone(listed)
	if t.idFrom == "" {
		return objects, nil
	}
	var group errgroup.Group
	group.SetLimit(width)
	for i := range objects {
		group.Go(func() (err error) {
			if objects[i].ID, err = b.idOf(ctx, t, objects[i].Name); errors.Is(err, acl.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(objects, func(o acl.Object) bool { return o.ID == "" }), err
}

func (b *backend) idOf(ctx context.Context, t *objectType, name string) (string, error) {
	return b.ids.Get(acl.Ref{Kind: t.name, Name: name}, func() (string, error) {
		reply, err := b.get(ctx, t.idFrom, url.Values{"name": {name}}, has(t.idField))
		return reply.text(t.idField), err
	})
}

// everyID indexes all objects of a type, at whatever their ids cost.
func (b *backend) everyID(ctx context.Context, t *objectType) (index, error) {
	return b.indexes.Get(t, func() (index, error) {
		if t.inTree {
			return b.treeIndex(ctx, t)
		}
		c, err := b.catalogue(ctx, t)
		if err != nil || t.idFrom == "" {
			return c.index, err
		}
		objects, err := b.withIDs(ctx, t, c.sorted)
		return newIndex(objects), err
	})
}
