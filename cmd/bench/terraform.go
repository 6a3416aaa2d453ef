//go:build unix

package main

import (
	"bytes"
	"errors"
	"path/filepath"

	"aclctl/pkg/backends/sim/databricks/unity"
)

// terraformConfig points Terraform at the provider, so that it downloads nothing.
const terraformConfig = "terraformrc"

const terraformHead = `terraform {
  required_providers {
    databricks = { source = "databricks/databricks" }
  }
}
variable "rate_limit" {
  type    = number
  default = null
}
provider "databricks" { rate_limit = var.rate_limit }
`

// terraformTables declares the same grants as namedTables, none of them live.
func terraformTables(w *world, n int) {
	namedTables(w, n)
	w.write(terraformConfig, "provider_installation {\n  dev_overrides { \"databricks/databricks\" = %q }\n}\n", filepath.Dir(w.provider))
	w.write("main.tf", "%s", terraformHead)
	for i := range n {
		w.write("main.tf", "resource \"databricks_grants\" \"t%d\" {\n  table = %q\n", i, tableName(i))
		for _, grant := range tableGrants {
			w.write("main.tf", "  grant {\n    principal  = %q\n    privileges = [%q]\n  }\n", grant[0], grant[1])
			w.Unity.Revoke(unity.Table, tableName(i), grant[0], grant[1])
		}
		w.write("main.tf", "}\n")
	}
}

func terraformSteps() []step {
	const tuned = " -parallelism=64 -var=rate_limit=100"
	readBack := step{command: "aclctl export catalog:*", then: exportHasAll}
	return []step{
		{command: "terraform apply -auto-approve -parallelism=64 -var=rate_limit=10000"},
		readBack, converged, {then: drift},
		{label: "plan, defaults", command: "terraform plan -detailed-exitcode", exit: 2},
		{label: "plan, tuned", command: "terraform plan -detailed-exitcode" + tuned, exit: 2},
		{label: "apply, defaults", command: "terraform apply -auto-approve"},
		readBack, {then: drift},
		{label: "apply, tuned", command: "terraform apply -auto-approve" + tuned},
		readBack, converged,
	}
}

func drift(w *world) error {
	for i := range w.size {
		if lacking(i) {
			w.Unity.Revoke(unity.Table, tableName(i), tableGrants[0][0], tableGrants[0][1])
		}
	}
	return nil
}

func exportHasAll(w *world) error {
	exported, err := w.output()
	for _, grant := range tableGrants {
		if err == nil && bytes.Count(exported, []byte(grant[0]+": ["+grant[1]+"]")) != w.size {
			err = errors.New("the export differs from what Terraform applied to " + grant[0])
		}
	}
	return err
}
