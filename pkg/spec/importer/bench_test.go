package importer_test

import (
	"fmt"
	"testing"

	"aclctl/pkg/spec/importer"
)

func BenchmarkTerraform(b *testing.B) {
	instances := make([]string, 20_000)
	for i := range instances {
		instances[i] = fmt.Sprintf(`{"index_key": %d, "attributes": {"table": "c.s.t%d", "principal": "g%d", "privileges": ["SELECT"]}}`, i, i/4, i%4)
	}
	state := stateOf(block("databricks_grant.g", "", instances...))
	for b.Loop() {
		if r, err := importer.Terraform(drivers, state, importer.TerraformOptions{}); err != nil || len(r.Documents[0].Resources) != len(instances)/4 {
			b.Fatal("not all tables were imported: ", err)
		}
	}
}
