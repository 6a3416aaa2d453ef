package importer

import (
	"slices"
	"strings"
)

// A grantee is a role of a Permifrost spec, and how notices call it.
type grantee struct {
	*permifrost
	role role
	name string
}

// A level says what read gives on one sort of object, and what write adds.
type level struct {
	parts       int
	read, write []string
	subjects    func(parts []string, read, write []string) []grant
}

type grant struct {
	subject    string
	privileges []string
}

var levels = map[string]level{
	"databases": {1, []string{"USAGE"}, []string{"MONITOR", "CREATE SCHEMA"}, onDatabase},
	"schemas": {2, []string{"USAGE"}, []string{"MONITOR", "CREATE TABLE", "CREATE VIEW", "CREATE STAGE",
		"CREATE FILE FORMAT", "CREATE SEQUENCE", "CREATE FUNCTION", "CREATE PIPE"}, onSchemas},
	"tables": {3, []string{"SELECT"}, []string{"INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES"}, onTables},
}

func (g grantee) give(line int, grants ...grant) {
	c := g.at(g.name, line).claimRole(g.role, privilegesKey)
	for _, one := range grants {
		c.give(one.subject, one.privileges...)
	}
}

// each gives the same privileges on every object of a list.
func (g grantee) each(list field, typ string, privileges ...string) {
	for _, object := range g.names(list.value) {
		if parts, ok := g.parts(object, 1); ok {
			g.give(object.line, grant{typ + " " + parts[0], privileges})
		}
	}
}

func (g grantee) privileges(all field) {
	for _, sort := range g.fields(all.value) {
		l, known := levels[sort.key]
		if !known {
			g.other(g.name, sort)
			continue
		}
		for _, access := range g.fields(sort.value) {
			switch access.key {
			case "read":
				g.access(access, l, l.read)
			case "write":
				g.access(access, l, slices.Concat(l.read, l.write))
			default:
				g.other(g.name, access)
			}
		}
	}
}

func (g grantee) access(list field, l level, privileges []string) {
	for _, object := range g.names(list.value) {
		switch parts, ok := g.parts(object, l.parts); {
		case !ok:
		case !g.shared[parts[0]]:
			g.give(object.line, l.subjects(parts, l.read, privileges)...)
		case l.parts == 1:
			// That is all that a shared database takes, for itself and all in it.
			g.give(object.line, grant{"database " + parts[0], []string{"IMPORTED PRIVILEGES"}})
		}
	}
}

// parts spells a dotted name. A star that Permifrost does not expand must not
// become a wildcard, which would grant what Permifrost never did.
func (g grantee) parts(object field, want int) ([]string, bool) {
	parts := strings.Split(object.key, ".")
	if len(parts) != want {
		g.at(g.name, object.line).lose("%q, which should have the form %s", object.key, []string{"NAME", "DATABASE.SCHEMA", "DATABASE.SCHEMA.TABLE"}[want-1])
		return nil, false
	}
	if !expandable(parts) {
		g.at(g.name, object.line).lose("%q, because Permifrost does not expand a * there", object.key)
		return nil, false
	}
	for i, part := range parts {
		parts[i] = objectPart(part)
	}
	return parts, true
}

func expandable(parts []string) bool {
	stars := func(i int) int { return strings.Count(parts[i], "*") }
	switch {
	case stars(0) > 0:
		return false
	case len(parts) == 1:
		return true
	case len(parts) == 3 && parts[2] != "*" && stars(1)+stars(2) > 0:
		return false
	}
	return stars(1) == 0 || stars(1) == 1 && (strings.HasPrefix(parts[1], "*") || strings.HasSuffix(parts[1], "*"))
}

func onDatabase(parts []string, _, privileges []string) []grant {
	return []grant{{"database " + parts[0], privileges}}
}

func onSchemas(parts []string, _, privileges []string) []grant {
	grants := []grant{{"schema " + strings.Join(parts, "."), privileges}}
	if parts[1] == "*" {
		grants = append(grants, grant{container{"database", parts[0]}.future("schemas"), privileges})
	}
	return grants
}

// onTables gives views only what reading needs.
func onTables(parts []string, read, privileges []string) []grant {
	if parts[2] != "*" {
		return []grant{{"table " + strings.Join(parts, "."), privileges}}
	}
	schemas := container{"schema", parts[0] + "." + parts[1]}
	grants := []grant{
		{schemas.every("table"), privileges}, {schemas.future("tables"), privileges},
		{schemas.every("view"), read}, {schemas.future("views"), read},
	}
	if database := (container{"database", parts[0]}); parts[1] == "*" {
		grants = append(grants, grant{database.future("tables"), privileges}, grant{database.future("views"), read})
	}
	return grants
}

func (g grantee) owns(all field) {
	var owned []string
	for _, sort := range g.fields(all.value) {
		for _, object := range g.names(sort.value) {
			owned = append(owned, object.key)
		}
	}
	if len(owned) > 0 {
		g.at(g.name, all.line).lose("that it owns %s; aclctl leaves ownership alone", strings.Join(owned, ", "))
	}
}
