.PHONY: build install test

build:
	go build -o bin/aclctl ./cmd/aclctl

install:
	go install ./cmd/aclctl

test:
	go test ./...
