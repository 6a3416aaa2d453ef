package cli_test

import "testing"

func TestSnowflakeMissingObjectIsAnErrorOnEveryRelease(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("ROLE", "R")
		w.roles("- {role: R, privileges: {warehouse NOPE: [USAGE]}}")
		w.contains(w.run(1, "plan"), "warehouse NOPE does not exist")
		w.contains(w.run(1, "who-can", "snowflake/warehouse:NOPE"), "warehouse NOPE does not exist")
	})
}

func TestSnowflakeAnswersCountDatabaseRolesOnEveryRelease(t *testing.T) {
	onSnowReleases(t, func(w snowWorld) {
		w.Create("USER", "ANN")
		w.Create("TABLE", "D.S.T")
		w.roles("- {database_role: D.LOADER, members: [user:ANN], privileges: {table D.S.T: [INSERT]}}")
		w.converge()
		w.contains(w.run(0, "who-can", "snowflake/table:D.S.T", "INSERT"), "user:ANN", "through database_role:D.LOADER")
		w.contains(w.run(0, "who-can", "database_role:D.LOADER"), "user:ANN")
		w.contains(w.run(0, "access", "database_role:D.LOADER"), "table:D.S.T", "acl.yaml:4")
		w.run(0, "report", "--out", "review.html")
	})
}
