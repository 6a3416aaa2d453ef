package plan

import (
	"slices"

	"aclctl/pkg/acl"
)

// A memberGraph leads from each role to its members.
type memberGraph map[Party][]Party

// memberships gathers the live memberships that keep admits.
func (p *Plan) memberships(keep func(*Item, acl.Entry) bool) memberGraph {
	graph := memberGraph{}
	for _, it := range p.Items {
		if !it.Spec.OfMembers() {
			continue
		}
		role := it.Party(it.Holder())
		for _, e := range slices.Concat(it.Live.Direct, it.Live.Fixed) {
			if keep(it, e) {
				graph[role] = append(graph[role], it.Party(e.Subject))
			}
		}
	}
	return graph
}

func (g memberGraph) reaches(from, to Party) bool {
	if len(g[from]) == 0 {
		return from == to
	}
	seen := map[Party]bool{from: true}
	for queue := []Party{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == to {
			return true
		}
		for _, next := range g[queue[0]] {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	return false
}

// Cycles finds the memberships that would make a role hold itself.
func (p *Plan) Cycles() acl.Findings {
	type edge struct {
		item    *Item
		subject string
	}
	removed := map[edge]bool{}
	added := map[edge]acl.Pos{}
	for _, it := range p.Items {
		for _, c := range it.Changes {
			if c.Value == acl.Member && c.Op == acl.Add {
				added[edge{it, c.Subject}] = c.Pos
			} else if c.Value == acl.Member {
				removed[edge{it, c.Subject}] = true
			}
		}
	}
	graph := p.memberships(func(it *Item, e acl.Entry) bool { return !removed[edge{it, e.Subject}] })
	for e := range added {
		role := e.item.Party(e.item.Holder())
		graph[role] = append(graph[role], e.item.Party(e.subject))
	}
	var cycles acl.Findings
	for e, pos := range added {
		if graph.reaches(e.item.Party(e.subject), e.item.Party(e.item.Holder())) {
			cycles = append(cycles, e.item.Finding("cycle", pos, "with %s as a member, the role would hold itself; remove one membership of the cycle", e.subject))
		}
	}
	return cycles
}
