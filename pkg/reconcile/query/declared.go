package query

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A Standing is what the spec says of a holding.
type Standing string

// The standings. The values appear in JSON and CSV output.
const (
	Declared Standing = "declared"
	// Expired is declared until a day that is over.
	Expired    Standing = "expired"
	Undeclared Standing = "undeclared"
	// Unmanaged is a grant of a sort that no spec can declare.
	Unmanaged Standing = "unmanaged"
	// BuiltIn is what the service gives by itself.
	BuiltIn Standing = "built-in"
)

// A Declaration is where a holding stands in the spec, if it does.
type Declaration struct {
	Standing Standing
	acl.Pos
	Expires, Reason string
}

func (d Declaration) String() string {
	switch {
	case d.Standing == Expired:
		return d.Pos.String() + " (expired " + d.Expires + ")"
	case d.Expires != "":
		return d.Pos.String() + " (until " + d.Expires + ")"
	}
	return cmp.Or(d.Pos.String(), string(d.Standing))
}

type listKey struct{ space, id, list string }

type declaredList struct {
	rules   *acl.List
	handles map[string]string
	// bySubject puts first the declarations that last longest.
	bySubject map[string][]declaredValue
}

type declaredValue struct {
	value string
	Declaration
}

func (l *declaredList) fold(subject string) string {
	if l.rules.Shape == acl.Ordered {
		return strings.ToLower(subject)
	}
	return subject
}

// Declare adds what the spec says of one list.
func (w *World) Declare(it *plan.Item, now time.Time) {
	l := &declaredList{it.Spec, it.Live.Handles, map[string][]declaredValue{}}
	add := func(g acl.Grant) {
		d := Declaration{Declared, g.Pos, g.Expires, g.Reason}
		if g.Expired(now) {
			d.Standing = Expired
		}
		l.bySubject[l.fold(g.Subject)] = append(l.bySubject[l.fold(g.Subject)], declaredValue{g.Value, d})
	}
	for _, m := range it.Matches {
		if m.Owner != "" {
			add(acl.Grant{Entry: acl.Entry{Subject: m.Owner, Value: acl.Owner}, Pos: m.OwnerPos})
		}
		for _, g := range m.Entries {
			for more := true; more; {
				add(g)
				if more = it.Spec.Requires != nil; more {
					g.Entry, more = it.Spec.Requires(g.Entry)
				}
			}
		}
	}
	for _, values := range l.bySubject {
		slices.SortFunc(values, func(a, b declaredValue) int {
			return cmp.Or(acl.LongestFirst(a.Expires, b.Expires), a.Compare(b.Pos))
		})
	}
	w.declared[listKey{it.Of.Space(), it.ID, it.List}] = l
}

func (w *World) declaration(r route) Declaration {
	if l := w.declared[listKey{r.source.Kind, r.source.ID, r.source.List}]; l != nil {
		entries := []acl.Entry{r.source.Entry}
		if l.rules.Producers != nil {
			entries = append(entries, l.rules.Producers(r.source.Entry, l.handles[r.source.Entry.Subject])...)
		}
		for _, e := range entries {
			for _, d := range l.bySubject[l.fold(e.Subject)] {
				if d.value == e.Value {
					return d.Declaration
				}
			}
		}
	}
	switch declarable := r.source != (acl.Hold{}); {
	case r.route == acl.ByService, r.route == acl.ByDefault, r.route == acl.ByAdmin && !declarable:
		return Declaration{Standing: BuiltIn}
	case r.route == acl.ByGrant && !declarable:
		return Declaration{Standing: Unmanaged}
	}
	return Declaration{Standing: Undeclared}
}
