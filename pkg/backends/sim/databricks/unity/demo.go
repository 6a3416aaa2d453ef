package unity

import "aclctl/pkg/backends/sim/databricks"

// Demo mounts the metastore of a small retail company on a host that
// databricks.Demo made.
func Demo(host *databricks.Host) *Service {
	s := New(host)
	s.SetOwner(Metastore, MetastoreID, "platform")
	for _, o := range []Object{
		{Kind: Catalog, Name: "shop", Owner: "platform"},
		{Kind: Schema, Name: "shop.sales", Owner: "data-engineers"},
		{Kind: Table, Name: "shop.sales.orders", Owner: "data-engineers"},
		{Kind: Table, Name: "shop.sales.refunds", Owner: "data-engineers"},
		{Kind: Table, Name: "shop.sales.customers", Owner: "data-engineers"},
		{Kind: Table, Name: "shop.sales.daily_revenue", Owner: "data-engineers", Type: "VIEW"},
		{Kind: Schema, Name: "shop.stock", Owner: "data-engineers"},
		{Kind: Table, Name: "shop.stock.products", Owner: "data-engineers"},
		{Kind: Table, Name: "shop.stock.levels", Owner: "data-engineers"},
		{Kind: Volume, Name: "shop.stock.supplier_files", Owner: "data-engineers"},
		{Kind: Schema, Name: "shop.ml", Owner: "data-scientists"},
		{Kind: Model, Name: "shop.ml.demand_forecast", Owner: "data-scientists"},
		{Kind: Catalog, Name: "finance", Owner: "platform"},
		{Kind: Schema, Name: "finance.ledger", Owner: "finance"},
		{Kind: Table, Name: "finance.ledger.invoices", Owner: "finance"},
		{Kind: Table, Name: "finance.ledger.payroll", Owner: "finance"},
		{Kind: Function, Name: "finance.ledger.net_of_tax", Owner: "finance"},
		{Kind: StorageCredential, Name: "lake", Owner: "platform"},
		{Kind: ExternalLocation, Name: "landing", Owner: "platform"},
		{Kind: Share, Name: "supplier_feed", Owner: "platform"},
		{Kind: Recipient, Name: "example_supplier", Owner: "platform"},

		// A pilot project, just made and without grants.
		{Kind: Schema, Name: "dev_catalog.bronze"},
		{Kind: Schema, Name: "dev_catalog.silver"},
		{Kind: Schema, Name: "dev_catalog.gold"},
		{Kind: StorageCredential, Name: "external_location_mi_credential"},
		{Kind: ExternalLocation, Name: "dev-catalog-external-location"},
	} {
		s.Add(o)
	}
	s.Grant(Metastore, MetastoreID, databricks.AccountUsers, "USE_MARKETPLACE_ASSETS")
	s.Grant(Catalog, "shop", "analysts", "USE_CATALOG")
	s.Grant(Catalog, "shop", "data-engineers", "USE_CATALOG", "CREATE_SCHEMA")
	s.Grant(Catalog, "shop", "data-scientists", "USE_CATALOG")
	s.Grant(Catalog, "shop", databricks.DemoLoader, "USE_CATALOG")
	s.Grant(Schema, "shop.sales", "analysts", "USE_SCHEMA", "SELECT")
	s.Grant(Schema, "shop.sales", databricks.DemoLoader, "USE_SCHEMA", "SELECT", "MODIFY")
	s.Grant(Schema, "shop.stock", "data-scientists", "USE_SCHEMA", "SELECT")
	s.Grant(Catalog, "finance", "finance", "USE_CATALOG")
	s.Grant(ExternalLocation, "landing", databricks.DemoLoader, "READ_FILES")
	s.Grant(Share, "supplier_feed", "example_supplier", "SELECT")

	// Strays, made by hand and never taken back.
	s.Grant(Table, "shop.sales.customers", "contractors", "SELECT")
	s.Grant(Table, "finance.ledger.payroll", "ben@example.com", allPrivileges)
	return s
}
