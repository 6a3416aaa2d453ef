version: 2
project_name: aclctl
builds:
  - main: ./cmd/aclctl
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X aclctl/cmd/aclctl/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, docs/*]
checksum:
  name_template: checksums.txt
snapshot:
  version_template: "{{ if eq .Tag .Summary }}{{ .Version }}{{ else }}{{ .Version }}-{{ .ShortCommit }}{{ end }}"
