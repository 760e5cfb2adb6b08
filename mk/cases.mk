.PHONY: test-gator test-mutants test-random-policies test-upstream test-presets

# The generated suites, in Gatekeeper's own tool.
test-gator:
	go tool gator verify --enable-k8s-native-validation=false ./conformance/...

# Fails if a mistake in a shipped policy would get past its cases. POLICIES narrows it; "lib" is the shared CEL.
test-mutants:
	go run ./cmd/lockstep test --mutate $(POLICIES)

# A check is 50 requests to each policy, so the default is 100,000 for each. That takes over an hour of CPU.
CHECKS ?= 2000
test-random-policies:
	RAPID_CHECKS=$(CHECKS) go test ./conformance -v -timeout 0 -run Property

# pod-security beside Pod Security Admission, and allowed-images beside the runtimes' parser. SEED picks other inputs.
SEED ?= 1
test-upstream:
	go test ./conformance -v -timeout 0 -run 'PodSecurityDecides|ImagesAreRead' -pods 100000 -images 100000 -seed $(SEED)

# Each preset beside its project's CRDs. CHECKOUTS is a folder with a clone of each preset's project.
test-presets:
	$(if $(CHECKOUTS),,$(error name the folder, as in make test-presets CHECKOUTS=..))
	go test -tags upstream -count=1 -v ./internal/workload -checkouts '$(abspath $(CHECKOUTS))'
