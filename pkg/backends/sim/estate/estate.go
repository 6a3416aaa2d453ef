// Package estate runs all the simulated services of one company together.
package estate

import (
	"maps"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks"
	"aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/sim/databricks/workspace"
	"aclctl/pkg/backends/sim/snowflake"
)

// An Estate is the four services, on three loopback ports. The caller closes it.
type Estate struct {
	Databricks *databricks.Host
	Unity      *unity.Service
	Workspace  *workspace.Workspace
	CloudStack *cloudstack.Service
	Snowflake  *snowflake.Service

	DatabricksServer, CloudStackServer, SnowflakeServer *sim.Server
}

// Empty starts services that hold only what is built in.
func Empty() *Estate {
	host := databricks.New()
	return serve(&Estate{Databricks: host, Unity: unity.New(host), Workspace: workspace.New(host), CloudStack: cloudstack.New(), Snowflake: snowflake.New()})
}

// Demo starts the services of a small retail company.
func Demo() *Estate {
	host := databricks.Demo()
	return serve(&Estate{Databricks: host, Unity: unity.Demo(host), Workspace: workspace.Demo(host), CloudStack: cloudstack.Demo(), Snowflake: snowflake.Demo()})
}

func serve(e *Estate) *Estate {
	e.DatabricksServer, e.CloudStackServer, e.SnowflakeServer = sim.Serve(e.Databricks), sim.Serve(e.CloudStack), sim.Serve(e.Snowflake)
	return e
}

// Servers lists the three servers.
func (e *Estate) Servers() []*sim.Server {
	return []*sim.Server{e.DatabricksServer, e.CloudStackServer, e.SnowflakeServer}
}

// Env gives the variables that log in to every service as its administrator.
func (e *Estate) Env() map[string]string {
	env := e.Databricks.Env(e.DatabricksServer.URL)
	maps.Copy(env, e.CloudStack.Env(e.CloudStackServer.URL))
	maps.Copy(env, e.Snowflake.Env(e.SnowflakeServer.URL))
	return env
}

// Close stops the servers.
func (e *Estate) Close() {
	for _, s := range e.Servers() {
		s.Close()
	}
}
