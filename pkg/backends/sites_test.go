package backends_test

import (
	"cmp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/sim/snowflake"
)

// A site is where a simulator keeps objects of one kind. Its pages hold one item.
type site struct {
	// only is the name of the one object of a kind that has no others. Else
	// add makes objects whose names begin with prefix.
	only, prefix string
	add          func(name string)
	// subjects can be given any of the values.
	subjects, values []string
	// holds asks the simulator itself whether an object's list has an entry.
	holds func(name string, e acl.Entry) bool
}

// sites has an entry for each driver.
var sites = map[string]func(*estate.Estate, *acl.Kind, *acl.List) site{
	"databricks-uc":        unitySite,
	"databricks-workspace": workspaceSite,
	"cloudstack":           cloudStackSite,
	"snowflake":            snowflakeSite,
}

const newOwner = "owner@example.com"

func addPrincipals(e *estate.Estate) []string {
	e.Databricks.AddUser(newOwner)
	return []string{
		e.Databricks.AddUser("ann@example.com").Name,
		e.Databricks.AddGroup("Data & Sales").Name,
		e.Databricks.AddServicePrincipal(databricks.DemoLoader, "loader").Name,
	}
}

func without(values []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return slices.Contains(unwanted, v) })
}

func unitySite(e *estate.Estate, k *acl.Kind, l *acl.List) site {
	e.Unity.SetQuirks(unity.Quirks{PageSize: 1})
	kind := unity.Kind(strings.TrimPrefix(k.Name, "service_"))
	s := site{
		prefix: []string{"", "c.", "c.s."}[k.Parts-1] + "x", subjects: addPrincipals(e), values: l.Values,
		add: func(name string) { e.Unity.Add(unity.Object{Kind: kind, Name: name}) },
	}
	id := ""
	switch kind {
	case unity.Metastore:
		s.only, id = "current", unity.MetastoreID
	case unity.Table:
		s.values = without(s.values, "REFRESH") // for materialized views only
	case unity.ExternalLocation:
		s.values = without(s.values, "EXTERNAL_USE_LOCATION") // needs MANAGE outright
	case unity.Share:
		s.subjects = []string{"north", "south", "west"}
		for _, name := range s.subjects {
			e.Unity.Add(unity.Object{Kind: unity.Recipient, Name: name})
		}
	}
	s.holds = func(name string, entry acl.Entry) bool {
		if name = cmp.Or(id, name); entry.Value == acl.Owner {
			return e.Unity.Owner(kind, name) == entry.Subject
		}
		return slices.Contains(e.Unity.Grants(kind, name)[entry.Subject], entry.Value)
	}
	return s
}

var workspaceTypes = map[string]string{
	"cluster": workspace.Clusters, "cluster_policy": workspace.ClusterPolicies, "instance_pool": workspace.InstancePools,
	"job": workspace.Jobs, "pipeline": workspace.Pipelines, "warehouse": workspace.Warehouses,
	"directory": workspace.Directories, "notebook": workspace.Notebooks, "file": workspace.Files, "git_folder": workspace.Repos,
	"dashboard": workspace.Dashboards, "legacy_dashboard": workspace.LegacyDashboards, "query": workspace.Queries,
	"alert": workspace.Alerts, "legacy_alert": workspace.LegacyAlerts, "genie_space": workspace.GenieSpaces,
	"experiment": workspace.Experiments, "registered_model": workspace.RegisteredModels, "feature_table": workspace.FeatureTables,
	"serving_endpoint": workspace.ServingEndpoints, "vector_search_endpoint": workspace.VectorSearchEndpoints, "app": workspace.Apps,
	"database_instance": workspace.DatabaseInstances, "database_project": workspace.DatabaseProjects,
	"knowledge_assistant": workspace.KnowledgeAssistants, "supervisor_agent": workspace.SupervisorAgents,
	"secret_scope": workspace.SecretScopes,
}

func workspaceSite(e *estate.Estate, k *acl.Kind, l *acl.List) site {
	e.Workspace.SetQuirks(workspace.Quirks{PageSize: 1})
	s := site{prefix: "x", subjects: addPrincipals(e), values: l.Values}
	refs := map[string]workspace.Ref{"workspace": workspace.Tokens}
	if k.Split != nil {
		s.prefix = "/Team/x"
	}
	if k.DeletesTokens {
		s.only, s.values = "workspace", []string{"CAN_USE"}
	}
	s.add = func(name string) {
		grants := workspace.Grants{}
		if k.Ownership == acl.OwnerEntry {
			grants[databricks.Admin] = "IS_OWNER"
		}
		refs[name] = e.Workspace.Add(workspaceTypes[k.Name], name, grants)
	}
	s.holds = func(name string, entry acl.Entry) bool {
		return e.Workspace.Direct(refs[name])[entry.Subject] == strings.Replace(entry.Value, acl.Owner, "IS_OWNER", 1)
	}
	return s
}

func cloudStackSite(e *estate.Estate, _ *acl.Kind, l *acl.List) site {
	e.CloudStack.SetQuirks(cloudstack.Quirks{PageSize: 1})
	ids := map[string]string{}
	return site{
		prefix: "x", subjects: []string{"listZones", "*Volume", "*"}, values: l.Values,
		add: func(name string) {
			ids[name] = e.CloudStack.AddRole(cloudstack.Role{Name: name, Type: cloudstack.User})
		},
		holds: func(name string, entry acl.Entry) bool {
			return slices.ContainsFunc(e.CloudStack.Rules(ids[name]), func(r cloudstack.Rule) bool {
				return acl.Entry{Subject: r.Pattern, Value: r.Permission, Note: r.Description} == entry
			})
		},
	}
}

func snowflakeSite(e *estate.Estate, k *acl.Kind, l *acl.List) site {
	e.Snowflake.SetQuirks(snowflake.Quirks{PartitionRows: 1})
	e.Snowflake.Create("TABLE", "D.S.A", "D.S.B", `D.S."c d"`)
	e.Snowflake.Create("ROLE", "LEAD", `"mixed Case"`)
	e.Snowflake.Create("USER", "ANN")
	typ := strings.ToUpper(strings.ReplaceAll(k.Name, "_", " "))
	s := site{prefix: []string{"", "D."}[k.Parts-1] + "X", add: func(name string) { e.Snowflake.Create(typ, name) }}
	if l.OfMembers() {
		s.subjects, s.values = []string{"role:LEAD", `role:"mixed Case"`, "user:ANN"}, l.Values
		s.holds = func(name string, entry acl.Entry) bool {
			kind, member, _ := strings.Cut(entry.Subject, ":")
			return slices.Contains(e.Snowflake.Members(typ+" "+name), strings.ToUpper(kind)+" "+member)
		}
		return s
	}
	s.subjects = []string{"table D.S.A", "table D.S.B", `table D.S."c d"`}
	s.values = []string{"SELECT", "INSERT", "EVOLVE SCHEMA"}
	s.holds = func(name string, entry acl.Entry) bool {
		return slices.Contains(e.Snowflake.Privileges(typ+" "+name), entry.Value+" ON TABLE "+strings.TrimPrefix(entry.Subject, "table "))
	}
	return s
}
