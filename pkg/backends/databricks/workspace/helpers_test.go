package workspace

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
	simulated "aclctl/pkg/backends/sim/databricks/workspace"
)

const (
	ann = "ann@example.com"
	ben = "ben@example.com"
	bot = "11111111-2222-3333-4444-555555555555"
)

type grants = simulated.Grants

// A rig is a simulated workspace, and a backend that talks to it as an admin
// unless told otherwise.
type rig struct {
	*testing.T
	*simulated.Workspace
	host    *databricks.Host
	server  *sim.Server
	driver  *acl.Driver
	backend acl.Backend
}

func newRig(t *testing.T) *rig {
	host := databricks.New()
	host.AddUser(ann)
	host.AddUser(ben)
	host.AddServicePrincipal(bot, "loader")
	host.AddGroup("eng", ben)
	host.AddGroup("ops")
	r := &rig{T: t, Workspace: simulated.New(host), host: host, server: sim.Serve(host), driver: Driver(new(login.Pool))}
	t.Cleanup(r.server.Close)
	r.logIn(databricks.Admin, acl.Config{})
	return r
}

func (r *rig) logIn(caller string, c acl.Config) {
	r.Helper()
	c.Env = r.host.EnvFor(r.server.URL, caller)
	var err error
	r.backend, err = r.driver.Open(r.Context(), c)
	r.ok(err)
	r.server.ResetCounts()
}

// find takes KIND:PATTERN, or KIND#ID.
func (r *rig) find(text string) ([]acl.Object, error) {
	r.Helper()
	cut := strings.IndexAny(text, ":#")
	s := acl.Selector{Kind: r.driver.Kind(text[:cut]), ID: text[cut+1:]}
	if text[cut] == ':' {
		var err error
		s.Name, err = s.Kind.Fold(s.ID)
		s.ID = ""
		r.ok(err)
	}
	return r.backend.Find(r.Context(), s)
}

func (r *rig) labels(text string) []string {
	r.Helper()
	found, err := r.find(text)
	r.ok(err)
	return labelsOf(found)
}

func labelsOf(objects []acl.Object) []string {
	var labels []string
	for _, o := range objects {
		labels = append(labels, o.Label())
	}
	slices.Sort(labels)
	return labels
}

func (r *rig) read(text string) (acl.Part, acl.Snapshot) {
	r.Helper()
	found, err := r.find(text)
	r.ok(err)
	r.equal(len(found), 1)
	p := acl.Part{Object: found[0], List: grantsKey}
	seen, err := r.backend.Read(r.Context(), p)
	r.ok(err)
	return p, seen
}

// write makes the edits from a fresh read, and gives the requests that it took.
func (r *rig) write(text string, edits ...acl.Edit) ([]string, error) {
	r.Helper()
	p, seen := r.read(text)
	step := acl.Step{Edits: edits, After: slices.Clone(seen.Direct), Owner: seen.Owner}
	for _, e := range edits {
		step.After = slices.DeleteFunc(step.After, func(o acl.Entry) bool { return o.Subject == e.Subject })
		switch e.Op {
		case acl.Transfer:
			step.Owner = e.Subject
		case acl.Add, acl.Change:
			step.After = append(step.After, e.Entry)
		}
	}
	r.server.ResetCounts()
	err := r.backend.Write(r.Context(), p, seen, step)
	return r.calls(""), err
}

// methods is write for a step that must succeed.
func (r *rig) methods(text string, edits ...acl.Edit) string {
	r.Helper()
	calls, err := r.write(text, edits...)
	r.ok(err)
	for i, call := range calls {
		calls[i], _, _ = strings.Cut(call, " ")
	}
	return strings.Join(calls, " ")
}

func (r *rig) calls(holding string) []string {
	var keys []string
	for _, call := range r.server.Calls() {
		if strings.Contains(call.Key, holding) {
			keys = append(keys, call.Key)
		}
	}
	return keys
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Fatalf("(-want +got):\n%s", diff)
	}
}

// fails wants the text, and of the error classes exactly the given one, or none.
func (r *rig) fails(err, class error, text string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		r.Fatalf("got %v, want an error with %q", err, text)
	}
	for _, c := range []error{acl.ErrNotFound, acl.ErrDenied, acl.ErrTransient} {
		if errors.Is(err, c) != errors.Is(class, c) {
			r.Fatalf("%v: want the class %v", err, class)
		}
	}
}

func (r *rig) findFails(selector string, class error, text string) {
	r.Helper()
	_, err := r.find(selector)
	r.fails(err, class, text)
}

func entry(subject, value string) acl.Entry { return acl.Entry{Subject: subject, Value: value} }

func add(subject, value string) acl.Edit { return acl.Edit{Op: acl.Add, Entry: entry(subject, value)} }

func remove(subject, value string) acl.Edit {
	return acl.Edit{Op: acl.Remove, Entry: entry(subject, value)}
}

func change(subject, from, to string) acl.Edit {
	return acl.Edit{Op: acl.Change, Entry: entry(subject, to), From: from}
}

func transfer(to string) acl.Edit { return acl.Edit{Op: acl.Transfer, Entry: entry(to, acl.Owner)} }
