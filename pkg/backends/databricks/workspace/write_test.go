package workspace

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim/databricks"
	simulated "aclctl/pkg/backends/sim/databricks/workspace"
)

func TestEveryKindIsFoundAndWritten(t *testing.T) {
	for _, typ := range types {
		if typ.name == kindTokens {
			continue
		}
		t.Run(typ.name, func(t *testing.T) {
			r := newRig(t)
			r.SetQuirks(simulated.Quirks{PageSize: 1, EmptyPages: true, RefuseDuplicates: true, WarehouseNeedsOwner: true})
			segment, folder, want := cmp.Or(typ.segment, simulated.SecretScopes), "", grants{}
			if typ.byPath {
				folder = "/f/"
			}
			if typ.owned {
				want[ann] = isOwner
			}
			name := folder + "Süd #1 50%+?&"
			r.Add(segment, folder+"S0", want)
			ref := r.Add(segment, name, want)
			selector := typ.name + ":" + name
			r.equal(r.labels(typ.name+":"+folder+"S*"), []string{typ.name + ":" + folder + "S0", selector})
			r.equal(r.labels(typ.name+"#"+ref.ID), []string{selector})

			for _, level := range typ.levels {
				r.methods(selector, add("eng", level), add(bot, level), add(ben, level))
				_, seen := r.read(selector)
				r.equal(seen.Direct, acl.State{entry(bot, level), entry(ben, level), entry("eng", level)})
				r.equal(seen.Labels, map[string]string{bot: "loader"})
			}
			low := typ.levels[0]
			r.methods(selector, change("eng", typ.top(), low), remove(bot, typ.top()), remove(ben, typ.top()))
			want["eng"] = low
			r.equal(r.Direct(ref), want)

			part, _ := r.read(selector)
			r.logIn(databricks.Admin, acl.Config{})
			seen, err := r.backend.Read(t.Context(), part)
			r.ok(err)
			r.equal(seen.Direct, acl.State{entry("eng", low)})
			all, _, err := r.backend.Inventory(t.Context(), nil)
			r.ok(err)
			r.equal(slices.Contains(labelsOf(all), selector), true)
		})
	}
}

func TestOwnersAreLeftInPeace(t *testing.T) {
	r := newRig(t)
	job := r.Add(simulated.Jobs, "j", grants{ann: isOwner, "ops": "CAN_VIEW", bot: "CAN_FLY", ben: "CAN_VIEW"})
	r.equal(r.methods("job:j", add("eng", "CAN_VIEW"), change(ben, "CAN_VIEW", canManage)), "PATCH")
	r.equal(r.methods("job:j", remove("ops", "CAN_VIEW")), "PUT")
	r.equal(r.Direct(job), grants{ann: isOwner, "eng": "CAN_VIEW", bot: "CAN_FLY", ben: canManage})
	r.equal(r.methods("job:j", remove(ben, canManage), transfer(ben), add(ann, "CAN_VIEW")), "PUT")
	r.equal(r.Direct(job), grants{ben: isOwner, "eng": "CAN_VIEW", bot: "CAN_FLY", ann: "CAN_VIEW"})

	warehouse := r.Add(simulated.Warehouses, "w", grants{"eng": "CAN_VIEW", "ops": canUse})
	r.equal(r.methods("warehouse:w", change("eng", "CAN_VIEW", canUse)), "PUT")
	r.equal(r.Direct(warehouse), grants{"eng": canUse, "ops": canUse})
	r.equal(r.methods("warehouse:w", transfer(ann), remove("ops", canUse)), "PATCH PUT")
	r.equal(r.Direct(warehouse), grants{"eng": canUse, ann: isOwner})
}

func TestFixedAndInheritedEntries(t *testing.T) {
	r := newRig(t)
	admin := entry(admins, canManage)
	for selector, ref := range map[string]simulated.Ref{
		"directory:/": simulated.RootFolder, "tokens:workspace": simulated.Tokens,
		"registered_model#root": simulated.AllModels, "serving_endpoint#root": simulated.AllEndpoints,
	} {
		r.Grant(ref, "eng", "CAN_READ")
		_, seen := r.read(selector)
		r.equal(seen.Fixed, acl.State{admin})
		r.equal(r.methods(selector, remove("eng", "CAN_READ")), "PUT")
		r.equal(r.Direct(ref), grants{admins: canManage})
	}

	home := r.Add(simulated.Directories, "/Users/"+ann, grants{"eng": "CAN_READ", "ops": "CAN_RUN"})
	r.methods("directory:/Users/"+ann, remove("eng", "CAN_READ"))
	r.equal(r.Direct(home), grants{ann: canManage, "ops": "CAN_RUN"})

	notebook := r.Add(simulated.Notebooks, "/Users/"+ann+"/n", grants{"ops": "CAN_READ"})
	_, seen := r.read("notebook:/Users/" + ann + "/n")
	from := "directory:{id: " + home.ID + "}"
	r.equal(seen.Direct, acl.State{entry("ops", "CAN_READ")})
	r.equal(seen.Fixed, acl.State{admin})
	r.equal(seen.Inherited, []acl.Inherited{{Entry: entry(ann, canManage), From: from}, {Entry: entry("ops", "CAN_RUN"), From: from}})
	r.methods("notebook:/Users/"+ann+"/n", remove("ops", "CAN_READ"))
	r.equal(r.Direct(notebook), grants{})

	_, seen = r.read("directory:/Shared")
	r.equal([]any{seen.Direct, seen.Fixed, seen.Frozen != ""}, []any{acl.State{}, acl.State{admin, entry("users", canManage)}, true})
	_, err := r.write("directory:/Shared", add("eng", "CAN_READ"))
	r.fails(err, nil, "Cannot modify")
}

func TestUnknownPrincipalIsNoMissingObject(t *testing.T) {
	r := newRig(t)
	r.Add(simulated.Clusters, "c", nil)
	_, err := r.write("cluster:c", add("nobody", canManage))
	r.fails(err, nil, "add the principal to the workspace")

	scope := r.Add(simulated.SecretScopes, "s", nil)
	_, err = r.write("secret_scope:s", add("nobody", "READ"), add("ops", "READ"))
	r.fails(err, nil, "add the principal to the workspace")
	r.equal(r.Direct(scope), grants{"ops": "READ"})
}

func TestScopeWritesLeaveTheCallerLast(t *testing.T) {
	r := newRig(t)
	r.host.AddGroup("Team@HQ")
	scope := r.Add(simulated.SecretScopes, "s", grants{ben: scopeManage, "eng": "READ", "Team@HQ": "READ"})
	r.logIn(ben, acl.Config{})
	_, seen := r.read("secret_scope:s")
	r.equal(seen.Direct, acl.State{entry(ben, scopeManage), entry("eng", "READ"), entry("group:Team@HQ", "READ")})
	calls, err := r.write("secret_scope:s",
		remove(ben, scopeManage), remove("eng", "READ"), remove(ann, "READ"), remove("group:Team@HQ", "READ"), add("ops", "WRITE"))
	r.ok(err)
	for i, name := range []string{"ops", ann, "Team@HQ", "eng", ben} {
		r.equal([]any{name, strings.Contains(calls[i], name)}, []any{name, true})
	}
	r.equal(r.Direct(scope), grants{"ops": "WRITE"})
}

func TestCheckRefusesTheImpossible(t *testing.T) {
	r := newRig(t)
	r.Add(simulated.Jobs, "j", grants{ben: isOwner})
	r.Add(simulated.Jobs, "orphan", nil)
	r.Add(simulated.Warehouses, "orphan", nil)
	r.Add(simulated.DatabaseProjects, "p", nil)
	check := func(selector string, edits ...acl.Edit) error {
		p, seen := r.read(selector)
		return r.backend.Check(t.Context(), p, seen, edits, nil)
	}
	r.fails(check("job:j", transfer("eng")), nil, "cannot be the owner")
	r.fails(check("job:j", add("account users", "CAN_VIEW")), nil, `write "users"`)
	r.fails(check("job:orphan", add("eng", "CAN_VIEW")), nil, "declare an `owner:`")
	r.fails(check("tokens:workspace", add("eng", canManage)), nil, "CAN_USE")
	r.fails(check("database_project:p", add("eng", "CAN_CREATE")), nil, "cannot be granted")
	r.ok(check("job:orphan", add("eng", "CAN_VIEW"), transfer(ann)))
	r.ok(check("warehouse:orphan", add("eng", canUse)))

	r.host.Mount("/api/2.0/sql/queries", func(w http.ResponseWriter, _ *http.Request, _ databricks.Identity) {
		fmt.Fprint(w, `{"results":[{"id":"1","display_name":"q","run_as_mode":"OWNER"}]}`)
	})
	r.AddObject(simulated.Object{Type: simulated.Queries, Name: "q", ID: "1", RunAsOwner: true})
	r.fails(check("query:q", add("eng", "CAN_EDIT")), nil, "run as viewer")

	r.logIn(ben, acl.Config{})
	r.fails(check("job:j", transfer(ann)), acl.ErrDenied, "only a workspace admin")
}

func TestNeeds(t *testing.T) {
	r := newRig(t)
	job := r.Add(simulated.Jobs, "j", grants{ben: isOwner, "eng": "CAN_VIEW"})
	top := r.Add(simulated.Directories, "/a", grants{"eng": canManage})
	middle := r.Add(simulated.Repos, "/a/b", nil)
	notebook := r.Add(simulated.Notebooks, "/a/b/n", grants{ben: canManage})
	holds := func(selector string) (live, other []string) {
		p, seen := r.read(selector)
		needs, err := r.backend.Needs(t.Context(), p, seen)
		r.ok(err)
		for _, need := range needs {
			for _, h := range need.Any {
				text := strings.Join([]string{h.Kind, h.ID, h.Entry.Subject, h.Entry.Value}, " ")
				if h.Live {
					live = append(live, text)
				} else {
					other = append(other, text)
				}
			}
		}
		return live, other
	}
	live, other := holds("job:j")
	r.equal(len(live)+len(other), 0)

	r.logIn(ben, acl.Config{})
	live, other = holds("job:j")
	r.equal(live, []string{"job " + job.ID + " " + ben + " owner"})
	r.equal(slices.Contains(other, "job "+job.ID+" eng CAN_MANAGE"), true)
	live, other = holds("notebook:/a/b/n")
	r.equal(live, []string{"notebook " + notebook.ID + " " + ben + " CAN_MANAGE", "directory " + top.ID + " eng CAN_MANAGE"})
	r.equal(slices.Contains(other, "git_folder "+middle.ID+" users CAN_MANAGE"), true)
}
