package cloudstack

import (
	"slices"
	"strings"
)

// builtInAPIs is a sample of the real APIs, with plausible defaults. It holds
// names that a careless wildcard also catches, such as listZonesMetrics and
// ldapCreateAccount.
func builtInAPIs() map[string][]string {
	apis := map[string][]string{}
	add := func(names string, types ...string) {
		for name := range strings.FieldsSeq(names) {
			apis[name] = types
		}
	}
	add(`listApis listCapabilities listAccounts listUsers listZones listEvents
		listVirtualMachines listVirtualMachinesMetrics deployVirtualMachine startVirtualMachine
		stopVirtualMachine rebootVirtualMachine destroyVirtualMachine getVMPassword
		listVolumes listVolumesMetrics createVolume attachVolume detachVolume deleteVolume
		listSnapshots createSnapshot deleteSnapshot listTemplates registerTemplate deleteTemplate
		listNetworks createNetwork deleteNetwork listFirewallRules createFirewallRule deleteFirewallRule
		listServiceOfferings queryAsyncJobResult registerUserKeys`, roleTypes...)
	add(`listRoles listDomains createAccount deleteAccount ldapCreateAccount createUser deleteUser
		listUsageRecords expungeVirtualMachine`, Admin, ResourceAdmin, DomainAdmin)
	add(`listHosts addHost deleteHost listClusters listStoragePools migrateVirtualMachine`, Admin, ResourceAdmin)
	add(`createRole updateRole deleteRole importRole listRolePermissions createRolePermission
		updateRolePermission deleteRolePermission createZone deleteZone listZonesMetrics
		listConfigurations updateConfiguration`, Admin)
	add("getUser")
	return apis
}

func (s *Service) addDefaultRoles() {
	add := func(name, roleType, description string, rules ...Rule) {
		s.AddRole(Role{Name: name, Type: roleType, Description: description, Default: true}, rules...)
	}
	usual := func(roleType string) []Rule {
		names := filter(s.apiNames(), func(api string) bool { return slices.Contains(s.apis[api], roleType) })
		return convert(names, Allow)
	}
	add("Root Admin", Admin, "Default root admin role", Allow("*"))
	add("Resource Admin", ResourceAdmin, "Default resource admin role", usual(ResourceAdmin)...)
	add("Domain Admin", DomainAdmin, "Default domain admin role", usual(DomainAdmin)...)
	add("User", User, "Default user role", usual(User)...)

	userReads := filter(usual(User), func(r Rule) bool { return strings.HasPrefix(r.Pattern, "list") })
	adminReads := []Rule{Allow("list*")}
	support := []Rule{Allow("startVirtualMachine"), Allow("stopVirtualMachine"), Allow("attachVolume"), Allow("detachVolume")}
	closed := []Rule{Deny("*")}
	add("Read-Only Admin - Default", Admin, "Default read-only admin role", slices.Concat(adminReads, closed)...)
	add("Read-Only User - Default", User, "Default read-only user role", slices.Concat(userReads, closed)...)
	add("Support Admin - Default", Admin, "Default support admin role", slices.Concat(adminReads, support, closed)...)
	add("Support User - Default", User, "Default support user role", slices.Concat(userReads, support, closed)...)
}

type apiReply struct {
	Name     string     `json:"name"`
	IsAsync  bool       `json:"isasync"`
	Params   []struct{} `json:"params"`
	Response []struct{} `json:"response"`
}

func (s *Service) listAPIs(q request) (reply, *failure) {
	names := filter(s.apiNames(), func(api string) bool {
		return (q.get("name") == "" || api == q.get("name")) && s.allows(q.caller.role, api)
	})
	return listing("api", len(names), convert(names, func(name string) apiReply {
		return apiReply{Name: name, Params: []struct{}{}, Response: []struct{}{}}
	})), nil
}
