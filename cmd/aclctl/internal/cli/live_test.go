//go:build live

package cli_test

import (
	"os"
	"strings"
	"testing"

	"aclctl/cmd/aclctl/internal/cli"
)

// TestLiveExportPlansEmpty only reads, from the services that the environment names.
func TestLiveExportPlansEmpty(t *testing.T) {
	if os.Getenv("CI") != "" {
		t.Skip("this reads real services, which CI never does")
	}
	system, err := cli.RealSystem()
	if err != nil {
		t.Fatal(err)
	}
	system.Dir = t.TempDir()
	w := &world{t: t, system: system}
	exported := w.run(0, append([]string{"export", "--owners"}, strings.Fields(os.Getenv("EXPORT"))...)...)
	w.write("aclctl.yaml", "version: 1\n")
	w.write("acl.yaml", exported.stdout)
	t.Log("\n", exported.stderr, w.run(0, "plan", "--authoritative", "--detailed-exitcode"))
}
