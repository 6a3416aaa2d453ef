package cli_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"aclctl/pkg/backends/sim/cloudstack"
	"aclctl/pkg/backends/sim/databricks/unity"
)

func TestASavedPlanIsAppliedAsPrinted(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		want := d.rehearse(t)
		s := d.stage(t)
		planned := s.refuses(0, "aclctl apply --plan saved.json", "plan", "-o", "json", "--out", "saved.json")
		s.write("acl.yaml", "The spec is not read again.")
		applied := s.must(0, "apply", "--plan", "saved.json", "-o", "json")
		s.same("state", want.state, d.state(s.Estate))
		counts := s.tally(planned)
		counts.Applied.Done = counts.Add + counts.Change + counts.Remove
		s.same("summary", counts, s.tally(applied))
		s.refuses(1, "the saved plan is stale", "apply", "--plan", "saved.json")
	})
}

func TestAStaleSavedPlanSaysHow(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		s := d.stage(t)
		s.must(0, "plan", "--out", "saved.json")
		d.meddle(s.Estate)
		s.refuses(1, "the saved plan is stale: "+d.meddled+"; plan again", "apply", "--plan", "saved.json", "--keep-going")
	})
	for how, c := range map[string]struct {
		drill
		change func(*stage)
	}{
		"it no longer exists":        {unityDrill, func(s *stage) { s.Unity.Drop(unity.Table, "shop.sales.orders") }},
		`the owner is now "finance"`: {unityDrill, func(s *stage) { s.Unity.SetOwner(unity.Table, "shop.sales.customers", "finance") }},
		"it exists now":              {cloudStackDrill, func(s *stage) { s.CloudStack.AddRole(cloudstack.Role{Name: "Interns", Type: cloudstack.User}) }},
	} {
		s := c.stage(t)
		s.must(0, "plan", "--out", "saved.json")
		c.change(s)
		s.refuses(1, "the saved plan is stale: "+how, "apply", "--plan", "saved.json")
	}
}

func TestASavedPlanGivesNoExpiredGrant(t *testing.T) {
	s := newStage(t)
	s.spec("databricks-uc", "  - {table: shop.sales.orders, grants: {finance: {privileges: [MODIFY], expires: 2030-05-10}}}")
	s.must(0, "plan", "--out", "saved.json")
	s.system.Now = func() time.Time { return today.AddDate(0, 0, 1) }
	s.refuses(1, "the saved plan is stale: MODIFY for finance expired on 2030-05-10", "apply", "--plan", "saved.json")
	s.system.Now = func() time.Time { return today }
	s.contains(s.must(0, "apply", "--plan", "saved.json"), "Applied and read back: 1 change.")
}

func TestStoredFilesRefuseAnotherHost(t *testing.T) {
	eachDrill(t, func(t *testing.T, d drill) {
		here, there := d.stage(t), d.stage(t)
		here.must(0, "plan", "--out", "saved.json")
		here.must(0, "apply", "--receipt", "receipt")
		there.system.Dir = here.system.Dir
		for _, args := range [][]string{{"apply", "--plan", "saved.json"}, {"rollback", "receipt", "--apply"}} {
			o := there.must(1, append(args, "-o", "json")...)
			there.contains(o, `"code": "wrong-host"`, "but the credentials point at", "use the credentials that the file was made with")
		}
		there.same("requests to the other host", 0, there.requests())
	})
}

// resealed gives an edited saved plan or receipt the checksum that docs/safety.md describes.
func resealed(t *testing.T, text string) string {
	var head struct {
		Checksum          string
		Services, Objects json.RawMessage
	}
	var covered bytes.Buffer
	err := json.NewDecoder(strings.NewReader(text)).Decode(&head)
	if err := errors.Join(err, json.Compact(&covered, head.Services), json.Compact(&covered, head.Objects)); err != nil {
		t.Fatal(err)
	}
	return strings.Replace(text, head.Checksum, fmt.Sprintf("sha256:%x", sha256.Sum256(covered.Bytes())), 1)
}

func TestStoredFilesRefuseAnotherMetastore(t *testing.T) {
	s := unityDrill.stage(t)
	s.must(0, "plan", "--out", "saved.json")
	s.must(0, "apply", "--receipt", "receipt")
	for name, args := range map[string][]string{"saved.json": {"apply", "--plan"}, "receipt": {"rollback", "--apply"}} {
		s.write(name, resealed(t, strings.ReplaceAll(s.content(name), unity.MetastoreID, "another-metastore")))
		s.contains(s.refuses(1, "wrong service", append(args, name)...), "another-metastore", unity.MetastoreID)
	}
}

func TestADamagedSavedPlanIsRefused(t *testing.T) {
	s := unityDrill.stage(t)
	s.must(0, "plan", "--out", "saved.json")
	saved := s.content("saved.json")
	edit := func(old, new string) string { return strings.ReplaceAll(saved, old, new) }
	const edited = "the file is damaged or was edited"
	for _, c := range []struct{ content, want string }{
		{"", "the file is empty; `plan --out FILE` makes a saved plan"},
		{saved[:len(saved)/2], "the file is cut short"},
		{saved + saved, edited + " (text follows the plan)"},
		{edit("contractors", "finance"), edited},
		{edit(`"reason": "undeclared"`, `"reason": "expired"`), edited},
		{edit(s.DatabricksServer.URL, "http://127.0.0.1"), edited},
		{edit(`"checksum"`, `"comment"`), edited},
		{resealed(t, edit(`"reason": "undeclared"`, `"reason": "becomes-owner"`)), "schema:shop.sales: " + edited},
		{resealed(t, edit(`"op": "remove"`, `"op": "add"`)), "schema:shop.sales: " + edited},
		{resealed(t, edit(`"kind": "schema"`, `"kind": "lake"`)), "lake:shop.sales: its kind is unknown; use the release"},
		{`{"format": 2, "type": "saved plan", "objects": {}, "checksum": 7}`, "this saved plan has format 2, and this aclctl reads format 1"},
		{s.content("acl.yaml"), "this is not a saved plan"},
		{s.must(0, "plan", "-o", "json").stdout, "this is not a saved plan"},
		{"[1]", "this is not a saved plan"},
	} {
		s.write("bad.json", c.content)
		before := s.requests()
		s.contains(s.must(1, "apply", "--plan", "bad.json"), "bad.json: "+c.want)
		s.same("requests", before, s.requests())
	}
	s.refuses(1, "no such file", "apply", "--plan", "absent.json")
	s.refuses(1, "is a directory", "apply", "--plan", ".")
	s.refuses(1, "pass --authoritative to `plan --out`", "apply", "--plan", "saved.json", "--authoritative")
	s.refuses(1, "this is a saved plan, not a receipt; `plan --out FILE` makes a saved plan, for `apply --plan FILE`", "rollback", "saved.json")
}

func TestStoredFilesSurviveWindows(t *testing.T) {
	s := unityDrill.stage(t)
	start := unityDrill.state(s.Estate)
	resave := func(name string) {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s.content(name), "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		s.write(name, text)
	}
	s.must(0, "plan", "--out", "saved.json")
	resave("saved.json")
	s.contains(s.must(0, "apply", "--plan", "saved.json", "--receipt", "receipt"), "Applied and read back")
	resave("receipt")
	s.must(0, "rollback", "receipt", "--apply")
	s.same("state", start, unityDrill.state(s.Estate))
}
