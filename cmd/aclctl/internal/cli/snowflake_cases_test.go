package cli_test

import (
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/snowflake"
)

func TestSnowflakeMembersFollowTheDeclaredMode(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("USER", "ANN", "RAJ", "LEA")
		w.Create("ROLE", "BILLING")
		w.MustExec("GRANT ROLE BILLING TO USER ANN", "GRANT ROLE BILLING TO USER RAJ")
		const billing = "- {role: BILLING, members: [user:ANN, user:LEA]}"
		w.contains(w.applies("additive", billing, `GRANT ROLE "BILLING" TO USER "LEA"`), "user:RAJ", "undeclared")
		w.applies("per-principal", billing)
		w.applies("authoritative", billing, `REVOKE ROLE "BILLING" FROM USER "RAJ"`)
		w.applies("additive", "- {role: BILLING, members: [user:ANN]}")
		w.same(w.Members("BILLING"), "USER ANN", "USER LEA")
	})
}

func TestSnowflakeTwoSpecsShareAnObject(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "NORTH", "SOUTH")
		w.Create("DATABASE", "SALES")
		w.MustExec("GRANT USAGE ON DATABASE SALES TO ROLE NORTH")
		const south = "- {role: SOUTH, privileges: {database SALES: [USAGE]}}"
		w.applies("per-principal", south, `GRANT USAGE ON DATABASE "SALES" TO ROLE "SOUTH"`)
		w.applies("per-principal", "- {role: NORTH, privileges: {database SALES: [USAGE]}}")
		w.applies("per-principal", south)
	})
}

func TestSnowflakeNamesFoldBeforeTheyAreQuoted(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("USER", "LOADER", `"loader"`, `"Ann.Lee@example.com"`)
		w.Create("ROLE", "INGEST", `"ingest"`)
		w.applies("additive", "- {role: ingest, members: [user:loader]}", `GRANT ROLE "INGEST" TO USER "LOADER"`)
		w.applies("additive", `- {role: '"ingest"', members: ['user:"loader"', user:Ann.Lee@example.com]}`,
			`GRANT ROLE "ingest" TO USER "loader"`, `GRANT ROLE "ingest" TO USER "Ann.Lee@example.com"`)
	})
}

func TestSnowflakeRefusesAllAndOwnership(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	for word, advice := range map[string]string{
		"ALL PRIVILEGES": "list the privileges", "all": "list the privileges", "raw:ALL": "list the privileges",
		"OWNERSHIP": "GRANT OWNERSHIP", "raw:ownership": "GRANT OWNERSHIP",
	} {
		w.roles("- {role: BUILDER, privileges: {database LAB: [" + word + "]}}")
		w.contains(w.run(1, "apply"), "acl.yaml:4", advice)
	}
	if calls := w.SnowflakeServer.Calls(); len(calls) > 0 {
		t.Errorf("sent %v", calls)
	}
}

func TestSnowflakeImportedPrivilegesSettle(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "FINOPS")
		w.Create("IMPORTED DATABASE", "FEED")
		w.Create("TABLE", "FEED.PUB.RATES")
		w.MustExec("GRANT IMPORTED PRIVILEGES ON DATABASE FEED TO ROLE FINOPS")
		w.applies("per-principal", "- {role: FINOPS, privileges: {database FEED: [IMPORTED PRIVILEGES]}}")
		w.applies("per-principal", "- {role: FINOPS, privileges: {}}", `REVOKE IMPORTED PRIVILEGES ON DATABASE "FEED" FROM ROLE "FINOPS"`)
	})
}

func TestSnowflakeSharedDatabaseShowsByItsOrigin(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{Omitted: []string{"kind"}})
	w.Create("IMPORTED DATABASE", "FEED")
	w.roles("- {role: FINOPS, privileges: {database FEED: [IMPORTED PRIVILEGES]}}")
	w.converge("--authoritative")
}

func TestSnowflakeTypeIsWrittenAsGrantSpellsIt(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "LAKE_RW")
		w.Create("EXTERNAL VOLUME", "COLD")
		w.MustExec("GRANT USAGE ON EXTERNAL VOLUME COLD TO ROLE LAKE_RW")
		w.applies("per-principal", "- {role: LAKE_RW, privileges: {EXTERNAL VOLUME COLD: [USAGE]}}")
		w.applies("per-principal", "- {role: LAKE_RW, privileges: {}}", `REVOKE USAGE ON EXTERNAL VOLUME "COLD" FROM ROLE "LAKE_RW"`)
	})
}

func TestSnowflakeIcebergTableIsOneObject(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "READER")
		w.Create("ICEBERG TABLE", "LAKE.RAW.CLICKS")
		w.MustExec("GRANT SELECT ON ICEBERG TABLE LAKE.RAW.CLICKS TO ROLE READER")
		w.applies("per-principal", "- {role: READER, privileges: {ICEBERG TABLE LAKE.RAW.CLICKS: [SELECT]}}")
	})
}

func TestSnowflakeFunctionSignatures(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "CLERK")
		w.Create("FUNCTION", "APP.UTIL.MASK(VARCHAR)", "APP.UTIL.MASK(NUMBER)")
		w.MustExec("GRANT USAGE ON FUNCTION APP.UTIL.MASK(VARCHAR) TO ROLE CLERK")
		w.applies("per-principal", "- {role: CLERK, privileges: {function app.util.mask(string): USAGE, function APP.UTIL.MASK(INT): USAGE}}",
			`GRANT USAGE ON FUNCTION "APP"."UTIL"."MASK"(NUMBER) TO ROLE "CLERK"`)
	})
}

func TestSnowflakeStagePrivilegesMoveTogether(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "OLD_ETL", "NEW_ETL")
		w.Create("SCHEMA", "DW.LANDING")
		w.MustExec("GRANT READ, WRITE ON FUTURE STAGES IN SCHEMA DW.LANDING TO ROLE OLD_ETL")
		w.applies("per-principal", "- {role: OLD_ETL, privileges: {}}\n- {role: NEW_ETL, privileges: {future stages in schema DW.LANDING: [WRITE, READ]}}",
			`GRANT READ, WRITE ON FUTURE STAGES IN SCHEMA "DW"."LANDING" TO ROLE "NEW_ETL"`,
			`REVOKE WRITE, READ ON FUTURE STAGES IN SCHEMA "DW"."LANDING" FROM ROLE "OLD_ETL"`)
	})
}

func TestSnowflakeGrantOptionIsRepaired(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "STEWARD")
		w.Create("TABLE", "DW.CORE.ORDERS")
		w.MustExec("GRANT SELECT ON TABLE DW.CORE.ORDERS TO ROLE STEWARD")
		const plain = "- {role: STEWARD, privileges: {table DW.CORE.ORDERS: [SELECT]}}"
		w.applies("additive", "- {role: STEWARD, privileges: {table DW.CORE.ORDERS: [SELECT WITH GRANT OPTION]}}",
			`GRANT SELECT ON TABLE "DW"."CORE"."ORDERS" TO ROLE "STEWARD" WITH GRANT OPTION`)
		w.applies("additive", plain)
		w.applies("per-principal", plain, `REVOKE GRANT OPTION FOR SELECT ON TABLE "DW"."CORE"."ORDERS" FROM ROLE "STEWARD"`)
		w.same(w.Privileges("ROLE STEWARD"), "SELECT ON TABLE DW.CORE.ORDERS")
	})
}

func snowStages(w snowWorld) {
	w.Create("ROLE", "SYNC")
	w.Create("STAGE", "DW.TMP.S1", "DW.TMP.S2")
	w.MustExec("GRANT READ ON ALL STAGES IN SCHEMA DW.TMP TO ROLE SYNC")
}

func TestSnowflakeRevokeOnAnObjectThatHasGone(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		snowStages(w)
		w.SnowflakeServer.SetHooks(sim.Hooks{Before: func(c sim.Call) sim.Fault {
			if c.Write && strings.Contains(c.Key, "S1") {
				w.Drop("STAGE", "DW.TMP.S1")
			}
			return sim.None
		}})
		w.applies("per-principal", "- {role: SYNC, privileges: {}}",
			`REVOKE READ ON STAGE "DW"."TMP"."S1" FROM ROLE "SYNC"`, `REVOKE READ ON STAGE "DW"."TMP"."S2" FROM ROLE "SYNC"`)
	})
}

func TestSnowflakeRevokeFailsIfTheRowRemains(t *testing.T) {
	w := newSnowWorld(t, snowflake.Quirks{})
	snowStages(w)
	// The stage is missing for each revoke, and back for each read.
	onS1 := func(c sim.Call) bool { return c.Write && strings.Contains(c.Key, "S1") }
	w.SnowflakeServer.SetHooks(sim.Hooks{
		Before: func(c sim.Call) sim.Fault {
			if onS1(c) {
				w.Drop("STAGE", "DW.TMP.S1")
			}
			return sim.None
		},
		After: func(c sim.Call) {
			if onS1(c) {
				w.Put(snowflake.Row{Privilege: "READ", Type: "STAGE", Name: "DW.TMP.S1", To: "SYNC", By: "SYSADMIN"})
			}
		},
	})
	w.roles("- {role: SYNC, mode: per-principal, privileges: {}}")
	w.contains(w.run(1, "apply"), "002003", "SYNC still holds READ on stage DW.TMP.S1")
	if held := w.Privileges("ROLE SYNC"); slices.Contains(held, "READ ON STAGE DW.TMP.S2") {
		t.Errorf("the other revoke did not run: %q", held)
	}
}
