package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/cloudstack"
)

func TestCloudStackRunStoppedAtAnyWriteIsFinishedByTheNext(t *testing.T) {
	const live, declared = "-deleteVolume:old +delete*:old +listHosts -*", "+listZones -deleteVolume:new -delete*:new -*"
	for stop, finished := int32(1), false; !finished; stop++ {
		for mode, want := range map[string]string{"--authoritative": declared, "--additive": strings.Replace(declared, "-*", "+listHosts -*", 1)} {
			c := newCloud(t, live)
			c.declare("orchard", declared)
			ctx, kill := context.WithCancel(t.Context())
			var sent atomic.Int32
			c.CloudStackServer.SetHooks(sim.Hooks{After: func(call sim.Call) {
				if call.Write && sent.Add(1) == stop {
					kill()
				}
			}})
			runIn(ctx, c.system, "apply", mode)
			finished = sent.Load() < stop
			kill()
			if o := c.run(0, "export", "cloudstack/role:orchard"); strings.Contains(o.stdout, "stand-in") {
				t.Fatalf("after %d writes, the export is\n%s", stop, o)
			}
			c.converge(mode)
			c.neverStrayed(c.orchard)
			c.holds(c.orchard, want)
		}
	}
}

func TestCloudStackGuardsTheCallersOwnRole(t *testing.T) {
	c := newCloud(t, "")
	own := c.logIn(cloudstack.Admin, "+list*")
	c.declare("lookout", "+list* -*")
	c.contains(c.run(3, "apply"), "this would lock the caller out", "createRolePermission")
	c.wrote("")

	c.declare("lookout", "+list* +*RolePermission -*")
	c.converge()
	c.neverStrayed(own)

	c.declare("lookout", "+list* -*")
	c.converge("--authoritative", "--allow", "lockout")
	c.holds(own, "+list* -*")
}

func TestCloudStackLockOutCanIncludeReading(t *testing.T) {
	c := newCloud(t, "")
	own := c.logIn(cloudstack.Admin, "+listZones")
	c.declare("lookout", "+listZones -*")
	c.run(0, "apply", "--allow", "lockout")
	c.holds(own, "+listZones -*")
}

func TestCloudStackLeastPrivilege(t *testing.T) {
	const (
		advice  = "to plan, the caller needs a role of type Admin that allows listRoles and listRolePermissions, and to apply also createRolePermission, updateRolePermission, deleteRolePermission, with createRole for a new role"
		toPlan  = "+listRoles +listRolePermissions "
		toApply = toPlan + "+createRolePermission +updateRolePermission +deleteRolePermission "
	)
	c := newCloud(t, "+listHosts -*:old")
	own := c.logIn(cloudstack.Admin, "-*")
	may := func(list string) { c.CloudStack.SetRules(own, cloudRules(list+"-*")...) }
	c.declare("orchard", "+listZones:old -*:new", "mode: authoritative")
	c.contains(c.run(1, "plan"), advice)
	may("+listRoles ")
	c.contains(c.run(1, "plan"), advice)
	may(toPlan)
	c.run(2, "plan", "--detailed-exitcode")
	c.contains(c.run(1, "apply"), advice)
	may(toApply)
	c.converge()

	c.declare("orchard", "+listZones:new -*:new")
	c.contains(c.run(1, "apply"), "to change a description, the caller needs listApis or else importRole")
	may(toApply + "+listApis ")
	c.converge()

	c.declare("grove", "+listZones -*", "type: User")
	c.contains(c.run(1, "apply"), advice)
	may(toApply + "+createRole ")
	c.converge()

	c.logIn(cloudstack.DomainAdmin, "+*")
	c.declare("orchard", "+listHosts")
	c.contains(c.run(1, "apply"), advice)
}

// behind puts a handler in front of the management server.
func (c *cloud) behind(front http.HandlerFunc) {
	server := httptest.NewServer(front)
	c.t.Cleanup(server.Close)
	c.system.Env["CLOUDSTACK_API_URL"] = server.URL
}

func TestCloudStackDoesWithoutOptionalCommands(t *testing.T) {
	for _, status := range []int{400, 401, 403, 404, 431, 432, 501, 530} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			c := newCloud(t, "-deleteVolume:old +*")
			other := c.role("grove", cloudstack.User, "+listHosts")
			var refused atomic.Int32
			c.behind(func(w http.ResponseWriter, r *http.Request) {
				switch command := r.FormValue("command"); {
				case command == "getUser", command == "listUsers", command == "listApis":
					refused.Add(1)
					w.WriteHeader(status)
				case command == "listRolePermissions" && r.FormValue("roleid") == "":
					w.WriteHeader(431)
				default:
					c.CloudStack.ServeHTTP(w, r)
				}
			})
			c.spec("cloudstack", `  - {role: orchard, rules: [{deny: deleteVolume, description: new}]}
  - {role: grove, rules: [{allow: listZones}]}`)
			c.converge()
			c.holds(c.orchard, "-deleteVolume:new +*")
			c.holds(other, "+listHosts +listZones")
			c.neverStrayed(c.orchard)
			if refused.Load() != 6 {
				t.Errorf("two runs asked %d times for three commands", refused.Load())
			}
		})
	}
}

func TestCloudStackGuardsACallerThatIsKnownOnlyByItsRoleID(t *testing.T) {
	c := newCloud(t, "")
	c.logIn(cloudstack.Admin, "+list*")
	optional := regexp.MustCompile(`"(rolename|roletype|apikey)":"[^"]*",`)
	c.behind(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		c.CloudStack.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = w.Write(optional.ReplaceAll(reply.Body.Bytes(), nil))
	})
	c.declare("lookout", "+list* -*")
	c.contains(c.run(3, "apply"), "this would lock the caller out")
}

func TestCloudStackProfileAsWindowsSavesIt(t *testing.T) {
	c := newCloud(t, "+listZones")
	env := c.system.Env
	config, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fmt.Sprintf(
		"profile = lab\r\n[lab]\r\nurl = %s\r\napikey = %s\r\nsecretkey = %s\r\n", env["CLOUDSTACK_API_URL"], env["CLOUDSTACK_API_KEY"], env["CLOUDSTACK_SECRET_KEY"]))
	if err != nil {
		t.Fatal(err)
	}
	c.write(".cmk/config", config)
	c.system.Env, c.system.Home = nil, c.system.Dir
	c.declare("orchard", "+listZones")
	c.contains(c.run(0, "plan"), "No changes")
}

func TestCloudStackCallerThatCannotBeIdentifiedGetsNoPartialExport(t *testing.T) {
	for roleType, exit := range map[string]int{cloudstack.Admin: 0, cloudstack.DomainAdmin: 1} {
		c := newCloud(t, "+listZones")
		c.CloudStack.AddRole(cloudstack.Role{Name: "cellar", Type: cloudstack.User, Private: true})
		c.logIn(roleType, "+listRole* -*")
		c.contains(c.run(exit, "export"), []string{"role: cellar", "not of type Admin"}[exit])
	}
}

func TestCloudStackPlanSaysWhenTheWholeListIsReplaced(t *testing.T) {
	for own, replaced := range map[string]bool{"+*": false, "-listApis +*": true} {
		c := newCloud(t, "-deleteVolume:old +*")
		c.logIn(cloudstack.Admin, own)
		c.declare("orchard", "-deleteVolume:new +*")
		for _, args := range [][]string{{"plan", "--out", "saved"}, {"apply", "--plan", "saved", "--receipt", "receipt"}, {"rollback", "receipt"}} {
			if o := c.run(0, args...); strings.Contains(o.stdout, "written by replacing the whole list") != replaced {
				t.Errorf("a caller with %s sees\n%s", own, o)
			}
		}
		c.wrote(map[bool]string{false: "create update delete create update delete", true: "importRole"}[replaced])
	}
}
