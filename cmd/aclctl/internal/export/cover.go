package export

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/spec"
)

const coverComment = "Covers the objects without direct grants. It also claims those created later."

// covers finds the wildcards that stand for objects without direct grants. None
// reaches beyond what was read completely.
type covers struct {
	// containers holds the name of each exported object that others lie in.
	containers map[container]string
	wildcards  []acl.Selector
	written    map[acl.Selector]bool
}

type container struct{ backend, kind, parts string }

func newCovers(items []*plan.Item, roots []acl.Selector) *covers {
	c := &covers{containers: map[container]string{}, written: map[acl.Selector]bool{}}
	within := map[*acl.Kind]bool{}
	for _, it := range items {
		contains, known := within[it.Of]
		if !known {
			contains = slices.ContainsFunc(it.Service.Driver.Kinds, func(k *acl.Kind) bool { return slices.Contains(k.Within, it.Kind) })
			within[it.Of] = contains
		}
		if contains {
			c.containers[container{it.Backend, it.Kind, strings.Join(it.Of.Cut(it.Name), "\x00")}] = it.Name
		}
	}
	c.wildcards = slices.DeleteFunc(slices.Clone(roots), func(s acl.Selector) bool { return !s.Wild() })
	return c
}

// of reports whether a wildcard covers the item, and returns its resource the
// first time that it is needed.
func (c *covers) of(it *plan.Item) (*spec.Resource, bool) {
	selector, ok := c.find(it)
	if !ok || c.written[selector] {
		return nil, ok
	}
	c.written[selector] = true
	return &spec.Resource{Selector: selector, Comment: coverComment, Lists: []spec.Entries{{List: it.Spec}}}, true
}

func (c *covers) find(it *plan.Item) (acl.Selector, bool) {
	if it.Of.Parts < 2 || it.Of.Holder {
		return acl.Selector{}, false
	}
	parts := it.Of.Cut(it.Name)
	for depth := 1; depth < len(parts); depth++ {
		for _, kind := range it.Of.Within {
			if name, ok := c.containers[container{it.Backend, kind, strings.Join(parts[:depth], "\x00")}]; ok {
				return acl.Selector{Kind: it.Of, Name: acl.Escape(name) + strings.Repeat(".*", len(parts)-depth)}, true
			}
		}
	}
	if i := slices.IndexFunc(c.wildcards, func(s acl.Selector) bool { return s.Matches(it.Object) }); i >= 0 {
		return c.wildcards[i], true
	}
	return acl.Selector{}, false
}
