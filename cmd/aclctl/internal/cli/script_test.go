package cli_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"aclctl/cmd/aclctl/internal/cli"
	"aclctl/pkg/backends/sim/estate"
)

var update = flag.Bool("update", false, "rewrite the expected output in the transcripts")

// TestTranscripts runs each script on a fresh demo estate, with these commands:
//
//	aclctl ARGS [> FILE]   expects exit 0, or exit 1 after "!"
//	exits N ARGS           expects exit N of aclctl ARGS
//	today YYYY-MM-DD       sets the clock
//	setenv NAME [VALUE]    sets or clears a variable for aclctl
//	writes N               expects N write requests since the last "writes"
//	sql STATEMENT          changes Snowflake from outside
//
// In the output, but not in a FILE, each service's address is a fixed name.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "../../../../testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			s := &script{Estate: estate.Demo()}
			s.system = newSystem(env.WorkDir, s.Env())
			env.Defer(s.Close)
			env.Values["script"] = s
			for _, who := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+who+"_NAME", "test")
				env.Setenv("GIT_"+who+"_EMAIL", "test@example.com")
				env.Setenv("GIT_"+who+"_DATE", today.Format(time.RFC3339))
			}
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"aclctl": func(ts *testscript.TestScript, neg bool, args []string) {
				scriptOf(ts).aclctl(ts, map[bool]int{true: 1}[neg], args)
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				scriptOf(ts).aclctl(ts, number(ts, args[0]), args[1:])
			},
			"today": func(ts *testscript.TestScript, _ bool, args []string) {
				day, err := time.Parse(time.DateOnly, args[0])
				ts.Check(err)
				scriptOf(ts).system.Now = func() time.Time { return day }
			},
			"setenv": func(ts *testscript.TestScript, _ bool, args []string) {
				scriptOf(ts).system.Env[args[0]] = strings.Join(args[1:], " ")
			},
			"writes": func(ts *testscript.TestScript, _ bool, args []string) {
				s := scriptOf(ts)
				if got := writes(s.Estate) - s.counted; got != number(ts, args[0]) {
					ts.Fatalf("%d write requests", got)
				}
				s.counted = writes(s.Estate)
			},
			"sql": func(ts *testscript.TestScript, _ bool, args []string) {
				scriptOf(ts).Snowflake.MustExec(strings.Join(args, " "))
			},
		},
	})
}

type script struct {
	*estate.Estate
	system  cli.System
	counted int
}

func scriptOf(ts *testscript.TestScript) *script { return ts.Value("script").(*script) }

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func (s *script) aclctl(ts *testscript.TestScript, code int, args []string) {
	file := ""
	if i := slices.Index(args, ">"); i >= 0 {
		args, file = args[:i], args[i+1]
	}
	s.system.Dir = ts.MkAbs(".")
	o := runIn(context.Background(), s.system, args...)
	fixed := strings.NewReplacer(
		s.DatabricksServer.URL, "https://databricks.example.com",
		s.CloudStackServer.URL, "https://cloudstack.example.com",
		s.SnowflakeServer.URL, "https://snowflake.example.com")
	fmt.Fprint(ts.Stdout(), fixed.Replace(o.stdout))
	fmt.Fprint(ts.Stderr(), fixed.Replace(o.stderr))
	if o.code != code {
		ts.Fatalf("exit %d, want %d", o.code, code)
	}
	if file != "" {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(o.stdout), 0o644))
	}
}
