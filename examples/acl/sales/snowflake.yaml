version: 1
backend: snowflake
resources:
  - role: SALES_READER
    members: [role:ANALYST, role:FINANCE]
    privileges:
      database SALES: [USAGE]
      schema SALES.CORE: [USAGE]
      table SALES.CORE.*: [SELECT]
      future tables in schema SALES.CORE: [SELECT]
