package workspace

import (
	"iter"

	"aclctl/pkg/backends/sim/databricks"
)

// A holding is a level that a principal has on an object.
type holding struct {
	principal, level string
	from             *object // the object itself, for a direct entry
}

// holdings yields the direct entries, then those of each ancestor.
func (o *object) holdings() iter.Seq[holding] {
	return func(yield func(holding) bool) {
		for from := o; from != nil; from = from.parent {
			for id, level := range from.direct {
				if o.Type == Experiments && level == "CAN_RUN" {
					level = "CAN_EDIT" // a folder's level that experiments lack
				}
				if !yield(holding{id, level, from}) {
					return
				}
			}
		}
	}
}

func (o *object) allows(who databricks.Identity, level string) bool {
	if who.Admin && level != isOwner && o.rules.rank(level) >= 0 {
		return true
	}
	for h := range o.holdings() {
		if who.IDs[h.principal] && o.rules.covers(h.level, level) {
			return true
		}
	}
	return false
}

// visible says whether listings show the object. Folders can be walked through
// and scopes listed by anyone.
func (o *object) visible(who databricks.Identity) bool {
	if who.Admin || o.Foundation || o.Type == Directories || o.Type == SecretScopes {
		return true
	}
	for h := range o.holder().holdings() {
		if who.IDs[h.principal] && o.holder().rules.rank(h.level) >= 0 {
			return true
		}
	}
	return false
}

// store replaces the direct entries. Whoever thereby loses the use of tokens
// can no longer sign in.
func (w *Workspace) store(o *object, direct entries) {
	o.version++
	if o.ref() != Tokens {
		o.direct = direct
		return
	}
	before := w.tokenUsers()
	o.direct = direct
	after := w.tokenUsers()
	for name := range before {
		if !after[name] {
			w.host.SetActive(name, false)
			w.suspended[name] = !w.quirks.DeleteTokens
		}
	}
	for name := range after {
		if w.suspended[name] {
			w.host.SetActive(name, true)
			delete(w.suspended, name)
		}
	}
}

func (w *Workspace) tokenUsers() map[string]bool {
	users := map[string]bool{}
	for _, p := range w.host.Principals() {
		if p.Kind != databricks.Group && w.objects[Tokens].allows(w.host.Identity(p.Name), "CAN_USE") {
			users[p.Name] = true
		}
	}
	return users
}
