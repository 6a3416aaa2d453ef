package query

import (
	"cmp"
	"maps"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Forecast is a world as a plan will leave it, and the plan's changes that
// may not do what they seem to.
type Forecast struct {
	*World
	// byRole is set where a role's holdings are read as one, not an object's.
	byRole bool
	// unchanged holds the plan's other lists, until one is needed.
	unchanged map[key]*plan.Item
	open      []*suspect
	grants    map[charge]*suspect
	// asked holds the questions that were put, and answered those that did not fail.
	asked, answered map[Question]bool
	remarks         map[remark]*tally
}

// A Question is one thing to read: an object's list, or a principal's groups
// and, where grants are kept by role, its holdings.
type Question struct {
	acl.Ref
	ID        string
	WithOwner bool
	Principal string
}

// A suspect is a revoke, or what one line grants to one principal on the
// objects in one container.
type suspect struct {
	charge
	// on is the first of the objects.
	on      *node
	objects int
}

type charge struct {
	in               *node
	principal, value string
	pos              acl.Pos
	revoke, emptied  bool
}

// A remark is a notice without its object, since one line can reach thousands.
type remark struct {
	code string
	pos  acl.Pos
	text string
}

type tally struct {
	first string
	count int
}

// NewForecast takes all of a plan's items on one service.
func NewForecast(items []*plan.Item, byRole bool) *Forecast {
	f := &Forecast{
		World: NewWorld(items[0].Service), byRole: byRole, unchanged: map[key]*plan.Item{}, grants: map[charge]*suspect{},
		asked: map[Question]bool{}, answered: map[Question]bool{}, remarks: map[remark]*tally{},
	}
	var changed []*plan.Item
	for _, it := range items {
		switch {
		case it.Spec.Shape == acl.Ordered:
		case len(it.Changes) > 0:
			changed = append(changed, it)
			f.assume(it)
		case f.rules.Sources != nil:
			f.Name(it.Object)
		case !byRole:
			f.unchanged[key{it.Of.Space(), it.ID}] = it
		}
	}
	for _, it := range changed {
		if !byRole {
			f.AddList(it.Part, it.Live)
		} else if it.Spec.Held() {
			f.addUses(it)
		}
	}
	// Only now is every folder known that may lie above an object.
	for _, it := range changed {
		f.suspect(it)
	}
	return f
}

// addUses adds what the plan has read of a role's own right to use containers,
// which settles most grants without a question.
func (f *Forecast) addUses(it *plan.Item) {
	uses := slices.Collect(maps.Values(f.rules.Use))
	for _, e := range it.Live.Direct {
		if slices.Contains(uses, e.Value) {
			on, role := f.place(it, e)
			f.hold(on, role, holding{value: e.Value, route: acl.ByGrant, source: f.sourceOf(it.Part, e)})
		}
	}
}

// place gives the object and the principal that an entry of a list is about.
func (f *Forecast) place(it *plan.Item, e acl.Entry) (*node, string) {
	if it.Spec.Held() {
		return f.node(f.rules.Subject(e.Subject)), it.Holder()
	}
	return f.node(it.Object), f.grantee(it.Object, e)
}

// assume makes the item's changes. What they take away stays away, whenever it is read.
func (f *Forecast) assume(it *plan.Item) {
	withdraw := func(e acl.Entry) {
		f.withdrawn[f.sourceOf(it.Part, e)] = true
		if it.Spec.OfMembers() {
			f.withdrawnFrom[[2]string{it.Holder(), e.Subject}] = true
		} else if f.rules.Sources != nil {
			for _, spelling := range f.rules.Sources(it.Object) {
				f.withdrawnFrom[[2]string{spelling, e.Subject}] = true
			}
		}
	}
	for _, c := range it.Changes {
		route := acl.ByGrant
		switch {
		case c.Held != "":
			continue
		case c.Op == acl.Create:
			f.asked[Question{Principal: it.Holder()}], f.answered[Question{Principal: it.Holder()}] = true, true
			f.Add(acl.Sighting{Holdings: f.rules.Innate(it.Object)})
			continue
		case c.Op == acl.Remove:
			withdraw(c.Entry)
			continue
		case c.Op == acl.Change:
			withdraw(acl.Entry{Subject: c.Subject, Value: c.From})
		case c.Op == acl.Transfer:
			withdraw(acl.Entry{Subject: c.From, Value: acl.Owner})
			route = acl.ByOwnership
		case it.Spec.OfMembers():
			f.join(it.Holder(), c.Subject)
		}
		on, principal := f.place(it, c.Entry)
		f.hold(on, principal, holding{value: c.Value, route: route, planned: true})
	}
}

func (f *Forecast) suspect(it *plan.Item) {
	for _, c := range it.Shown() {
		revoke := it.Takes(c)
		if c.Held != "" || c.Op == acl.Create || c.Op == acl.Transfer || (!revoke && (c.Op != acl.Add || len(f.rules.Use) == 0)) {
			continue
		}
		on, principal := f.place(it, c.Entry)
		what := charge{principal: principal, value: cmp.Or(c.From, c.Value), pos: c.Pos, revoke: revoke, emptied: c.Reason == plan.Emptied}
		if above := f.above(on); len(above) > 0 {
			what.in = above[len(above)-1]
		}
		if like := f.grants[what]; like != nil {
			like.objects++
			continue
		}
		s := &suspect{what, on, 1}
		if f.open = append(f.open, s); !revoke {
			f.grants[what] = s
		}
	}
}
