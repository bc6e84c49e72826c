# Every target installs what it needs. test/README.md tells where the pinned programs come from.

# For example: make test TESTFLAGS=-race, or make bench BENCHFLAGS=-case=1000
TESTFLAGS ?=
BENCHFLAGS ?=

PROGRAM := go -C test run ./cmd/program

.PHONY: build test demo bench lint docs accuracy

build:
	go build -o bin/kwait ./cmd/kwait

# The programs come first, since go test would hide the news of a long build and count it against the timeout.
# The results cannot be cached, since go test does not see that they depend on the kwait binary.
# One package at a time, since each runs a control plane.
test:
	@$(PROGRAM) etcd kube-apiserver kwok helm >/dev/null
	go test $(TESTFLAGS) ./...
	go -C test test -count=1 -p=1 -timeout=30m $(TESTFLAGS) ./...

demo:
	@go -C test run ./cmd/demo

bench:
	@go -C test run ./bench $(BENCHFLAGS)

lint:
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt -w on:" $$unformatted; exit 1; }
	go mod tidy -diff
	go -C test mod tidy -diff
	go vet ./...
	go -C test vet ./...
	lint=$$($(PROGRAM) golangci-lint) && "$$lint" run && cd test && "$$lint" run

docs:
	go generate ./...

# SAMPLES is a folder of saved objects with a labels.tsv; see docs/rules.md.
accuracy:
	@go -C test run ./cmd/accuracy $(abspath $(SAMPLES))
