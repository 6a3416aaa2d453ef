# The platform team owns this file. No spec can loosen it.
version: 1
specs: [acl/]

guards:
  max_revokes: 20
  protected: [platform]

bundles:
  read: [USE_SCHEMA, SELECT]
  write: [bundle:read, MODIFY]

boundaries:
  acl/sales/:
    - databricks-uc/schema:shop.sales
    - databricks-workspace/warehouse:Analytics
    - snowflake/role:SALES_*
    - snowflake/database:SALES
  acl/finance/:
    - catalog:finance
    - databricks-uc/table:shop.sales.orders
    - job:month-end-*

policy:
  - name: personal-grants-expire
    forbid: {principals: ["user:*"], objects: ["catalog:shop", "catalog:finance"]}
    unless: expires
  - name: no-blanket-grants
    forbid: {privileges: [ALL_PRIVILEGES]}
