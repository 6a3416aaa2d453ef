GORELEASER ?= $(or $(shell command -v goreleaser),go run github.com/goreleaser/goreleaser/v2@v2.17.0)
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0)
STAMP = -ldflags "-X aclctl/cmd/aclctl/internal/cli.release=$(shell git describe --tags --always --dirty 2>/dev/null)"

.PHONY: build install test test-live lint bench dist

build:
	go build $(STAMP) -o bin/aclctl ./cmd/aclctl

install:
	go install $(STAMP) ./cmd/aclctl

test:
	go test ./...

# Reads the real services that the environment names. EXPORT holds arguments of aclctl export.
test-live:
	go test -tags live -count 1 -timeout 0 -run '^TestLive' -v ./cmd/aclctl/internal/cli

lint:
	go vet -tags live ./...
	$(GOLANGCI_LINT) run --build-tags live

dist:
	$(GORELEASER) release --snapshot --clean

# ONLY picks cases by a regexp. TERRAFORM and PROVIDER are the paths of two binaries.
bench: build
	@go run ./cmd/bench -aclctl bin/aclctl -only '$(ONLY)' -terraform '$(TERRAFORM)' -provider '$(PROVIDER)'
