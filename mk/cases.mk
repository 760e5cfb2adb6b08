.PHONY: test-gator test-mutants

# The generated suites, in Gatekeeper's own tool.
test-gator:
	go tool gator verify --enable-k8s-native-validation=false ./conformance/...

# Fails if a mistake in a shipped policy would get past its cases. POLICIES narrows it; "lib" is the shared CEL.
test-mutants:
	go run ./cmd/lockstep test --mutate $(POLICIES)
