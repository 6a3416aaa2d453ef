package cli_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"aclctl/cmd/aclctl/internal/cli"
)

// A closingPipe takes some writes before its reader goes away.
type closingPipe struct{ writes int }

func (p *closingPipe) Write(text []byte) (int, error) {
	if p.writes--; p.writes < 0 {
		return 0, &os.PathError{Op: "write", Path: os.Stdout.Name(), Err: syscall.EPIPE}
	}
	return len(text), nil
}

func TestAClosedPipeHidesNoOutcome(t *testing.T) {
	for _, c := range []struct {
		command    string
		accepted   int
		stderr     string
		wantWrites int
	}{
		{"plan", 0, "", 0},
		{"apply", 0, "error: cannot print the plan, so nothing was written: write /dev/stdout: broken pipe\n", 0},
		{"apply", 1, "Applied and read back: 1 change. To undo: aclctl rollback receipt\n", 1},
	} {
		s := newStage(t)
		s.spec("databricks-uc", "  - {catalog: shop, grants: {finance: BROWSE}}")
		var stderr strings.Builder
		s.system.Stdout, s.system.Stderr = &closingPipe{c.accepted}, &stderr
		s.same("exit", 1, cli.Run(t.Context(), []string{c.command, "--receipt", "receipt"}, s.system))
		s.same("standard error", c.stderr, stderr.String())
		s.same("writes", c.wantWrites, writes(s.Estate))
	}
}

func TestTheDocumentSaysWhyNothingWasApplied(t *testing.T) {
	s := newStage(t)
	s.spec("databricks-uc", "  - {catalog: shop, grants: {finance: BROWSE}}")
	for _, format := range []string{"json", "markdown"} {
		o := s.refuses(1, "", "apply", "-o", format, "--receipt", "acl.yaml/receipt")
		s.contains(outcome{stdout: o.stdout}, "cannot write the receipt")
	}
}

func TestAFailedExportLeavesNoFiles(t *testing.T) {
	s := newStage(t)
	s.write("acl/snowflake", "a file where a folder must go")
	s.must(1, "export", "--out", "acl", "catalog:shop", "snowflake/role:ANALYST")
	s.same("the first file", "", s.content("acl/databricks-uc/catalog.shop.yaml"))
}
