# The no-harm scenarios with other projects' real controllers. CI has no time to build those.
.PHONY: test-operators

AGENT_SANDBOX_VERSION := 1.0.1
ARGO_ROLLOUTS_VERSION := 1.10.1
AGENT_SANDBOX := $(TOOLS)/agent-sandbox-$(AGENT_SANDBOX_VERSION)/bin/agent-sandbox-controller
ARGO_ROLLOUTS := $(TOOLS)/argo-rollouts-$(ARGO_ROLLOUTS_VERSION)/bin/rollouts-controller

# $(call build-controller,MODULE@VERSION,CRD FILES) builds a command from the module's own go.mod, and puts the CRDs beside it.
define build-controller
@mkdir -p "$(@D)"
source=$$(go mod download -json $(1) | awk -F'"' '$$2 == "Dir" { print $$4 }') && \
for crd in "$$source"/$(2); do echo ---; cat "$$crd"; done > "$@.yaml" && \
GOWORK=off go build -C "$$source" -mod=readonly -ldflags '-s -w' -o "$@" ./cmd/$(@F)
endef

$(AGENT_SANDBOX):
	$(call build-controller,sigs.k8s.io/agent-sandbox@v$(AGENT_SANDBOX_VERSION),k8s/crds/*.yaml)

$(ARGO_ROLLOUTS):
	$(call build-controller,github.com/argoproj/argo-rollouts@v$(ARGO_ROLLOUTS_VERSION),manifests/crds/*-crd.yaml)

# RUN picks a project, or with /cel or /rego one engine: `make test-operators RUN=argo-rollouts/cel`.
test-operators: $(AGENT_SANDBOX) $(ARGO_ROLLOUTS) $(LIVE_PROGRAMS)
	$(call live-test,$^) -tags live,operators -run 'TestOperators/$(RUN)' ./conformance/live
