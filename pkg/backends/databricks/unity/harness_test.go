package unity_test

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/databricks/unity"
	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
	uc "aclctl/pkg/backends/sim/databricks/unity"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, can choose others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "60")
	os.Exit(m.Run())
}

const (
	admin  = databricks.Admin
	ann    = "ann@example.com"
	gus    = "gus@example.com"
	orders = "shop.sales.orders"
)

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Fatalf(format string, args ...any)
}

// A metastore is the demo's, on a loopback port.
type metastore struct {
	*uc.Service
	*sim.Server
	host *databricks.Host
	t    tester
}

func newMetastore(t tester) *metastore {
	host := databricks.Demo()
	m := &metastore{uc.Demo(host), sim.Serve(host), host, t}
	t.Cleanup(m.Close)
	return m
}

// A caller is an open backend. Its methods name objects as KIND:NAME.
type caller struct {
	acl.Backend
	driver *acl.Driver
	t      tester
}

func (m *metastore) as(principal string) caller { return m.open(principal, acl.Config{}) }

func (m *metastore) open(principal string, c acl.Config) caller {
	m.t.Helper()
	c.Env = m.host.EnvFor(m.URL, principal)
	driver := unity.Driver(new(login.Pool))
	backend, err := driver.Open(m.t.Context(), c)
	must(m.t, err)
	return caller{backend, driver, m.t}
}

func partOf(ref string) acl.Part {
	kind, name, _ := strings.Cut(ref, ":")
	return acl.Part{Object: acl.Object{Ref: acl.Ref{Backend: "databricks-uc", Kind: kind, Name: name}, ID: name}, List: "grants", WithOwner: true}
}

func (c caller) tryRead(ref string) (acl.Snapshot, error) { return c.Read(c.t.Context(), partOf(ref)) }

func (c caller) read(ref string) acl.Snapshot {
	c.t.Helper()
	seen, err := c.tryRead(ref)
	must(c.t, err)
	return seen
}

func (c caller) find(pattern string) ([]acl.Object, error) {
	kind, name, _ := strings.Cut(pattern, ":")
	return c.Find(c.t.Context(), acl.Selector{Kind: c.driver.Kind(kind), Name: name})
}

// write makes one step from a fresh read.
func (c caller) write(ref string, edits ...acl.Edit) error {
	c.t.Helper()
	seen := c.read(ref)
	after := slices.Clone(seen.Direct)
	for _, e := range edits {
		after = slices.DeleteFunc(after, func(held acl.Entry) bool { return held == e.Entry })
		if e.Op == acl.Add {
			after = append(after, e.Entry)
		}
	}
	return c.Write(c.t.Context(), partOf(ref), seen, acl.Step{Edits: edits, After: after.Sorted()})
}

func edit(op acl.Op, subject, value string) acl.Edit {
	return acl.Edit{Op: op, Entry: acl.Entry{Subject: subject, Value: value}}
}

func names(objects []acl.Object) string {
	var all []string
	for _, o := range objects {
		all = append(all, o.Name)
	}
	return strings.Join(all, " ")
}

func entries(state acl.State) string {
	var all []string
	for _, e := range state {
		all = append(all, e.Subject+" "+e.Value)
	}
	return strings.Join(all, ", ")
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T comparable](t tester, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func says(t tester, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || strings.Count(err.Error(), text) != 1 {
			t.Fatalf("got %v, want an error that says %q once", err, text)
		}
	}
}
