package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"aclctl/pkg/spec"
)

// A login is what one document speaks to.
type login struct{ backend, profile string }

// An object holds the claims that name one object.
type object struct {
	login
	claims []*claim
}

// objects groups the claims, also where one goes by path and another by id.
func (d *draft) objects() []*object {
	type key struct {
		login
		space, name, typ, id string
	}
	// Named claims go first, so that an object is written by its name.
	slices.SortStableFunc(d.claims, func(a, b *claim) int { return cmp.Compare(a.selector.ID, b.selector.ID) })
	var all []*object
	index := map[key]*object{}
	for _, c := range d.claims {
		s := c.selector
		at := login{s.Kind.Backend, c.from.profile}
		keys := []key{{at, s.Kind.Space(), s.Kind.Key(s.Name), s.Type, s.ID}}
		if c.id != "" {
			keys = append(keys, key{login: at, space: s.Kind.Space(), id: c.id})
		}
		o := cmp.Or(index[keys[0]], index[keys[len(keys)-1]])
		if o == nil {
			o = &object{login: at}
			all = append(all, o)
		}
		o.claims = append(o.claims, c)
		for _, k := range keys {
			index[k] = cmp.Or(index[k], o)
		}
	}
	return all
}

// result merges the claims into one document for each login.
func (d *draft) result(comment func(login) string) Result {
	resources := map[login][]spec.Resource{}
	for _, o := range d.objects() {
		if r, ok := o.resource(); ok {
			resources[o.login] = append(resources[o.login], r)
		}
	}
	var result Result
	for _, at := range slices.SortedFunc(maps.Keys(resources), compareLogins) {
		doc := spec.Document{Backend: at.backend, Profile: at.profile, Comment: comment(at), Resources: resources[at]}
		kinds := d.drivers.Named(at.backend).Kinds
		slices.SortFunc(doc.Resources, func(a, b spec.Resource) int {
			x, y := a.Selector, b.Selector
			return cmp.Or(slices.Index(kinds, x.Kind)-slices.Index(kinds, y.Kind),
				cmp.Compare(x.ID, y.ID), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Type, y.Type))
		})
		result.Documents = append(result.Documents, withSharedMode(doc))
	}
	result.Notices = d.notices.Sorted()
	return result
}

func compareLogins(a, b login) int {
	return cmp.Or(strings.Compare(a.backend, b.backend), strings.Compare(a.profile, b.profile))
}

// withSharedMode states a mode once, if all the resources have it.
func withSharedMode(doc spec.Document) spec.Document {
	mode := doc.Resources[0].Mode
	if slices.ContainsFunc(doc.Resources, func(r spec.Resource) bool { return r.Mode != mode }) {
		return doc
	}
	doc.Mode = mode
	for i := range doc.Resources {
		doc.Resources[i].Mode = ""
	}
	return doc
}
