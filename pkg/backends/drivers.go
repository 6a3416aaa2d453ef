// Package backends lists the drivers.
package backends

import (
	"aclctl/pkg/acl"
	"aclctl/pkg/backends/cloudstack"
	"aclctl/pkg/backends/databricks"
	"aclctl/pkg/backends/snowflake"
)

// Drivers returns every driver, with no login open. Call it once for a run.
func Drivers() acl.Drivers {
	return append(databricks.Drivers(), cloudstack.Driver(), snowflake.Driver())
}
