package cloudstack

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim"
)

func TestSigningVectors(t *testing.T) {
	c := start(t)
	for _, v := range []struct {
		pairs, description, signature string
		status                        int
	}{
		{"command=listRoles&name=Ops Team&signatureVersion=3&expires=2030-01-02T03:04:05+0000", "", "YkAXl/JMa2OmbCuZPZMmip06mFE=", 200},
		{"command=createRolePermission&roleid=7&rule=list*&permission=allow", "a~b + É/c&d", "7kpz53Oyw7EsTL0Tu9JjP7iSc+0=", 431},
		{"command=importRole&name=R&type=User&rules[2].rule=*&rules[10].rule=get*&Zed=", "", "gXpU3SI+5sUZXASHpbyG2sbKTE4=", 431},
	} {
		form := parse(v.pairs + "&apiKey=Demo-Key_1&response=json")
		if v.description != "" {
			form.Set("description", v.description)
		}
		equal(t, sign(form, "Demo-Secret_2"), v.signature)
		form.Set("signature", v.signature)
		status, _ := c.raw(form)
		equal(t, status, v.status)
		form.Set("unsigned", "1")
		status, _ = c.raw(form)
		equal(t, status, 401)
	}
}

func TestTransport(t *testing.T) {
	c := start(t)
	equal(t, c.want(200, "listRoles&NAME=none"), `{"listrolesresponse":{}}`)
	c.want(200, "listRoles&name=User&response=", "<listrolesresponse><count>1</count><role>")
	c.want(401, "listroles", `{"errorresponse":`, `"errorcode":401`)
	c.want(401, "listRoles&expires=2030-01-02T02:00:00+0000")
	c.want(200, "listRoles&expires=2030-01-02T02:00:00+0000&signatureVersion=")
	c.want(200, "listRoles&expires=2031-01-01T00:00:00Z")
	c.want(400, "listRoles&pad="+strings.Repeat("x", largestForm), "<html>")
	c.method = http.MethodGet
	c.want(200, "createRole&name=a&type=User")
	c.want(414, "listRoles&pad="+strings.Repeat("x", longestURI))

	c.SetQuirks(Quirks{RequirePOST: true, MaxFormKeys: 7})
	c.want(400, "createRole&name=b&type=User", "POST")
	c.want(401, "listRoles&signatureVersion=")
	c.want(401, "listRoles&expires=2031-01-01T00:00:00Z")
	c.method = http.MethodPost
	c.want(200, "listRoles&name=a")
	c.want(400, "listRoles&name=a&type=User", "<html>")
}

func TestFaults(t *testing.T) {
	c := start(t)
	inject := func(f sim.Fault) { c.server.SetHooks(sim.Hooks{Before: func(sim.Call) sim.Fault { return f }}) }
	inject(sim.Throttle)
	c.want(429, "listRoles", "retry after 10 ms")
	c.SetQuirks(Quirks{BracketedWait: true})
	c.want(429, "listRoles", "[10] ms")
	inject(sim.LostTimeout)
	c.want(504, "createRole&type=User&name=a b", `{"createroleresponse":`)
	_, kept := c.FindRole("A B", User)
	equal(t, kept, true)
	equal(t, c.server.Calls()[0], sim.Call{Key: "listRoles"})
	equal(t, c.server.Calls()[2], sim.Call{Key: "createRole name=a+b&type=User", Write: true})
}

func TestRuleWrites(t *testing.T) {
	c := start(t)
	id := c.AddRole(Role{Name: "ops", Type: User}, Deny("*").Because("closed"))
	foreign := c.Rules(c.AddRole(Role{Name: "other", Type: User}, Allow("a")))[0].ID
	create, update := "createRolePermission&permission=ALLOW&roleid="+id, "updateRolePermission&roleid="+id
	c.want(200, create+"&rule=noSuchApi", `"permission":"allow"}`)
	c.want(531, create+"&rule=NOSUCHAPI", `"cserrorcode":4365`)
	c.want(530, create+"&rule=a&description=🙂")
	for _, bad := range []string{"", "&rule=a-b", "&rule=a&permission=maybe", "&rule=a&roleid=7", "&rule=a&description=\t", "&rule=" + strings.Repeat("a", 256)} {
		c.want(431, create+bad)
	}

	first, second := c.Rules(id)[0].ID, c.Rules(id)[1].ID
	for _, idle := range []string{"", "&ruleid=" + first, "&permission=deny", "&ruleorder=", "&permission=deny&ruleid=" + foreign} {
		c.want(200, update+idle, `"success":false`)
	}
	for _, stale := range []string{first, first + "," + first, first + "," + second + "," + foreign} {
		c.want(530, update+"&ruleorder="+stale, "list has changed")
	}
	c.want(431, update+"&ruleorder="+second+","+first+"&permission=deny")
	c.want(200, update+"&ruleorder="+second+","+first, `"success":true`)
	c.want(200, update+"&ruleid="+first+"&permission=allow&description=new", `"success":true`)
	c.SetQuirks(Quirks{StringSuccess: true})
	c.want(200, "deleteRolePermission&id="+second, `"success":"true"`)
	c.want(431, "deleteRolePermission&id="+second)
	c.want(431, update+"&ruleorder="+second+","+first)

	c.SetQuirks(Quirks{DropWrites: true})
	c.want(200, create+"&rule=lost")
	c.want(200, "deleteRole&id="+id, `"success":true`)
	equal(t, c.Rules(id)[0], Rule{first, "*", "allow", "closed"})
	equal(t, strings.Join(convert(c.History(id), brief), "; "), "-*; -* +noSuchApi; +noSuchApi -*; +noSuchApi +*; +*")
}

func TestImport(t *testing.T) {
	c := start(t)
	id := c.AddRole(Role{Name: "ops", Type: User, Description: "old", Private: true}, Allow("a"))
	old := c.Rules(id)[0]
	call := "importRole&name=OPS&type=User&rules[0].rule=a&rules[0].permission=allow"
	c.want(431, "importRole&name=new&type=User")
	c.want(530, call+"&type=Admin", "Role already exists")
	call += "&forced=true"
	c.want(530, call+"&name=User")
	c.want(530, call+"&rules[1].rule=A&rules[1].permission=deny")
	c.want(431, call+"&rules[2].rule=b&rules[2].permission=deny")
	c.want(200, call+"&type=Admin")
	twin, _ := c.FindRole("ops", Admin)
	equal(t, brief(c.Rules(twin.ID)), "+a")
	equal(t, c.Rules(id)[0], old)

	want := "+a"
	for i := 1; i < 12; i++ {
		call += fmt.Sprintf("&rules[%d].rule=r%[1]d&rules[%[1]d].permission=deny", i)
		want += fmt.Sprintf(" -r%d", i)
	}
	c.want(200, call, id)
	got, _ := c.FindRole("ops", User)
	equal(t, got, Role{ID: id, Name: "ops", Type: User})
	equal(t, brief(c.Rules(id)), want)
	c.want(431, "deleteRolePermission&id="+old.ID)
}

func TestRoleWrites(t *testing.T) {
	c := start(t)
	builtIn, _ := c.FindRole("User", User)
	c.want(531, "createRolePermission&rule=x&permission=deny&roleid="+builtIn.ID)
	c.want(531, "deleteRolePermission&id="+c.Rules(builtIn.ID)[0].ID)
	c.want(531, "updateRolePermission&ruleorder=x&roleid="+builtIn.ID)
	c.want(531, "deleteRole&id="+builtIn.ID)
	c.want(531, "updateRole&name=User&id="+builtIn.ID)
	c.want(200, "updateRole&ispublic=false&id="+builtIn.ID, `"ispublic":false`)
	c.want(530, "createRole&name=user&type=User")
	c.want(431, "createRole&name=x")
	c.want(431, "createRole&name=x&type=Boss")

	c.want(200, "createRole&name=copy&description=kept&roleid="+builtIn.ID)
	clone, _ := c.FindRole("copy", User)
	equal(t, brief(c.Rules(clone.ID)), brief(c.Rules(builtIn.ID)))
	c.want(530, "updateRole&name=User&id="+clone.ID)
	c.want(200, "updateRole&name=moved&description=&id="+clone.ID)
	c.wantList("listRoles&name=moved", "description", "kept")
	c.AddAccount("ann", clone.ID)
	c.want(531, "updateRole&type=User&id="+clone.ID)
	c.want(531, "deleteRole&id="+clone.ID)
	c.AddAccount("ann", builtIn.ID)
	c.want(200, "deleteRole&id="+clone.ID)
	c.want(431, "listRoles&id="+clone.ID)
	c.SetQuirks(Quirks{DynamicRolesOff: true})
	c.want(531, "createRole&name=x&type=User")
}

func TestListing(t *testing.T) {
	c := start(t)
	for _, r := range c.Roles()[1:] {
		c.DropRole(r.ID)
	}
	id := c.AddRole(Role{Name: "a_b", Type: User}, Allow("deleteZone"), Deny("x"))
	c.AddAccount("ann", c.AddRole(Role{Name: "axb", Type: Admin}, Allow("list*")))
	c.wantList("listRolePermissions", "rule", "*,deleteZone,list*,x")
	c.SetRules(id, c.Rules(id)[1], c.Rules(id)[0])
	c.wantList("listRolePermissions&roleid="+id, "rule", "x,deleteZone")
	c.wantList("listRoles&name=A_B&type=User", "name", "a_b,axb")
	c.wantList("listRoles&name=xb", "name", "")

	c.SetQuirks(Quirks{PageSize: 2, ExtraCount: 4, SubstringNames: true})
	c.wantList("listRoles&name=xb", "name", "axb")
	c.want(200, "listRoles", `"count":7`)
	c.wantList("listRoles", "name", "Root Admin,a_b")
	c.wantList("listRoles&page=2&pagesize=2", "name", "axb")
	c.wantList("listRoles&pagesize=-1", "name", "Root Admin,a_b,axb")
	for _, bad := range []string{"page=1", "pagesize=2", "page=1&pagesize=3", "page=0&pagesize=2", "page=1&pagesize=-1"} {
		c.want(431, "listRoles&"+bad)
	}

	c.account = "ann"
	c.wantList("listRoles", "name", "")
	c.wantList("listRoles&pagesize=-1", "name", "axb")
	c.wantList("listRoles&type=User&pagesize=-1", "name", "a_b")
	c.SetQuirks(Quirks{ShowAllRoles: true})
	c.wantList("listRoles", "name", "Root Admin,a_b,axb")
}

func TestCallerAccess(t *testing.T) {
	c := start(t)
	c.want(200, "getUser&userapikey=Demo-Key_1", `"secretkey":"Demo-Secret_2"`, `"rolename":"Root Admin"`)
	id := c.AddRole(Role{Name: "lookout", Type: Admin}, Allow("list*"))
	c.AddAccount("ann", id)
	c.account = "ann"
	c.want(432, "getUser&userapikey=x", `{"errorresponse":`)
	c.wantList("listUsers", "roleid", id)
	c.wantList("listAccounts&listall=true", "roleid", c.Roles()[0].ID+","+id)
	c.want(200, "createRolePermission&rule=*&permission=deny&roleid="+id)
	c.want(432, "createRole&name=x&type=User")

	c.AddAPI("listWidgets", User)
	c.SetRules(id, Allow("LISTAPIS"), Allow("*widget*"), Deny("*"))
	c.wantList("listApis", "name", "listApis,listWidgets")
	c.SetQuirks(Quirks{NoListAPIs: true})
	c.want(401, "listApis", `{"errorresponse":`)

	c.AddAccount("ann", c.AddRole(Role{Name: "eager", Type: User}, Allow("*")))
	c.want(531, "createRole&name=x&type=User")
}

func TestOracle(t *testing.T) {
	s := Demo()
	equal(t, s.Can("store-helpdesk", "destroyVirtualMachine"), true)
	equal(t, s.Can("checkout-dev", "deleteNetwork"), false)
	equal(t, s.Can("checkout-dev", "createNetwork"), true)
	empty := s.AddRole(Role{Name: "empty", Type: User})
	equal(t, s.RoleCan(empty, "listZones"), true)
	equal(t, s.RoleCan(empty, "deleteZone"), false)
	s.SetRules(s.Roles()[0].ID, Deny("*"))
	equal(t, s.Can("admin", "deleteZone"), true)
	equal(t, Outcome([]Rule{Deny("listZones")}, "listZonesMetrics"), "default")
}
