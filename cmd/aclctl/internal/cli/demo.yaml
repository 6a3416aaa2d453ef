version: 1
backend: databricks-uc
resources:
  - table: shop.sales.*
    grants: {finance: [SELECT]}
---
version: 1
backend: databricks-workspace
resources:
  - warehouse: Analytics
    grants: {analysts: CAN_USE, data-engineers: CAN_MANAGE}
---
version: 1
backend: cloudstack
resources:
  - role: Store Support
    rules:
      - allow: listVirtualMachines
      - allow: rebootVirtualMachine
      - allow: queryAsyncJobResult
      - deny: "*"
---
version: 1
backend: snowflake
resources:
  - role: LOADER
    members: [user:ETL_SERVICE, role:SYSADMIN]
