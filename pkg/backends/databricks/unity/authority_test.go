package unity_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	uc "aclctl/pkg/backends/sim/databricks/unity"
)

type standing struct {
	kind       uc.Kind
	name, held string
}

// give grants privileges to the contractors, of whom Gus is one.
func (m *metastore) give(standings []standing) {
	for _, s := range standings {
		if s.held == acl.Owner {
			m.SetOwner(s.kind, s.name, "contractors")
		} else {
			m.Grant(s.kind, s.name, "contractors", strings.Fields(s.held)...)
		}
	}
}

func TestReadIsCompleteOrRefused(t *testing.T) {
	uses := standing{uc.Catalog, "shop", "USE_CATALOG USE_SCHEMA"}
	for name, k := range map[string]struct {
		standings    []standing
		reads, lists bool
	}{
		"nothing":                      {nil, false, false},
		"ALL_PRIVILEGES":               {[]standing{{uc.Catalog, "shop", "ALL_PRIVILEGES"}}, false, false},
		"MANAGE without USE_SCHEMA":    {[]standing{{uc.Catalog, "shop", "MANAGE USE_CATALOG"}}, false, false},
		"MANAGE without USE_CATALOG":   {[]standing{{uc.Schema, "shop.sales", "MANAGE ALL_PRIVILEGES"}}, false, false},
		"MANAGE on the table":          {[]standing{uses, {uc.Table, orders, "MANAGE"}}, true, false},
		"owner of the table":           {[]standing{uses, {uc.Table, orders, acl.Owner}}, true, false},
		"MANAGE on the schema":         {[]standing{uses, {uc.Schema, "shop.sales", "MANAGE"}}, true, true},
		"MANAGE on the catalog":        {[]standing{{uc.Catalog, "shop", "MANAGE ALL_PRIVILEGES"}}, true, true},
		"owner of the schema":          {[]standing{uses, {uc.Schema, "shop.sales", acl.Owner}}, true, true},
		"owner of the catalog":         {[]standing{{uc.Catalog, "shop", acl.Owner}}, true, true},
		"READ_METADATA on the catalog": {[]standing{{uc.Catalog, "shop", "READ_METADATA"}}, true, true},
		"READ_METADATA on everything":  {[]standing{{uc.Metastore, uc.MetastoreID, "READ_METADATA"}}, true, true},
	} {
		for _, refuse := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", 403 for partial lists: ", refuse), func(t *testing.T) {
				m := newMetastore(t)
				m.SetQuirks(uc.Quirks{RefusePartial: refuse})
				m.Grant(uc.Table, orders, ann, "SELECT")
				m.give(k.standings)
				c := m.as(gus)

				if seen, err := c.tryRead("table:" + orders); k.reads {
					must(t, err)
					equal(t, entries(seen.Direct), entries(m.as(admin).read("table:"+orders).Direct))
				} else {
					equal(t, errors.Is(err, acl.ErrDenied), true)
					says(t, err, "grant READ_METADATA on table "+orders, "MANAGE there, with USE_CATALOG and USE_SCHEMA")
				}

				found, err := c.find("table:shop.sales.*")
				equal(t, errors.Is(err, acl.ErrDenied), !k.lists)
				equal(t, len(found) == 4, k.lists)

				_, err = c.tryRead("table:shop.sales.gone")
				equal(t, errors.Is(err, acl.ErrNotFound), k.lists)
			})
		}
	}
}

func TestAbsenceThatMayBeHiddenIsSaidOnce(t *testing.T) {
	_, err := newMetastore(t).as(gus).tryRead("table:gone.sales.orders")
	says(t, err, "Catalog 'gone' does not exist", "it may be hidden", "grant READ_METADATA on the metastore")
	equal(t, errors.Is(err, acl.ErrNotFound), false)
}

func TestNestedGroupNeedsTheOverride(t *testing.T) {
	m := newMetastore(t)
	m.host.AddMembers("platform", "contractors")
	_, err := m.as(gus).tryRead("table:shop.sales.customers")
	says(t, err, "--allow unproven-view")
	equal(t, entries(m.open(gus, acl.Config{AllowUnproven: true}).read("table:shop.sales.customers").Direct), "contractors SELECT")
}

func TestSharesNeedUseShare(t *testing.T) {
	m := newMetastore(t)
	m.give([]standing{{uc.Metastore, uc.MetastoreID, "READ_METADATA"}})
	_, _, err := m.as(gus).Inventory(t.Context(), nil)
	says(t, err, "grant USE_SHARE on the metastore")
	_, err = m.as(gus).tryRead("share:supplier_feed")
	says(t, err, "grant USE_SHARE on the metastore")

	m.give([]standing{{uc.Metastore, uc.MetastoreID, "USE_SHARE USE_RECIPIENT"}})
	got, _, err := m.as(gus).Inventory(t.Context(), nil)
	must(t, err)
	want, _, _ := m.as(admin).Inventory(t.Context(), nil)
	equal(t, names(got), names(want))
}

func TestProofOnAParentIsMadeOnce(t *testing.T) {
	m := newMetastore(t)
	m.give([]standing{{uc.Catalog, "shop", "MANAGE USE_CATALOG USE_SCHEMA"}})
	c := m.as(gus)
	c.read("table:" + orders)
	m.ResetCounts()
	part := partOf("table:shop.stock.levels")
	part.WithOwner = false
	_, err := c.Read(t.Context(), part)
	must(t, err)
	equal(t, m.Counts().Reads, 1)
}

func TestNeedsNameWhatAuthorityRestsOn(t *testing.T) {
	m := newMetastore(t)
	m.give([]standing{{uc.Catalog, "shop", "USE_CATALOG SELECT"}, {uc.Schema, "shop.sales", "USE_SCHEMA"}, {uc.Table, orders, "MANAGE"}})
	for who, want := range map[string]string{admin: "", gus: orders + " MANAGE, shop USE_CATALOG, shop.sales USE_SCHEMA"} {
		c := m.as(who)
		needs, err := c.Needs(t.Context(), partOf("table:"+orders), c.read("table:"+orders))
		must(t, err)
		var live acl.State
		for _, need := range needs {
			for _, h := range need.Any {
				if h.Live {
					live = append(live, acl.Entry{Subject: h.ID, Value: h.Entry.Value})
				}
			}
		}
		equal(t, entries(live), want)
	}
}
