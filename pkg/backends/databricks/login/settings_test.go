package login

import (
	"strings"
	"testing"

	"aclctl/pkg/acl"
)

// Reading the settings opens no connection.
func TestAccountConsoleIsNoWorkspace(t *testing.T) {
	_, err := settings(acl.Config{Env: map[string]string{"DATABRICKS_HOST": "accounts.invalid"}})
	if err == nil || !strings.Contains(err.Error(), "address of a workspace") {
		t.Errorf("got %v", err)
	}
}
