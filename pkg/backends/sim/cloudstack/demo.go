package cloudstack

// Demo returns the private cloud of an invented retailer. Two rules were added
// by hand: Store Support may destroy machines, and Developers may read their
// passwords.
func Demo() *Service {
	s := New()
	add := func(name, roleType, description string, accounts []string, rules ...Rule) {
		id := s.AddRole(Role{Name: name, Type: roleType, Description: description}, rules...)
		for _, account := range accounts {
			s.AddAccount(account, id)
		}
	}
	add("Operators", User, "Runs the web shop's machines", []string{"webshop-ops", "warehouse-ops"},
		Allow("list*"), Allow("startVirtualMachine"), Allow("stopVirtualMachine"), Allow("rebootVirtualMachine"),
		Allow("createSnapshot"), Allow("queryAsyncJobResult"), Deny("*"))
	add("Developers", User, "Builds and tests the checkout", []string{"checkout-dev", "search-dev"},
		Allow("getVMPassword").Because("debugging, remove later"),
		Deny("deleteNetwork").Because("networks are shared"),
		Allow("list*"), Allow("*VirtualMachine"), Allow("*Volume"), Allow("*Network"),
		Allow("queryAsyncJobResult"), Deny("*"))
	add("Store Support", User, "Restarts the tills' servers", []string{"store-helpdesk"},
		Allow("destroyVirtualMachine").Because("temporary, for the winter sale"),
		Allow("listVirtualMachines"), Allow("rebootVirtualMachine"), Allow("queryAsyncJobResult"), Deny("*"))
	add("Auditors", Admin, "Reads everything but settings", []string{"audit"},
		Deny("listConfigurations").Because("settings hold secrets"), Allow("list*"), Deny("*"))
	add("Billing", DomainAdmin, "Charges usage to each store", []string{"finance"},
		Allow("listUsageRecords"), Allow("listAccounts"), Allow("listDomains"), Deny("*"))
	add("Backup", User, "Takes the nightly snapshots", []string{"backup-job"},
		Allow("listVolumes"), Allow("*Snapshot*"), Allow("queryAsyncJobResult"), Deny("*"))
	return s
}
