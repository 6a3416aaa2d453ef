package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

// expiringDays is how far ahead the report warns.
const expiringDays = 30

var (
	//go:embed report/page.html
	reportPage string
	//go:embed report/page.css
	reportStyle string
	//go:embed report/page.js
	reportScript string
)

// The bits of a reportRow's flags. page.js has the same.
const (
	flagUndeclared = 1 << iota
	flagExpiring
	flagUnusable
	// flagElsewhere marks what is held on another object, and flagRepeats says
	// that the report has that object too.
	flagElsewhere
	flagRepeats
)

// A reportRow is a principal's index; the indexes of the texts of privilege,
// path, spec and note; flags; and the place of a rule.
type reportRow [7]int

// reportData is what the page's script gets. It holds each text once, and once
// the block of rows that the objects in a container inherit.
type reportData struct {
	Texts    []string `json:"texts"`
	Services []string `json:"services"`
	// Principals are service, name, label, then the indexes of direct groups.
	Principals [][]int `json:"principals"`
	// Objects are service, name, and the blocks of own and inherited rows.
	Objects [][4]int      `json:"objects"`
	Blocks  [][]reportRow `json:"blocks"`
	// Drift is service, object, sign, subject, change and place in the spec.
	Drift [][6]int `json:"drift"`

	texts, blocks map[string]int
	counts        reportCounts
}

type reportCounts struct{ Objects, Principals, Grants, Drift, Undeclared, Expiring, Unusable int }

// ReportHTML writes one page that needs nothing from outside, and may fetch nothing.
func ReportHTML(w io.Writer, r *query.Review, now time.Time) error {
	d := &reportData{Services: []string{}, Principals: [][]int{}, Objects: [][4]int{}, Drift: [][6]int{}, texts: map[string]int{}, blocks: map[string]int{}}
	d.text("")
	d.block(nil)
	var services, unseen []string
	perDriver := map[*acl.Driver]int{}
	for _, e := range r.Estates {
		perDriver[e.Service.Driver]++
	}
	for i, e := range r.Estates {
		name := e.Service.Driver.Name
		if perDriver[e.Service.Driver] > 1 {
			name = serviceLine(e.Service)
		}
		services, d.Services = append(services, serviceLine(e.Service)), append(d.Services, name)
		d.addEstate(i, e, now.UTC().AddDate(0, 0, expiringDays).Format(time.DateOnly))
		d.addDrift(i, e.Service, r.Plan)
		for _, text := range notSeen(e.Section) {
			unseen = append(unseen, name+": "+Safe(text))
		}
	}
	d.counts.Objects, d.counts.Principals, d.counts.Drift = len(d.Objects), len(d.Principals), r.Plan.Summary().Changes()
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(source))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	page, err := template.New("report").Funcs(template.FuncMap{"number": grouped}).Parse(reportPage)
	if err != nil {
		return err
	}
	// A browser hashes the text after it has made all line ends LF.
	style, script := strings.ReplaceAll(reportStyle, "\r", ""), strings.ReplaceAll(reportScript, "\r", "")
	return page.Execute(w, struct {
		reportCounts
		Policy, Date             string
		Days                     int
		Services, Errors, Unseen []string
		Style                    template.CSS
		Script                   template.JS
		Data                     *reportData
	}{
		d.counts, fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", hash(style), hash(script)),
		now.UTC().Format("2006-01-02 15:04 UTC"), expiringDays, services, findingLines(r.Plan.Errors), unseen,
		template.CSS(style), template.JS(script), d,
	})
}

// grouped puts commas between the thousands.
func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func (d *reportData) text(s string) int {
	i, ok := d.texts[s]
	if !ok {
		i = len(d.Texts)
		d.texts[s], d.Texts = i, append(d.Texts, Safe(s))
	}
	return i
}

func (d *reportData) block(rows []reportRow) int {
	key := fmt.Sprint(rows)
	i, ok := d.blocks[key]
	if !ok {
		i = len(d.Blocks)
		d.blocks[key], d.Blocks = i, append(d.Blocks, append([]reportRow{}, rows...))
	}
	return i
}

func (d *reportData) addEstate(service int, e query.Estate, soon string) {
	index := make(map[string]int, len(e.Everyone))
	for i, p := range e.Everyone {
		index[p.Name] = len(d.Principals) + i
	}
	for _, p := range e.Everyone {
		entry := []int{service, d.text(p.Name), d.text(p.Label)}
		for _, group := range p.Groups {
			entry = append(entry, index[group])
		}
		d.Principals = append(d.Principals, entry)
	}
	rest := e.Rows
	for _, object := range e.Objects {
		var own, inherited []reportRow
		for ; len(rest) > 0 && rest[0].Object == object; rest = rest[1:] {
			r := rest[0]
			row := reportRow{index[r.Principal], d.text(r.Privilege), d.text(r.Path()), d.text(r.Spec.String()), d.text(reportNote(r)), d.count(r, soon), r.Rule}
			if row[5]&flagElsewhere != 0 {
				inherited = append(inherited, row)
			} else {
				own = append(own, row)
			}
		}
		d.Objects = append(d.Objects, [4]int{service, d.text(object), d.block(own), d.block(inherited)})
	}
}

func reportNote(r query.Row) string {
	if r.Spec.Reason == "" || r.Caveat() == "" {
		return r.Caveat() + r.Spec.Reason
	}
	return r.Caveat() + "; " + r.Spec.Reason
}

// count adds a row to the summary, where a grant counts on the object that it
// is made on, and gives its flags.
func (d *reportData) count(r query.Row, soon string) (flags int) {
	switch {
	case r.Repeats:
		return flagElsewhere | flagRepeats
	case r.From != "" && r.Rule == 0:
		return flagElsewhere
	case r.Route != acl.ByGrant && r.Route != acl.ByRule:
		return 0
	}
	d.counts.Grants++
	if r.Spec.Standing == query.Undeclared {
		d.counts.Undeclared, flags = d.counts.Undeclared+1, flags|flagUndeclared
	}
	if r.Spec.Expires != "" && r.Spec.Expires <= soon {
		d.counts.Expiring, flags = d.counts.Expiring+1, flags|flagExpiring
	}
	if len(r.Lacks) > 0 && r.Usable == query.Unusable {
		d.counts.Unusable, flags = d.counts.Unusable+1, flags|flagUnusable
	}
	return flags
}

func (d *reportData) addDrift(service int, on *plan.Service, p *plan.Plan) {
	for _, it := range p.Changed() {
		if it.Service.Driver != on.Driver || it.Service.Service != on.Service {
			continue
		}
		for _, c := range it.Shown() {
			l := describe(it, c)
			d.Drift = append(d.Drift, [6]int{service, d.text(it.Label()), d.text(l.sign), d.text(l.subject), d.text(labelled(l.values, l.note)), d.text(c.String())})
		}
	}
}
