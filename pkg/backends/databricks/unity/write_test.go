package unity_test

import (
	"errors"
	"slices"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/sim"
	uc "aclctl/pkg/backends/sim/databricks/unity"
)

func TestEveryKindTakesGrantsAndAnOwner(t *testing.T) {
	m := newMetastore(t)
	m.Add(uc.Object{Kind: uc.Credential, Name: "mail"})
	m.Add(uc.Object{Kind: uc.Connection, Name: "crm"})
	for _, k := range []struct {
		ref                string
		kind               uc.Kind
		subject, privilege string
	}{
		{"catalog:shop", uc.Catalog, ann, "BROWSE"},
		{"schema:shop.sales", uc.Schema, ann, "CREATE_TABLE"},
		{"table:shop.sales.daily_revenue", uc.Table, ann, "SELECT"},
		{"volume:shop.stock.supplier_files", uc.Volume, ann, "READ_VOLUME"},
		{"function:finance.ledger.net_of_tax", uc.Function, ann, "EXECUTE"},
		{"model:shop.ml.demand_forecast", uc.Model, ann, "CREATE_MODEL_VERSION"},
		{"function:shop.ml.demand_forecast", uc.Model, gus, "EXECUTE"},
		{"external_location:landing", uc.ExternalLocation, ann, "WRITE_FILES"},
		{"storage_credential:lake", uc.StorageCredential, ann, "READ_FILES"},
		{"service_credential:mail", uc.Credential, ann, "ACCESS"},
		{"connection:crm", uc.Connection, ann, "USE_CONNECTION"},
		{"share:supplier_feed", uc.Share, "example_supplier", "SELECT"},
		{"metastore:current", uc.Metastore, ann, "CREATE_CATALOG"},
	} {
		c, name := m.as(admin), partOf(k.ref).Name
		if k.kind == uc.Metastore {
			name = uc.MetastoreID
		}
		for _, op := range []acl.Op{acl.Remove, acl.Add, acl.Remove} {
			must(t, c.write(k.ref, edit(op, k.subject, k.privilege)))
			if got := m.Grants(k.kind, name)[k.subject]; slices.Contains(got, k.privilege) != (op == acl.Add) {
				t.Errorf("%s after %s: %v", k.ref, op, got)
			}
		}
		m.SetOwner(k.kind, name, "platform")
		must(t, c.write(k.ref, edit(acl.Transfer, "account_unity_admin", acl.Owner)))
		equal(t, m.Owner(k.kind, name), "account_unity_admin")
		equal(t, c.read(k.ref).Owner, "account_unity_admin")
	}
}

func TestOddNameNeverAddressesASibling(t *testing.T) {
	m := newMetastore(t)
	for _, tail := range []string{"#old", "?x=1", "%20", "%d", "+é", "&a;b"} {
		m.Add(uc.Object{Kind: uc.Table, Name: orders + tail})
		must(t, m.as(admin).write("table:"+orders+tail, edit(acl.Add, ann, "SELECT")))
		equal(t, len(m.Grants(uc.Table, orders+tail)), 1)
		m.Add(uc.Object{Kind: uc.Volume, Name: "shop.sales" + tail + ".v"})
		found, err := m.as(admin).find("volume:shop.sales" + tail + ".*")
		must(t, err)
		equal(t, names(found), "shop.sales"+tail+".v")
	}
	equal(t, len(m.Grants(uc.Table, orders)), 0)
}

func TestRemovingAllPrivilegesKeepsTheRestInOneRequest(t *testing.T) {
	for _, wipe := range []bool{false, true} {
		m := newMetastore(t)
		m.SetQuirks(uc.Quirks{WipeManage: wipe})
		// The caller does not own the catalog, so it may not grant EXTERNAL_USE_SCHEMA again.
		m.SetOwner(uc.Catalog, "shop", "finance")
		m.Grant(uc.Schema, "shop.ml", ann, "ALL_PRIVILEGES", "EXTERNAL_USE_SCHEMA", "MANAGE", "MODIFY", "SELECT")
		c := m.as(admin)
		must(t, c.write("schema:shop.ml", edit(acl.Remove, ann, "ALL_PRIVILEGES"), edit(acl.Remove, ann, "MODIFY")))
		equal(t, entries(c.read("schema:shop.ml").Direct), ann+" EXTERNAL_USE_SCHEMA, "+ann+" MANAGE, "+ann+" SELECT")
		equal(t, m.Counts().Writes, 1)
	}
}

func TestWriteThatMayHaveLandedIsNotSentAgain(t *testing.T) {
	for _, fault := range []sim.Fault{sim.LostReply, sim.LostTimeout, sim.Unavailable, sim.HTMLSuccess} {
		m := newMetastore(t)
		m.SetHooks(sim.Hooks{Before: func(c sim.Call) sim.Fault {
			if c.Write {
				return fault
			}
			return sim.None
		}})
		err := m.as(admin).write("table:"+orders, edit(acl.Add, ann, "SELECT"))
		equal(t, errors.Is(err, acl.ErrTransient), true)
		equal(t, m.Counts().Writes, 1)
	}
}

func TestUnknownPrincipalIsNotAMissingObject(t *testing.T) {
	c := newMetastore(t).as(admin)
	for ref, want := range map[string]string{"table:" + orders: "workspace-local groups", "share:supplier_feed": "Recipient 'admins'"} {
		err := c.write(ref, edit(acl.Add, "admins", "SELECT"))
		says(t, err, want)
		equal(t, errors.Is(err, acl.ErrNotFound), false)
	}
}

func TestGroupThatLooksLikeAnEmailKeepsItsCapitals(t *testing.T) {
	m := newMetastore(t)
	m.host.AddGroup("Ops@Home")
	c := m.as(admin)
	must(t, c.write("table:"+orders, edit(acl.Add, "ops@home", "SELECT"), edit(acl.Add, ann, "SELECT")))
	equal(t, len(m.Grants(uc.Table, orders)["Ops@Home"]), 1)
	must(t, c.write("table:"+orders, edit(acl.Remove, "ops@home", "SELECT")))
	equal(t, entries(c.read("table:"+orders).Direct), ann+" SELECT")
	says(t, c.write("table:"+orders, edit(acl.Add, "nobody@home", "SELECT")), "check the spelling")
}

func TestCheckForeseesRefusals(t *testing.T) {
	m := newMetastore(t)
	m.Add(uc.Object{Kind: uc.Table, Name: "shop.sales.clicks", Type: "STREAMING_TABLE"})
	m.SetOwner(uc.Share, "supplier_feed", "data-engineers")
	const engineer = "dev@example.com"
	for _, k := range []struct {
		who, ref string
		acl.Edit
		want string
	}{
		{admin, "table:shop.sales.daily_revenue", edit(acl.Add, ann, "MODIFY"), "does not apply to a table of type VIEW"},
		{admin, "table:shop.sales.clicks", edit(acl.Add, ann, "REFRESH"), ""},
		{admin, "schema:shop.sales", edit(acl.Add, ann, "EXTERNAL_USE_SCHEMA"), ""},
		{engineer, "schema:shop.sales", edit(acl.Add, ann, "EXTERNAL_USE_SCHEMA"), "only the owner of catalog shop"},
		{engineer, "table:shop.sales.daily_revenue", edit(acl.Transfer, ann, acl.Owner), "only a metastore admin"},
		{engineer, "table:shop.sales.daily_revenue", edit(acl.Transfer, engineer, acl.Owner), ""},
		{engineer, "table:" + orders, edit(acl.Transfer, ann, acl.Owner), ""},
		{engineer, "share:supplier_feed", edit(acl.Transfer, engineer, acl.Owner), "only a metastore admin"},
	} {
		c := m.as(k.who)
		if err := c.Check(t.Context(), partOf(k.ref), c.read(k.ref), []acl.Edit{k.Edit}, nil); k.want == "" {
			must(t, err)
		} else {
			says(t, err, k.want)
			if c.write(k.ref, k.Edit) == nil {
				t.Errorf("the service accepts %v on %s", k.Edit, k.ref)
			}
		}
	}
}

func TestCheckDoesWithoutTheListing(t *testing.T) {
	for status, code := range map[int]string{403: "PERMISSION_DENIED", 404: "ENDPOINT_NOT_FOUND", 501: "NOT_IMPLEMENTED"} {
		m := newMetastore(t)
		m.answer("table-summaries", status, `{"error_code":"`+code+`","message":"No."}`)
		must(t, m.as(admin).Check(t.Context(), partOf("table:"+orders), acl.Snapshot{}, []acl.Edit{edit(acl.Add, ann, "MODIFY")}, nil))
	}
}
