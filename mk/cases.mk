.PHONY: test-gator test-mutants test-random-policies

# The generated suites, in Gatekeeper's own tool.
test-gator:
	go tool gator verify --enable-k8s-native-validation=false ./conformance/...

# Fails if a mistake in a shipped policy would get past its cases. POLICIES narrows it; "lib" is the shared CEL.
test-mutants:
	go run ./cmd/lockstep test --mutate $(POLICIES)

# A check is 50 requests to each of the ten policies, so the default is a million. That takes about an hour of CPU.
CHECKS ?= 2000
test-random-policies:
	RAPID_CHECKS=$(CHECKS) go test ./conformance -v -timeout 0 -run Property
