package query

import (
	"fmt"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// An Answer is the result of one question, on every service that it concerns.
type Answer struct {
	Sections []Section
	// Errors make the answer incomplete.
	Errors acl.Findings
}

// A Section is the part of an answer that one service gives.
type Section struct {
	Service *plan.Service
	// Principals are those that a question about a principal turned out to mean.
	Principals []Principal
	Rows       []Row
	// Unseen is what the service would not show this time. The driver's
	// Access.Blind has what it never shows.
	Unseen []string
}

// A Principal comes with the groups or roles that it is in.
type Principal struct {
	Name, Label string
	Groups      []string
}

// Usability says whether a row gives access in practice.
type Usability string

// The values appear in JSON and CSV output.
const (
	Usable   Usability = "yes"
	Unusable Usability = "no"
	// Unknown depends on something that could not be seen.
	Unknown Usability = "unknown"
)

// A Row is one way in which one principal has access to one object.
type Row struct {
	Principal, Label string
	Object           string
	// Privilege is as it was granted, so it may include the one asked for.
	Privilege string
	Route     acl.Route
	// From is the object that it is held on, if that is another, or the rule.
	From string
	Rule int
	// Through lists the groups or roles from the principal to the grantee.
	Through []string
	Usable  Usability
	// Lacks lists the privileges on parents without which it cannot be used.
	Lacks []string
	Spec  Declaration
	// Repeats marks what follows from a row on an object above.
	Repeats bool
}

// Grantee is the principal that holds the privilege itself.
func (r Row) Grantee() string {
	if len(r.Through) == 0 {
		return r.Principal
	}
	return r.Through[len(r.Through)-1]
}

// Path says in words how the principal has the privilege.
func (r Row) Path() string {
	var how string
	switch {
	case r.Route == acl.ByGrant && len(r.Through) > 0:
		return "through " + strings.Join(r.Through, " > ")
	case r.Route == acl.ByRule:
		how = fmt.Sprintf("rule %d (%s)", r.Rule, r.From)
	case r.Route == acl.ByDefault:
		how = "no rule matches, so the default of " + r.From + " decides"
	case r.Route == acl.ByInheritance:
		how = "inherited from " + r.From
	case r.From != "":
		how = string(r.Route) + " of " + r.From
	default:
		how = string(r.Route)
	}
	if len(r.Through) > 0 {
		how += ", through " + strings.Join(r.Through, " > ")
	}
	return how
}

// Caveat says why a privilege that is held cannot be used, or is "".
func (r Row) Caveat() string {
	switch {
	case len(r.Lacks) == 0:
		return ""
	case r.Usable == Unknown:
		return "may lack " + strings.Join(r.Lacks, " and ")
	}
	return "unusable: lacks " + strings.Join(r.Lacks, " and ")
}
