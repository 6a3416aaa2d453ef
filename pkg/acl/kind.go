package acl

import (
	"cmp"
	"slices"
	"strings"
)

// A Shape says how the entries of a list relate.
type Shape int

const (
	// Set lists give each subject any number of values.
	Set Shape = iota
	// Ranked lists give each subject one level.
	Ranked
	// Ordered lists hold patterns with verdicts. The first match wins, and
	// case does not count.
	Ordered
)

// Ownership says where a kind keeps its owner.
type Ownership int

const (
	// NoOwner kinds take no `owner:`.
	NoOwner Ownership = iota
	// OwnerField kinds keep the owner beside the list.
	OwnerField
	// OwnerEntry kinds keep it in the list, in place of any other level.
	OwnerEntry
)

// A Kind states a service's rules for one sort of object, as data.
type Kind struct {
	Backend string
	Name    string
	// Aliases are other words for the kind, such as "view" for "table".
	Aliases []string
	// Namespace is shared by kinds that can name the same object. It defaults
	// to Name.
	Namespace string

	// Fold checks a name or a pattern, and gives the service's spelling of it.
	// It leaves `*` and `\*` as they are.
	Fold func(pattern string) (string, error)
	// Split cuts a folded name or pattern into its stored parts. It is nil
	// where names have one part.
	Split func(name string) []string
	// Parts is the number of dotted parts in a name, or zero for a path or a
	// free text.
	Parts int
	// Within lists the kinds that contain this one. A container's name parts
	// are a prefix of the name's.
	Within []string
	// IgnoreCase kinds keep the case of a name, but do not tell names by it.
	IgnoreCase bool
	// ByID kinds can be named as {id: …}.
	ByID bool
	// Types are the values of `type:`, which with the name makes the identity.
	Types []string

	// Creatable objects are made when they are missing.
	Creatable bool
	// Holder kinds are principals themselves, spelt "kind:name".
	Holder bool
	// DeletesTokens marks a kind where a revoke can destroy tokens.
	DeletesTokens bool
	Ownership     Ownership
	// Owner folds an owner, where the first list's Subject does not.
	Owner func(text string) (string, error)

	// Lists are what a resource of this kind can declare. A kind without any
	// appears only as a subject in a Held list.
	Lists []*List
	// Privileges are the known values on this kind in a Held list.
	Privileges []string
	// Future is set on the kind that Target gives for a future grant. The name
	// is then a container's, and Future the kind that the grant reaches in it.
	Future *Kind
}

// A List states the rules for one key of a resource.
type List struct {
	// Key is the spec's word: grants, rules, members or privileges.
	Key   string
	Shape Shape
	// Values are the known ones, in Value's spelling, weakest first when
	// Ranked. A list whose only value is Member holds members. A Held list has
	// none: see Kind.Privileges.
	Values []string
	// Apart holds pairs of levels of which neither includes the other.
	Apart [][2]string
	// Replaces marks a list that is written whole in order to take anything
	// away, which can erase an edit made at the same moment.
	Replaces bool

	// Subject checks a principal, a rule's text or a Held list's subject, and
	// gives its one spelling.
	Subject func(text string) (string, error)
	// Value gives the service's spelling of a word, known or not. It fails,
	// with advice, on words that must never be sent.
	Value func(word string) (string, error)
	// Note, if set, checks a rule's description.
	Note func(text string) error

	// Target is set on a Held list: one whose subjects are objects, held by
	// the resource itself. It gives the object that a folded subject names, or
	// lies in. The Name is a suffix of the subject: a pattern in a spec, and
	// literal in a State. It is empty for the service as a whole.
	Target func(subject string) (kind *Kind, name string)
	// Requires, if set, gives the entry without which e cannot be held.
	Requires func(e Entry) (Entry, bool)
	// Producers, if set, gives the entries that make the service create e by
	// itself. The handle is the subject's. Without one, it gives all that might.
	Producers func(e Entry, handle string) []Entry
}

// Space is the name under which the kind's ids are unique.
func (k *Kind) Space() string { return cmp.Or(k.Namespace, k.Name) }

// List finds a list by its key, or returns nil.
func (k *Kind) List(key string) *List {
	for _, l := range k.Lists {
		if l.Key == key {
			return l
		}
	}
	return nil
}

// Held reports whether the subjects are objects.
func (l *List) Held() bool { return l.Target != nil }

// OfMembers reports whether the list says who holds a role.
func (l *List) OfMembers() bool { return len(l.Values) == 1 && l.Values[0] == Member }

// Known lists the values that a subject can have without `raw:`.
func (l *List) Known(subject string) []string {
	if !l.Held() {
		return l.Values
	}
	if kind, _ := l.Target(subject); kind != nil {
		return kind.Privileges
	}
	return nil
}

// SpellsOut gives the entry that e is a longer form of, as a privilege with its
// grant option is of the privilege.
func (l *List) SpellsOut(e Entry) (Entry, bool) {
	if l.Requires == nil {
		return Entry{}, false
	}
	needed, ok := l.Requires(e)
	return needed, ok && strings.HasPrefix(e.Value, needed.Value)
}

// Includes reports whether level a gives all that level b gives. An unknown
// level includes only itself.
func (l *List) Includes(a, b string) bool {
	if a == b {
		return true
	}
	if slices.Contains(l.Apart, [2]string{a, b}) || slices.Contains(l.Apart, [2]string{b, a}) {
		return false
	}
	low := slices.Index(l.Values, b)
	return low >= 0 && slices.Index(l.Values, a) > low
}
