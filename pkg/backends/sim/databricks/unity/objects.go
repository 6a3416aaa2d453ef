package unity

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"net/http"
	"slices"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

// Holder ids that belong to no principal of the host.
const (
	systemID   = "system"
	namelessID = "999"
)

var defaultTypes = map[Kind]string{Catalog: "MANAGED_CATALOG", Table: "MANAGED"}

type key struct {
	kind Kind
	name string
}

func keyOf(kind Kind, name string) key {
	if kind == Model {
		kind = Function
	}
	return key{kind, strings.ToLower(name)}
}

type object struct {
	Object
	parent  *object
	rank    uint64 // its place in listings
	ownerID string
	grants  grants
	below   map[Kind]*index // all descendants
	dropped bool
}

// An index is put in order when it is read, so that building stays linear.
type index struct {
	objects []*object
	dirty   bool
}

func (o *object) descendants(kind Kind) []*object {
	i := o.below[kind]
	if i == nil {
		return nil
	}
	if i.dirty {
		i.objects = slices.DeleteFunc(i.objects, func(o *object) bool { return o.dropped })
		slices.SortFunc(i.objects, func(a, b *object) int { return cmp.Compare(a.rank, b.rank) })
		i.dirty = false
	}
	return i.objects
}

// touch marks the index of a kind as changed and returns it.
func (o *object) touch(kind Kind) *index {
	if o.below == nil {
		o.below = map[Kind]*index{}
	}
	if o.below[kind] == nil {
		o.below[kind] = &index{}
	}
	o.below[kind].dirty = true
	return o.below[kind]
}

func (o *object) isView() bool { return strings.HasSuffix(o.Type, "VIEW") }

func (o *object) shortName() string { return o.Name[strings.LastIndex(o.Name, ".")+1:] }

func (o *object) recipientID() string { return fmt.Sprint("recipient-", o.rank) }

// scramble is the seeded order of everything that the service leaves unordered.
func scramble(seed uint64, name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	x := (h.Sum64() + seed) * 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xbf58476d1ce4e5b9
}

func (s *Service) next() uint64 {
	s.serial++
	return s.serial
}

func (s *Service) create(spec Object) *object {
	spec.Name = strings.ToLower(spec.Name)
	spec.Type = cmp.Or(spec.Type, defaultTypes[spec.Kind])
	if old := s.objects[keyOf(spec.Kind, spec.Name)]; old != nil {
		s.drop(old)
	}
	o := &object{
		Object:  spec,
		parent:  s.parentFor(spec),
		rank:    scramble(s.next(), spec.Name),
		ownerID: s.mustOwner(cmp.Or(spec.Owner, databricks.Admin)),
	}
	s.objects[keyOf(o.Kind, o.Name)] = o
	for above := o.parent; above != nil; above = above.parent {
		i := above.touch(o.Kind)
		i.objects = append(i.objects, o)
	}
	switch o.Kind {
	case Recipient:
		s.recipients[o.recipientID()] = o
	case Catalog:
		schema := s.create(Object{Kind: Schema, Name: o.Name + ".information_schema", Owner: SystemUser})
		s.edit(schema).add(s.mustHolder(Schema, databricks.AccountUsers), []string{"SELECT", "USE_SCHEMA"})
		s.create(Object{Kind: Table, Name: schema.Name + ".tables", Type: "VIEW", Owner: SystemUser})
	}
	return o
}

func (s *Service) parentFor(spec Object) *object {
	kind := kinds[spec.Kind].parent
	if kind != Catalog && kind != Schema {
		return s.metastore
	}
	name := spec.Name[:strings.LastIndex(spec.Name, ".")]
	if parent := s.objects[keyOf(kind, name)]; parent != nil {
		return parent
	}
	return s.create(Object{Kind: kind, Name: name})
}

func (s *Service) drop(o *object) {
	gone := []*object{o}
	for kind := range o.below {
		gone = append(gone, o.descendants(kind)...)
	}
	for _, g := range gone {
		g.dropped = true
		delete(s.objects, keyOf(g.Kind, g.Name))
		delete(s.recipients, g.recipientID())
		for above := g.parent; above != nil; above = above.parent {
			above.touch(g.Kind)
		}
	}
}

// find blames the outermost part of a name that does not exist.
func (s *Service) find(kind Kind, name string) (*object, *databricks.Error) {
	if o := s.objects[keyOf(kind, name)]; o != nil {
		return o, s.checkBinding(o)
	}
	if parent := kinds[kind].parent; parent == Catalog || parent == Schema {
		dot := strings.LastIndex(name, ".")
		if dot < 0 {
			return nil, databricks.Invalid("The name of a %s has too few parts.", kind)
		}
		if _, err := s.find(parent, name[:dot]); err != nil {
			return nil, err
		}
	}
	return nil, notFound(kind, name)
}

func (s *Service) checkBinding(o *object) *databricks.Error {
	for ; o != nil && s.quirks.RefuseUnbound; o = o.parent {
		if o.Unbound {
			return databricks.Denied("%s '%s' is not accessible in current workspace", kinds[o.Kind].title, o.Name)
		}
	}
	return nil
}

func notFound(kind Kind, name string) *databricks.Error {
	code := strings.ToUpper(string(kind)) + "_DOES_NOT_EXIST"
	return databricks.Errorf(http.StatusNotFound, code, "%s '%s' does not exist.", kinds[kind].title, name)
}

// holderID resolves whom a grant on a kind of object names.
func (s *Service) holderID(on Kind, name string) (string, *databricks.Error) {
	if on == Share {
		recipient, err := s.find(Recipient, name)
		if err != nil {
			return "", err
		}
		return recipient.recipientID(), nil
	}
	p, ok := s.host.Lookup(name)
	if !ok || p.Local || p.Kind == databricks.Group && p.Name != name {
		return "", databricks.Errorf(http.StatusNotFound, "PRINCIPAL_DOES_NOT_EXIST", "Could not find principal with name %s.", name)
	}
	return p.ID, nil
}

// holderName is empty for a holder that was deleted.
func (s *Service) holderName(id string) string {
	if id == systemID {
		return SystemUser
	}
	if recipient := s.recipients[id]; recipient != nil {
		return recipient.Name
	}
	p, _ := s.host.ByID(id)
	return p.Name
}

// grants maps a holder id to sorted privileges. The slices are never changed
// in place, so a shallow copy is a snapshot.
type grants map[string][]string

// edit returns an object's grants for changing.
func (s *Service) edit(o *object) grants {
	if _, kept := s.stale[o]; s.quirks.StaleSQL && !kept {
		s.stale[o] = maps.Clone(o.grants)
	}
	if o.grants == nil {
		o.grants = grants{}
	}
	return o.grants
}

func (g grants) add(id string, privileges []string) {
	if len(privileges) > 0 {
		g[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g[id], privileges))))
	}
}

func (g grants) remove(id string, goes func(privilege string) bool) {
	g[id] = slices.DeleteFunc(slices.Clone(g[id]), goes)
	if len(g[id]) == 0 {
		delete(g, id)
	}
}
