.DEFAULT_GOAL := test
.PHONY: test test-history test-race generate check-generated lint

# The other files name the programs of tools.mk as prerequisites, so it comes first.
include mk/tools.mk $(filter-out mk/tools.mk,$(wildcard mk/*.mk))

# Needs only Go.
test:
	go test -timeout 30m ./...

# Holds this checkout to the last release, and installs its last commit. It needs a git clone with its history.
test-history:
	go test -timeout 30m -tags history ./conformance/upgrade $(GOTESTFLAGS)

# The race detector compiles every dependency anew. These are the concurrent packages that need neither OPA nor Helm.
# RACE_PACKAGES=./... takes all.
RACE_PACKAGES ?= ./internal/filetree ./internal/kube ./internal/manifest ./internal/manifest/listing
test-race:
	go test -race -vet=off -timeout 60m $(RACE_PACKAGES)

generate:
	go generate ./...

check-generated:
	go run ./cmd/lockstep generate --check

# The linter keys its cache by content, but stores findings with absolute paths. A cache that two checkouts share gives
# one the other's findings, so each has its own.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
lint: $(GOLANGCI_LINT)
	go vet -tags browser,history,live,operators,promtool,upstream ./...
	$(GOLANGCI_LINT) run ./...
