.DEFAULT_GOAL := test
.PHONY: test generate check-generated lint

include $(wildcard mk/*.mk)

# Needs only Go.
test:
	go test ./...

generate:
	go generate ./...

check-generated:
	go run ./cmd/lockstep generate --check

lint: $(GOLANGCI_LINT)
	go vet -tags live ./...
	$(GOLANGCI_LINT) run ./...
