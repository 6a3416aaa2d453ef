package snowflake

import (
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
)

const (
	usage = "USAGE"
	// futureKind stands for the objects that a future grant will reach.
	futureKind = "future"
)

func accessRules() acl.Access {
	return acl.Access{
		Everyone: accountRole(public).String(),
		Blind: []string{
			"what masking and row access policies hide",
			"access through a view, a share, an owner's-rights procedure or an account privilege such as MANAGE WAREHOUSES",
		},
		Covers: func(held, wanted string) bool {
			// Owning a role is not holding it.
			return (held == acl.Owner && wanted != acl.Member) || held == wanted+withOption || (held == importedPrivileges && wanted == usage)
		},
		Above:   objectsAbove,
		Passes:  passesDown,
		Use:     map[string]string{databaseType.kind.Name: usage, schemaType.kind.Name: usage},
		Exempt:  func(_, wanted string) bool { return wanted == manageGrants },
		Subject: subjectObject,
		Innate: func(role acl.Object) []acl.Holding {
			p, err := roleOf(role)
			if err != nil || p.typ != databaseRoleType {
				return nil
			}
			database := object(databaseType, ident.New(p.name.Parts[0]).String())
			return []acl.Holding{{Object: database, Principal: p.String(), Value: usage, Route: acl.ByService}}
		},
	}
}

func subjectObject(text string) acl.Object {
	s, err := cutSubject(text)
	if err == nil && s.in == nil {
		return object(s.typ, s.name)
	}
	name := strings.TrimPrefix(text, futureKind+" ")
	return acl.Object{Ref: acl.Ref{Backend: backendName, Kind: futureKind, Name: name}, ID: name}
}

func objectsAbove(o acl.Object) []acl.Object {
	t, text := typeShown(o.Kind), o.Name
	var above []acl.Object
	switch {
	case o.Kind == futureKind:
		s, err := cutFuture(o.Name)
		if err != nil {
			return nil
		}
		t, text = s.in, s.name
	case t == accountType:
		return nil
	default:
		above = append(above, object(accountType, ""))
	}
	if t == nil || t == databaseRoleType {
		return above
	}
	parts := ident.Split(text)
	for i, container := range t.containers() {
		above = append(above, object(container, ident.New(parts[:i+1]...).String()))
	}
	if o.Kind == futureKind {
		above = append(above, object(t, text))
	}
	return above
}

// passesDown knows two privileges that reach what lies in an object.
func passesDown(held string, _, o acl.Object) (string, acl.Route) {
	switch {
	case held == manageGrants:
		return held, acl.ByAdmin
	case held != importedPrivileges:
		return "", ""
	case o.Kind == tableType.kind.Name:
		return "SELECT", acl.ByInheritance
	}
	return usage, acl.ByInheritance
}
