// Package acl is the vocabulary that the spec, the engine and the backends share.
package acl

import (
	"cmp"
	"slices"
)

// A Ref names one object, in the service's own spelling.
type Ref struct {
	Backend string `json:"backend"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
}

func (r Ref) String() string { return r.Kind + ":" + r.Name }

// An Object is a Ref that a service has resolved.
type Object struct {
	Ref
	// ID is unique within the kind's namespace on one service, and lets a
	// later run reach the object again without Find. It is the name where the
	// service has no ids.
	ID string `json:"id"`
	// Type is one of Kind.Types, where the kind has any.
	Type string `json:"type,omitempty"`
	// SharedName is set when the name alone does not lead back to this object.
	SharedName bool `json:"shared_name,omitempty"`
	// Missing marks an object of a Creatable kind that does not exist yet.
	Missing bool `json:"missing,omitempty"`
	// Unfit lists values of the kind that do not apply to this object, such as
	// MODIFY on a view.
	Unfit []string `json:"-"`
}

// Label names the object for people, with what tells it from a namesake.
func (o Object) Label() string {
	switch {
	case !o.SharedName:
		return o.String()
	case o.Type != "":
		return o.String() + " (type " + o.Type + ")"
	}
	return o.String() + " (id " + o.ID + ")"
}

// A Part is one list of one object: the unit that is read, planned and written.
type Part struct {
	Object
	// List is the Key of one of the kind's lists.
	List string `json:"list"`
	// WithOwner asks for the owner where that costs a request of its own.
	WithOwner bool `json:"with_owner,omitempty"`
}

// An Entry is principal and privilege (Set), principal and level (Ranked),
// pattern and verdict (Ordered), or object and privilege (a Held list).
type Entry struct {
	Subject string `json:"subject"`
	Value   string `json:"value"`
	// Note is a rule's description.
	Note string `json:"note,omitempty"`
}

// Values with one meaning on every service.
const (
	Allow  = "allow"
	Deny   = "deny"
	Member = "member"
	// Owner stands for ownership where an Entry must express it. It is never
	// in a State.
	Owner = "owner"
)

// Compare orders entries by subject, then value.
func (e Entry) Compare(o Entry) int {
	return cmp.Or(cmp.Compare(e.Subject, o.Subject), cmp.Compare(e.Value, o.Value))
}

// A State is the content of one list. It is sorted and free of repeats, unless
// the list is Ordered.
type State []Entry

// Sorted sorts s in place and drops repeats.
func (s State) Sorted() State {
	slices.SortFunc(s, Entry.Compare)
	return slices.Compact(s)
}

// Has reports whether a sorted state holds e.
func (s State) Has(e Entry) bool {
	_, ok := slices.BinarySearchFunc(s, e, Entry.Compare)
	return ok
}

// Of returns one subject's entries of a sorted state.
func (s State) Of(subject string) State {
	start, _ := slices.BinarySearchFunc(s, Entry{Subject: subject}, Entry.Compare)
	end := start
	for end < len(s) && s[end].Subject == subject {
		end++
	}
	return s[start:end:end]
}

// A Snapshot is one complete read of a Part.
type Snapshot struct {
	// Direct holds what can be written. It leaves out Fixed and the owner.
	Direct State
	// Fixed holds, sorted, what the service will not let go of. A fixed entry
	// satisfies a declared one, and is never changed or exported.
	Fixed State
	// Inherited holds access that the same read showed to come from elsewhere.
	// It satisfies nothing, and outlives a revoke.
	Inherited []Inherited
	// Owner is empty if there is none, or it was not asked for.
	Owner string
	// Frozen says why the object accepts no write at all.
	Frozen string
	// Handles holds the service's own handle for a subject: a rule's id, a
	// table's exact type. Only the driver interprets them.
	Handles map[string]string
	// Labels holds display names for subjects that people cannot read.
	Labels map[string]string
	// Ends holds, for each subject whose entry the service will end by itself,
	// the last day, as YYYY-MM-DD in UTC. No write can make such an entry.
	Ends map[string]string
	// Notices are remarks on what the read had to pass over.
	Notices []string
}

// Inherited is an entry, and in words where it comes from.
type Inherited struct {
	Entry
	From string
}
