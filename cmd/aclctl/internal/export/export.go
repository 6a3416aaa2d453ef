// Package export turns a read of live objects into the resources of a spec.
package export

import (
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/plan/ordered"
	"aclctl/pkg/spec"
)

// An Estate is resources in the order that they are written.
type Estate []resource

type resource struct {
	spec.Resource
	service *plan.Service
}

// Of describes a survey. Roots are the arguments that it was made from.
func Of(live *plan.Plan, roots []acl.Selector) Estate {
	covers := newCovers(live.Items, roots)
	var estate Estate
	for rest := live.Items; len(rest) > 0; {
		// A survey has an item for every list of an object.
		lists := rest[:len(rest[0].Of.Lists)]
		rest = rest[len(lists):]
		it, r := lists[0], describe(lists)
		if !slices.ContainsFunc(lists, func(it *plan.Item) bool { return len(it.Live.Direct) > 0 }) {
			cover, covered := covers.of(it)
			if cover != nil {
				estate = append(estate, resource{*cover, it.Service})
			}
			if covered || incidental(it, roots) {
				if r.Lists = nil; r.Owner == "" {
					continue
				}
			}
		}
		estate = append(estate, resource{r, it.Service})
	}
	return estate
}

// incidental reports whether an object without entries is better left out: one
// that cannot get any, or one of the files that come and go inside a folder.
func incidental(it *plan.Item, roots []acl.Selector) bool {
	inFolder := len(it.Of.Within) > 0 && it.Of.Parts == 0
	return (it.Live.Frozen != "" || inFolder) && !slices.ContainsFunc(roots, func(s acl.Selector) bool { return s.Matches(it.Object) })
}

func describe(lists []*plan.Item) spec.Resource {
	it := lists[0]
	r := spec.Resource{Selector: acl.Selector{Kind: it.Of, Name: acl.Escape(it.Name), Type: it.Type}}
	if it.SharedName && it.Of.ByID {
		r.Selector.Name, r.Selector.ID, r.NameComment = "", it.ID, it.Name
	}
	if it.WithOwner {
		r.Owner, r.OwnerComment = it.Live.Owner, it.Live.Labels[it.Live.Owner]
	}
	for _, it := range lists {
		state := it.Live.Direct
		if it.Spec.Shape == acl.Ordered {
			state = ordered.Settled(state)
		} else if it.Spec.Held() {
			state = slices.Clone(state)
			for i := range state {
				state[i].Subject = acl.Escape(state[i].Subject)
			}
		}
		r.Lists = append(r.Lists, spec.Entries{List: it.Spec, State: state, Labels: it.Live.Labels, Expires: it.Live.Ends})
	}
	return r
}

// Documents gives one document for each service.
func (e Estate) Documents() []spec.Document {
	var docs []spec.Document
	for i, r := range e {
		if s := r.service; i == 0 || s != e[i-1].service {
			docs = append(docs, spec.Document{Backend: s.Driver.Name, Profile: s.Login.Profile, Host: s.Host})
		}
		last := &docs[len(docs)-1]
		last.Resources = append(last.Resources, r.Resource)
	}
	return docs
}
