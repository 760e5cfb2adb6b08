# Tests on real API servers. RUN picks tests by name: `make test-live RUN=TestLifeCycle`.
include mk/tools.mk
.PHONY: test-live

RUN ?= .
LIVE_PACKAGES ?= $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build live$$' .)))

empty :=
# $(call live-test,PROGRAMS) starts a `go test` that finds those programs. One package at a time: each runs a control plane.
live-test = LOCKSTEP_TEST_PATH="$(subst $(empty) ,:,$(dir $(1)))" go test -tags live -count=1 -p 1 -timeout 60m $(GOTESTFLAGS)

# What KUBEBUILDER_ASSETS holds is used, and need not be installed.
unless-asset = $(if $(and $(KUBEBUILDER_ASSETS),$(wildcard $(KUBEBUILDER_ASSETS)/$(1))),,$(2))
LIVE_PROGRAMS := $(HELM4) $(call gatekeeper,$(GATEKEEPER_VERSION)) \
	$(call unless-asset,etcd,$(ETCD)) \
	$(call unless-asset,kubectl,$(KUBECTL)) \
	$(sort $(foreach p,kube-apiserver kube-controller-manager,$(call unless-asset,$(p),$(call apiserver,1.34.3))))

test-live: $(LIVE_PROGRAMS)
	$(call live-test,$^) -run '$(RUN)' $(LIVE_PACKAGES)
