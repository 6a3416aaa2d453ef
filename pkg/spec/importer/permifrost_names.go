package importer

import (
	"regexp"
	"strings"
)

var (
	barePrincipal = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	barePart      = regexp.MustCompile(`^([a-z_*][a-z0-9_$*]*|[A-Z_*][A-Z0-9_$*]*)$`)
)

// principalName spells a user or a role as Permifrost sends it.
func principalName(name string) string { return sqlName(name, barePrincipal) }

// objectPart spells one part of an object's name. Here Permifrost quotes mixed case too.
func objectPart(part string) string { return sqlName(part, barePart) }

func sqlName(name string, bare *regexp.Regexp) string {
	if bare.MatchString(name) {
		return strings.ToUpper(name)
	}
	// Quotes around upper case change nothing, and one spelling lets names be compared.
	if inner := strings.Trim(name, `"`); bare.MatchString(inner) && inner == strings.ToUpper(inner) {
		return inner
	}
	return quoted(name)
}
