// Package record holds the versioned formats that users store: saved plans and
// receipts. Neither holds a secret.
package record

import (
	"errors"
	"fmt"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/plan/ordered"
)

// format is the version of both files.
const format = 1

// A document is a saved plan, or the first line of a receipt.
type document struct {
	Format   int       `json:"format"`
	Type     string    `json:"type"`
	Time     string    `json:"time,omitempty"`
	Services []service `json:"services"`
	Objects  []object  `json:"objects"`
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
}

type state struct {
	Entries acl.State `json:"entries"`
	Owner   string    `json:"owner,omitempty"`
}

func encode(fileType string, p *plan.Plan) document {
	doc := document{Format: format, Type: fileType, Services: []service{}, Objects: []object{}}
	for _, s := range p.Services {
		doc.Services = append(doc.Services, service{s.Login.Backend, s.Login.Profile, s.Host, s.Service})
	}
	for _, it := range p.Changed() {
		entries, owner := it.Intended()
		doc.Objects = append(doc.Objects, object{
			Service: slices.Index(p.Services, it.Service), Part: it.Part, Pos: it.Pos, Mode: it.Mode, Via: it.Via,
			Before:   state{append(acl.State{}, it.Live.Direct...), it.Live.Owner},
			Intended: state{append(acl.State{}, entries...), owner},
			Changes:  it.Changes,
		})
	}
	return doc
}

func (doc document) decode(fileType string, drivers acl.Drivers) (*plan.Plan, error) {
	switch {
	case doc.Type != fileType && (doc.Type == planType || doc.Type == receiptType):
		return nil, fmt.Errorf("this is a %s, not a %s", doc.Type, fileType)
	case doc.Type != fileType:
		return nil, fmt.Errorf("this is not a %s of aclctl; `plan --out` saves a plan, and `apply` writes a receipt", fileType)
	case doc.Format != format:
		return nil, fmt.Errorf("this %s has format %d, and this aclctl reads format %d; use the release that wrote it, or a later one", fileType, doc.Format, format)
	}
	p := &plan.Plan{}
	for _, s := range doc.Services {
		driver := drivers.Named(s.Backend)
		if driver == nil || s.Host == "" {
			return nil, damaged(fmt.Errorf("it names the unknown service %q", s.Backend))
		}
		p.Services = append(p.Services, &plan.Service{
			Login: acl.Login{Backend: s.Backend, Profile: s.Profile}, Driver: driver, Session: acl.Session{Host: s.Host, Service: s.ID},
		})
	}
	for _, o := range doc.Objects {
		it, err := o.decode(p.Services)
		if err != nil {
			return nil, damaged(fmt.Errorf("%s: %w", o.Label(), err))
		}
		p.Items = append(p.Items, it)
	}
	return p, nil
}

func damaged(err error) error { return fmt.Errorf("the file is damaged or was edited: %w", err) }

func (o object) decode(services []*plan.Service) (*plan.Item, error) {
	if o.Service < 0 || o.Service >= len(services) || services[o.Service].Driver.Name != o.Backend {
		return nil, errors.New("it has no service")
	}
	it := &plan.Item{
		Part: o.Part, Service: services[o.Service], Pos: o.Pos, Mode: o.Mode, Via: o.Via,
		Live: acl.Snapshot{Direct: o.Before.Entries, Owner: o.Before.Owner}, Changes: o.Changes,
	}
	if it.Of = it.Service.Driver.Kind(o.Kind); it.Of != nil {
		it.Spec = it.Of.List(o.List)
	}
	if it.Spec == nil {
		return nil, errors.New("its kind is unknown")
	}
	edits := slices.DeleteFunc(it.Edits(), func(e acl.Edit) bool { return e.Op == acl.Create && it.Of.Creatable })
	agree := false
	if it.Spec.Shape == acl.Ordered {
		it.Aim(o.Intended.Entries, nil)
		agree = slices.Equal(edits, ordered.Edits(o.Before.Entries, o.Intended.Entries))
	} else {
		step := plan.Advance(it.Live, edits)
		agree = slices.Equal(step.After, o.Intended.Entries) && step.Owner == o.Intended.Owner && !slices.ContainsFunc(edits, func(e acl.Edit) bool {
			return !slices.Contains([]acl.Op{acl.Add, acl.Remove, acl.Change, acl.Transfer}, e.Op)
		})
	}
	if !agree {
		return nil, errors.New("its changes do not lead to its intended state")
	}
	return it, nil
}
