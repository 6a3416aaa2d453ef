package snowflake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

type objectKey struct{ family, name string }

// An object is anything that takes or holds grants. The target of a future
// or inherited grant is an object too: a scope.
type object struct {
	ref
	key      objectKey
	serial   int
	parent   *object
	children map[objectKey]*object

	scope  string // FUTURE or INHERITED: all of typ in parent
	shared string // an imported database's kind

	grants map[*object][]*grant // on this object, by grantee
	held   map[*object]bool     // what this principal has grants on
	roles  map[*object]bool     // the roles that this principal holds directly
}

// A grant is one row. Holding a role is USAGE on it, as SHOW GRANTS has it.
type grant struct {
	privilege       string
	on, to          *object
	by              *object // nil for the system and for future grants
	option, expires bool
	serial          int
}

func (g *grant) isMembership() bool { return g.privilege == "USAGE" && g.on.typ.isRole() }
func (g *grant) isFixed() bool      { return g.by == nil && g.on.scope != "FUTURE" }

func (r ref) objectKey() objectKey { return objectKey{r.typ.family, r.sqlName()} }

func (r ref) parentRef() ref {
	n := max(len(r.parts)-1, 0)
	return ref{typ: typeNamed[[]string{"ACCOUNT", "DATABASE", "SCHEMA"}[n]], parts: r.parts[:n]}
}

func scopeKey(scope, typeName string, in *object) objectKey {
	return objectKey{scope + " " + typeName, in.key.name}
}

func (s *Service) insert(key objectKey, r ref, parent *object) *object {
	s.serial++
	o := &object{ref: r, key: key, serial: s.serial, parent: parent}
	s.objects[key] = o
	if parent != nil {
		put(&parent.children, key, o)
	}
	return o
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// create makes an object and its missing parents, and applies future grants.
func (s *Service) create(r ref, owner *object) *object {
	if o := s.objects[r.objectKey()]; o != nil {
		return o
	}
	o := s.insert(r.objectKey(), r, s.create(r.parentRef(), s.role("SYSADMIN")))
	if owner == nil || o.database().shared != "" {
		return o
	}
	future := s.futureGrants(o)
	if i := slices.IndexFunc(future, func(g *grant) bool { return g.privilege == "OWNERSHIP" }); i >= 0 {
		owner = future[i].to
	}
	s.add(grant{privilege: "OWNERSHIP", on: o, to: owner, by: owner, option: true})
	for _, g := range future {
		if slices.Contains(o.privileges(), g.privilege) {
			s.add(grant{privilege: g.privilege, on: o, to: g.to, by: owner, option: g.option})
		}
	}
	if r.typ.name == "DATABASE ROLE" {
		s.add(grant{privilege: "USAGE", on: o.parent, to: o})
	}
	return o
}

// futureGrants takes the nearest container that has any, whoever they are for.
func (s *Service) futureGrants(o *object) []*grant {
	for in := o.parent; in != nil; in = in.parent {
		if scope := s.objects[scopeKey("FUTURE", o.typ.bulkType(), in)]; scope != nil && len(scope.grants) > 0 {
			return scope.grantsOn()
		}
	}
	return nil
}

func (s *Service) scopeIn(scope string, t *objectType, in *object) *object {
	key := scopeKey(scope, t.name, in)
	if s.objects[key] == nil {
		s.insert(key, ref{typ: t, parts: in.parts}, in).scope = scope
	}
	return s.objects[key]
}

func (s *Service) drop(o *object) {
	for _, child := range o.children {
		s.drop(child)
	}
	for _, g := range slices.Concat(o.grantsOn(), o.grantsTo()) {
		s.remove(g)
	}
	delete(s.objects, o.key)
	delete(o.parent.children, o.key)
}

// add keeps one row per grantor, and never takes a grant option away.
func (s *Service) add(g grant) {
	for _, old := range g.on.grants[g.to] {
		if old.privilege == g.privilege && old.by == g.by {
			old.option, old.expires = old.option || g.option, g.expires
			return
		}
	}
	s.serial++
	g.serial = s.serial
	put(&g.on.grants, g.to, append(g.on.grants[g.to], &g))
	put(&g.to.held, g.on, true)
	if g.isMembership() {
		put(&g.to.roles, g.on, true)
		clear(s.closures)
	}
}

func (s *Service) remove(g *grant) {
	if rest := slices.DeleteFunc(g.on.grants[g.to], func(other *grant) bool { return other == g }); len(rest) > 0 {
		g.on.grants[g.to] = rest
	} else {
		delete(g.on.grants, g.to)
		delete(g.to.held, g.on)
	}
	if g.isMembership() && len(g.on.copies(g.to, "USAGE")) == 0 {
		delete(g.to.roles, g.on)
		clear(s.closures)
	}
}

func (s *Service) role(stored string) *object { return s.objects[objectKey{"ROLE", quote(stored)}] }

// closure is a principal and every role that it holds, however deep.
func (s *Service) closure(principal *object) map[*object]bool {
	if s.closures[principal] != nil {
		return s.closures[principal]
	}
	all := map[*object]bool{}
	queue := []*object{principal}
	if principal.typ.name != "DATABASE ROLE" {
		queue = append(queue, s.role("PUBLIC"))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if o := queue[0]; !all[o] {
			all[o] = true
			queue = slices.AppendSeq(queue, maps.Keys(o.roles))
		}
	}
	s.closures[principal] = all
	return all
}

// heldBy returns the oldest matching grant on o to one of the principals.
func (o *object) heldBy(principals map[*object]bool, match func(*grant) bool) *grant {
	candidates := maps.Keys(principals)
	if len(o.grants) < len(principals) {
		candidates = maps.Keys(o.grants)
	}
	var oldest *grant
	for to := range candidates {
		for _, g := range o.grants[to] {
			if principals[to] && match(g) && (oldest == nil || g.serial < oldest.serial) {
				oldest = g
			}
		}
	}
	return oldest
}

func (o *object) allows(principals map[*object]bool, privilege string) bool {
	return o.heldBy(principals, func(g *grant) bool { return g.privilege == privilege || g.privilege == "OWNERSHIP" }) != nil
}

// copies lists one grant's rows, one per grantor.
func (o *object) copies(to *object, privilege string) []*grant {
	return slices.DeleteFunc(slices.Clone(o.grants[to]), func(g *grant) bool { return g.privilege != privilege })
}

func (o *object) grantsOn() []*grant {
	var all []*grant
	for _, grants := range o.grants {
		all = append(all, grants...)
	}
	return oldestFirst(all)
}

func (o *object) grantsTo() []*grant {
	var all []*grant
	for on := range o.held {
		all = append(all, on.grants[o]...)
	}
	return oldestFirst(all)
}

func oldestFirst(grants []*grant) []*grant {
	slices.SortFunc(grants, func(a, b *grant) int { return a.serial - b.serial })
	return grants
}

func (o *object) owner() *object {
	for to, grants := range o.grants {
		if slices.ContainsFunc(grants, func(g *grant) bool { return g.privilege == "OWNERSHIP" }) {
			return to
		}
	}
	return nil
}

// database is the outermost container below the account, or o itself.
func (o *object) database() *object {
	for o.parent != nil && o.parent.parent != nil {
		o = o.parent
	}
	return o
}

// inside lists, by name, the matching objects down to names of so many parts.
func (o *object) inside(parts int, match func(*object) bool) []*object {
	var found []*object
	for queue := []*object{o}; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			if child.scope == "" && match(child) {
				found = append(found, child)
			}
			if len(child.children) > 0 && len(child.parts) < parts {
				queue = append(queue, child)
			}
		}
	}
	slices.SortFunc(found, func(a, b *object) int { return cmp.Or(slices.Compare(a.parts, b.parts), a.serial-b.serial) })
	return found
}

// privileges lists what can be granted on o, apart from OWNERSHIP.
func (o *object) privileges() []string {
	switch {
	case o.shared != "":
		return []string{"IMPORTED PRIVILEGES"}
	case o.typ.name != "STAGE" || o.scope != "":
		return privilegesOf[o.typ.name]
	case o.external:
		return []string{"USAGE"}
	}
	return []string{"READ", "WRITE"}
}

// String spells o as the target or grantee of a GRANT.
func (o *object) String() string {
	if o.scope == "" {
		return strings.TrimSpace(o.typ.name + " " + o.key.name)
	}
	word := "ALL"
	if o.scope == "FUTURE" {
		word = o.scope
	}
	return word + " " + o.typ.plural() + " IN " + o.parent.String()
}
