package render_test

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

const hostileName = `</script><img src=x onerror="document.title='run'">`

var reviewDay = time.Date(2030, 5, 10, 0, 0, 0, 0, time.UTC)

// reviewOf has ten grants on each table, to 500 groups of four users. The
// first grant expires soon, and the last is to a group with a hostile name.
func reviewOf(tables int) *query.Review {
	driver := backends.Drivers().Named("databricks-uc")
	service := &plan.Service{Driver: driver, Session: acl.Session{Host: "https://databricks.example.com"}}
	w := query.NewWorld(service)
	var objects []acl.Object
	add := func(kind, name string, grants acl.State) acl.Part {
		part := acl.Part{Object: acl.Object{Ref: acl.Ref{Backend: driver.Name, Kind: kind, Name: name}, ID: name}, List: "grants"}
		w.AddList(part, acl.Snapshot{Direct: grants})
		objects = append(objects, part.Object)
		return part
	}
	add("catalog", "shop", acl.State{{Subject: "all", Value: "USE_CATALOG"}, {Subject: "all", Value: "USE_SCHEMA"}, {Subject: "auditors", Value: "SELECT"}})
	for g := range 500 {
		group := fmt.Sprint("team-", g)
		w.AddGroups(group, acl.Sighting{Principals: []string{"all"}})
		for u := range 4 {
			w.AddGroups(fmt.Sprintf("user-%d-%d@example.com", g, u), acl.Sighting{Principals: []string{group}})
		}
	}
	for i := range tables {
		var grants acl.State
		for g := range 10 {
			grants = append(grants, acl.Entry{Subject: fmt.Sprint("team-", (i*10+g)%500), Value: "SELECT"})
		}
		if i == tables-1 {
			grants[9].Subject = hostileName
		}
		if i < 100 {
			add("schema", fmt.Sprint("shop.s", i), nil)
		}
		if part := add("table", fmt.Sprintf("shop.s%d.t%d", i%100, i), grants); i == 0 {
			kind, expiring := driver.Kind("table"), acl.Grant{Entry: grants[0], Pos: acl.Pos{File: "acl.yaml", Line: 7}, Expires: "2030-05-20"}
			w.Declare(&plan.Item{Part: part, Of: kind, Spec: kind.Lists[0], Matches: []plan.Match{{Declaration: &acl.Declaration{}, Entries: []acl.Grant{expiring}}}}, reviewDay)
		}
	}
	return &query.Review{Estates: []query.Estate{w.Review(objects)}, Plan: &plan.Plan{}}
}

func BenchmarkReportOf100000Grants(b *testing.B) {
	for b.Loop() {
		if err := render.ReportHTML(io.Discard, reviewOf(10_000), reviewDay); err != nil {
			b.Fatal(err)
		}
	}
}

// browse gives the document once the page's script has run.
func browse(t *testing.T, browser, page, fragment string) string {
	t.Helper()
	dir := t.TempDir()
	file := filepath.Join(dir, "review.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	args = append(args, "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+filepath.ToSlash(file)+fragment)
	cmd := exec.CommandContext(t.Context(), browser, args...)
	cmd.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	shown, _, _ := strings.Cut(string(out), `<script id="data"`)
	return shown
}

// visit stands in for a reader, and leaves what each step showed in the header.
const visit = `<script>
const log = document.querySelector('header');
function step(name, hash, query) {
  location.hash = hash;
  window.onhashchange();
  search.value = query;
  search.oninput();
  const view = document.getElementById('view');
  const rows = [...view.querySelectorAll('tbody tr')].map(row => [...row.cells].map(cell => cell.textContent).join('|'));
  log.append('\n' + name + ': ' + rows.length + ' rows, ' + view.querySelectorAll('img').length + ' images: ' + rows[0] + '\n');
}
step('user', 'principals', 'user-0-1@');
step('object', 'objects', 'shop.s99.t9999');
step('hostile', 'principals', 'onerror');
step('expiring', 'expiring', '');
step('undeclared', 'undeclared', 'team-7 s0.t100 ');
step('all', 'undeclared', '');
</script>`

func TestReportInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the report's page is not tested, because there is no chromium on PATH")
	}
	var page bytes.Buffer
	if err := render.ReportHTML(&page, reviewOf(10_000), reviewDay); err != nil {
		t.Fatal(err)
	}
	expect := func(shown string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(html.UnescapeString(shown), text) {
				t.Errorf("the page lacks %q:\n%.3000s", text, shown[strings.Index(shown, "<body"):])
			}
		}
	}
	if outside := regexp.MustCompile(`(?i)\b(src|href)="(?:[^#d]|d[^a])[^"]*"|url\(|@import`).FindString(page.String()); outside != "" {
		t.Errorf("the page refers to %s", outside)
	}

	// Its own policy must let its script run.
	shown := browse(t, browser, page.String(), "#objects")
	expect(shown, "grants: 100,003", "<b>100,002</b> Undeclared", "<b>1</b> Expiring", "<b>1</b> Unusable", "10,101 objects", "<h2>catalog:shop</h2>")
	if n := strings.Count(shown, "</"); n > 5000 {
		t.Errorf("the document has %d elements", n)
	}

	open := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(page.String(), "")
	expect(browse(t, browser, open+visit, ""),
		"user: 200 rows, 0 images: catalog:shop|USE_CATALOG|through team-0 > all|undeclared|",
		"object: 47 rows, 0 images: "+hostileName+"|SELECT|direct|undeclared|unusable: lacks USE_CATALOG",
		"hostile: 1 rows, 0 images: table:shop.s99.t9999|SELECT",
		"expiring: 1 rows, 0 images: databricks-uc|table:shop.s0.t0|team-0|SELECT|direct|acl.yaml:7 (until 2030-05-20)|",
		"undeclared: 2 rows, 0 images: databricks-uc|table:shop.s0.t100|team-7|",
		"all: 200 rows", "<title>Access review")
}
