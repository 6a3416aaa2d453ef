name: Install aclctl
description: Build aclctl from a clone of its source.
inputs:
  url:
    description: The git URL of aclctl's source.
    required: true
  ref:
    description: The tag or commit to build.
    required: true
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - shell: bash
      env:
        URL: ${{ inputs.url }}
        REF: ${{ inputs.ref }}
      run: |
        git clone --quiet "$URL" "$RUNNER_TEMP/aclctl"
        git -C "$RUNNER_TEMP/aclctl" checkout --quiet "$REF"
        make -C "$RUNNER_TEMP/aclctl" install
