package workspace

import (
	"context"
	"path"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// glob lists only the folders that the pattern leads through.
func (b *backend) glob(ctx context.Context, t *objectType, pattern string) ([]acl.Object, error) {
	parent, parts := literalParent(pattern)
	children, err := b.children(ctx, parent)
	if err != nil {
		return nil, err
	}
	level := matchingNodes(children, parts[0])
	for _, part := range parts[1:] {
		lists, err := b.childrenOfAll(ctx, level, deleted)
		if err != nil {
			return nil, err
		}
		level = nil
		for _, list := range lists {
			level = append(level, matchingNodes(list, part)...)
		}
	}
	return t.among(level), nil
}

// matchingNodes picks from one folder's sorted children by their last part.
func matchingNodes(children []node, part string) []node {
	prefix := literalPrefix(part)
	from, _ := slices.BinarySearchFunc(children, prefix, func(n node, name string) int { return strings.Compare(path.Base(n.path), name) })
	var found []node
	for _, n := range children[from:] {
		name := path.Base(n.path)
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if acl.Glob(part, name) {
			found = append(found, n)
		}
	}
	return found
}

// literalParent cuts a path pattern before its first part with a wildcard.
func literalParent(pattern string) (parent string, rest []string) {
	parent, rest = "/", splitPath(pattern)[1:]
	for !acl.HasWildcard(rest[0]) {
		parent, rest = path.Join(parent, acl.Unescape(rest[0])), rest[1:]
	}
	return parent, rest
}
