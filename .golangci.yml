version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, unconvert, unparam]
  settings:
    staticcheck:
      # QF1008 would turn a.Pos.Compare into a.Compare, which hides what is compared.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
