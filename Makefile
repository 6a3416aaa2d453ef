.PHONY: bench build install test

build:
	go build -o bin/aclctl ./cmd/aclctl

install:
	go install ./cmd/aclctl

test:
	go test ./...

# ONLY picks cases by a regexp. TERRAFORM and PROVIDER are the paths of two binaries.
bench: build
	@go run ./cmd/bench -aclctl bin/aclctl -only '$(ONLY)' -terraform '$(TERRAFORM)' -provider '$(PROVIDER)'
