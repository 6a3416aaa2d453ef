package importer_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/spec"
	"aclctl/pkg/spec/importer"
)

var drivers = backends.Drivers()

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	m.Run()
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// load writes the spec, and fails the test unless it validates.
func load(t failer, dir string, r importer.Result) (text string, declarations []acl.Declaration) {
	t.Helper()
	if len(r.Documents) == 0 {
		return "", nil
	}
	var out strings.Builder
	if err := spec.Write(&out, r.Documents); err != nil {
		t.Fatalf("%v", err)
	}
	set, err := spec.Load(spec.Request{Drivers: drivers, Dir: dir, Paths: []string{"-"}, Stdin: strings.NewReader(out.String())})
	if err == nil {
		conflicts, _ := plan.Validate(set.Declarations, time.Time{})
		err = conflicts.Err()
	}
	if err != nil {
		t.Fatalf("the spec is not valid: %v\n%s", err, &out)
	}
	return out.String(), set.Declarations
}

// digest gives a line for each list that the spec declares, as the loader reads it.
func digest(t *testing.T, r importer.Result) []string {
	t.Helper()
	_, declarations := load(t, t.TempDir(), r)
	var lines []string
	for _, d := range declarations {
		words := slices.DeleteFunc([]string{d.Login.Profile, d.Selector.String(), d.Selector.Type, string(d.Mode)}, func(s string) bool { return s == "" })
		if d.Owner != "" {
			words = append(words, "owner "+d.Owner)
		}
		if d.KeepCaller {
			words = append(words, "keep_caller")
		}
		var entries []string
		for i, g := range d.Grants {
			switch {
			case g.Value == acl.Member:
				entries = append(entries, g.Subject)
			case i > 0 && d.Grants[i-1].Subject == g.Subject:
				entries[len(entries)-1] += "," + g.Value
			default:
				entries = append(entries, strings.TrimSpace(g.Subject+"="+g.Value+" "+g.Note))
			}
		}
		lines = append(lines, fmt.Sprintf("%s [%s]", strings.Join(words, " "), strings.Join(entries, "; ")))
	}
	return lines
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s (-want +got)\n%s", what, cmp.Diff(want, got))
	}
}

// noticed fails the test unless each notice has the text at its place.
func noticed(t *testing.T, r importer.Result, texts []string) {
	t.Helper()
	if !slices.EqualFunc(r.Notices, texts, func(f acl.Finding, text string) bool { return strings.Contains(f.String(), text) }) {
		t.Errorf("the notices are\n%v\nwant\n%s", r.Notices, strings.Join(texts, "\n"))
	}
}

// asSaved gives a text as Windows and its shells save it.
func asSaved(text string) map[string][]byte {
	crlf := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(crlf)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	return map[string][]byte{"BOM and CRLF": []byte(crlf), "UTF-16LE": little, "UTF-16BE": big}
}
