# Every target installs what it needs. test/README.md tells where the pinned programs come from.

# For example: make test TESTFLAGS=-race, or make bench BENCHFLAGS=-case=1000
TESTFLAGS ?=
BENCHFLAGS ?=
# The parts of make test.
SUITES ?= unit cluster scripts
# KUBERNETES is a version on conda-forge, such as 1.29, or a folder of programs.
ifdef KUBERNETES
export KWAIT_TEST_KUBERNETES := $(or $(abspath $(wildcard $(KUBERNETES))),$(KUBERNETES))
endif

PROGRAM := go -C test run ./cmd/program
# The results cannot be cached, since go test does not see that they depend on the kwait binary.
# One package at a time, since each runs a control plane.
CLUSTER_TEST := go -C test test -count=1 -p=1 -timeout=30m

.PHONY: build simulate test test-unit test-cluster test-scripts test-operators programs demo bench lint vulncheck docs accuracy
.NOTPARALLEL:

build:
	CGO_ENABLED=0 go build -o bin/kwait ./cmd/kwait

test: $(SUITES:%=test-%)

test-unit:
	go test $(TESTFLAGS) ./...

# N stories from the seed FIRST on, or the one story SEED.
simulate: N ?= 10000
simulate: FIRST ?= 1
simulate:
	@GODEBUG=tracebacklabels=1 go test ./internal/simulator -run=^TestStories -count=1 -timeout=0 -v $(TESTFLAGS) \
		$(if $(SEED),-seed=$(SEED),-stories=$(N) -first=$(FIRST))

test-cluster: programs
	packages=$$(go -C test list ./...) && \
	$(CLUSTER_TEST) $(TESTFLAGS) $$(echo "$$packages" | grep -Ev '/test/(e2e|operators|release)$$')

test-scripts: programs
	$(CLUSTER_TEST) ./e2e $(TESTFLAGS)

# ARGOCD is the path of an argocd binary. Without one, the tests of Argo CD are skipped.
test-operators: programs
	@$(PROGRAM) prometheus-operator rollouts-controller source-controller kustomize-controller helm-controller >/dev/null
	@$(if $(ARGOCD),,echo "Skipping Argo CD: name its binary with ARGOCD=PATH to test against it.")
	ARGOCD="$(abspath $(ARGOCD))" $(CLUSTER_TEST) ./operators -timeout=90m $(TESTFLAGS)

# It builds a snapshot of a release into dist/, and installs it in each way.
.PHONY: test-release
test-release: programs
	@$(PROGRAM) goreleaser syft krew helm3 >/dev/null
	$(CLUSTER_TEST) ./release $(TESTFLAGS)

# Ahead of the tests, since go test would hide the news of a long build and count it against the timeout.
programs:
	@$(PROGRAM) etcd kube-apiserver kwok helm helm3 >/dev/null

demo:
	@go -C test run ./cmd/demo

bench:
	@go -C test run ./bench $(BENCHFLAGS)

# Each checkout has its own cache. golangci-lint caches a finding with its absolute path, and reads that file for a
# nolint comment, so the findings of another checkout come back unsuppressed once that checkout is gone.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint:
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt -w on:" $$unformatted; exit 1; }
	go mod tidy -diff
	go -C test mod tidy -diff
	go vet ./...
	go -C test vet ./...
	lint=$$($(PROGRAM) golangci-lint) && "$$lint" run && cd test && "$$lint" run

# It asks the Go vulnerability database, so its result can change with no commit. Hence it is no part of .ci/run.
vulncheck:
	check=$$($(PROGRAM) govulncheck) && "$$check" ./...

docs:
	go generate ./...

# SAMPLES is a folder of saved objects with a labels.tsv; see docs/conventions.md.
accuracy:
	@go -C test run ./cmd/accuracy $(abspath $(SAMPLES))
