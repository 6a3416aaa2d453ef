package unity_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/databricks/unity"
	"aclctl/pkg/backends/sim/databricks"
	uc "aclctl/pkg/backends/sim/databricks/unity"
	"aclctl/pkg/backends/wire"
)

const api = "/api/2.1/unity-catalog/"

// answer makes a route give a fixed reply.
func (m *metastore) answer(route string, status int, body string) {
	m.host.Mount(api+route, func(w http.ResponseWriter, _ *http.Request, _ databricks.Identity) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestReadGivesDirectGrantsFromEveryPage(t *testing.T) {
	m := newMetastore(t)
	m.SetQuirks(uc.Quirks{PageSize: 1, EmptyPages: true})
	m.Grant(uc.Table, orders, ann, "SELECT", "NEWER_THAN_ACLCTL")
	m.Grant(uc.Table, orders, "finance", "MODIFY")
	m.GrantNameless(uc.Table, orders, "SELECT")
	seen := m.as(admin).read("table:" + orders)
	equal(t, entries(seen.Direct), "ann@example.com NEWER_THAN_ACLCTL, ann@example.com SELECT, finance MODIFY")
	equal(t, seen.Owner, "data-engineers")
	equal(t, len(seen.Notices), 1)
}

func TestReadFoldsTheServicesSpelling(t *testing.T) {
	m := newMetastore(t)
	m.answer("permissions/catalog/", 200, `{"next_page_token":null,"privilege_assignments":[
		{"principal":"Ann@Example.com","privileges":["USAGE","use schema","USE_SCHEMA"]},{"principal":"Idle"}]}`)
	equal(t, entries(m.as(admin).read("catalog:shop").Direct), "ann@example.com USE_CATALOG, ann@example.com USE_SCHEMA")
}

func TestFailedPageIsNeverAShortListOrAnAbsence(t *testing.T) {
	for _, status := range []int{400, 403, 404} {
		m := newMetastore(t)
		for route, first := range map[string]string{"permissions/table/": "privilege_assignments", "recipients": "recipients"} {
			m.host.Mount(api+route, func(w http.ResponseWriter, r *http.Request, _ databricks.Identity) {
				if r.URL.Query().Has("page_token") {
					w.WriteHeader(status)
					fmt.Fprint(w, `{"message":"The page token has expired."}`)
					return
				}
				fmt.Fprintf(w, `{%q:[],"next_page_token":"2"}`, first)
			})
		}
		_, err := m.as(admin).tryRead("table:" + orders)
		says(t, err, "token has expired")
		equal(t, errors.Is(err, acl.ErrNotFound), false)
		_, _, err = m.as(admin).Inventory(t.Context(), nil)
		says(t, err, "listing every recipient", "token has expired")
	}
}

func TestWildcardOutlastsADroppedParentButNotAFailedListing(t *testing.T) {
	m := newMetastore(t)
	m.Add(uc.Object{Kind: uc.Volume, Name: "shop.sales.kept"})
	c := m.as(admin)
	_, err := c.find("schema:shop.*")
	must(t, err)
	m.Drop(uc.Schema, "shop.stock")
	found, err := c.find("volume:shop.*.k*")
	must(t, err)
	equal(t, names(found), "shop.sales.kept")

	m.answer("volumes", 404, `{"message":"Not Found"}`)
	for _, pattern := range []string{"volume:shop.*.*", "volume:shop.sales.*"} {
		_, err = m.as(admin).find(pattern)
		says(t, err, "listing every volume in schema shop.")
		equal(t, errors.Is(err, acl.ErrNotFound), false)
	}
}

func TestRefusedMetastoreIsNotAMissingOne(t *testing.T) {
	m := newMetastore(t)
	m.answer("metastore_summary", 403, `{"error_code":"PERMISSION_DENIED","message":"Not for you."}`)
	m.answer("current-metastore-assignment", 404, `{"error_code":"ENDPOINT_NOT_FOUND","message":"No."}`)
	_, err := unity.Driver(new(login.Pool)).Open(t.Context(), acl.Config{Env: m.host.EnvFor(m.URL, admin)})
	says(t, err, "Not for you")
	equal(t, errors.Is(err, acl.ErrUnconfigured), false)
}

func TestWildcardsMatchWithinOnePart(t *testing.T) {
	m := newMetastore(t)
	m.SetQuirks(uc.Quirks{PageSize: 2, EmptyPages: true})
	for _, name := range []string{"shop.a_b.t", "shop.axb.t", "shop.a_b.t*"} {
		m.Add(uc.Object{Kind: uc.Table, Name: name})
	}
	m.Add(uc.Object{Kind: uc.Credential, Name: "mail"})
	c := m.as(admin)
	for pattern, want := range map[string]string{
		"catalog:*":                       "dev_catalog finance shop",
		"schema:finance.*":                "finance.ledger",
		"table:shop.a_b.*":                "shop.a_b.t shop.a_b.t*",
		`table:shop.*.t\*`:                "shop.a_b.t*",
		"table:*.*.*o*s":                  "finance.ledger.invoices shop.sales.customers shop.sales.orders shop.stock.products",
		"table:shop.information_schema.*": "shop.information_schema.tables",
		"table:*.information_schema.tables": "dev_catalog.information_schema.tables finance.information_schema.tables " +
			"shop.information_schema.tables",
		"model:shop.*.*":       "shop.ml.demand_forecast",
		"volume:shop.sales.*":  "",
		"service_credential:*": "mail",
	} {
		found, err := c.find(pattern)
		if err != nil || names(found) != want {
			t.Errorf("%s: got %q (%v), want %q", pattern, names(found), err, want)
		}
	}
	for _, pattern := range []string{"table:shop.gone.*", "table:gone.*.*", "volume:shop.gone.*", "schema:gone.*"} {
		if _, err := c.find(pattern); !errors.Is(err, acl.ErrNotFound) {
			t.Errorf("%s: got %v, want a missing parent", pattern, err)
		}
	}
}

func TestMissingObjectSaysWhy(t *testing.T) {
	c := newMetastore(t).as(admin)
	for ref, want := range map[string]string{
		"table:shop.sales.gone":          "'shop.sales.gone' does not exist",
		"table:`shop`.sales.orders":      "without SQL's backticks",
		"table:hive_metastore.default.t": "outside Unity Catalog",
	} {
		_, err := c.tryRead(ref)
		says(t, err, want)
		equal(t, errors.Is(err, acl.ErrNotFound), true)
	}
}

func TestInventoryLeavesOutOnlyWhatIsBuiltInOrBoundElsewhere(t *testing.T) {
	m := newMetastore(t)
	m.Drop(uc.Catalog, "shop")
	m.Drop(uc.Catalog, "dev_catalog")
	m.Add(uc.Object{Kind: uc.Catalog, Name: "prod", Unbound: true})
	m.Add(uc.Object{Kind: uc.Schema, Name: "prod.raw"})
	const (
		others = " dev-catalog-external-location landing external_location_mi_credential lake supplier_feed example_supplier finance.ledger"
		leaves = " finance.ledger.invoices finance.ledger.payroll finance.ledger.net_of_tax"
	)
	all, notices, err := m.as(admin).Inventory(t.Context(), nil)
	must(t, err)
	equal(t, names(all), "current finance prod"+others+" prod.raw"+leaves)
	equal(t, len(notices), 0)

	m.SetQuirks(uc.Quirks{RefuseUnbound: true})
	all, notices, err = m.as(admin).Inventory(t.Context(), nil)
	must(t, err)
	equal(t, names(all), "current finance"+others+leaves)
	equal(t, strings.Join(notices, "\n"), "catalog:prod is left out: it is bound to other workspaces; export it through one of them")
	_, err = m.as(admin).find("schema:*.*")
	says(t, err, "bound to other workspaces")
}

func TestInventoryOutlastsAFeatureThatIsOffButNotAFailedListing(t *testing.T) {
	m := newMetastore(t)
	m.answer("providers", 501, `{"error_code":"NOT_IMPLEMENTED","message":"No."}`)
	m.answer("recipients", 403, `{"error_code":"FEATURE_DISABLED","message":"Delta Sharing is not enabled."}`)
	all, notices, err := m.as(admin).Inventory(t.Context(), nil)
	must(t, err)
	equal(t, slices.ContainsFunc(all, func(o acl.Object) bool { return o.Name == orders }), true)
	equal(t, len(notices), 1)

	m.answer("volumes", 400, `{"error_code":"BAD_REQUEST","message":"Broken."}`)
	_, _, err = m.as(admin).Inventory(t.Context(), nil)
	says(t, err, "Broken")
}

func TestReplyOfAnotherShapeIsNeverAnEmptyState(t *testing.T) {
	for _, body := range []string{``, `[]`, `{"status":"ok"}`, `{"privilege_assignments":{}}`, `{"next_page_token":"again"}`} {
		m := newMetastore(t)
		m.answer("permissions/", 200, body)
		_, err := m.as(admin).Read(wire.WithBackoff(t.Context(), time.Microsecond), partOf("table:"+orders))
		says(t, err, "not the JSON that Databricks sends")
	}
}
