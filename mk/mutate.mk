# Fails if a mistake in a shipped policy would get past its cases. POLICIES narrows it; "lib" is the shared CEL.
.PHONY: test-mutants

test-mutants:
	go run ./cmd/lockstep test --mutate $(POLICIES)
