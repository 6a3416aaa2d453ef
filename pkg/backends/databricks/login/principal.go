package login

import (
	"errors"
	"strings"

	"github.com/google/uuid"
)

// A Type is a sort of principal, spelt as its prefix in a spec.
type Type string

// The types.
const (
	User             Type = "user"
	Group            Type = "group"
	ServicePrincipal Type = "sp"
)

// A Principal is a user's name, a group's name or an application id.
type Principal struct {
	Type Type
	Name string
}

// Infer types a bare name: one with @ is a user, a UUID is a service
// principal, and anything else is a group.
func Infer(name string) Principal {
	switch {
	case strings.Contains(name, "@"):
		return Principal{User, name}
	case len(name) == 36 && uuid.Validate(name) == nil:
		return Principal{ServicePrincipal, name}
	}
	return Principal{Group, name}
}

// Parse reads a principal as a spec or String writes it.
func Parse(text string) Principal {
	if p, ok := cutType(text); ok {
		return p.folded()
	}
	return Infer(text).folded()
}

func cutType(text string) (Principal, bool) {
	prefix, name, ok := strings.Cut(text, ":")
	t := Type(prefix)
	return Principal{t, name}, ok && (t == User || t == Group || t == ServicePrincipal)
}

func (p Principal) folded() Principal {
	if p.Type == Group {
		return p
	}
	// The service gives an application id wherever it expects a user's name.
	if Infer(p.Name).Type == ServicePrincipal {
		p.Type = ServicePrincipal
	}
	p.Name = strings.ToLower(p.Name)
	return p
}

// String is the principal's one spelling: bare where that reads back the same.
func (p Principal) String() string {
	p = p.folded()
	if _, ambiguous := cutType(p.Name); ambiguous || Infer(p.Name).Type != p.Type {
		return string(p.Type) + ":" + p.Name
	}
	return p.Name
}

// Fold checks a principal of a spec, and gives its one spelling.
func Fold(text string) (string, error) {
	p := Parse(text)
	if strings.TrimSpace(p.Name) == "" {
		return "", errors.New("the principal has no name; write an email address, a group's name or an application id")
	}
	return p.String(), nil
}

// Qualify spells a folded principal with its type.
func Qualify(principal string) string {
	p := Parse(principal)
	return string(p.Type) + ":" + p.Name
}
