// Package unity simulates Unity Catalog: securables, grants, ownership and the
// information_schema behind the SQL statement API.
//
// Builders panic on a name that does not exist, which is a mistake in the test.
package unity

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"aclctl/pkg/backends/sim/databricks"
)

const (
	// MetastoreID is the name of the Metastore securable.
	MetastoreID = "11111111-2222-4333-8444-555555555555"
	// Warehouse is the id of the SQL warehouse that exists from the start.
	Warehouse = "0123456789abcdef"
	// SystemUser owns the objects that the service makes itself.
	SystemUser = "System user"
)

// Quirks are the switches of the service. Zero values give its usual behaviour.
type Quirks struct {
	// DropWrites acknowledges writes but does not keep them.
	DropWrites bool
	// WipeManage makes the removal of ALL_PRIVILEGES take MANAGE too.
	WipeManage bool
	// RefuseUnbound refuses all but the listing of an object that is bound to
	// other workspaces, and all that lies in it.
	RefuseUnbound bool
	// RefusePartial answers 403, and not a partial list, to a caller that may
	// see only its own grants and does not ask for just those.
	RefusePartial bool
	// ModelsAsFunctions shows models in the listing of functions too.
	ModelsAsFunctions bool
	// PageSize caps every page of grants and objects.
	PageSize int
	// EmptyPages puts an empty page with a token before every page.
	EmptyPages bool

	// StatementDuration is how long a SQL statement runs.
	StatementDuration time.Duration
	// PendingReplies is how often a statement is PENDING whatever the wait.
	PendingReplies int
	// FailStatements fails every statement, inside a 200.
	FailStatements bool
	// ChunkRows is the number of rows in a chunk. Zero means 20,000.
	ChunkRows int
	// InlineBytes is the size above which a result fails. Zero means 25 MiB.
	InlineBytes int
	// TruncateRows cuts longer results and marks them as truncated.
	TruncateRows int
	// StaleSQL keeps information_schema at the grants as they were when the
	// quirks were set.
	StaleSQL bool
}

// A Service is one metastore, attached to a workspace.
type Service struct {
	host *databricks.Host

	mu         sync.Mutex
	quirks     Quirks
	metastore  *object
	objects    map[key]*object
	recipients map[string]*object // by holder id
	newer      map[key]bool       // privileges beyond the documented ones, by type
	stale      map[*object]grants
	warehouses map[string]bool
	statements map[string]*statement
	serial     uint64
}

// New mounts a metastore on host. It holds only the system catalogs, and its
// admin is databricks.Admin; SetOwner on the Metastore names another.
func New(host *databricks.Host) *Service {
	s := &Service{
		host:       host,
		objects:    map[key]*object{},
		recipients: map[string]*object{},
		newer:      map[key]bool{},
		warehouses: map[string]bool{Warehouse: true},
		statements: map[string]*statement{},
	}
	s.metastore = s.create(Object{Kind: Metastore, Name: MetastoreID})
	s.Add(Object{Kind: Catalog, Name: "system", Type: "SYSTEM_CATALOG", Owner: SystemUser})
	s.Add(Object{Kind: Catalog, Name: "__databricks_internal", Type: "INTERNAL_CATALOG", Owner: SystemUser})
	s.Add(Object{Kind: Catalog, Name: "samples", Owner: SystemUser})
	host.Mount(restPrefix, s.serveREST)
	host.Mount(sqlPrefix, s.serveSQL)
	for _, o := range outposts {
		host.Mount(o.path, s.serveOutpost(o))
	}
	return s
}

// SetQuirks replaces the switches.
func (s *Service) SetQuirks(q Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks, s.stale = q, map[*object]grants{}
}

// AddWarehouse lets statements run on a further warehouse id.
func (s *Service) AddWarehouse(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warehouses[id] = true
}

// An Object describes a securable to Add.
type Object struct {
	Kind Kind
	// Name is the full name, such as "shop.sales.orders".
	Name string
	// Owner defaults to databricks.Admin.
	Owner string
	// Type is a table_type, such as VIEW, MATERIALIZED_VIEW or FOREIGN, or a
	// catalog_type. The default is a managed one.
	Type string
	// Unbound binds the object to other workspaces only.
	Unbound bool
	// Pipeline marks a table whose owner follows its pipeline.
	Pipeline bool
}

// Add creates an object and any missing parents. An object of the same name is
// replaced, and so loses its grants and children.
func (s *Service) Add(o Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.create(o)
}

// Drop removes an object and all that it contains.
func (s *Service) Drop(kind Kind, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(s.must(kind, name))
}

// Grant adds privileges without any check; on a Share the principal is a
// recipient. A privilege that is not documented becomes valid for the type,
// like one that is newer than the client.
func (s *Service) Grant(kind Kind, name, principal string, privileges ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.must(kind, name)
	for _, p := range privileges {
		if !slices.Contains(kinds[o.Kind].privileges, p) {
			s.newer[key{o.Kind, p}] = true
		}
	}
	s.edit(o).add(s.mustHolder(o.Kind, principal), privileges)
}

// GrantNameless adds the row of a deleted principal that shows in every read.
// The rows of principals deleted on the host show only when asked for.
func (s *Service) GrantNameless(kind Kind, name string, privileges ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.edit(s.must(kind, name)).add(namelessID, privileges)
}

// Revoke removes exactly the named privileges, without any check.
func (s *Service) Revoke(kind Kind, name, principal string, privileges ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.must(kind, name)
	s.edit(o).remove(s.mustHolder(o.Kind, principal), func(p string) bool { return slices.Contains(privileges, p) })
}

// SetOwner changes an owner without any check.
func (s *Service) SetOwner(kind Kind, name, owner string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.must(kind, name).ownerID = s.mustOwner(owner)
}

// Grants gives the sorted direct privileges of each named principal.
func (s *Service) Grants(kind Kind, name string) map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	named := map[string][]string{}
	for id, privileges := range s.must(kind, name).grants {
		if principal := s.holderName(id); principal != "" {
			named[principal] = slices.Clone(privileges)
		}
	}
	return named
}

// Owner gives the name of an object's owner.
func (s *Service) Owner(kind Kind, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holderName(s.must(kind, name).ownerID)
}

// Can says whether a principal may exercise a privilege on an object: it holds
// it, and may use the catalog and schema above. For MANAGE it says whether the
// principal may change the grants, as admins and the owners above may too.
func (s *Service) Can(principal string, kind Kind, name, privilege string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, o := s.callerNamed(principal), s.must(kind, name)
	if privilege == manage {
		return c.manages(o)
	}
	return c.has(o, privilege) && c.missingUse(o) == nil
}

// Holds says whether a principal has a privilege by ownership or by a direct
// or inherited grant, whether or not it may use the catalog and schema above.
func (s *Service) Holds(principal string, kind Kind, name, privilege string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.callerNamed(principal).has(s.must(kind, name), privilege)
}

func (s *Service) must(kind Kind, name string) *object {
	o := s.objects[keyOf(kind, name)]
	if o == nil {
		panic(fmt.Sprintf("no %s is named %q", kind, name))
	}
	return o
}

func (s *Service) mustHolder(on Kind, name string) string {
	id, err := s.holderID(on, name)
	if err != nil {
		panic(err.Message)
	}
	return id
}

func (s *Service) mustOwner(name string) string {
	if strings.EqualFold(name, SystemUser) {
		return systemID
	}
	return s.mustHolder(Metastore, name)
}
