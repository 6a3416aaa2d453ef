package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
)

const rootFolderID = "0"

// treeKinds maps an object_type to its kind. Dashboards and experiments are in
// the tree too, but go by their own listings.
var treeKinds = map[string]string{"DIRECTORY": kindDirectory, "NOTEBOOK": kindNotebook, "FILE": kindFile, "REPO": kindGitFolder}

// A node is one thing in the folder tree.
type node struct {
	path, id, objectType string
	git                  bool
}

func nodeOf(r record, at string) node {
	return node{path: at, id: r.text("object_id"), objectType: r.text("object_type"), git: r.text("directory_info.is_git_folder") == "true"}
}

// kind is empty for what no tree kind covers.
func (n node) kind() string {
	if n.git {
		return kindGitFolder
	}
	return treeKinds[n.objectType]
}

// is also takes a Git folder for a directory, if the service stores it as one.
func (n node) is(t *objectType) bool { return n.kind() == t.name || treeKinds[n.objectType] == t.name }

func pathQuery(at string) url.Values {
	if within(at, mount) {
		at = mount + at // This is a real folder called Workspace.
	}
	return url.Values{"path": {at}}
}

func (b *backend) status(ctx context.Context, at string) (node, error) {
	if at == "/" {
		return node{path: at, id: rootFolderID, objectType: "DIRECTORY"}, nil
	}
	return b.nodes.Get(at, func() (node, error) {
		reply, err := b.get(ctx, "2.0/workspace/get-status", pathQuery(at), has("object_id"))
		if spelt, _ := foldPath(reply.text("path")); strings.EqualFold(spelt, at) {
			return nodeOf(reply, spelt), err
		}
		return nodeOf(reply, at), err
	})
}

func (b *backend) findPath(ctx context.Context, t *objectType, at string) (acl.Object, error) {
	if n, ok := b.amongSiblings(ctx, t, at); ok {
		return t.object(n.path, n.id), nil
	}
	n, err := b.status(ctx, at)
	switch {
	case err != nil:
		return acl.Object{}, err
	case n.is(t):
		return t.object(n.path, n.id), nil
	case n.kind() != "":
		return acl.Object{}, fmt.Errorf("this path is a %s; write `%s:` in place of `%s:`", n.kind(), n.kind(), t.name)
	case n.objectType == "DASHBOARD":
		return acl.Object{}, errors.New("this path is a dashboard; write `dashboard:` with its display name")
	case n.objectType == "MLFLOW_EXPERIMENT":
		return acl.Object{}, fmt.Errorf("this path is an experiment; write `experiment:` in place of `%s:`", t.name)
	}
	return acl.Object{}, fmt.Errorf("this path is of type %q, not a %s; set permissions on its folder", n.objectType, t.name)
}

// children lists one folder, in order of path.
func (b *backend) children(ctx context.Context, folder string) ([]node, error) {
	return b.folders.Get(folder, func() ([]node, error) {
		_, items, err := b.page(ctx, "2.0/workspace/list", pathQuery(folder), "objects")
		if err != nil {
			return nil, fmt.Errorf("listing the folder %q: %w", folder, err)
		}
		var nodes []node
		for _, item := range items {
			at := item.text("path")
			n := nodeOf(item, path.Join(folder, path.Base(at)))
			switch {
			case at == folder || n.kind() == "":
				// What is no folder answers with itself.
			case at == "" || n.id == "":
				return nil, fmt.Errorf("listing the folder %q: an item has no path or no object_id", folder)
			default:
				nodes = append(nodes, n)
			}
		}
		slices.SortFunc(nodes, func(a, b node) int { return strings.Compare(a.path, b.path) })
		return nodes, nil
	})
}

// childrenOfAll lists folders at the same time. A folder whose error is
// harmless counts as empty.
func (b *backend) childrenOfAll(ctx context.Context, folders []node, harmless func(error) bool) ([][]node, error) {
	lists := make([][]node, len(folders))
	var group errgroup.Group
	group.SetLimit(width)
	for i, folder := range folders {
		if !isFolder(folder.kind()) {
			continue
		}
		group.Go(func() (err error) {
			if lists[i], err = b.children(ctx, folder.path); harmless(err) {
				return nil
			}
			return err
		})
	}
	return lists, group.Wait()
}

// deleted is harmless for a folder that was listed a moment ago.
func deleted(err error) bool { return errors.Is(err, acl.ErrNotFound) }

// walk gives all that lies beneath a folder, one depth at a time.
func (b *backend) walk(ctx context.Context, folder string, harmless func(error) bool) ([]node, error) {
	var all []node
	level, err := b.children(ctx, folder)
	for err == nil && len(level) > 0 {
		all = append(all, level...)
		var lists [][]node
		lists, err = b.childrenOfAll(ctx, level, harmless)
		level = slices.Concat(lists...)
	}
	return all, err
}

func (t *objectType) among(nodes []node) []acl.Object {
	var objects []acl.Object
	for _, n := range nodes {
		if n.kind() == t.name {
			objects = append(objects, t.object(n.path, n.id))
		}
	}
	return objects
}

// treeIndex walks the whole tree, as no call leads from an id to a path. A
// caller that is no admin gets what it may see.
func (b *backend) treeIndex(ctx context.Context, t *objectType) (index, error) {
	nodes, err := b.walk(ctx, "/", func(err error) bool {
		return deleted(err) || (errors.Is(err, acl.ErrDenied) && !b.admin())
	})
	var objects []acl.Object
	for _, n := range nodes {
		if n.is(t) {
			objects = append(objects, t.object(n.path, n.id))
		}
	}
	return newIndex(objects), err
}

// segmentOf tells which of its two forms a Git folder has.
func (b *backend) segmentOf(ctx context.Context, o acl.Object) (string, error) {
	if o.Kind != kindGitFolder {
		return typeNamed[o.Kind].segment, nil
	}
	n, err := b.status(ctx, o.Name)
	if err != nil {
		return "", err
	}
	if n.id != o.ID || !isFolder(n.kind()) {
		return "", notFound("another object has taken this path; plan again")
	}
	return typeNamed[treeKinds[n.objectType]].segment, nil
}
