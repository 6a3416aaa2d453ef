# The grants and owners of examples/adb-unity-catalog-basic-demo in
# https://github.com/databricks/terraform-databricks-examples: one catalog with
# three layers, each open to more groups than the one before.
# `aclctl demo --serve` has these objects and groups.
version: 1
backend: databricks-uc
mode: authoritative
resources:
  - metastore: current
    owner: account_unity_admin
  - storage_credential: external_location_mi_credential
    owner: account_unity_admin
  - external_location: dev-catalog-external-location
    owner: account_unity_admin

  - catalog: dev_catalog
    owner: account_unity_admin
    grants:
      data_engineer: USE_CATALOG
      data_scientist: USE_CATALOG
      data_analyst: USE_CATALOG

  - schema: dev_catalog.bronze
    owner: account_unity_admin
    grants:
      data_engineer: &build [USE_SCHEMA, SELECT, MODIFY, EXECUTE, CREATE_TABLE, CREATE_FUNCTION]
  - schema: dev_catalog.silver
    owner: account_unity_admin
    grants:
      data_engineer: *build
      data_scientist: &read [USE_SCHEMA, SELECT]
  - schema: dev_catalog.gold
    owner: account_unity_admin
    grants:
      data_engineer: *build
      data_scientist: *read
      data_analyst: *read
