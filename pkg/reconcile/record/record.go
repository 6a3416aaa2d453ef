// Package record holds the versioned formats that users store: saved plans and
// receipts. Neither holds a secret.
package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/plan/ordered"
)

// A document is the content of a saved plan, or of the first line of a receipt.
type document struct {
	Services []service
	Objects  []object
}

type service struct {
	Backend string `json:"backend"`
	Profile string `json:"profile,omitempty"`
	Host    string `json:"host"`
	ID      string `json:"id"`
}

type object struct {
	// Service is an index into the document's services.
	Service int `json:"service"`
	acl.Part
	acl.Pos
	Mode     acl.Mode      `json:"mode,omitempty"`
	Via      string        `json:"via,omitempty"`
	Before   state         `json:"before"`
	Intended state         `json:"intended"`
	Changes  []plan.Change `json:"changes"`
	// Expiring holds the last days of the entries that the changes give.
	Expiring []expiry `json:"expiring,omitempty"`
}

type expiry struct {
	acl.Entry
	Expires string `json:"expires"`
}

func expiring(it *plan.Item) []expiry {
	given := map[acl.Entry]bool{}
	for _, c := range it.Changes {
		given[c.Entry] = c.Op != acl.Remove
	}
	var all []expiry
	for _, g := range it.Declared {
		if g.Expires != "" && given[g.Entry] {
			all = append(all, expiry{g.Entry, g.Expires})
		}
	}
	return all
}

type state struct {
	Entries acl.State         `json:"entries"`
	Owner   string            `json:"owner,omitempty"`
	Ends    map[string]string `json:"ends,omitempty"`
}

func encode(p *plan.Plan) document {
	doc := document{Services: []service{}, Objects: []object{}}
	for _, s := range p.Services {
		doc.Services = append(doc.Services, service{s.Login.Backend, s.Login.Profile, s.Host, s.Service})
	}
	for _, it := range p.Changed() {
		entries, owner := it.Intended()
		doc.Objects = append(doc.Objects, object{
			Service: slices.Index(p.Services, it.Service), Part: it.Part, Pos: it.Pos, Mode: it.Mode, Via: it.Via,
			Before:   state{append(acl.State{}, it.Live.Direct...), it.Live.Owner, it.Live.Ends},
			Intended: state{append(acl.State{}, entries...), owner, nil},
			Changes:  it.Changes, Expiring: expiring(it),
		})
	}
	return doc
}

func (doc document) decode(drivers acl.Drivers) (*plan.Plan, error) {
	p := &plan.Plan{}
	for _, s := range doc.Services {
		driver := drivers.Named(s.Backend)
		if driver == nil {
			return nil, fmt.Errorf("it names the unknown backend %q; %s", s.Backend, upgrade)
		}
		if s.Host == "" {
			return nil, damaged(fmt.Errorf("it names no host for %s", s.Backend))
		}
		p.Services = append(p.Services, &plan.Service{
			Login: acl.Login{Backend: s.Backend, Profile: s.Profile}, Driver: driver, Session: acl.Session{Host: s.Host, Service: s.ID},
		})
	}
	for _, o := range doc.Objects {
		it, err := o.decode(p.Services)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.Label(), err)
		}
		p.Items = append(p.Items, it)
	}
	return p, nil
}

func (o object) decode(services []*plan.Service) (*plan.Item, error) {
	if o.Service < 0 || o.Service >= len(services) || services[o.Service].Driver.Name != o.Backend {
		return nil, damaged(errors.New("it has no service"))
	}
	it := &plan.Item{
		Part: o.Part, Service: services[o.Service], Pos: o.Pos, Mode: o.Mode, Via: o.Via,
		Live: acl.Snapshot{Direct: o.Before.Entries, Owner: o.Before.Owner}, Changes: o.Changes,
	}
	for _, e := range o.Expiring {
		it.Declared = append(it.Declared, acl.Grant{Entry: e.Entry, Expires: e.Expires})
	}
	if it.Of = it.Service.Driver.Kind(o.Kind); it.Of != nil {
		it.Spec = it.Of.List(o.List)
	}
	if it.Spec == nil {
		return nil, errors.New("its kind is unknown; " + upgrade)
	}
	if !o.coherent(it) {
		return nil, damaged(errors.New("its changes do not lead to its intended state"))
	}
	if it.Spec.Shape == acl.Ordered {
		it.Aim(o.Intended.Entries, nil)
	}
	return it, nil
}

// coherent reports whether the changes, which are what people and the guards
// see, are all that lies between the two states.
func (o object) coherent(it *plan.Item) bool {
	edits := slices.DeleteFunc(it.Edits(), func(e acl.Edit) bool { return e.Op == acl.Create && it.Missing && it.Of.Creatable })
	absorbsOther := func(c plan.Change) bool {
		return c.Reason == plan.Absorbed && (it.Of.Ownership != acl.OwnerEntry || c.Subject != o.Intended.Owner)
	}
	if slices.ContainsFunc(it.Changes, absorbsOther) {
		return false
	}
	if it.Spec.Shape == acl.Ordered {
		return distinctRules(o.Before.Entries) && distinctRules(o.Intended.Entries) &&
			slices.Equal(edits, ordered.Edits(o.Before.Entries, o.Intended.Entries))
	}
	unfit := func(e acl.Edit) bool {
		fits := e.Op == acl.Add || e.Op == acl.Remove ||
			(e.Op == acl.Change && it.Spec.Shape == acl.Ranked) || (e.Op == acl.Transfer && it.Of.Ownership != acl.NoOwner)
		return !fits
	}
	step := plan.Advance(it.Live, edits)
	return !slices.ContainsFunc(edits, unfit) && slices.Equal(step.After, o.Intended.Entries) && step.Owner == o.Intended.Owner
}

func distinctRules(rules acl.State) bool {
	seen := map[string]bool{}
	for _, e := range rules {
		seen[strings.ToLower(e.Subject)] = true
	}
	return len(seen) == len(rules)
}
