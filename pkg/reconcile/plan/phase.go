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
	// Unlinking ends the memberships with which those of Relinking would have
	// closed a cycle.
	Unlinking
	Relinking
	// Swapping is for what gives and takes at once, such as a transfer.
	Swapping
	Removing
	// Transferring is for an ownership on which the caller's authority rests.
	Transferring
	// Finishing is for removals from those who became owners only then.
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
	late, lateOwners := p.vitalTransfers(), map[Party]bool{}
	members := p.memberships(func(*Item, acl.Entry) bool { return true })
	for _, it := range changed {
		for _, c := range it.Changes {
			if c.Op == acl.Transfer && late[it] {
				lateOwners[it.Party(c.Subject)] = true
			} else if role := it.Party(it.Holder()); c.Op == acl.Add && it.Spec.OfMembers() {
				members[role] = append(members[role], it.Party(c.Subject))
			}
		}
	}
	type turn struct {
		phase Phase
		depth int
	}
	waves := map[turn][]*Item{}
	for _, it := range changed {
		transfer := it.transfer()
		for i, c := range it.Changes {
			phase := it.phase(c, transfer, lateOwners)
			if late[it] && it.withTransfer(c, transfer) {
				phase = Transferring
			}
			if c.Value == acl.Member && it.Spec.OfMembers() && members.reaches(it.Party(c.Subject), it.Party(it.Holder())) {
				phase = map[acl.Op]Phase{acl.Remove: Unlinking, acl.Add: Relinking}[c.Op]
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

// vitalTransfers finds the items whose transfer takes an ownership without which
// the caller could not make the removals.
func (p *Plan) vitalTransfers() map[*Item]bool {
	type place struct {
		space  string
		object Party
		entry  acl.Entry
	}
	added, handed := map[place]bool{}, map[place]*Item{}
	for _, it := range p.Changed() {
		for _, c := range it.Changes {
			if c.Op == acl.Transfer {
				handed[place{it.Of.Space(), it.Party(it.ID), c.Taken()}] = it
			} else if c.Op == acl.Add && slices.Contains(it.Service.Callers(), c.Subject) {
				added[place{it.Of.Space(), it.Party(it.ID), c.Entry}] = true
			}
		}
	}
	vital := map[*Item]bool{}
	for _, it := range p.Items {
		at := func(h acl.Hold) place {
			return place{it.Service.Driver.Kind(h.Kind).Space(), it.Party(h.ID), h.Entry}
		}
		lasts := func(h acl.Hold) bool { return added[at(h)] || (h.Live && handed[at(h)] == nil) }
		for _, need := range it.Needs {
			if slices.ContainsFunc(need.Any, lasts) {
				continue
			}
			for _, h := range need.Any {
				if owned := handed[at(h)]; owned != nil {
					vital[owned] = true
				}
			}
		}
	}
	return vital
}

// transfer returns the item's change of owner, or the zero Change.
func (it *Item) transfer() Change {
	for _, c := range it.Changes {
		if c.Op == acl.Transfer {
			return c
		}
	}
	return Change{}
}

// withTransfer reports whether the change can only be written together with the
// item's transfer. A list that holds its owner has room for one entry of the old
// owner and one of the new, and takes no write while it has no owner.
func (it *Item) withTransfer(c, transfer Change) bool {
	if transfer.Op != acl.Transfer || it.Of.Ownership != acl.OwnerEntry {
		return c.Op == acl.Transfer
	}
	return c.Subject == transfer.Subject || c.Subject == transfer.From || (transfer.From == "" && !it.Takes(c))
}

func (it *Item) phase(c, transfer Change, lateOwners map[Party]bool) Phase {
	switch {
	case c.Op == acl.Create:
		return Creating
	case it.withTransfer(c, transfer):
		return Swapping
	case !it.Takes(c):
		return Adding
	case it.TakesFromCaller(c):
		return Leaving
	case it.Gives(c):
		return Swapping
	case lateOwners[it.Party(it.Loser(c))]:
		return Finishing
	}
	return Removing
}
