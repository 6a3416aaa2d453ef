name: Apply
on:
  push:
    branches: [main]
  # A grant expires without a commit.
  schedule:
    - cron: "5 0 * * *"
permissions:
  contents: write
concurrency: apply
jobs:
  apply:
    runs-on: ubuntu-latest
    # Allow this environment only on main.
    environment: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main
          fetch-depth: 0
      - uses: ./.github/actions/install-aclctl
        with:
          url: ${{ vars.ACLCTL_URL }}
          ref: ${{ vars.ACLCTL_REF }}
      # The tag marks the last commit that was applied. HEAD~1 would miss the
      # deletions of a run that failed or was skipped.
      - name: Apply
        env:
          DATABRICKS_HOST: ${{ vars.DATABRICKS_HOST }}
          DATABRICKS_CLIENT_ID: ${{ vars.DATABRICKS_CLIENT_ID }}
          DATABRICKS_CLIENT_SECRET: ${{ secrets.DATABRICKS_CLIENT_SECRET }}
          CLOUDSTACK_API_URL: ${{ vars.CLOUDSTACK_API_URL }}
          CLOUDSTACK_API_KEY: ${{ secrets.CLOUDSTACK_API_KEY }}
          CLOUDSTACK_SECRET_KEY: ${{ secrets.CLOUDSTACK_SECRET_KEY }}
          SNOWFLAKE_ACCOUNT: ${{ vars.SNOWFLAKE_ACCOUNT }}
          SNOWFLAKE_TOKEN: ${{ secrets.SNOWFLAKE_TOKEN }}
        run: |
          base=$(git rev-parse --quiet --verify refs/tags/applied || git rev-parse HEAD)
          aclctl apply --base "$base" --receipt "$RUNNER_TEMP/receipt.jsonl"
      - name: Move the tag
        run: git push --force origin HEAD:refs/tags/applied
      - name: Keep the receipt
        if: ${{ always() }}
        uses: actions/upload-artifact@v4
        with:
          name: receipt
          path: ${{ runner.temp }}/receipt.jsonl
          if-no-files-found: ignore
