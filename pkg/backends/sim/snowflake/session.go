package snowflake

import (
	"fmt"
	"strings"
)

// A table is a statement's result. A row leaves out its null cells.
type table struct {
	columns []string
	rows    []row
}

type row map[string]string

func status(format string, args ...any) table {
	return table{[]string{"status"}, []row{{"status": fmt.Sprintf(format, args...)}}}
}

// A session runs one statement under one role, with no secondary roles.
type session struct {
	*Service
	*parser
	user, current *object
	active        map[*object]bool
	manages       bool // holds MANAGE GRANTS
	discard       bool // acknowledge a write and change nothing
}

func (s *Service) execute(x session, sql string) (result table, failure *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if failure, ok = r.(*Error); !ok {
				panic(r)
			}
		}
	}()
	x.Service, x.parser = s, newParser(sql)
	x.foldQuoted = s.quirks.QuotedIdentifiersIgnoreCase
	x.active = s.closure(x.current)
	x.manages = s.account.allows(x.active, "MANAGE GRANTS")
	switch {
	case x.accept("SHOW"):
		return x.show(), nil
	case x.accept("SELECT"):
		return x.selectContext(), nil
	case x.accept("CREATE"):
		return x.createRole(), nil
	case x.accept("GRANT"):
		return x.grant(), nil
	}
	x.expect("REVOKE")
	return x.revoke(), nil
}

func missing(r ref) {
	kind := r.typ.name[:1] + strings.ToLower(r.typ.name[1:])
	fail("002003", "02000", "SQL compilation error:\n%s '%s' does not exist or not authorized.", kind, r.sqlName())
}

func denied(o *object) {
	fail("003001", "42501", "SQL access control error:\nInsufficient privileges to operate on %s '%s'", strings.ToLower(o.typ.name), o.key.name)
}

// find accepts TABLE for any kind of table or view, and VIEW for any view.
func (s *Service) find(r ref) *object {
	o := s.objects[r.objectKey()]
	if o == nil {
		missing(r)
	}
	if o.typ != r.typ && r.typ.name != "TABLE" && (r.typ.name != "VIEW" || !o.typ.isView()) {
		fail("002203", "42601", "SQL compilation error:\nObject found is of type '%s', not specified type '%s'.", o.typ.shown, r.typ.shown)
	}
	return o
}

func (x *session) sees(o *object) bool {
	if o.scope != "" {
		o = o.parent
	}
	return x.manages || o == x.account || o == x.user || x.active[o] ||
		o.heldBy(x.active, func(*grant) bool { return true }) != nil ||
		o.database().allows(x.active, "IMPORTED PRIVILEGES")
}

func (x *session) findVisible(r ref) *object {
	o := x.find(r)
	if !x.sees(o) {
		missing(r)
	}
	return o
}

func (x *session) selectContext() table {
	values := map[string]string{
		"CURRENT_USER": x.user.leaf(), "CURRENT_ROLE": x.current.leaf(),
		"CURRENT_ACCOUNT": Locator, "CURRENT_ACCOUNT_NAME": AccountName, "CURRENT_ORGANIZATION_NAME": Organization,
		"CURRENT_REGION": "AWS_US_WEST_2", "CURRENT_SECONDARY_ROLES": `{"roles":"","value":""}`,
		"CURRENT_WAREHOUSE": "", "CURRENT_DATABASE": "", "CURRENT_SCHEMA": "",
	}
	result := table{rows: []row{{}}}
	for more := true; more; more = x.accept(",") {
		value, known := values[x.peek()]
		x.require(known)
		column := x.next() + "()"
		x.expect("( )")
		if x.accept("AS") {
			column = x.identifier()
		}
		result.columns = append(result.columns, column)
		if value != "" {
			result.rows[0][column] = value
		}
	}
	x.end()
	return result
}

func (x *session) createRole() table {
	t := x.objectType(singulars)
	x.require(t.isRole())
	tolerant := x.accept("IF NOT EXISTS")
	r := x.ref(t)
	x.end()
	if parent := x.findVisible(r.parentRef()); parent.shared != "" || !parent.allows(x.active, "CREATE "+t.name) {
		denied(parent)
	}
	if x.objects[r.objectKey()] != nil {
		if !tolerant {
			fail("002002", "42710", "SQL compilation error:\nObject '%s' already exists.", r.sqlName())
		}
		return status("%s already exists, statement succeeded.", r.leaf())
	}
	if !x.discard {
		x.create(r, x.current)
	}
	return status("Role %s successfully created.", r.leaf())
}
