package query_test

import (
	"fmt"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

// handover moves SELECT from one group to another on every table.
func handover(tables int) []*plan.Item {
	service := &plan.Service{Driver: backends.Drivers().Named("databricks-uc")}
	kind := service.Driver.Kind("table")
	old, next := acl.Entry{Subject: "old", Value: "SELECT"}, acl.Entry{Subject: "next", Value: "SELECT"}
	items := make([]*plan.Item, tables)
	for i := range items {
		name := fmt.Sprintf("shop.s%d.t%d", i%4, i)
		items[i] = &plan.Item{
			Part:    acl.Part{Object: acl.Object{Ref: acl.Ref{Backend: kind.Backend, Kind: kind.Name, Name: name}, ID: name}, List: "grants"},
			Service: service, Of: kind, Spec: kind.Lists[0], Live: acl.Snapshot{Direct: acl.State{old}},
			Changes: []plan.Change{{Edit: acl.Edit{Op: acl.Add, Entry: next}}, {Edit: acl.Edit{Op: acl.Remove, Entry: old}}},
		}
	}
	return items
}

// foretell answers that the old group reads the catalog, and nothing else.
func foretell(items []*plan.Item) (notices acl.Findings, asked int) {
	f := query.NewForecast(items, false)
	for questions := f.Settle(100); len(questions) > 0; questions = f.Settle(100) {
		for _, q := range questions {
			seen := acl.Snapshot{}
			if q.Kind == "catalog" {
				seen.Direct = acl.State{{Subject: "next", Value: "USE_CATALOG"}, {Subject: "old", Value: "SELECT"}}
			}
			if q.Principal == "" {
				f.AddList(acl.Part{Object: acl.Object{Ref: q.Ref, ID: q.ID}, List: "grants", WithOwner: q.WithOwner}, seen)
			}
			f.Answered(q)
			asked++
		}
	}
	return f.Notices(), asked
}

func TestOneNoticeStandsForManyObjects(t *testing.T) {
	notices, asked := foretell(handover(400))
	const first = `table:shop.s0.t0: "next" cannot use SELECT without USE_SCHEMA on schema:shop.s0; grant that too, unless its users have it by another way (the same on 99 more)
table:shop.s0.t0: taking SELECT from "old" changes nothing: it keeps that access (inherited from catalog:shop) (the same on 399 more)`
	if len(notices) != 5 || notices[:2].Error() != first {
		t.Errorf("got\n%v", notices)
	}
	if _, few := foretell(handover(4)); asked != few {
		t.Errorf("%d questions for 400 tables, and %d for 4", asked, few)
	}
}

func BenchmarkForecastOf10000ChangedTables(b *testing.B) {
	items := handover(10_000)
	for b.Loop() {
		_, _ = foretell(items)
	}
}
