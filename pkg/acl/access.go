package acl

import "context"

// A Route says how a principal comes to hold something.
type Route string

// The routes. The values appear in JSON and CSV output.
const (
	ByGrant       Route = "direct"
	ByInheritance Route = "inherited"
	ByOwnership   Route = "owner"
	ByAdmin       Route = "admin"
	// ByService is an entry that the service made and will not let go of.
	ByService Route = "built-in"
	ByRule    Route = "rule"
	// ByDefault is a call that no rule matches, which the service decides by
	// defaults that it does not show.
	ByDefault Route = "default"
)

// Access states how a service turns grants into effective access. A function
// that is nil means that the service has no such rule.
type Access struct {
	// Everyone is the group or role that needs no joining.
	Everyone string
	// Admins is a group that has the highest level on every object.
	Admins string
	// Outsiders names, by kind, the type of the grantees that are no principals.
	Outsiders map[string]string
	// Calls is the kind of what the rules of an Ordered list match.
	Calls *Kind
	// Blind lists the ways to access that aclctl never sees.
	Blind []string

	// Covers reports whether one value, or Owner, gives another on the same object.
	Covers func(held, wanted string) bool
	// Above lists, outermost first, the objects whose grants bear on o. An id
	// that only the service knows is left empty.
	Above func(o Object) []Object
	// Passes says what a value, or Owner, on an object above amounts to on o.
	// That is "" for nothing.
	Passes func(held string, above, o Object) (string, Route)
	// Sources is set where a read shows all that an object inherits. It gives
	// the ways in which Inherited.From can spell an object.
	Sources func(o Object) []string

	// Use holds, by kind, the privilege on a container without which nothing
	// inside it can be used.
	Use map[string]string
	// Exempt reports whether a held value gives wanted even without those.
	Exempt func(held, wanted string) bool

	// Subject gives the object that a subject of a Held list stands for.
	Subject func(subject string) Object
	// Innate lists what a role holds from the moment that it is created.
	Innate func(role Object) []Holding
}

// Gives reports whether holding one value, or Owner, gives another on the same
// object: as a higher level does, or ALL_PRIVILEGES. The list may be nil.
func (d *Driver) Gives(l *List, held, wanted string) bool {
	if held == wanted || (l != nil && l.Shape == Ranked && l.Includes(held, wanted)) {
		return true
	}
	return wanted != Owner && d.Access.Covers != nil && d.Access.Covers(held, wanted)
}

// A Holding is one thing that one principal holds itself, and not through a group.
type Holding struct {
	Object    Object
	Principal string
	// Value is a privilege, a level, a verdict, Member or Owner.
	Value string
	Route Route
	// From says where it comes from, unless that is the object's own list.
	From string
	// Rule is the place in an Ordered list, counted from one.
	Rule int
	// Source is the entry that a spec would declare it by, if there can be one.
	Source Hold
}

// A Sighting is a service's answer to one question about access.
type Sighting struct {
	Principals []string
	Holdings   []Holding
	// Labels holds what people know a principal by, where its name does not say.
	Labels map[string]string
	// Unseen says, in words, what the answer may lack.
	Unseen []string
}

// An Explainable backend can tell who is in a group or a role.
type Explainable interface {
	// Explainer starts an inquiry. No failure in it affects the backend.
	Explainer() Explainer
}

// An Explainer is safe for concurrent use, and asks each thing once. What the
// service refuses to show is Unseen, and no error.
type Explainer interface {
	// Identify gives the principals that a name as typed can mean, and whether
	// they are taken to exist.
	Identify(ctx context.Context, text string) (s Sighting, exist bool, err error)
	// Groups gives the groups or roles that a principal is directly in, apart
	// from Everyone. A Ledger adds the principal's holdings that the same reply shows.
	Groups(ctx context.Context, principal string) (Sighting, error)
	// Members gives the principals that are directly in a group or a role.
	Members(ctx context.Context, principal string) (Sighting, error)
}

// A Ledger is the Explainer of a service that keeps grants by role, so that no
// one list shows who has access to an object.
type Ledger interface {
	Explainer
	// Find is Backend.Find, for Access.Calls too.
	Find(ctx context.Context, s Selector) ([]Object, []string, error)
	// On gives the holdings on one object.
	On(ctx context.Context, o Object) (Sighting, error)
	// Of gives the holdings of one principal, its memberships among them.
	Of(ctx context.Context, principal string) (Sighting, error)
}
