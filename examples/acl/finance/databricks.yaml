version: 1
backend: databricks-uc
resources:
  - catalog: finance
    mode: authoritative
    grants:
      finance: [USE_CATALOG]
      cara@example.com: {privileges: [BROWSE], expires: 2031-03-31, reason: yearly audit}
  - table: finance.*.*
    mode: authoritative
    grants: {}
  # The sales team makes its tables authoritative. This grant merges with theirs.
  - table: shop.sales.orders
    grants:
      finance: [SELECT]
---
version: 1
backend: databricks-workspace
resources:
  - job: month-end-*
    grants:
      finance: CAN_MANAGE_RUN
