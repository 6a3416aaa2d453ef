// Package databricks gathers the drivers that share a Databricks login.
package databricks

import (
	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/databricks/unity"
	"aclctl/pkg/backends/databricks/workspace"
)

// Drivers gives the Databricks drivers, on a fresh pool of logins.
func Drivers() []*acl.Driver {
	pool := new(login.Pool)
	return []*acl.Driver{
		unity.Driver(pool),
		workspace.Driver(pool),
	}
}
