package workspace

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
)

const ann, ben, fay, loader = "ann@example.com", "ben@example.com", "fay@example.com", databricks.DemoLoader

type fixture struct {
	*Workspace
	t           *testing.T
	url, caller string
}

func start(t *testing.T) *fixture {
	host := databricks.Demo()
	server := sim.Serve(host)
	t.Cleanup(server.Close)
	return &fixture{New(host), t, server.URL, databricks.Admin}
}

// want sends "METHOD path" and checks the status and a part of the reply.
func (f *fixture) want(call, body string, status int, part string) string {
	f.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	r, _ := http.NewRequest(method, f.url+"/api/"+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+f.host.Token(f.caller))
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		f.t.Error(err)
		return ""
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	if reply.StatusCode != status || !strings.Contains(string(text), part) {
		f.t.Errorf("%s %s: got %d %s, want %d with %q", call, body, reply.StatusCode, text, status, part)
	}
	return string(text)
}

func (f *fixture) holds(ref Ref, want Grants) {
	f.t.Helper()
	if got := f.Direct(ref); !maps.Equal(got, want) {
		f.t.Errorf("%v holds %v, want %v", ref, got, want)
	}
}

func on(method string, ref Ref) string {
	return method + " 2.0/permissions/" + ref.Type + "/" + ref.ID
}

// acl builds a body from pairs of name and level. Service principals go as users.
func acl(pairs ...string) string {
	var list []string
	for i := 0; i < len(pairs); i += 2 {
		field := "group_name"
		if strings.Contains(pairs[i], "@") || pairs[i] == loader {
			field = "user_name"
		}
		list = append(list, fmt.Sprintf(`{%q:%q,"permission_level":%q}`, field, pairs[i], pairs[i+1]))
	}
	return `{"access_control_list":[` + strings.Join(list, ",") + `]}`
}

func TestWrites(t *testing.T) {
	const view, edit, read, use = "CAN_VIEW", "CAN_EDIT", "CAN_READ", "CAN_USE"
	owned := Grants{ann: isOwner}
	for _, c := range []struct {
		name, typ    string
		quirks       Quirks
		live         Grants
		method, body string
		status       int
		part         string
		after        Grants // nil for unchanged
	}{
		{"empty body clears", Queries, Quirks{}, Grants{ann: edit}, "PUT", `{}`, 200, "", Grants{}},
		{"last duplicate wins", Queries, Quirks{}, nil, "PUT", acl(ann, edit, ann, read), 200, "", Grants{ann: read}},
		{"duplicate refused", Queries, Quirks{RefuseDuplicates: true}, nil, "PUT", acl(ann, edit, ann, read), 400, "ambiguous", nil},
		{"foreign level", Queries, Quirks{}, nil, "PUT", acl(ann, view), 400, "not supported", nil},
		{"new level carried", Queries, Quirks{}, Grants{ann: "CAN_FLY"}, "PUT", acl(ann, "CAN_FLY"), 200, "CAN_FLY", nil},
		{"unknown principal", Queries, Quirks{}, nil, "PUT", acl(ann, read, "Finance", read), 404, "GroupName(Finance)", nil},
		{"account users", Queries, Quirks{}, nil, "PUT", acl("account users", read), 404, "does not exist", nil},
		{"respelled", Queries, Quirks{}, nil, "PUT", acl("Ann@Example.com", read, loader, read), 200, "service_principal_name", Grants{ann: read, loader: read}},
		{"patch only raises", Queries, Quirks{}, Grants{ann: edit, ben: read}, "PATCH", acl(ann, read, ben, edit), 200, "", Grants{ann: edit, ben: edit}},
		{"patch overwrites", Queries, Quirks{PatchOverwrites: true}, Grants{ann: edit}, "PATCH", acl(ann, read), 200, "", Grants{ann: read}},
		{"dropped write", Queries, Quirks{DropWrites: true}, nil, "PUT", acl(ann, read), 200, ann, nil},
		{"owner left out", Jobs, Quirks{}, owned, "PUT", acl(ben, view), 400, "The job must have exactly one owner.", nil},
		{"second owner", Pipelines, Quirks{}, owned, "PATCH", acl(ben, isOwner), 400, "The pipeline must", nil},
		{"group owner", Jobs, Quirks{}, owned, "PUT", acl("finance", isOwner), 400, "Groups", nil},
		{"transfer", Jobs, Quirks{}, owned, "PUT", acl(ben, isOwner), 200, "", Grants{ben: isOwner}},
		{"restricted transfer", Jobs, Quirks{RestrictAdmins: true}, owned, "PUT", acl(ben, isOwner), 403, "", nil},
		{"ownerless job", Jobs, Quirks{}, nil, "PATCH", acl(ben, view), 400, "exactly one", nil},
		{"warehouse keeps owner", Warehouses, Quirks{}, owned, "PUT", acl(ben, use), 200, "", Grants{ann: isOwner, ben: use}},
		{"warehouse needs owner", Warehouses, Quirks{WarehouseNeedsOwner: true}, owned, "PUT", acl(ben, use), 400, "", nil},
		{"warehouse owner is a user", Warehouses, Quirks{WarehouseOwnerIsUser: true}, owned, "PUT", acl(loader, isOwner), 400, "", nil},
		{"ownerless warehouse", Warehouses, Quirks{}, nil, "PUT", acl(ben, use), 200, "", Grants{ben: use}},
		{"invented owner", Warehouses, Quirks{}, nil, "PUT", acl(ben, isOwner), 400, "no existing owner", nil},
		{"ownerless refuses all", Warehouses, Quirks{OwnerlessRefusesPut: true}, nil, "PUT", acl(ben, use), 400, "no existing owner", nil},
		{"creator stays", Clusters, Quirks{KeepClusterCreator: true}, nil, "PUT", `{}`, 200, "", Grants{databricks.Admin: canManage}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := start(t)
			f.SetQuirks(c.quirks)
			ref := f.Add(c.typ, "x", c.live)
			f.want(on(c.method, ref), c.body, c.status, c.part)
			if c.after == nil {
				c.after = c.live
			}
			f.holds(ref, c.after)
		})
	}
}

func TestEveryTypeIsListedAndWritable(t *testing.T) {
	f := start(t)
	for typ, rules := range types {
		if typ == Authorization || typ == SecretScopes {
			continue
		}
		name := "some-" + typ
		if rules.treeType != "" && typ != Dashboards {
			name = "/" + name
			defer f.want("GET 2.0/workspace/list?path=/", "", 200, name)
		}
		ref := f.Add(typ, name, nil)
		if rules.list != "" {
			f.want("GET "+rules.list, "", 200, name)
		}
		if rules.get != "" {
			key := map[bool]string{true: name, false: ref.ID}[rules.getByName]
			if strings.Contains(rules.get, "?") {
				key = "=" + key
			}
			f.want("GET "+rules.get+key, "", 200, ref.ID)
		}
		top := rules.levels[len(rules.levels)-1]
		f.want(on("GET", ref)+"/permissionLevels", "", 200, top)
		written := f.want(on("PATCH", ref), acl(ann, top), 200, ann)
		f.want(on("GET", ref), "", 200, written)
	}
	f.want("GET 2.0/permissions/sql/warehouses/"+f.Find(Warehouses, "some-warehouses").ID, "", 200, ann)
}

func TestFixedEntries(t *testing.T) {
	f := start(t)
	for _, ref := range []Ref{RootFolder, Tokens, AllModels, AllEndpoints} {
		f.want(on("PUT", ref), `{}`, 400, "admins")
		f.want(on("PUT", ref), acl("admins", canManage), 200, `"inherited":false`)
	}
	f.want(on("PUT", f.Add(Directories, "/Users/"+ann, nil)), `{}`, 400, "Cannot remove "+ann)
	f.want(on("PUT", f.Find(Directories, "/Shared")), acl("users", canManage), 500, "Cannot modify")
	f.want(on("PATCH", Tokens), acl(ann, canManage), 400, "Only the admins")
}

func TestInheritanceAndLockOut(t *testing.T) {
	f := start(t)
	folder := f.Add(Directories, "/a", Grants{"analysts": "CAN_RUN"})
	notebook := f.Add(Notebooks, "/a/b/c", Grants{ann: canManage})
	warehouse := f.Add(Warehouses, "w", Grants{fay: "CAN_USE"})
	if !f.Can(fay, "CAN_READ", notebook) || f.Can(fay, "CAN_EDIT", notebook) || f.Can(fay, "CAN_VIEW", warehouse) {
		t.Error("Can misjudges a member of a nested group")
	}
	f.want(on("GET", f.Add(Experiments, "/a/b/c", nil)), "", 200, ann)
	job := f.Add(Jobs, "j", Grants{ann: isOwner})
	f.caller = ann
	f.want(on("PUT", job), acl(ben, isOwner), 403, "Only workspace admins")
	f.want(on("PUT", notebook), `{}`, 200, `"inherited_from_object":["/directories/`+folder.ID+`"]`)
	f.want(on("GET", notebook), "", 403, "Manage permissions")
	f.caller = ben
	f.want("GET 2.2/jobs/list", "", 200, "{}")
}

func TestTokenLoss(t *testing.T) {
	for deleted, status := range map[bool]int{false: 200, true: 401} {
		f := start(t)
		f.SetQuirks(Quirks{DeleteTokens: deleted})
		f.Grant(Tokens, "analysts", "CAN_USE")
		f.want(on("PUT", Tokens), acl("admins", canManage), 200, "")
		f.caller = fay
		f.want("GET 2.2/jobs/list", "", 401, "")
		f.Grant(Tokens, fay, "CAN_USE")
		f.want("GET 2.2/jobs/list", "", status, "")
	}
}

func TestMissingObjects(t *testing.T) {
	f := start(t)
	job, cluster := f.Add(Jobs, "j", nil), f.Add(Clusters, "c", nil)
	f.Drop(job)
	f.Purge(cluster)
	f.want(on("GET", job), "", 404, "does not exist")
	f.want(on("GET", cluster), "", 400, "INVALID_STATE")
	f.SetQuirks(Quirks{DroppedKeepACL: true, GoneIs400: true, NoTokensYet: true})
	f.want(on("GET", job), "", 200, "admins")
	f.want("GET 2.2/jobs/get?job_id="+job.ID, "", 400, "does not exist")
	f.want(on("GET", Tokens), "", 404, "tokens tokens does not exist")
	f.AddObject(Object{Type: ServingEndpoints, Name: "base", Foundation: true})
	f.want("GET 2.0/serving-endpoints", "", 200, `[{"name":"base"}]`)
	f.want(on("GET", Ref{ServingEndpoints, "base"}), "", 400, "")
	f.Fail(Ref{Type: Apps}, FeatureDisabled(Apps))
	f.want("GET 2.0/apps", "", 404, "FEATURE_DISABLED")
}

func TestPagesAndFilters(t *testing.T) {
	f := start(t)
	for _, name := range []string{"Load", "other", "load", "LOAD"} {
		f.Add(Jobs, name, nil)
		f.Add(Pipelines, name, nil)
		f.AddObject(Object{Type: Clusters, Name: name, JobCluster: true})
	}
	f.Add(LegacyDashboards, "old", nil)
	f.AddObject(Object{Type: Directories, Name: "/git", GitFolder: true})
	f.want("GET 2.2/jobs/list?limit=101", "", 400, "limit")
	f.want("GET 2.1/clusters/list?filter_by.cluster_sources=UI", "", 200, "{}")
	f.want("GET 2.0/pipelines?max_results=1&filter="+url.QueryEscape("name LIKE 'ot%'"), "", 200, "other")
	f.want("GET 2.0/preview/sql/dashboards?page=1", "", 200, "old")
	f.want("GET 2.0/preview/sql/dashboards?page=2", "", 200, `"results":[]`)
	f.want("GET 2.0/workspace/get-status?path=/Workspace/git/", "", 200, `"is_git_folder":true`)

	f.SetQuirks(Quirks{PageSize: 2, EmptyPages: true})
	var sizes []int
	for token := ""; token != "" || sizes == nil; {
		var page struct {
			Jobs []fields
			Next string `json:"next_page_token"`
		}
		if err := json.Unmarshal([]byte(f.want("GET 2.2/jobs/list?name=load&page_token="+url.QueryEscape(token), "", 200, "")), &page); err != nil {
			t.Fatal(err)
		}
		sizes, token = append(sizes, len(page.Jobs)), page.Next
	}
	if got := fmt.Sprint(sizes); got != "[0 2 1]" {
		t.Errorf("pages hold %s jobs, want [0 2 1]", got)
	}
}

func TestSecretScopes(t *testing.T) {
	f := start(t)
	scope := f.Add(SecretScopes, "s", Grants{ann: "MANAGE"})
	body := func(name string) string { return `{"scope":"s","principal":"` + name + `","permission":"READ"}` }
	const put, remove = "POST 2.0/secrets/acls/put", "POST 2.0/secrets/acls/delete"
	f.caller = ann
	f.want(put, body(ann), 200, "{}")
	f.want("GET 2.0/secrets/acls/list?scope=s", "", 403, "")
	f.caller = databricks.Admin
	f.want("GET 2.0/secrets/acls/get?scope=s&principal="+ann, "", 200, "READ")
	f.want(remove, body(ann), 200, "{}")
	f.want(remove, body(ann), 404, "RESOURCE_DOES_NOT_EXIST")
	f.DropSecretPuts(ben, 1)
	f.want(put, body(ben), 200, "{}")
	f.holds(scope, nil)

	f.SetQuirks(Quirks{SecretWriteWindow: 500 * time.Millisecond})
	var writers sync.WaitGroup
	for _, name := range []string{ann, ben} {
		writers.Go(func() { f.want(put, body(name), 200, "{}") })
	}
	writers.Wait()
	if got := f.Direct(scope); len(got) != 1 {
		t.Errorf("parallel puts left %v, want one of them lost", got)
	}
}

func TestDemoHasAStray(t *testing.T) {
	w := Demo(databricks.Demo())
	if !w.Can("gus@example.com", "READ", w.Find(SecretScopes, "payments")) {
		t.Error("the contractor cannot read the payments scope")
	}
}
