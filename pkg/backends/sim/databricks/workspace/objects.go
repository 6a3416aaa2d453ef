package workspace

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

// An Object describes something to create. Only Type and Name are needed.
type Object struct {
	Type string
	// Name is a path for directories, notebooks, files, repos and experiments,
	// whose missing folders are created too. An experiment at a notebook's
	// path shares the notebook's permissions. /Users/NAME is a home folder.
	Name string
	// ID replaces the generated id. A job's must be a number.
	ID string
	// Grants are all of its direct entries: a job without IS_OWNER has no owner.
	Grants Grants
	// Creator defaults to databricks.Admin and gets no entry.
	Creator string
	// Folder is the path that a dashboard, query, alert or Genie space inherits from.
	Folder string

	// JobCluster marks a cluster that a job run started.
	JobCluster bool
	// GitFolder marks a directory as a Git folder. The other form is a repo.
	GitFolder bool
	// Foundation marks a serving endpoint that has neither id nor permissions.
	Foundation bool
	// RunAsOwner marks a query that cannot be shared with CAN_EDIT.
	RunAsOwner bool
}

// entries maps principal ids to levels, so that a principal that is deleted
// and created again holds nothing.
type entries map[string]string

type object struct {
	Object
	rules   *objectType
	serial  int64
	version uint64

	direct entries
	fixed  string // id of the principal that cannot lose CAN_MANAGE

	path     string // empty outside the folder tree
	parent   *object
	children []*object
	notebook *object // set on a notebook's experiment

	dropped, purged bool
}

// A nameKey holds the name in lower case, as the jobs filter needs it.
type nameKey struct{ typ, name string }

func keyOf(typ, name string) nameKey { return nameKey{typ, strings.ToLower(name)} }

func (o *object) ref() Ref { return Ref{o.Type, o.ID} }

// holder is the object that holds o's permissions.
func (o *object) holder() *object { return cmp.Or(o.notebook, o) }

// Add creates an object with these direct entries.
func (w *Workspace) Add(typ, name string, grants Grants) Ref {
	return w.AddObject(Object{Type: typ, Name: name, Grants: grants})
}

// AddObject creates an object. For a directory that exists, it adds the grants.
func (w *Workspace) AddObject(spec Object) Ref {
	w.mu.Lock()
	defer w.mu.Unlock()
	if o := w.paths[spec.Name]; o != nil && spec.Type == Directories {
		for id, level := range w.entries(spec.Grants) {
			o.direct[id] = level
		}
		return o.ref()
	}
	return w.create(spec).ref()
}

// Find gives the oldest object of a type with that name or path.
func (w *Workspace) Find(typ, name string) Ref {
	w.mu.Lock()
	defer w.mu.Unlock()
	o := w.byName(typ, name)
	if o == nil {
		panic(fmt.Sprintf("none of the %s is named %q", typ, name))
	}
	return o.ref()
}

// Drop deletes an object and whatever it contains.
func (w *Workspace) Drop(ref Ref) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(w.objects[ref])
}

// Purge drops a cluster the way that time does, 30 days after it ended.
func (w *Workspace) Purge(ref Ref) {
	w.mu.Lock()
	defer w.mu.Unlock()
	o := w.must(ref)
	w.drop(o)
	o.purged = true
}

func (w *Workspace) byName(typ, name string) *object {
	for _, o := range w.named[keyOf(typ, name)] {
		if o.Name == name {
			return o
		}
	}
	return nil
}

func (w *Workspace) addBuiltIns() {
	admins := w.principalID(databricks.Admins)
	for typ, rules := range types {
		w.roots[typ] = &object{Object: Object{Type: typ}, rules: rules, direct: entries{admins: canManage}}
	}
	w.roots[ClusterPolicies].direct[admins] = "CAN_USE"
	w.roots[DatabaseProjects].direct[w.principalID(databricks.Users)] = "CAN_CREATE"
	for _, ref := range []Ref{RootFolder, Tokens, AllModels, AllEndpoints} {
		o := w.roots[ref.Type]
		o.ID, o.Name, o.fixed = ref.ID, ref.ID, admins
		w.objects[ref] = o
	}
	root := w.objects[RootFolder]
	root.Name, root.path = "/", "/"
	w.paths["/"], w.named[keyOf(Directories, "/")] = root, []*object{root}
	w.create(Object{Type: Directories, Name: "/Shared", Grants: Grants{databricks.Users: canManage}})
	w.folder("/Users")
	w.folder("/Repos")
}

func (w *Workspace) create(spec Object) *object {
	o := &object{Object: spec, rules: types[spec.Type], direct: w.entries(spec.Grants), parent: w.roots[spec.Type]}
	if o.rules == nil {
		panic(fmt.Sprintf("no object type is named %q", spec.Type))
	}
	w.place(o)
	w.serial++
	o.serial, o.Grants = w.serial, nil
	o.ID = cmp.Or(o.ID, o.rules.newID(o.serial, o.Name))
	o.Creator = cmp.Or(o.Creator, databricks.Admin)
	if old := w.objects[o.ref()]; old != nil && !old.dropped {
		panic(fmt.Sprintf("%s/%s exists already", o.Type, o.ID))
	}
	key := keyOf(o.Type, o.Name)
	w.objects[o.ref()] = o
	w.listed[o.Type] = append(w.listed[o.Type], o)
	w.named[key] = append(w.named[key], o)
	return o
}

// place puts an object in the folder tree, if it belongs there.
func (w *Workspace) place(o *object) {
	switch taken := w.paths[o.Name]; {
	case o.Folder != "":
		o.parent = w.folder(o.Folder)
		if o.Type == Dashboards {
			w.attach(o, path.Join(o.Folder, o.Name+".lvdash.json"))
		}
	case o.Type == Dashboards || o.rules.treeType == "":
	case taken == nil:
		w.attach(o, o.Name)
	case o.Type == Experiments && taken.Type == Notebooks:
		o.notebook, o.ID = taken, taken.ID
	default:
		panic(o.Name + " exists already")
	}
}

func (w *Workspace) attach(o *object, at string) {
	if !path.IsAbs(at) {
		panic(fmt.Sprintf("%q is not an absolute path", at))
	}
	o.path, o.parent = at, w.folder(path.Dir(at))
	o.parent.children = append(o.parent.children, o)
	w.paths[at] = o
	if o.Type == Directories && o.parent.path == "/Users" {
		if user, ok := w.host.Lookup(path.Base(at)); ok {
			o.fixed, o.direct[user.ID] = user.ID, canManage
		}
	}
}

func (w *Workspace) folder(at string) *object {
	if o := w.paths[at]; o != nil {
		return o
	}
	return w.create(Object{Type: Directories, Name: at})
}

func (w *Workspace) drop(o *object) {
	for _, child := range slices.Clone(o.children) {
		w.drop(child)
	}
	same := func(other *object) bool { return other == o }
	key := keyOf(o.Type, o.Name)
	o.dropped = true
	o.parent.children = slices.DeleteFunc(o.parent.children, same)
	w.listed[o.Type] = slices.DeleteFunc(w.listed[o.Type], same)
	w.named[key] = slices.DeleteFunc(w.named[key], same)
	delete(w.paths, o.path)
}
