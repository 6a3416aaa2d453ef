//go:build unix

package main

import (
	"time"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks/unity"
)

const bulk = " --sql-warehouse " + unity.Warehouse

var (
	model   = limited(100, false)
	slow    = network{Conditions: sim.Conditions{Latency: 200 * time.Millisecond}}
	instant = network{}
)

func limited(reads int, bare bool) network {
	return network{sim.Conditions{Latency: 100 * time.Millisecond, ReadsPerSecond: reads, WritesPerSecond: 30, BareThrottles: bare}, 1500 * time.Millisecond}
}

var tables = []struct {
	title string
	// columns is how many of the headings it has.
	columns int
	cases   []benchCase
}{
	{"Against the targets", 9, []benchCase{
		timed("%s tables", 2000, model, namedTables, plan("", "1.15 × floor, under 5% throttled")),
		timed("%s tables, bare 429s", 2000, limited(100, true), namedTables, plan("", "the same")),
		timed("%s tables, 20 reads a second", 400, limited(20, false), namedTables, plan("", "1.4 × floor, 200 throttled")),
		timed("%s tables, 20 reads a second, bare 429s", 400, limited(20, true), namedTables, plan("", "the same")),
		{name: "Terraform, %s tables", sizes: []int{1000}, network: model, build: terraformTables, steps: terraformSteps(), terraform: true},
		timed("%s tables", 1000, model, namedTables,
			plan("", "as fast as tuned Terraform, 5 × its defaults"), apply("", "the same"), converged),
		timed("%s tables, in bulk", 1000, model, namedTables,
			plan(bulk, "4 × tuned Terraform, 20 × its defaults"), apply(bulk, "3 × tuned Terraform"), converged),
		timed("%s tables, in bulk", 10_000, model, namedTables,
			plan(bulk, "9.9 s, a tenth of the REST floor"), step{label: "export", command: "aclctl export catalog:*" + bulk}),
		timed("%s tables, in bulk", 100_000, model, namedTables, plan(bulk, "200 requests, 1 GiB, 10 × the time of 10,000")),
		timed("%s jobs by name", 1000, model, namedJobs, plan("", "1.25 × floor")),
		timed("%s CloudStack rules in 100 roles", 60_000, model, cloudRoles, plan("", "2 s of CPU")),
		timed("%s Snowflake grants in 400 roles", 50_000, slow, snowflakeRoles, plan("", "20 s")),
		timed("%s files of 50 tables", 2000, instant, smallFiles, validate("5 s")),
		timed("a spec of %s tables", 10, instant, namedTables, validate("0.1 s"), step{label: "--help", command: "aclctl --help", target: "0.1 s"}),
	}},
	{"Growth, with no latency and no limit", 6, []benchCase{
		growth("%s tables in bulk", namedTables, everything(bulk, "catalog:*", "table:"+tableName(1), "analysts"), 10, 1000, 100_000),
		growth("%s tables over REST", namedTables, []step{plan("", "")}, 10, 1000, 100_000),
		growth("%s tables, one wildcard", oneWildcard, []step{plan(bulk, "")}, 10, 1000, 100_000),
		growth("%s tables, a wildcard for each ten", manyWildcards, []step{plan(bulk, "")}, 10, 1000, 100_000),
		growth("%s tables, a `*.*.NAME*` for each ten", wideWildcards, []step{plan(bulk, "")}, 300, 3000, 30_000),
		growth("%s files of 50 tables", smallFiles, []step{plan(bulk, "")}, 20, 200, 2000),
		growth("one catalog with %s grants", crowdedCatalog, everything("", "catalog:*", "catalog:shop", "team1"), 40, 400, 4000),
		growth("%s jobs", namedJobs, everything("", "job:*", "job:job1", "analysts"), 10, 1000, 10_000),
		growth("%s CloudStack rules", cloudRoles, everything("", "--backend cloudstack", "api:manageThing1", "admin"), 10, 1200, 120_000),
		growth("%s Snowflake grants", snowflakeRoles, everything("", "--backend snowflake", "snowflake/table:RAW.S0.T1", "user:ANN"), 10, 1000, 100_000),
		growth("one CloudStack role, %s rules, half of them to remove", crowdedRole, []step{apply(" --authoritative --max-revokes 1000", "")}, 20, 200, 2000),
		growth("a state of %s resources", terraformState, []step{{label: "import", command: "aclctl import terraform state.json"}}, 10, 1000, 100_000),
		growth("a Permifrost spec of %s roles", permifrostRoles, []step{{label: "import", command: "aclctl import permifrost roles.yml"}}, 10, 1000, 10_000),
	}},
}

func timed(name string, size int, n network, build func(*world, int), steps ...step) benchCase {
	return benchCase{name: name, sizes: []int{size}, network: n, build: build, steps: steps}
}

func growth(name string, build func(*world, int), steps []step, sizes ...int) benchCase {
	return benchCase{name: name, sizes: sizes, network: instant, build: build, steps: steps}
}

var converged = step{command: "aclctl plan --authoritative --detailed-exitcode"}

func validate(target string) step {
	return step{label: "validate", command: "aclctl validate", target: target}
}

func plan(flags, target string) step {
	return step{label: "plan", command: "aclctl plan --detailed-exitcode" + flags, exit: 2, target: target}
}

func apply(flags, target string) step {
	return step{label: "apply", command: "aclctl apply --receipt receipt.json" + flags, target: target}
}

// everything exports all, and asks about one object and one principal.
func everything(flags, all, object, principal string) []step {
	return []step{
		validate(""), plan(flags, ""), apply(flags, ""),
		{label: "export", command: "aclctl export " + all + flags},
		{label: "who-can", command: "aclctl who-can " + object},
		{label: "access", command: "aclctl access " + principal + flags},
		{label: "report", command: "aclctl report --out review.html" + flags},
		{label: "rollback", command: "aclctl rollback receipt.json --apply --max-revokes 100000" + flags},
	}
}
