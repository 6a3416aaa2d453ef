package unity

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"

	"aclctl/pkg/backends/sim/databricks"
)

const ann = "ann@example.com"

type client struct {
	*testing.T
	host *databricks.Host
	who  string
}

// want checks the status and a piece of the reply, and returns the reply.
func (c client) want(method, path, body string, status int, piece string) string {
	c.Helper()
	if !strings.HasPrefix(path, "/") {
		path = restPrefix + path
	}
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+c.host.Token(c.who))
	c.host.ServeHTTP(w, r)
	if w.Code != status || !strings.Contains(w.Body.String(), piece) {
		c.Errorf("%s %s %s: got %d %s, want %d with %s", method, path, body, w.Code, w.Body, status, piece)
	}
	return w.Body.String()
}

func demo(t *testing.T) (s *Service, admin, analyst client) {
	host := databricks.Demo()
	return Demo(host), client{t, host, databricks.Admin}, client{t, host, ann}
}

func TestWrites(t *testing.T) {
	s, c, _ := demo(t)
	const orders = "permissions/table/shop.sales.orders"
	c.want("PATCH", orders, `{"changes":[{"principal":"finance","add":["SELECT"]},{"principal":"admins","add":["SELECT"]}]}`, 404, "PRINCIPAL_DOES")
	c.want("PATCH", orders, `{"changes":[{"principal":"finance","add":["APPLY TAG"],"remove":["APPLY_TAG"]}]}`, 400, "Duplicate")
	c.want("PATCH", orders, `{"changes":[{"principal":"finance","add":["CREATE_VIEW"]}]}`, 400, "not applicable")
	c.want("GET", orders, "", 200, "{}")
	c.want("GET", "effective-"+orders, "", 200, `"inherited_from_name":"shop.sales"`)
	c.want("GET", orders+"?max_results=149", "", 400, "max_results")
	c.want("GET", orders+"%23x", "", 404, "TABLE_DOES")
	c.want("GET", "permissions/view/a.b.c", "", 400, "VIEW is not")
	c.want("PATCH", "shares/supplier_feed/permissions", `{}`, 400, "changes")
	s.Grant(Table, "shop.sales.orders", ann, "MANAGE", "MODIFY")
	c.want("PATCH", orders, `{"changes":[{"principal":"Ann@Example.com","remove":["ALL_PRIVILEGES"],"add":["SELECT"]}]}`, 200, `["MANAGE","SELECT"]`)
	c.host.Delete(ann)
	c.host.AddUser(ann)
	c.want("GET", orders, "", 200, "{}")
}

func TestAuthority(t *testing.T) {
	s, _, c := demo(t)
	c.want("GET", "permissions/table/shop.sales.customers", "", 200, "{}")
	c.want("GET", "tables?catalog_name=finance&schema_name=ledger", "", 200, "{}")
	c.want("PATCH", "permissions/table/finance.ledger.payroll", `{}`, 403, "USE CATALOG")
	s.Grant(Catalog, "shop", "analysts", "MANAGE")
	c.want("GET", "permissions/table/shop.sales.customers", "", 200, "contractors")
	c.want("PATCH", "tables/shop.sales.daily_revenue", `{"owner":"platform"}`, 403, "only to")
	c.want("PATCH", "tables/shop.sales.orders", `{"owner":"platform"}`, 200, `"owner":"platform"`)
	c.want("POST", sqlPrefix, sql("SELECT grantee FROM shop.information_schema.table_privileges WHERE grantee = 'contractors'"), 200, `"total_row_count":0`)
	if !s.Can("fay@example.com", Table, "shop.sales.orders", "SELECT") || s.Can("gus@example.com", Table, "shop.sales.customers", "SELECT") {
		t.Error("Can must follow nested groups and demand the USE privileges")
	}
	c.who = "fay@example.com"
	c.want("GET", "/api/2.0/preview/scim/v2/Me?attributes=userName", "", 200, `"userName":"fay@example.com"}`)
	c.host.SetActive(c.who, false)
	c.want("GET", "catalogs", "", 401, "UNAUTHENTICATED")
}

func TestPaging(t *testing.T) {
	s, c, _ := demo(t)
	s.SetQuirks(Quirks{PageSize: 1, EmptyPages: true})
	pages, all := 0, ""
	for token := ""; pages == 0 || token != ""; pages++ {
		body := c.want("GET", "table-summaries?catalog_name=shop&schema_name_pattern=s_les&page_token="+token, "", 200, "")
		var reply struct {
			Next string `json:"next_page_token"`
		}
		if err := json.Unmarshal([]byte(body), &reply); err != nil {
			t.Fatal(err)
		}
		token, all = reply.Next, all+body
	}
	if pages < 8 || strings.Count(all, "full_name") != 4 || strings.Contains(all, "owner") {
		t.Errorf("%d pages: %s", pages, all)
	}
}

func sql(text string) string {
	return `{"warehouse_id":"` + Warehouse + `","statement":"` + text + `","parameters":[{"name":"c","value":"shop"}]}`
}

func TestSQL(t *testing.T) {
	s, c, _ := demo(t)
	const from = "SELECT grantee, inherited_from FROM `system`.information_schema.table_privileges WHERE table_catalog = :c "
	c.want("POST", sqlPrefix, sql(from+"AND (inherited_from IS NULL OR inherited_from IN ('NONE'))"), 200, `["contractors","NONE"]`)
	c.want("POST", sqlPrefix, sql(from+"AND inherited_from <> 'NONE'"), 200, `["analysts","SCHEMA"]`)
	for _, bad := range []string{from + "LIMIT 1", from + "AND x = 'y'", from + "AND grantee = :d", from + "AND", "SELECT * FROM a", "DROP"} {
		c.want("POST", sqlPrefix, sql(bad), 200, "FAILED")
	}
	s.SetQuirks(Quirks{InlineBytes: 10})
	c.want("POST", sqlPrefix, sql(from), 200, "Inline byte limit")
	s.SetQuirks(Quirks{PendingReplies: 1, ChunkRows: 1, TruncateRows: 2})
	id := strings.Split(c.want("POST", sqlPrefix, sql(from), 200, "PENDING"), `"`)[3]
	c.want("GET", sqlPrefix+"/"+id, "", 200, `"truncated":true`)
	c.want("GET", sqlPrefix+"/"+id+"/result/chunks/1", "", 200, `"row_offset":1`)
}
