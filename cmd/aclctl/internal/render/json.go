package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

const jsonFormat = 1

type jsonPlan struct {
	Format     int           `json:"format"`
	Services   []jsonService `json:"services"`
	Changes    []jsonChange  `json:"changes"`
	Undeclared []jsonEntry   `json:"undeclared"`
	Effects    []jsonEffect  `json:"effects"`
	Notices    acl.Findings  `json:"notices"`
	Errors     acl.Findings  `json:"errors"`
	Summary    jsonSummary   `json:"summary"`
}

type jsonService struct {
	Backend string `json:"backend"`
	Profile string `json:"profile,omitempty"`
	Host    string `json:"host"`
}

type jsonObject struct {
	Backend string   `json:"backend"`
	Host    string   `json:"host"`
	Object  string   `json:"object"`
	ID      string   `json:"id,omitempty"`
	List    string   `json:"list"`
	Mode    acl.Mode `json:"mode,omitempty"`
}

type jsonEntry struct {
	jsonObject
	Subject     string `json:"subject,omitempty"`
	Value       string `json:"value,omitempty"`
	Description string `json:"description,omitempty"`
}

type jsonChange struct {
	jsonEntry
	Action  acl.Op       `json:"action"`
	From    string       `json:"from,omitempty"`
	Revoke  bool         `json:"revoke"`
	Reason  plan.Reason  `json:"reason"`
	Origin  plan.Origin  `json:"origin,omitempty"`
	Source  string       `json:"source,omitempty"`
	Held    string       `json:"held,omitempty"`
	Outcome plan.Outcome `json:"outcome,omitempty"`
}

type jsonEffect struct {
	jsonObject
	Widens  bool        `json:"widens"`
	Narrows bool        `json:"narrows"`
	Calls   []jsonShift `json:"calls"`
}

type jsonShift struct {
	Call string `json:"call"`
	From string `json:"from"`
	To   string `json:"to"`
}

type jsonSummary struct {
	plan.Summary
	Refused bool    `json:"refused"`
	Applied *Result `json:"applied,omitempty"`
}

// PlanJSON writes a plan for programs, with the result if it was applied.
func PlanJSON(w io.Writer, p *plan.Plan, result *Result) error {
	summary := p.Summary()
	doc := jsonPlan{
		Format: jsonFormat, Services: []jsonService{}, Effects: []jsonEffect{},
		Changes: make([]jsonChange, 0, summary.Changes()), Undeclared: make([]jsonEntry, 0, summary.Undeclared),
		Notices: append(acl.Findings{}, p.Notices...),
		Errors:  append(acl.Findings{}, slices.Concat(p.Errors, p.Refusals)...),
		Summary: jsonSummary{summary, len(p.Refusals) > 0, result},
	}
	if result != nil {
		doc.Errors = append(doc.Errors, result.Failures...)
	}
	doc.Summary.Errors = len(doc.Errors)
	for _, s := range p.Services {
		doc.Services = append(doc.Services, jsonService{s.Driver.Name, s.Login.Profile, s.Host})
	}
	doc.Services = slices.Compact(doc.Services)
	for _, it := range p.Items {
		doc.add(it)
	}
	return writeJSON(w, doc)
}

func (doc *jsonPlan) add(it *plan.Item) {
	object := jsonObject{Backend: it.Backend, Host: it.Service.Host, Object: it.String(), List: it.List, Mode: it.Mode}
	if it.ID != it.Name && !it.Missing {
		object.ID = it.ID
	}
	entry := func(e acl.Entry) jsonEntry { return jsonEntry{object, e.Subject, e.Value, e.Note} }
	for _, c := range it.Shown() {
		doc.Changes = append(doc.Changes, jsonChange{entry(c.Entry), c.Op, c.From, it.Revokes(c), c.Reason, c.Origin, c.Pos.String(), c.Held, c.Outcome})
	}
	for _, e := range it.ShownUndeclared() {
		doc.Undeclared = append(doc.Undeclared, entry(e))
	}
	if it.Order != nil {
		effect := jsonEffect{object, it.Order.Widens, it.Order.Narrows, []jsonShift{}}
		for _, s := range it.Order.Shifts {
			effect.Calls = append(effect.Calls, jsonShift(s))
		}
		doc.Effects = append(doc.Effects, effect)
	}
}

// writeJSON also escapes the control codes that JSON allows and terminals obey.
func writeJSON(w io.Writer, doc any) error {
	var plain, safe strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(doc); err != nil {
		return err
	}
	text, from := plain.String(), 0
	for i, r := range text {
		if r < 0x7f || !unsafe(r) {
			continue
		}
		safe.WriteString(text[from:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
		from = i + utf8.RuneLen(r)
	}
	_, err := io.WriteString(w, safe.String()+text[from:])
	return err
}
