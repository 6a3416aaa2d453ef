package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/estate"
)

// A cloud is a world with one custom role of type User, named orchard.
type cloud struct {
	*world
	orchard string
}

func newCloud(t *testing.T, live string) *cloud {
	c := &cloud{world: newWorld(t, estate.Empty())}
	c.CloudStack.SetQuirks(cloudstack.Quirks{RequirePOST: true})
	c.orchard = c.role("orchard", cloudstack.User, live)
	return c
}

// cloudRules reads a list in which +x allows, -x denies and :why is a description.
func cloudRules(text string) []cloudstack.Rule {
	var rules []cloudstack.Rule
	for word := range strings.FieldsSeq(text) {
		pattern, why, _ := strings.Cut(word[1:], ":")
		rules = append(rules, cloudstack.Rule{Pattern: pattern, Permission: map[byte]string{'+': "allow", '-': "deny"}[word[0]], Description: why})
	}
	return rules
}

func (c *cloud) role(name, roleType, live string) string {
	return c.CloudStack.AddRole(cloudstack.Role{Name: name, Type: roleType}, cloudRules(live)...)
}

// logIn makes the caller the holder of a new role, named lookout.
func (c *cloud) logIn(roleType, live string) string {
	id := c.role("lookout", roleType, live)
	c.CloudStack.AddAccount("ci", id)
	c.system.Env = c.CloudStack.EnvFor(c.CloudStackServer.URL, "ci")
	return id
}

// declare writes a spec of one role, whose first rule is on line 6.
func (c *cloud) declare(role, list string, more ...string) {
	text := "  - role: " + role + "\n    rules:\n"
	for _, r := range cloudRules(list) {
		text += fmt.Sprintf("      - {%s: %q", r.Permission, r.Pattern)
		if r.Description != "" {
			text += ", description: " + r.Description
		}
		text += "}\n"
	}
	if list == "" {
		text += "      []\n"
	}
	for _, line := range more {
		text += "    " + line + "\n"
	}
	c.spec("cloudstack", text)
}

func (c *cloud) holds(id, list string) {
	c.t.Helper()
	got := c.CloudStack.Rules(id)
	for i := range got {
		got[i].ID = ""
	}
	if !slices.Equal(got, cloudRules(list)) {
		c.t.Fatalf("the role holds %v, want %s", got, list)
	}
}

// neverStrayed checks that each list the role has had gave every call its first
// outcome or its last.
func (c *cloud) neverStrayed(id string) {
	c.t.Helper()
	history := c.CloudStack.History(id)
	for _, api := range c.CloudStack.APIs() {
		was, is := cloudstack.Outcome(history[0], api), cloudstack.Outcome(history[len(history)-1], api)
		for _, rules := range history {
			if got := cloudstack.Outcome(rules, api); got != was && got != is {
				c.t.Fatalf("%s was %s on the way from %s to %s, in %v", api, got, was, is, rules)
			}
		}
	}
}

// wrote checks the commands of all writes so far, each without "RolePermission".
func (c *cloud) wrote(want string) {
	c.t.Helper()
	var got []string
	for _, call := range c.CloudStackServer.Calls() {
		if call.Write {
			got = append(got, strings.TrimSuffix(strings.Fields(call.Key)[0], "RolePermission"))
		}
	}
	if strings.Join(got, " ") != want {
		c.t.Fatalf("the writes were %v, want [%s]", got, want)
	}
}

func TestCloudStackListsReachTheirTarget(t *testing.T) {
	const both = "--additive --authoritative"
	for _, test := range []struct {
		name, modes, live, declared string
		// want is the declared list unless it is given.
		want, writes string
		says         []string
	}{
		{name: "a description edit", modes: both, live: "-deleteVolume:old +*", declared: "-deleteVolume:new +*",
			writes: "create update delete create update delete", says: []string{`description "old" -> "new"`, "0 to add, 1 to change, 0 to remove"}},
		{name: "a rule added by hand goes", modes: "--authoritative", live: "+listZones +destroyVirtualMachine", declared: "+listZones",
			writes: "delete", says: []string{"- destroyVirtualMachine", "0 to add, 0 to change, 1 to remove"}},
		{name: "rules go from where they stand", modes: "--authoritative", live: "-deleteZone +delete* +listZones -*", declared: "+listZones -*", writes: "delete delete"},
		{name: "a rule added by hand stays", modes: "--additive", live: "+listZones +destroyVirtualMachine", declared: "+listZones",
			want: "+listZones +destroyVirtualMachine", says: []string{"No changes", "? destroyVirtualMachine"}},
		{name: "a reorder made outside", modes: both, live: "+delete* -deleteSnapshot", declared: "-deleteSnapshot +delete*",
			writes: "update", says: []string{"moves to place", "now denied (1): deleteSnapshot"}},
		{name: "a verdict flips in place", modes: "--authoritative", live: "-deleteNetwork +delete* -*", declared: "-delete* -*",
			writes: "update delete", says: []string{"allow -> deny"}},
		{name: "a rule flips before it rises", modes: "--authoritative", live: "-listZones +list*", declared: "-list*", writes: "update delete"},
		{name: "a list empties from the bottom", modes: "--authoritative", live: "-deleteZone +delete*",
			writes: "delete delete", says: []string{"left to the role type's default, which allows some"}},
		{name: "dropping a deny widens", modes: "--authoritative", live: "+list* -*", declared: "+list*",
			writes: "delete", says: []string{"this widens access", "now left to the role type's default"}},
		{name: "a misspelt name", modes: "--authoritative", live: "+*", declared: "-deleteVolumee +*",
			writes: "create update", says: []string{`acl.yaml:6: role:orchard: rule "deny deleteVolumee" matches no API`}},
		{name: "a covered rule", modes: both, live: "+list* -listUsers -*", declared: "+list* -listUsers -*",
			says: []string{`acl.yaml:7: role:orchard: rule "deny listUsers" can never match`}},
		{name: "another case", modes: both, live: "+LISTZONES -*", declared: "+listZones -*", want: "+LISTZONES -*", says: []string{"No changes"}},
		{name: "a deny rises above a foreign allow", modes: "--additive", live: "+*", declared: "-create*", want: "-create* +*", writes: "create update"},
		{name: "an allow rises above a foreign deny", modes: "--additive", live: "-*", declared: "+listZones", want: "+listZones -*", writes: "create update"},
		{name: "a narrower foreign rule stays put", modes: "--additive", live: "+createVolume +*", declared: "-create*", want: "+createVolume -create* +*",
			writes: "create update", says: []string{`"allow createVolume" comes first and partly masks "deny create*"`}},
	} {
		for mode := range strings.FieldsSeq(test.modes) {
			t.Run(test.name+mode, func(t *testing.T) {
				c := newCloud(t, test.live)
				c.declare("orchard", test.declared)
				c.contains(c.converge(mode), test.says...)
				if test.want == "" {
					test.want = test.declared
				}
				c.holds(c.orchard, test.want)
				c.wrote(test.writes)
				c.neverStrayed(c.orchard)
				for _, old := range c.CloudStack.History(c.orchard)[0] {
					if slices.ContainsFunc(c.CloudStack.Rules(c.orchard), func(r cloudstack.Rule) bool {
						return r.Pattern == old.Pattern && r.Description == old.Description && r.ID != old.ID
					}) {
						t.Errorf("%s lost its id", old.Pattern)
					}
				}
			})
		}
	}
}

func TestCloudStackRefusesBadRulesBeforeAnyRequest(t *testing.T) {
	c := newCloud(t, "+*")
	c.declare("orchard", "+listZones +listHosts -listZones")
	c.contains(c.run(1, "apply"), `duplicate rule "listZones" in entries 1 and 3`, "acl.yaml:6", "acl.yaml:8")
	c.declare("orchard", "-delete-volume")
	c.contains(c.run(1, "apply"), `acl.yaml:6: rule "delete-volume" holds '-'`)
	if calls := c.CloudStackServer.Calls(); len(calls) > 0 {
		t.Errorf("sent %v", calls)
	}
}

func TestCloudStackAdditiveAfterAuthoritativeKeepsAForeignRule(t *testing.T) {
	c := newCloud(t, "+listHosts")
	c.declare("orchard", "+listZones")
	c.converge("--authoritative")
	c.CloudStack.SetRules(c.orchard, append(c.CloudStack.Rules(c.orchard), cloudstack.Allow("listHosts"))...)
	c.run(2, "plan", "--detailed-exitcode", "--authoritative")
	c.converge()
	c.holds(c.orchard, "+listZones +listHosts")
}

func TestCloudStackTextSurvivesSigningAndExport(t *testing.T) {
	const why = "read ~ only, café + bar & 100% #1"
	c := newCloud(t, "")
	c.spec("cloudstack", `  - {role: orchard, rules: [{allow: "list*", description: "`+why+`"}, {deny: "*"}]}
  - {role: 'Süd \* 50%_', type: DomainAdmin, rules: [{allow: "list*", description: "`+why+`"}]}`)
	c.converge()
	made, _ := c.CloudStack.FindRole("Süd * 50%_", cloudstack.DomainAdmin)
	for _, id := range []string{c.orchard, made.ID} {
		if got := c.CloudStack.Rules(id)[0].Description; got != why {
			t.Errorf("the description is %q", got)
		}
	}
	c.write("acl.yaml", c.run(0, "export", "--backend", "cloudstack").stdout)
	c.contains(c.run(0, "plan", "--authoritative"), "No changes. 2 objects read")
}

func TestCloudStackReadsAnyNumberOfRolesInAFewRequests(t *testing.T) {
	c := newCloud(t, "+listZones")
	c.CloudStack.SetQuirks(cloudstack.Quirks{ExtraCount: 80})
	for i := range 519 {
		c.role(fmt.Sprint("role ", i), cloudstack.User, "+list* -*")
	}
	exported := c.run(0, "export", "--backend", "cloudstack").stdout
	c.write("acl.yaml", exported)
	c.CloudStackServer.ResetCounts()
	c.contains(c.run(0, "plan", "--authoritative"), "No changes. 520 objects read")
	if roles, reads := strings.Count(exported, "- role:"), c.CloudStackServer.Counts().Reads; roles != 520 || reads != 7 {
		t.Errorf("exported %d roles, and planned them in %d requests", roles, reads)
	}
}

func TestCloudStackCreatesRolesAndSparesDefaultOnes(t *testing.T) {
	c := newCloud(t, "+listZones")
	c.declare("Read-Only User - Default", "+*")
	c.contains(c.run(1, "apply"), "refuses changes to a default role")
	c.declare("Orchid", "+list*")
	c.contains(c.run(1, "apply"), "add type: to create it")
	c.wrote("")

	c.declare("orchard", "+list* -*", "type: Admin")
	c.converge()
	twin, _ := c.CloudStack.FindRole("orchard", cloudstack.Admin)
	c.holds(twin.ID, "+list* -*")
	c.holds(c.orchard, "+listZones")
	c.declare("orchard", "+list*")
	c.contains(c.run(1, "plan"), "2 roles are named", twin.ID, c.orchard)
}

func TestCloudStackCreatesARoleLongerThanOneRequest(t *testing.T) {
	c := newCloud(t, "")
	var list string
	for i := range 400 {
		list += fmt.Sprintf("+call%d:why ", i)
	}
	c.declare("long", list, "type: User")
	applied := c.converge()
	c.contains(applied, `400 rules, from "call0" on, match no API`)
	long, _ := c.CloudStack.FindRole("long", cloudstack.User)
	c.holds(long.ID, list)
}

func TestCloudStackAccessLeavesOutRulesThatCanNeverMatch(t *testing.T) {
	c := newCloud(t, "-delete* +deleteZone +deleteVol* +*Zone -*")
	o := c.run(0, "access", "role:orchard", "cloudstack/role:orchard")
	c.contains(o, "rule 1 (deny delete*)", "rule 4 (allow *Zone)", "rule 5 (deny *)")
	if strings.Contains(o.stdout, "allow delete") {
		t.Errorf("a denied call shows as allowed:\n%s", o)
	}
}
