package query

import (
	"slices"

	"aclctl/pkg/acl"
)

// AddGroups adds the groups or roles that a principal is directly in.
func (w *World) AddGroups(principal string, s acl.Sighting) {
	for _, group := range s.Principals {
		w.joinLive(group, principal)
	}
	w.Add(s)
}

// AddMembers adds the principals that are directly in a group or a role.
func (w *World) AddMembers(group string, s acl.Sighting) {
	for _, member := range s.Principals {
		w.joinLive(group, member)
	}
	w.partial[group] = len(s.Unseen) > 0
	w.Add(s)
}

func (w *World) joinLive(group, member string) {
	if !w.withdrawnFrom[[2]string{group, member}] {
		w.join(group, member)
	}
}

func (w *World) join(group, member string) {
	link := func(edges map[string]set, from, to string) {
		if edges[from] == nil {
			edges[from] = set{}
		}
		edges[from][to] = true
	}
	link(w.groups, member, group)
	link(w.members, group, member)
	w.closures, w.gates = nil, nil
}

// A closure is a principal and all that can be reached from it, nearest first.
type closure struct {
	all []string
	// before leads one step back along a shortest way.
	before map[string]string
}

func walk(start string, next func(string) []string) *closure {
	c := &closure{all: []string{start}, before: map[string]string{start: ""}}
	for i := 0; i < len(c.all); i++ {
		for _, name := range next(c.all[i]) {
			if !c.has(name) {
				c.all, c.before[name] = append(c.all, name), c.all[i]
			}
		}
	}
	return c
}

func (c *closure) has(principal string) bool {
	_, ok := c.before[principal]
	return ok
}

// way lists the steps from the start to a principal, which is the last.
func (c *closure) way(to string) []string {
	var steps []string
	for ; to != c.all[0]; to = c.before[to] {
		steps = append(steps, to)
	}
	slices.Reverse(steps)
	return steps
}

// identity is all that a principal acts as. A group counts as being in
// Everyone, since each of its members is.
func (w *World) identity(principal string) *closure {
	if w.closures == nil {
		w.closures = map[string]*closure{}
	}
	if w.closures[principal] == nil {
		w.closures[principal] = walk(principal, func(p string) []string {
			groups := w.groups[p].sorted()
			if p == principal && w.rules.Everyone != "" && !w.outsiders[p] {
				groups = append(groups, w.rules.Everyone)
			}
			return groups
		})
	}
	return w.closures[principal]
}

// Identity lists a principal, then its groups or roles as far as they are known.
func (w *World) Identity(principal string) []string { return w.identity(principal).all }

// holders is a group with all its members, however deep.
func (w *World) holders(group string) *closure {
	return walk(group, func(p string) []string { return w.members[p].sorted() })
}

// veiled gives the groups that hold, however deep, members that are not known.
func (w *World) veiled() set {
	all := set{}
	for group, partial := range w.partial {
		if partial {
			for _, holder := range walk(group, func(p string) []string { return w.groups[p].sorted() }).all {
				all[holder] = true
			}
		}
	}
	return all
}
