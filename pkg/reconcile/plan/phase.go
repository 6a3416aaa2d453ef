package plan

import (
	"maps"
	"slices"

	"aclctl/pkg/acl"
)

// A Phase is a change's turn. A phase is written and read back on every object
// before the next begins, so that access which moves is never absent.
type Phase int

// The phases, in order.
const (
	Creating Phase = iota
	Adding
	// Swapping is for what gives and takes at once.
	Swapping
	Removing
	// Transferring comes late, because it can cost the caller its authority.
	Transferring
	// Finishing is for removals from new owners, and for memberships that
	// would have closed a cycle.
	Finishing
	// Leaving is for what takes from the caller.
	Leaving
)

// A Wave is items whose changes of one phase can be written at the same time.
type Wave struct {
	Phase Phase
	Items []*Item
}

// A Party is a principal, or an object, on one service.
type Party struct{ Backend, Service, Name string }

// Party places a principal on the item's service.
func (it *Item) Party(principal string) Party {
	return Party{it.Backend, it.Service.Service, principal}
}

// Schedule gives every change its phase, and returns the waves in order.
func (p *Plan) Schedule() []Wave {
	changed := p.Changed()
	newOwners := map[Party]bool{}
	for _, it := range changed {
		if t, ok := it.transfer(); ok {
			newOwners[it.Party(t.Subject)] = true
		}
	}
	members := p.memberships(func(*Item, acl.Entry) bool { return true })
	type turn struct {
		phase Phase
		depth int
	}
	waves := map[turn][]*Item{}
	for _, it := range changed {
		transfer, _ := it.transfer()
		for i, c := range it.Changes {
			phase := it.phase(c, transfer, newOwners)
			if c.Op == acl.Add && it.Spec.OfMembers() && members.reaches(it.Party(c.Subject), it.Party(it.Holder())) {
				phase = Finishing
			}
			it.Changes[i].Phase = phase
			t := turn{phase: phase}
			if phase == Transferring || phase == Leaving {
				t.depth = it.Of.Parts
				if t.depth == 0 {
					t.depth = len(it.Of.Cut(it.Name))
				}
			}
			if wave := waves[t]; len(wave) == 0 || wave[len(wave)-1] != it {
				waves[t] = append(wave, it)
			}
		}
	}
	// Children go before parents, on which the authority over them rests.
	turns := slices.SortedFunc(maps.Keys(waves), func(a, b turn) int {
		if a.phase != b.phase {
			return int(a.phase - b.phase)
		}
		return b.depth - a.depth
	})
	result := make([]Wave, len(turns))
	for i, t := range turns {
		result[i] = Wave{t.phase, waves[t]}
	}
	return result
}

func (it *Item) transfer() (Change, bool) {
	for _, c := range it.Changes {
		if c.Op == acl.Transfer {
			return c, true
		}
	}
	return Change{}, false
}

func (it *Item) phase(c, transfer Change, newOwners map[Party]bool) Phase {
	switch {
	case c.Op == acl.Create:
		return Creating
	case c.Op == acl.Transfer:
		return Transferring
	case it.Of.Ownership == acl.OwnerEntry && (c.Subject == transfer.Subject || c.Subject == transfer.From):
		// The list has room for one entry of each, so these go in one write.
		return Transferring
	case it.Of.Ownership == acl.OwnerEntry && transfer.Op == acl.Transfer && transfer.From == "":
		// A list that must hold an owner takes no write until it has one.
		return Transferring
	case !it.Takes(c):
		return Adding
	case it.TakesFromCaller(c):
		return Leaving
	case it.Gives(c):
		return Swapping
	case newOwners[it.Party(it.Loser(c))]:
		return Finishing
	}
	return Removing
}
