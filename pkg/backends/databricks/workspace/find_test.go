package workspace

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
	simulated "aclctl/pkg/backends/sim/databricks/workspace"
)

func TestFolding(t *testing.T) {
	r := newRig(t)
	directory := r.driver.Kind("directory")
	for typed, want := range map[string]string{
		"/": "/", "/Workspace": "/", "/Workspace/a/": "/a", "//a//b*": "/a/b*", "/Workspaces": "/Workspaces", `/a\*`: `/a\*`,
		"a": "", "/a/../b": "", "/Workspace/Workspace/a": "", " ": "",
	} {
		got, err := directory.Fold(typed)
		r.equal([]any{typed, got, err != nil}, []any{typed, want, want == ""})
	}
	r.equal(directory.Match("/*", "/"), false)
	r.equal(directory.Cut("/a/b")[:1], directory.Cut("/"))

	level, err := r.driver.Kind("job").Lists[0].Value(" can manage-run")
	r.ok(err)
	r.equal(level, "CAN_MANAGE_RUN")
	level, _ = r.driver.Kind("query").Lists[0].Value("CAN_VIEW")
	r.equal(level, "CAN_READ")
	_, err = r.driver.Kind("job").Lists[0].Value("is owner")
	r.fails(err, nil, "`owner:`")
	_, err = r.driver.Kind("tokens").Fold("all")
	r.fails(err, nil, "tokens: workspace")
}

func TestJobsAreListedOnce(t *testing.T) {
	r := newRig(t)
	for i := range 250 {
		r.Add(simulated.Jobs, fmt.Sprint("job ", i), grants{ann: isOwner})
	}
	for i := range 250 {
		r.read(fmt.Sprint("job:job ", i))
	}
	r.equal(len(r.labels("job:job 1*")), 111)
	r.equal(len(r.calls("jobs/list")), 3)
	r.equal(r.server.Counts().Reads, 253)
}

func TestNamesakes(t *testing.T) {
	r := newRig(t)
	for id, name := range map[string]string{"1": "etl", "9007199254740993": "etl", "3": "", "4": "e*"} {
		r.AddObject(simulated.Object{Type: simulated.Jobs, Name: name, ID: id})
	}
	r.findFails("job:etl", nil, "ids 1, 9007199254740993")
	r.findFails("job:ETL", acl.ErrNotFound, "no job has this name")
	r.equal(r.labels("job:*"), []string{"job: (id 3)", "job:e*", "job:etl (id 1)", "job:etl (id 9007199254740993)"})
	r.equal(r.labels(`job:e\*`), []string{"job:e*"})
	r.equal(r.labels("job#1"), []string{"job:etl (id 1)"})
}

func TestGoneObjects(t *testing.T) {
	r := newRig(t)
	r.SetQuirks(simulated.Quirks{DroppedKeepACL: true, GoneIs400: true, NoTokensYet: true})
	job, cluster := r.Add(simulated.Jobs, "old", nil), r.Add(simulated.Clusters, "old", nil)
	r.Drop(job)
	r.Purge(cluster)
	r.findFails("job#"+job.ID, acl.ErrNotFound, "no job has this id")
	r.findFails("cluster#"+cluster.ID, acl.ErrNotFound, "30 days")
	r.equal(len(r.calls(cluster.ID)), 1)
	r.findFails("cluster#never", acl.ErrNotFound, "does not exist")
	_, err := r.backend.Read(t.Context(), acl.Part{Object: typeNamed[kindTokens].object(tokensName, tokensID)})
	r.fails(err, acl.ErrNotFound, "once a token has been created")
}

func TestObjectsWithoutPermissionsOfTheirOwn(t *testing.T) {
	r := newRig(t)
	run := r.AddObject(simulated.Object{Type: simulated.Clusters, Name: "run", JobCluster: true})
	r.AddObject(simulated.Object{Type: simulated.ServingEndpoints, Name: "llm", Foundation: true})
	notebook := r.Add(simulated.Notebooks, "/a/n", nil)
	r.Add(simulated.Experiments, "/a/n", nil)
	for _, pattern := range []string{"cluster:*", "serving_endpoint:*", "experiment:/a/*"} {
		r.equal(len(r.labels(pattern)), 0)
	}
	r.equal(r.labels("cluster#"+run.ID), []string{"cluster:run (id " + run.ID + ")"})
	r.findFails("serving_endpoint:llm", nil, "foundation model")
	r.findFails("experiment:/a/n", nil, "write it as a notebook")
	r.findFails("experiment#"+notebook.ID, nil, "write it as a notebook")
}

func TestFolderTree(t *testing.T) {
	r := newRig(t)
	r.Add(simulated.Notebooks, "/a/x/n1", nil)
	r.Add(simulated.Notebooks, "/a/y/n2", nil)
	r.Add(simulated.Files, "/a/n3", nil)
	r.Add(simulated.Repos, "/a/old", nil)
	r.Add(simulated.Notebooks, "/a/old/n4", nil)
	r.Add(simulated.Experiments, "/a/e", nil)
	r.Add(simulated.Experiments, "/ab/e", nil)
	git := r.AddObject(simulated.Object{Type: simulated.Directories, Name: "/a/new", GitFolder: true})

	r.equal(r.labels("notebook:/Workspace/a/*/n*"), []string{"notebook:/a/old/n4", "notebook:/a/x/n1", "notebook:/a/y/n2"})
	r.equal(r.labels("repo:/a/*"), []string{"git_folder:/a/new", "git_folder:/a/old"})
	r.equal(r.labels("directory#0"), []string{"directory:/"})
	r.equal(len(r.labels("file:/a/n3/*")), 0)
	r.findFails("notebook:/none/*", acl.ErrNotFound, "/none")
	r.findFails("experiment:/none/*", acl.ErrNotFound, "/none")
	r.findFails("notebook:/a/n3", nil, "write `file:`")
	r.findFails("directory:/a/old", nil, "write `git_folder:`")

	asDirectory, _ := r.read("directory:/a/new")
	r.equal([]string{asDirectory.ID, r.driver.Kind("repo").Space()}, []string{git.ID, kindDirectory})
	r.equal(r.methods("git_folder:/a/new", add("eng", "CAN_RUN")), "PATCH")
	r.equal(r.Direct(git), grants{"eng": "CAN_RUN"})

	folder, _ := r.read("directory:/a/")
	beneath, _, err := r.backend.Inventory(t.Context(), &folder.Object)
	r.ok(err)
	r.equal(labelsOf(beneath), []string{
		"directory:/a/x", "directory:/a/y", "experiment:/a/e", "file:/a/n3", "git_folder:/a/new", "git_folder:/a/old",
		"notebook:/a/old/n4", "notebook:/a/x/n1", "notebook:/a/y/n2",
	})
}

func TestPartialViewIsNotTrusted(t *testing.T) {
	r := newRig(t)
	r.Add(simulated.Jobs, "mine", grants{ben: isOwner})
	r.Add(simulated.Jobs, "hidden", grants{ann: isOwner})
	r.Add(simulated.Jobs, "viewed", grants{ann: isOwner, ben: "CAN_VIEW"})
	r.logIn(ben, acl.Config{})
	for _, selector := range []string{"job:*", "job:hidden", "job#1", "notebook:/*", "notebook:/n", "registered_model:m"} {
		r.findFails(selector, acl.ErrDenied, "group admins")
	}
	_, _, err := r.backend.Inventory(t.Context(), nil)
	r.fails(err, acl.ErrDenied, "unproven-view")
	_, seen := r.read("job:mine")
	r.equal(seen.Owner, ben)
	viewed, err := r.find("job:viewed")
	r.ok(err)
	_, err = r.backend.Read(t.Context(), acl.Part{Object: viewed[0]})
	r.fails(err, acl.ErrDenied, "needs CAN_MANAGE on the object")

	r.logIn(ben, acl.Config{AllowUnproven: true})
	r.equal(r.labels("job:*"), []string{"job:mine", "job:viewed"})
	r.findFails("job:hidden", acl.ErrNotFound, "no job")
}

func TestInventorySkipsOnlyDisabledFeatures(t *testing.T) {
	r := newRig(t)
	r.SetQuirks(simulated.Quirks{NoTokensYet: true})
	r.Add(simulated.Jobs, "billing", nil)
	r.Fail(r.Add(simulated.Apps, "listed", nil), simulated.FeatureDisabled("apps"))
	r.Fail(simulated.Ref{Type: simulated.ServingEndpoints}, simulated.FeatureDisabled("serving"))
	all, notices, err := r.backend.Inventory(t.Context(), nil)
	r.ok(err)
	r.equal(labelsOf(all), []string{
		"directory:/", "directory:/Repos", "directory:/Shared", "directory:/Users", "job:billing", "registered_model:* (id root)",
	})
	for i, notice := range notices {
		notices[i], _, _ = strings.Cut(notice, ":")
	}
	r.equal(notices, []string{"skipped the kind serving_endpoint", "skipped the kind app", "skipped the kind tokens"})
	r.findFails("serving_endpoint:x", nil, "does not offer")

	r.Fail(simulated.Ref{Type: simulated.Pipelines}, databricks.Denied("no"))
	r.logIn(databricks.Admin, acl.Config{})
	_, _, err = r.backend.Inventory(t.Context(), nil)
	r.fails(err, acl.ErrDenied, "listing every pipeline")
}

func TestBadRepliesAreNeverEmptyStates(t *testing.T) {
	r := newRig(t)
	bodies := []string{
		`{}`, `{"access_control_list":7}`, `<html>`,
		`{"access_control_list":[{"group_name":"eng","all_permissions":[{"permission_level":"CAN_USE"}]}]}`,
	}
	r.host.Mount("/api/2.0/permissions/apps/a", func(w http.ResponseWriter, _ *http.Request, _ databricks.Identity) {
		fmt.Fprint(w, bodies[len(r.calls("apps/a"))-1])
	})
	r.Add(simulated.Apps, "a", nil)
	_, seen := r.read("app:a")
	r.equal(seen.Direct, acl.State{entry("eng", canUse)})

	r.Add(simulated.Jobs, "j", nil)
	r.server.ResetCounts()
	faults := []sim.Fault{sim.HTMLSuccess, sim.GatewayTimeout, sim.Reset, sim.None}
	r.server.SetHooks(sim.Hooks{Before: func(sim.Call) sim.Fault { return faults[min(len(r.calls("jobs")), 4)-1] }})
	r.equal(r.labels("job:*"), []string{"job:j"})
}

func TestTokenStaysOutOfErrorsAndTheLog(t *testing.T) {
	r := newRig(t)
	var log strings.Builder
	r.driver = Driver(new(login.Pool))
	r.logIn(databricks.Admin, acl.Config{Debug: &log})
	token := r.host.Token(databricks.Admin)
	r.Fail(simulated.Ref{Type: simulated.Jobs}, databricks.Invalid("bad header %s", token))
	_, err := r.find("job:j")
	r.fails(err, nil, "bad header")
	r.equal([]bool{strings.Contains(log.String(), "jobs/list"), strings.Contains(log.String()+err.Error(), token)}, []bool{true, false})
}

// At 100 requests a second, the floor is 9.1 s.
func BenchmarkThousandJobsByName(b *testing.B) {
	host := databricks.New()
	w := simulated.New(host)
	for i := range 1000 {
		w.Add(simulated.Jobs, fmt.Sprint("job-", i), grants{databricks.Admin: isOwner})
	}
	server := sim.Serve(host)
	defer server.Close()
	for b.Loop() {
		server.SetConditions(sim.Conditions{Latency: 100 * time.Millisecond, ReadsPerSecond: 100})
		driver := Driver(new(login.Pool))
		backend, err := driver.Open(b.Context(), acl.Config{Env: w.Env(server.URL)})
		if err != nil {
			b.Fatal(err)
		}
		var group errgroup.Group
		group.SetLimit(width)
		for i := range 1000 {
			group.Go(func() error {
				found, err := backend.Find(b.Context(), acl.Selector{Kind: driver.Kind("job"), Name: fmt.Sprint("job-", i)})
				if err == nil {
					_, err = backend.Read(b.Context(), acl.Part{Object: found[0]})
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(server.Counts().Throttled)/float64(b.N), "throttled/op")
}
