package workspace

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync/atomic"
)

// singleLookups is how many paths in one folder get a request each.
const singleLookups = 4

// amongSiblings finds a path in its folder's listing, once that saves requests.
// Whatever it does not find, for any reason, is left to status.
func (b *backend) amongSiblings(ctx context.Context, t *objectType, at string) (node, bool) {
	folder := path.Dir(at)
	lookups, _ := b.lookups.Get(folder, func() (*atomic.Int32, error) { return new(atomic.Int32), nil })
	if lookups.Add(1) <= singleLookups {
		return node{}, false
	}
	// A listing spells the folder as it was asked for, and status as it is.
	if parent, err := b.status(ctx, folder); err != nil || parent.path != folder {
		return node{}, false
	}
	nodes, _ := b.children(ctx, folder)
	i, found := slices.BinarySearchFunc(nodes, at, func(n node, at string) int { return strings.Compare(n.path, at) })
	if !found {
		return node{}, false
	}
	return nodes[i], nodes[i].is(t)
}
