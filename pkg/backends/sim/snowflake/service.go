// Package snowflake simulates the roles and grants of one Snowflake account
// behind the SQL API.
//
// The Go API spells everything as SQL does: analyst and ANALYST are one name,
// `"analyst"` is another, a function is DB.S.F(NUMBER), a type is "FILE FORMAT",
// and a principal is "USER ANN", "ROLE ANALYST" or "DATABASE ROLE DB.READER".
// A mistake in setting up panics.
package snowflake

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The names of the simulated account.
const (
	Organization = "LARKSPUR"
	AccountName  = "RETAIL"
	Account      = Organization + "-" + AccountName
	Locator      = "XY12345"
)

// Quirks are the ways in which accounts and releases differ, and some faults.
type Quirks struct {
	DropWrites bool // acknowledge writes over HTTP, but do not keep them

	Polls         int    // every statement answers 202, and ends at this poll
	ThrottlePolls bool   // polls before that one get 429, not 202
	PartitionRows int    // rows per partition; 2,000 if zero
	Shuffle       uint64 // a seed: reorder grant rows and columns, and add a column

	MaxListRows     int  // listings fail past this many rows; 10,000 if zero
	InclusiveCursor bool // LIMIT n FROM 'x' starts at x, not after it

	Before202606                bool // views read as TABLE; database role grantees have a prefix
	BareSignatures              bool // functions read without argument names and return type
	BareGrantees                bool // grantee_name is never quoted
	RefusedGrantsSucceed        bool // a refused GRANT is a success row, as before bundle 2023_05
	QuotedIdentifiersIgnoreCase bool // quoted names in statements fold to upper case too

	Unknown *regexp.Regexp // statements over HTTP that match are syntax errors
	Omitted []string       // columns that no result has
}

// A Service is one account. It is safe for concurrent use.
type Service struct {
	Admin Caller // user ADMIN in role ACCOUNTADMIN

	mu       sync.Mutex
	quirks   Quirks
	account  *object
	objects  map[objectKey]*object
	closures map[*object]map[*object]bool
	serial   int

	tokens, subjects map[string]login

	statements, succeeded map[string]*statement // by handle, and by request id
	submitted             int
}

// New returns an account with the built-in roles, database SNOWFLAKE and an admin.
func New() *Service {
	s := &Service{
		objects: map[objectKey]*object{}, closures: map[*object]map[*object]bool{},
		tokens: map[string]login{}, subjects: map[string]login{},
		statements: map[string]*statement{}, succeeded: map[string]*statement{},
	}
	account := parseRef("ACCOUNT", "")
	s.account = s.insert(account.objectKey(), account, nil)
	for _, name := range []string{"PUBLIC", "ACCOUNTADMIN", "SECURITYADMIN", "USERADMIN", "SYSADMIN"} {
		s.create(parseRef("ROLE", name), nil)
	}
	s.create(parseRef("DATABASE", "SNOWFLAKE"), nil).shared = "APPLICATION"
	s.Create("VIEW", "SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY", "SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_ROLES")
	s.Create("DATABASE ROLE", "SNOWFLAKE.CORE_VIEWER", "SNOWFLAKE.USAGE_VIEWER")
	s.Put(Row{Privilege: "USAGE", Type: "DATABASE ROLE", Name: "SNOWFLAKE.CORE_VIEWER", To: "ROLE PUBLIC"})
	for _, edge := range [][2]string{{"SECURITYADMIN", "ACCOUNTADMIN"}, {"SYSADMIN", "ACCOUNTADMIN"}, {"USERADMIN", "SECURITYADMIN"}} {
		s.Put(Row{Privilege: "USAGE", Type: "ROLE", Name: edge[0], To: edge[1]})
	}
	builtIn := map[string]string{
		"MANAGE GRANTS": "SECURITYADMIN", "CREATE NETWORK POLICY": "SECURITYADMIN",
		"CREATE ROLE": "USERADMIN", "CREATE USER": "USERADMIN",
		"CREATE DATABASE": "SYSADMIN", "CREATE WAREHOUSE": "SYSADMIN",
	}
	for _, p := range privilegesOf["ACCOUNT"] {
		s.Put(Row{Privilege: p, Type: "ACCOUNT", To: cmp.Or(builtIn[p], "ACCOUNTADMIN"), Option: true})
	}
	s.Admin = s.AddCaller("ADMIN", "ACCOUNTADMIN")
	return s
}

// SetQuirks replaces the quirks.
func (s *Service) SetQuirks(q Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = q
}

// parseRef takes a type that SQL does not know as a new one, with any number of parts.
func parseRef(typeName, name string) ref {
	p := newParser(name)
	t := typeNamed[typeName]
	if t == nil {
		t = &objectType{name: typeName, family: typeName, shown: strings.ReplaceAll(typeName, " ", "_"), parts: (len(p.tokens) + 1) / 2}
	}
	defer p.end()
	return p.ref(t)
}

func (s *Service) findPrincipal(text string) *object {
	p := newParser(text)
	defer p.end()
	return s.find(p.principal())
}

// Create adds objects of one type, such as "ROLE", "USER", "DATABASE ROLE",
// "VIEW" or "HYBRID TABLE", with any database and schema that they lack.
// USERADMIN owns roles and users, and SYSADMIN the rest. Future grants apply.
// Two further types are variants: "EXTERNAL STAGE" and "IMPORTED DATABASE".
func (s *Service) Create(typeName string, names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		switch typeName {
		case "IMPORTED DATABASE":
			s.create(parseRef("DATABASE", name), s.role("ACCOUNTADMIN")).shared = typeName
		case "EXTERNAL STAGE":
			r := parseRef("STAGE", name)
			r.external = true
			s.create(r, s.role("SYSADMIN"))
		case "ROLE", "USER":
			s.create(parseRef(typeName, name), s.role("USERADMIN"))
		default:
			s.create(parseRef(typeName, name), s.role("SYSADMIN"))
		}
	}
}

// Drop removes an object, what it contains, and all grants on and to them.
func (s *Service) Drop(typeName, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(s.find(parseRef(typeName, name)))
}

// Exec runs a statement as ACCOUNTADMIN, as an outside editor would.
// A failure is an *Error.
func (s *Service) Exec(sql string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	admin := &object{ref: ref{typ: typeNamed["USER"], parts: []string{"ADMIN"}}}
	if _, failure := s.execute(session{user: admin, current: s.role("ACCOUNTADMIN")}, sql); failure != nil {
		return failure
	}
	return nil
}

// MustExec runs statements with Exec, and panics if one fails.
func (s *Service) MustExec(statements ...string) {
	for _, sql := range statements {
		if err := s.Exec(sql); err != nil {
			panic(sql + ": " + err.Error())
		}
	}
}

// A Row is a grant that GRANT need not be able to make. A membership is USAGE on a role.
type Row struct {
	Privilege  string
	Type, Name string // the object, of any type, created if it is missing
	To         string // a principal
	By         string // the grantor's role; empty for a fixed grant by the system
	Option     bool
	Expires    bool // a temporary membership
}

// Put stores a row without any check.
func (s *Service) Put(r Row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	on := s.create(parseRef(r.Type, r.Name), s.role("SYSADMIN"))
	g := grant{privilege: r.Privilege, on: on, to: s.findPrincipal(r.To), option: r.Option, expires: r.Expires}
	if r.By != "" {
		g.by = s.findPrincipal(r.By)
	}
	s.add(g)
}

// Exists says whether an object exists.
func (s *Service) Exists(typeName, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.objects[parseRef(typeName, name).objectKey()] != nil
}

// Privileges lists, sorted, what a principal holds directly, apart from roles
// and ownership of objects: "SELECT ON TABLE DB.S.T WITH GRANT OPTION",
// "USAGE ON FUTURE SCHEMAS IN DATABASE DB", "CREATE ROLE ON ACCOUNT".
func (s *Service) Privileges(principal string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines []string
	for _, g := range s.findPrincipal(principal).grantsTo() {
		if g.isMembership() || g.privilege == "OWNERSHIP" && g.on.scope == "" {
			continue
		}
		line := g.privilege + " ON " + g.on.String()
		if g.on.scope == "INHERITED" {
			line = "INHERITED " + line
		}
		if slices.ContainsFunc(g.on.copies(g.to, g.privilege), func(g *grant) bool { return g.option }) {
			line += " WITH GRANT OPTION"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Members lists, sorted, the principals that hold a role directly, as
// "USER ANN" or "ROLE LEAD", with " (temporary)" after a grant that expires.
// The role is "ANALYST", "ROLE ANALYST" or "DATABASE ROLE DB.READER".
func (s *Service) Members(role string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var members []string
	for _, g := range s.findPrincipal(role).grantsOn() {
		if g.isMembership() && g.expires {
			members = append(members, g.to.String()+" (temporary)")
		} else if g.isMembership() {
			members = append(members, g.to.String())
		}
	}
	slices.Sort(members)
	return slices.Compact(members)
}

// Holds says whether a principal has a privilege on an object: directly or
// through any role, PUBLIC, ownership, an inherited grant or a share.
// USAGE on a role is membership, which owning the role does not give.
func (s *Service) Holds(principal, privilege, typeName, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holds(s.closure(s.findPrincipal(principal)), privilege, s.find(parseRef(typeName, name)))
}

// Can is Holds, and also asks for USAGE on the object's database and schema.
func (s *Service) Can(principal, privilege, typeName, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	roles, o := s.closure(s.findPrincipal(principal)), s.find(parseRef(typeName, name))
	for in := o.parent; in != nil && in != s.account && !o.typ.isRole(); in = in.parent {
		if !s.holds(roles, "USAGE", in) {
			return false
		}
	}
	return s.holds(roles, privilege, o)
}

func (s *Service) holds(roles map[*object]bool, privilege string, o *object) bool {
	if o.typ.isRole() && privilege == "USAGE" {
		return roles[o]
	}
	for in := o.parent; in != nil; in = in.parent {
		if scope := s.objects[scopeKey("INHERITED", o.typ.bulkType(), in)]; scope != nil && scope.allows(roles, privilege) {
			return true
		}
	}
	db := o.database()
	return o.allows(roles, privilege) || db.shared != "" && privilege == o.sharedPrivilege() && db.allows(roles, "IMPORTED PRIVILEGES")
}
