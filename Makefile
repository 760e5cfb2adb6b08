.DEFAULT_GOAL := test
.PHONY: test generate check-generated lint

# The other files name the programs of tools.mk as prerequisites, so it comes first.
include mk/tools.mk $(filter-out mk/tools.mk,$(wildcard mk/*.mk))

# Needs only Go.
test:
	go test -timeout 30m ./...

generate:
	go generate ./...

check-generated:
	go run ./cmd/lockstep generate --check

# The linter keys its cache by content, but stores findings with absolute paths. A cache that two checkouts share gives
# one the other's findings, so each has its own.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
lint: $(GOLANGCI_LINT)
	go vet -tags live,upstream ./...
	$(GOLANGCI_LINT) run ./...
