package unity_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	uc "aclctl/pkg/backends/sim/databricks/unity"
)

func (m *metastore) readMany(ctx context.Context, who, warehouse string, parts []acl.Part) (map[int]acl.Snapshot, error) {
	return m.open(who, acl.Config{SQLWarehouse: warehouse}).Backend.(acl.BulkReader).ReadMany(ctx, parts)
}

// drawEstate fills the metastore with few names, so that they collide, and
// gives a part for each object, and for some that were dropped.
func drawEstate(t *rapid.T, m *metastore) []acl.Part {
	word := rapid.SampledFrom([]string{"a", "a_b", "axb", "o'k%#é"})
	principal := rapid.SampledFrom([]string{ann, gus, "contractors", "outer", "Data Stewards", "account users"})
	privileges := map[uc.Kind][]string{
		uc.Catalog:  {"USE_CATALOG", "USE_SCHEMA", "SELECT", "EXECUTE"},
		uc.Schema:   {"USE_SCHEMA", "SELECT", "READ_VOLUME"},
		uc.Table:    {"SELECT", "NEWER_THAN_ACLCTL"},
		uc.Volume:   {"READ_VOLUME"},
		uc.Function: {"EXECUTE"},
		uc.Model:    {"EXECUTE"},
	}
	var parts []acl.Part
	made := map[string]bool{}
	add := func(kind uc.Kind, name string) {
		if made[name] {
			return
		}
		made[name] = true
		m.Add(uc.Object{Kind: kind, Name: name, Owner: principal.Draw(t, "owner"), Unbound: kind == uc.Catalog && name == "axb"})
		privilege := rapid.SampledFrom(append(privileges[kind], "MANAGE", "ALL_PRIVILEGES", "READ_METADATA"))
		for range rapid.IntRange(0, 4).Draw(t, "grants") {
			m.Grant(kind, name, principal.Draw(t, "grantee"), privilege.Draw(t, "privilege"))
		}
		switch rapid.IntRange(0, 9).Draw(t, "oddity") {
		case 5:
			m.GrantNameless(kind, name, "MANAGE")
		case 6:
			if strings.Count(name, ".") == 2 {
				m.Drop(kind, name)
			}
		}
		part := partOf(string(kind) + ":" + name)
		part.WithOwner = rapid.Bool().Draw(t, "with owner")
		parts = append(parts, part)
	}
	for range rapid.IntRange(3, 12).Draw(t, "objects") {
		catalog := word.Draw(t, "catalog")
		schema := catalog + "." + word.Draw(t, "schema")
		add(uc.Catalog, catalog)
		add(uc.Schema, schema)
		add(rapid.SampledFrom([]uc.Kind{uc.Table, uc.Volume, uc.Function, uc.Model}).Draw(t, "kind"), schema+"."+word.Draw(t, "name"))
	}
	return parts
}

func TestBulkReadGivesWhatRESTGives(t *testing.T) {
	inBulk := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := newMetastore(t)
		m.host.AddGroup("outer", "contractors")
		m.host.AddGroup("Data Stewards")
		parts := drawEstate(t, m)
		if rapid.Bool().Draw(t, "reader of the metastore") {
			m.Grant(uc.Metastore, uc.MetastoreID, gus, "READ_METADATA")
		}
		m.SetQuirks(uc.Quirks{
			PageSize: rapid.IntRange(0, 3).Draw(t, "page"), EmptyPages: rapid.Bool().Draw(t, "empty pages"),
			ChunkRows: rapid.IntRange(0, 3).Draw(t, "chunk"), TruncateRows: rapid.SampledFrom([]int{0, 3}).Draw(t, "rows"),
			InlineBytes:   rapid.SampledFrom([]int{0, 200}).Draw(t, "bytes"),
			RefuseUnbound: rapid.Bool().Draw(t, "refuse unbound"), ModelsAsFunctions: rapid.Bool().Draw(t, "models as functions"),
		})
		for _, part := range parts {
			if part.Kind == "model" {
				part.Kind = "function"
				parts = append(parts, part)
			}
		}
		for _, who := range []string{admin, gus} {
			got, err := m.readMany(t.Context(), who, uc.Warehouse, parts)
			must(t, err)
			inBulk[who] += len(got)
			rest := m.as(who)
			for i, part := range parts {
				if seen, ok := got[i]; ok {
					want, err := rest.Read(t.Context(), part)
					if err != nil || !reflect.DeepEqual(seen, want) {
						t.Fatalf("%s reads %s\nin bulk:   %+v\nover REST: %+v, %v", who, part.Ref, seen, want, err)
					}
				}
			}
		}
	})
	if inBulk[gus] == 0 || inBulk[gus] >= inBulk[admin] {
		t.Errorf("parts read in bulk: %v, want some for a partial view and more for an admin", inBulk)
	}
}

func TestBulkReadTakesFewRequests(t *testing.T) {
	m := newMetastore(t)
	var parts []acl.Part
	for i := range 2000 {
		name := fmt.Sprintf("big.s%d.t%d", i%250, i)
		m.Add(uc.Object{Kind: uc.Table, Name: name})
		m.Grant(uc.Table, name, ann, "SELECT")
		parts = append(parts, partOf("table:"+name))
	}
	got, err := m.readMany(t.Context(), admin, uc.Warehouse, parts)
	must(t, err)
	for i := range parts {
		equal(t, entries(got[i].Direct)+" of "+got[i].Owner, ann+" SELECT of "+admin)
	}
	if n := m.Counts().Reads; n > 10 {
		t.Errorf("%d requests", n)
	}
}

func TestBulkReadWaitsForAColdWarehouse(t *testing.T) {
	m := newMetastore(t)
	m.SetQuirks(uc.Quirks{PendingReplies: 2})
	got, err := m.readMany(t.Context(), admin, uc.Warehouse, []acl.Part{partOf("table:shop.sales.customers")})
	must(t, err)
	equal(t, entries(got[0].Direct), "contractors SELECT")
}

func TestFailedStatementIsNeverAnEmptyState(t *testing.T) {
	m := newMetastore(t)
	m.SetQuirks(uc.Quirks{FailStatements: true})
	for warehouse, want := range map[string]string{uc.Warehouse: "FAILED", "typo": "was not found"} {
		_, err := m.readMany(t.Context(), admin, warehouse, []acl.Part{partOf("table:" + orders)})
		says(t, err, want, "CAN_USE")
		equal(t, errors.Is(err, acl.ErrNotFound), false)
	}
}

func TestInterruptCancelsTheStatement(t *testing.T) {
	for _, at := range []string{"POST /api/2.0/sql/statements ", "GET /api/2.0/sql/statements/"} {
		m := newMetastore(t)
		m.SetQuirks(uc.Quirks{PendingReplies: 100})
		ctx, interrupt := context.WithCancel(t.Context())
		m.SetHooks(sim.Hooks{After: func(c sim.Call) {
			if strings.HasPrefix(c.Key, at) {
				interrupt()
			}
		}})
		_, err := m.readMany(ctx, admin, uc.Warehouse, []acl.Part{partOf("catalog:shop")})
		interrupt()
		equal(t, errors.Is(err, context.Canceled), true)
		equal(t, m.Running(), 0)
	}
}
