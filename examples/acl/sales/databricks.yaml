version: 1
backend: databricks-uc
resources:
  - schema: shop.sales
    grants:
      analysts: [bundle:read]
      data-engineers: [bundle:write]
  - table: shop.sales.*
    mode: authoritative
    grants: {}
---
version: 1
backend: databricks-workspace
mode: per-principal
resources:
  - warehouse: Analytics
    grants:
      analysts: CAN_USE
      data-engineers: CAN_MANAGE
