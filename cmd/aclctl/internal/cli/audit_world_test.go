package cli_test

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/estate"
)

// An auditAnswer is the JSON of who-can and access.
type auditAnswer struct {
	Access []auditRow
	Unseen []struct{ What string }
}

type auditRow struct {
	Object, Principal, Privilege, Route, From, Path, Usable, Spec, Source string
	Rule                                                                  int
	Through, Lacks                                                        []string
}

func (w *world) ask(args ...string) (a auditAnswer) {
	w.t.Helper()
	if err := json.Unmarshal([]byte(w.run(0, append(args, "-o", "json")...).stdout), &a); err != nil {
		w.t.Fatal(err)
	}
	return a
}

// has reports whether a principal has a row on an object with one of the
// values of usable, or with any if none is given.
func (a auditAnswer) has(principal, object string, usable ...string) bool {
	return slices.ContainsFunc(a.Access, func(r auditRow) bool {
		return r.Principal == principal && r.Object == object && (usable == nil || slices.Contains(usable, r.Usable))
	})
}

// of gives one principal's rows, without what may differ between two shortest paths.
func (a auditAnswer) of(principal string) (rows []string) {
	for _, r := range a.Access {
		if r.Principal == principal {
			grantee := append([]string{principal}, r.Through...)[len(r.Through)]
			rows = append(rows, strings.Join([]string{r.Object, grantee, r.Privilege, r.Route, r.From, r.Usable}, "|"))
		}
	}
	slices.Sort(rows)
	return rows
}

// auditT lets a world fail one case of a property, which can then be shrunk.
type auditT struct {
	testing.TB
	rapid *rapid.T
}

func (t auditT) Fatal(args ...any)                 { t.rapid.Fatal(args...) }
func (t auditT) Fatalf(format string, args ...any) { t.rapid.Fatalf(format, args...) }

// auditProperty checks a property on empty services: 20 times with one seed,
// unless -rapid flags say otherwise.
func auditProperty(t *testing.T, property func(*rapid.T, *world)) {
	if !strings.Contains(strings.Join(os.Args, " "), "-rapid.") {
		for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20", "rapid.nofailfile": "true"} {
			f := flag.Lookup(name).Value
			defer func(old string) { _ = f.Set(old) }(f.String())
			_ = f.Set(value)
		}
	}
	dir := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		services := estate.Empty()
		defer services.Close()
		_ = os.Remove(dir + "/acl.yaml")
		property(rt, &world{Estate: services, t: auditT{t, rt}, system: newSystem(dir, services.Env())})
	})
}

func auditPick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "pick") }

func auditTimes(t *rapid.T, least, most int, do func()) {
	for range rapid.IntRange(least, most).Draw(t, "times") {
		do()
	}
}

var (
	auditUsers  = []string{"ann@example.com", "ben@example.com", "cy@example.com", databricks.DemoLoader}
	auditGroups = []string{"red", "green", "blue"}
)

// auditPeople nests the groups at random, with cycles too.
func auditPeople(t *rapid.T, w *world) {
	for _, name := range auditUsers[:3] {
		w.Databricks.AddUser(name)
	}
	w.Databricks.AddServicePrincipal(auditUsers[3], "loader")
	for _, name := range auditGroups {
		w.Databricks.AddGroup(name)
	}
	auditTimes(t, 2, 8, func() {
		w.Databricks.AddMembers(auditPick(t, auditGroups...), auditPick(t, slices.Concat(auditUsers, auditGroups)...))
	})
	w.Databricks.SetQuirks(databricks.Quirks{PageSize: auditPick(t, 0, 2)})
}
