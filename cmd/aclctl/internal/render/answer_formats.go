package render

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/query"
)

type jsonAnswer struct {
	Format     int             `json:"format"`
	Services   []jsonService   `json:"services"`
	Principals []jsonPrincipal `json:"principals,omitzero"`
	Access     []jsonAccess    `json:"access"`
	Unseen     []jsonUnseen    `json:"unseen"`
	Errors     acl.Findings    `json:"errors"`
}

type jsonPlace struct {
	Backend string `json:"backend"`
	Host    string `json:"host"`
}

type jsonPrincipal struct {
	jsonPlace
	Name   string   `json:"name"`
	Label  string   `json:"label,omitempty"`
	Groups []string `json:"groups"`
}

type jsonAccess struct {
	jsonPlace
	Object    string          `json:"object"`
	Principal string          `json:"principal"`
	Label     string          `json:"label,omitempty"`
	Privilege string          `json:"privilege"`
	Route     acl.Route       `json:"route"`
	From      string          `json:"from,omitempty"`
	Rule      int             `json:"rule,omitempty"`
	Through   []string        `json:"through"`
	Path      string          `json:"path"`
	Usable    query.Usability `json:"usable"`
	Lacks     []string        `json:"lacks"`
	Spec      query.Standing  `json:"spec,omitempty"`
	Source    string          `json:"source,omitempty"`
	Expires   string          `json:"expires,omitempty"`
	Reason    string          `json:"reason,omitempty"`
}

type jsonUnseen struct {
	jsonPlace
	What string `json:"what"`
}

// AnswerJSON writes an answer for programs.
func AnswerJSON(w io.Writer, a *query.Answer, v View) error {
	doc := jsonAnswer{Format: jsonFormat, Services: []jsonService{}, Access: []jsonAccess{}, Unseen: []jsonUnseen{}, Errors: append(acl.Findings{}, a.Errors...)}
	if v == AccessView {
		doc.Principals = []jsonPrincipal{}
	}
	for _, s := range a.Sections {
		place := jsonPlace{s.Service.Driver.Name, s.Service.Host}
		doc.Services = append(doc.Services, jsonService{Backend: place.Backend, Profile: s.Service.Login.Profile, Host: place.Host})
		for _, p := range s.Principals {
			doc.Principals = append(doc.Principals, jsonPrincipal{place, p.Name, p.Label, append([]string{}, p.Groups...)})
		}
		for _, r := range s.Rows {
			if v == WhoCanView {
				r.Spec = query.Declaration{}
			}
			doc.Access = append(doc.Access, jsonAccess{
				place, r.Object, r.Principal, r.Label, r.Privilege, r.Route, r.From, r.Rule, append([]string{}, r.Through...), r.Path(),
				r.Usable, append([]string{}, r.Lacks...), r.Spec.Standing, r.Spec.Pos.String(), r.Spec.Expires, r.Spec.Reason,
			})
		}
		for _, text := range notSeen(s) {
			doc.Unseen = append(doc.Unseen, jsonUnseen{place, text})
		}
	}
	return writeJSON(w, doc)
}

// AnswerCSV writes an answer's rows for a spreadsheet. Unseen has the rest.
func AnswerCSV(w io.Writer, a *query.Answer, v View) error {
	records := [][]string{{"backend", "host", "object", "principal", "label", "privilege", "route", "path", "usable", "lacks"}}
	if v == AccessView {
		records[0] = append(records[0], "spec", "source", "expires", "reason")
	}
	for _, s := range a.Sections {
		for _, r := range s.Rows {
			record := []string{
				s.Service.Driver.Name, s.Service.Host, r.Object, r.Principal, r.Label, r.Privilege, string(r.Route), r.Path(),
				string(r.Usable), strings.Join(r.Lacks, " and "), string(r.Spec.Standing), r.Spec.Pos.String(), r.Spec.Expires, r.Spec.Reason,
			}[:len(records[0])]
			for i, text := range record {
				record[i] = formulaStart.ReplaceAllString(Safe(text), "$1'$2")
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// formulaStart finds what a spreadsheet would evaluate: at the start of a cell,
// or after a semicolon, where many locales cut cells. Safe has already spelt
// out tabs and line breaks.
var formulaStart = regexp.MustCompile(`(^|;)([\p{Zs}"]*[=+\-@＝＋－＠])`)

// AnswerMarkdown writes an answer as tables, in full.
func AnswerMarkdown(w io.Writer, a *query.Answer, v View) error {
	t := &page{}
	t.line("### " + v.summary(a))
	list := func(title string, texts []string) {
		if len(texts) > 0 {
			t.line("\n**" + title + "**\n")
		}
		for _, text := range texts {
			t.line("- " + codeSpan(text))
		}
	}
	list("Errors", findingLines(a.Errors))
	for _, s := range a.Sections {
		t.line("\n#### " + codeSpan(serviceLine(s.Service)))
		sheets := v.sheets(s)
		if len(sheets) == 0 {
			t.line("\n" + v.nothing())
		}
		for _, one := range sheets {
			t.line(strings.TrimRight("\n**"+codeSpan(one.title)+"** "+codeSpan(one.remark), " "))
			t.markdownTable(v, one.rows)
		}
		list("Not seen", notSeen(s))
	}
	return t.flush(w)
}

func (t *page) markdownTable(v View, rows []query.Row) {
	t.line("\n| " + strings.Join(v.headings(), " | ") + " |")
	t.line("|" + strings.Repeat(" --- |", len(v.headings())))
	for _, r := range rows {
		cells := v.cells(r)
		for i, text := range cells {
			// A table is cut at its pipes before code spans are read, and a
			// backslash of the text's own must not cancel the escape.
			cells[i] = strings.ReplaceAll(codeSpan(strings.ReplaceAll(text, `\|`, `\ |`)), "|", `\|`)
		}
		t.line("| " + strings.Join(cells, " | ") + " |")
	}
}

// codeSpan keeps text from being markup, a link or a mention.
func codeSpan(text string) string {
	if text = Safe(text); text == "" {
		return ""
	}
	mark := "`"
	for strings.Contains(text, mark) {
		mark += "`"
	}
	if len(mark) > 1 {
		text = " " + text + " "
	}
	return mark + text + mark
}
