package cli_test

import (
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/estate"
	"aclctl/pkg/backends/sim/snowflake"
)

// A drill is one authoritative change to the demo estate, with every sort of
// edit that its backend has. Only the simulators judge it.
type drill struct {
	backend, resources string
	prepare            func(*estate.Estate)
	// access answers who can do what.
	access func(*estate.Estate) map[string]bool
	// state is all that a rollback must restore.
	state func(*estate.Estate) map[string]any
	// lasting is the object whose change no rollback can take back, if any.
	lasting string
	// meddle edits a list that the drill changes, as someone else would, and
	// meddled is how aclctl tells of that.
	meddle  func(*estate.Estate)
	meddled string
	// dropWrites makes the service acknowledge writes and keep none, and
	// unkept is how aclctl names one of them.
	dropWrites func(*estate.Estate)
	unkept     string
}

var drills = []drill{unityDrill, workspaceDrill, cloudStackDrill, snowflakeDrill}

var drillPeople = []string{
	"ann@example.com", "ben@example.com", "cara@example.com", "dev@example.com", "eli@example.com", "fay@example.com", "gus@example.com",
	databricks.DemoLoader,
}

var unityDrillObjects = []unity.Object{
	{Kind: unity.Schema, Name: "shop.sales"},
	{Kind: unity.Table, Name: "shop.sales.orders"},
	{Kind: unity.Table, Name: "shop.sales.customers"},
	{Kind: unity.Table, Name: "shop.sales.refunds"},
	{Kind: unity.Table, Name: "finance.ledger.payroll"},
}

var unityDrill = drill{
	backend: "databricks-uc",
	// SELECT moves from the schema to a table. Eli's and Cara's grants give way
	// to the ownership of their groups, once from the caller itself.
	resources: `
  - schema: shop.sales
    grants:
      analysts: [USE_SCHEMA]
      ` + databricks.DemoLoader + `: [USE_SCHEMA, SELECT, MODIFY]
  - table: shop.sales.orders
    grants: {analysts: [SELECT]}
  - table: shop.sales.customers
    owner: data-scientists
    grants: {data-engineers: [SELECT]}
  - table: shop.sales.refunds
    owner: data-engineers
    grants: {}
  - table: finance.ledger.payroll
    grants: {ben@example.com: [SELECT]}
`,
	prepare: func(e *estate.Estate) {
		e.Unity.Grant(unity.Table, "shop.sales.customers", "eli@example.com", "SELECT")
		e.Unity.SetOwner(unity.Table, "shop.sales.refunds", databricks.Admin)
		e.Unity.Grant(unity.Table, "shop.sales.refunds", "cara@example.com", "MODIFY")
		e.Unity.Grant(unity.Table, "finance.ledger.payroll", "ben@example.com", "SELECT")
	},
	access: func(e *estate.Estate) map[string]bool {
		can := map[string]bool{}
		for _, o := range unityDrillObjects {
			for _, who := range drillPeople {
				for _, privilege := range []string{"USE_SCHEMA", "SELECT", "MODIFY"} {
					can[who+" "+privilege+" "+o.Name] = e.Unity.Holds(who, o.Kind, o.Name, privilege)
				}
			}
		}
		return can
	},
	state: func(e *estate.Estate) map[string]any {
		state := map[string]any{}
		for _, o := range unityDrillObjects {
			state[o.Name], state["owner of "+o.Name] = e.Unity.Grants(o.Kind, o.Name), e.Unity.Owner(o.Kind, o.Name)
		}
		return state
	},
	meddle:     func(e *estate.Estate) { e.Unity.Grant(unity.Table, "shop.sales.orders", "finance", "APPLY_TAG") },
	meddled:    "finance now holds APPLY_TAG",
	dropWrites: func(e *estate.Estate) { e.Unity.SetQuirks(unity.Quirks{DropWrites: true}) },
	unkept:     "table:shop.sales.orders: the service acknowledged the write but did not keep it: analysts lacks SELECT",
}

var workspaceDrillObjects = []struct {
	typ, name string
	levels    []string
}{
	{workspace.Warehouses, "Analytics", []string{"CAN_VIEW", "CAN_USE", "CAN_MONITOR", "CAN_MANAGE"}},
	{workspace.Jobs, "month-end-close", []string{"CAN_VIEW", "CAN_MANAGE_RUN", "CAN_MANAGE", "IS_OWNER"}},
	{workspace.Directories, "/Reports", []string{"CAN_READ", "CAN_RUN", "CAN_EDIT"}},
	{workspace.Notebooks, "/Reports/Weekly sales", []string{"CAN_READ", "CAN_RUN", "CAN_EDIT"}},
	{workspace.SecretScopes, "payments", []string{"READ", "WRITE", "MANAGE"}},
}

var workspaceDrill = drill{
	backend: "databricks-workspace",
	// CAN_RUN moves from the folder to a notebook, and a job changes hands.
	resources: `
  - warehouse: Analytics
    grants: {analysts: CAN_MONITOR, data-engineers: CAN_USE, data-scientists: CAN_USE}
  - job: month-end-close
    owner: fay@example.com
    grants: {cara@example.com: CAN_MANAGE, ann@example.com: CAN_VIEW}
  - directory: /Reports
    grants: {}
  - notebook: /Reports/Weekly sales
    grants: {analysts: CAN_RUN}
  - secret_scope: payments
    grants: {platform: MANAGE, ` + databricks.DemoLoader + `: WRITE, data-engineers: READ}
`,
	prepare: func(e *estate.Estate) {
		e.Workspace.Grant(e.Workspace.Find(workspace.Jobs, "month-end-close"), "fay@example.com", "CAN_VIEW")
		e.Workspace.Grant(e.Workspace.Find(workspace.SecretScopes, "payments"), "data-engineers", "WRITE")
	},
	access: func(e *estate.Estate) map[string]bool {
		can := map[string]bool{}
		for _, o := range workspaceDrillObjects {
			ref := e.Workspace.Find(o.typ, o.name)
			for _, who := range drillPeople {
				for _, level := range o.levels {
					can[who+" "+level+" "+o.name] = e.Workspace.Can(who, level, ref)
				}
			}
		}
		return can
	},
	state: func(e *estate.Estate) map[string]any {
		state := map[string]any{}
		for _, o := range workspaceDrillObjects {
			state[o.name] = e.Workspace.Direct(e.Workspace.Find(o.typ, o.name))
		}
		return state
	},
	meddle: func(e *estate.Estate) {
		e.Workspace.Grant(e.Workspace.Find(workspace.Warehouses, "Analytics"), "finance", "CAN_MANAGE")
	},
	meddled:    "finance now holds CAN_MANAGE",
	dropWrites: func(e *estate.Estate) { e.Workspace.SetQuirks(workspace.Quirks{DropWrites: true}) },
	unkept:     "notebook:/Reports/Weekly sales: the service acknowledged the write but did not keep it: analysts lacks CAN_RUN",
}

var cloudStackDrill = drill{
	backend: "cloudstack",
	// Operators gets a flip, a reorder, a new deny and a new description. Open
	// has no closing rule, so its appends take effect at once.
	resources: `
  - role: Operators
    rules:
      - deny: listUsers
      - allow: stopVirtualMachine
      - allow: list*
        description: read only
      - allow: startVirtualMachine
      - deny: createSnapshot
      - allow: queryAsyncJobResult
      - deny: "*"
  - role: Open
    rules:
      - deny: deleteRole
      - allow: "*Role"
  - role: Interns
    type: User
    rules:
      - allow: listZones
      - deny: "*"
`,
	prepare: func(e *estate.Estate) {
		e.CloudStack.AddRole(cloudstack.Role{Name: "Open", Type: cloudstack.User}, cloudstack.Deny("listZones"))
	},
	access: func(e *estate.Estate) map[string]bool {
		can := map[string]bool{}
		for _, name := range []string{"Operators", "Open", "Interns"} {
			role, exists := e.CloudStack.FindRole(name, cloudstack.User)
			for _, api := range e.CloudStack.APIs() {
				can[name+" "+api] = exists && e.CloudStack.RoleCan(role.ID, api)
			}
		}
		return can
	},
	state: func(e *estate.Estate) map[string]any {
		return map[string]any{"Operators": drillRules(e, "Operators"), "Open": drillRules(e, "Open")}
	},
	lasting: "role:Interns",
	meddle: func(e *estate.Estate) {
		role, _ := e.CloudStack.FindRole("Operators", cloudstack.User)
		e.CloudStack.SetRules(role.ID, slices.Insert(e.CloudStack.Rules(role.ID), 0, cloudstack.Allow("resizeVolume"))...)
	},
	meddled:    `rule "allow: resizeVolume" is new`,
	dropWrites: func(e *estate.Estate) { e.CloudStack.SetQuirks(cloudstack.Quirks{DropWrites: true}) },
	unkept:     `role:Open: the service acknowledged the write but did not keep it: rule "deny: deleteRole" is missing`,
}

// drillRules spells the rules of a role of type User, without their ids.
func drillRules(e *estate.Estate, name string) (rules []string) {
	role, _ := e.CloudStack.FindRole(name, cloudstack.User)
	for _, r := range e.CloudStack.Rules(role.ID) {
		rules = append(rules, strings.TrimSpace(fmt.Sprint(r.Permission, " ", r.Pattern, " ", r.Description)))
	}
	return rules
}

var snowflakeDrill = drill{
	backend: "snowflake",
	// Lea's invoices move to a new role, and LOADER loses a grant option.
	resources: `
  - role: FINANCE
    privileges:
      database FINANCE: [USAGE]
      schema FINANCE.LEDGER: [USAGE]
      table FINANCE.LEDGER.PAYROLL: [SELECT]
  - role: BOOKKEEPER
    members: [user:LEA]
    privileges:
      table FINANCE.LEDGER.INVOICES: [SELECT]
      warehouse REPORTING_WH: [USAGE WITH GRANT OPTION]
  - role: LOADER
    members: [user:ETL_SERVICE, user:TOM]
    privileges:
      warehouse LOADING_WH: [USAGE]
      stage SALES.RAW.UPLOADS: [READ]
      future tables in schema SALES.RAW: [INSERT]
`,
	prepare: func(e *estate.Estate) {
		e.Snowflake.MustExec(
			"GRANT USAGE ON WAREHOUSE LOADING_WH TO ROLE LOADER WITH GRANT OPTION",
			"REVOKE USAGE ON DATABASE SALES FROM ROLE LOADER", "REVOKE USAGE ON SCHEMA SALES.RAW FROM ROLE LOADER")
	},
	access: func(e *estate.Estate) map[string]bool {
		can := map[string]bool{}
		ask := func(holders []string, questions ...[3]string) {
			for _, who := range holders {
				for _, q := range questions {
					can[fmt.Sprint(who, q)] = e.Snowflake.Holds(who, q[0], q[1], q[2])
				}
			}
		}
		ask([]string{"USER LEA", "USER RAJ", "USER TOM", "USER ETL_SERVICE", "ROLE FINANCE"},
			[3]string{"SELECT", "TABLE", "FINANCE.LEDGER.INVOICES"}, [3]string{"SELECT", "TABLE", "FINANCE.LEDGER.PAYROLL"},
			[3]string{"USAGE", "WAREHOUSE", "REPORTING_WH"}, [3]string{"USAGE", "WAREHOUSE", "LOADING_WH"},
			[3]string{"READ", "STAGE", "SALES.RAW.UPLOADS"}, [3]string{"USAGE", "ROLE", "LOADER"})
		// Tom joins before these go, as every addition comes first.
		ask([]string{"ROLE LOADER", "USER ETL_SERVICE"},
			[3]string{"OPERATE", "WAREHOUSE", "LOADING_WH"}, [3]string{"WRITE", "STAGE", "SALES.RAW.UPLOADS"})
		return can
	},
	state: func(e *estate.Estate) map[string]any {
		state := map[string]any{}
		for _, role := range []string{"FINANCE", "BOOKKEEPER", "LOADER"} {
			if state[role] = ""; e.Snowflake.Exists("ROLE", role) {
				state[role] = strings.Join(slices.Concat(e.Snowflake.Members(role), e.Snowflake.Privileges("ROLE "+role)), "\n")
			}
		}
		return state
	},
	lasting:    "role:BOOKKEEPER",
	meddle:     func(e *estate.Estate) { e.Snowflake.MustExec("GRANT ROLE LOADER TO USER ANN") },
	meddled:    "user:ANN now holds the role",
	dropWrites: func(e *estate.Estate) { e.Snowflake.SetQuirks(snowflake.Quirks{DropWrites: true}) },
	unkept:     "role:LOADER: the service acknowledged the write but did not keep it: user:TOM lacks the role",
}
