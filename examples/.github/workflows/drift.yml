name: Drift
on:
  # Before the nightly apply, which would mend the drift unseen.
  schedule:
    - cron: "30 22 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  drift:
    runs-on: ubuntu-latest
    environment: read
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install-aclctl
        with:
          url: ${{ vars.ACLCTL_URL }}
          ref: ${{ vars.ACLCTL_REF }}
      - name: Fail on drift
        env:
          DATABRICKS_HOST: ${{ vars.DATABRICKS_HOST }}
          DATABRICKS_CLIENT_ID: ${{ vars.DATABRICKS_CLIENT_ID }}
          DATABRICKS_CLIENT_SECRET: ${{ secrets.DATABRICKS_CLIENT_SECRET }}
          CLOUDSTACK_API_URL: ${{ vars.CLOUDSTACK_API_URL }}
          CLOUDSTACK_API_KEY: ${{ secrets.CLOUDSTACK_API_KEY }}
          CLOUDSTACK_SECRET_KEY: ${{ secrets.CLOUDSTACK_SECRET_KEY }}
          SNOWFLAKE_ACCOUNT: ${{ vars.SNOWFLAKE_ACCOUNT }}
          SNOWFLAKE_TOKEN: ${{ secrets.SNOWFLAKE_TOKEN }}
        run: aclctl plan --detailed-exitcode -o markdown >> "$GITHUB_STEP_SUMMARY"
