package workspace

import (
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	simulated "aclctl/pkg/backends/sim/databricks/workspace"
)

func TestScopeIsReadAfterTheGroupsFailedAtLogin(t *testing.T) {
	r := newRig(t)
	r.Add(simulated.SecretScopes, "pay", grants{ann: "MANAGE"})
	r.server.SetHooks(sim.Hooks{Before: func(call sim.Call) sim.Fault {
		if strings.Contains(call.Key, "/Groups") {
			return sim.InternalError
		}
		return sim.None
	}})
	r.logIn(ann, acl.Config{})
	r.server.SetHooks(sim.Hooks{})
	_, seen := r.read("secret_scope:pay")
	r.equal(seen.Direct, acl.State{entry(ann, "MANAGE")})
}
