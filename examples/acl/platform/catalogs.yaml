version: 1
backend: databricks-uc
resources:
  - catalog: shop
    owner: platform
    grants:
      analysts: [USE_CATALOG]
      finance: [USE_CATALOG]
      data-engineers: [USE_CATALOG, CREATE_SCHEMA]
  - schema: shop.sales
    grants:
      finance: [USE_SCHEMA]
