# Tests on real API servers. RUN picks tests by name: `make test-live RUN=TestLifeCycle`.
.PHONY: test-live test-controllers test-tenants bench-live test-matrix test-live-ci

RUN ?= .
# The release of Kubernetes that test-live and bench-live run.
SERVER ?= 1.34.3
LIVE_PACKAGES ?= $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build live$$' .)))

empty :=
# $(call live-test,PROGRAMS) starts a `go test` that finds those programs. One package at a time: each runs a control plane.
live-test = LOCKSTEP_TEST_PATH="$(subst $(empty) ,:,$(dir $(1)))" go test -tags live -count=1 -p 1 -timeout 60m $(GOTESTFLAGS)

# What KUBEBUILDER_ASSETS holds is used, and need not be installed.
unless-asset = $(if $(and $(KUBEBUILDER_ASSETS),$(wildcard $(KUBEBUILDER_ASSETS)/$(1))),,$(2))
LIVE_PROGRAMS := $(HELM4) $(HELM3) $(PROMETHEUS) $(call gatekeeper,$(GATEKEEPER_VERSION)) \
	$(call unless-asset,etcd,$(ETCD)) \
	$(call unless-asset,kubectl,$(KUBECTL)) \
	$(sort $(foreach p,kube-apiserver kube-controller-manager,$(call unless-asset,$(p),$(call apiserver,$(SERVER)))))

test-live: $(LIVE_PROGRAMS)
	$(call live-test,$^) -run '$(RUN)' -skip TestManyTenants $(LIVE_PACKAGES)

test-controllers: $(LIVE_PROGRAMS)
	$(call live-test,$^) -run TestControllers ./conformance/live -every-pair

test-tenants: $(LIVE_PROGRAMS)
	$(call live-test,$^) -v -run 'TestManyTenants/$(RUN)' ./conformance/live

# BENCH picks Bundle, Exceptions, Install, PodDefaults, Sync or Tenants, and with /cel or /rego one engine. ROUNDS is how often each server gets each request.
BENCH ?= .
ROUNDS ?= 100
bench-live: $(LIVE_PROGRAMS)
	$(call live-test,$^) -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x ./conformance/live

# The matrix. `make test-on-1.24.3` runs every test on one release, with GATEKEEPER=3.17.0 on another Gatekeeper.
GATEKEEPER ?= $(GATEKEEPER_VERSION)

test-matrix:
	$(MAKE) test-on-1.21.2
	$(MAKE) test-on-1.22.4 test-on-1.24.3 test-on-1.25.3 test-on-1.29.4 test-on-1.30.3 test-on-1.32.3 test-on-1.34.3 RUN='TestReplay|TestCRDGuard|Features'
	$(MAKE) test-on-1.35.12 test-on-1.36.8 RUN='TestReplay|TestCRDGuard|Features'
	$(MAKE) test-on-1.37.3 RUN='TestPodDefaults|TestReplay|TestCRDGuard|Features|TestControllers|TestNoHarm|TestRollout|TestStatic'
	$(MAKE) test-on-1.24.3 test-on-1.30.3 test-on-1.34.3 RUN=TestPodDefaults
	$(MAKE) test-on-1.30.3 GATEKEEPER=3.17.0 RUN=TestReplay

# What CI has time for, on both engines: the manual's install and rollout, real controllers, doctor, the alerts, Pod defaults, and the
# last release's upgrade and rollback with Helm 4.
test-live-ci:
	$(MAKE) test-live RUN='TestRollout|TestNoHarm|TestControllers|TestDoctor|TestMonitoring|TestUpgrade/./(helm4|behind)|TestPodDefaults' GOTESTFLAGS='-short $(GOTESTFLAGS)' LIVE_PACKAGES=./conformance/live

# Make would delete the programs after use, as it does whatever only a pattern asks for.
.PRECIOUS: $(call apiserver,%) $(TOOLS)/kubernetes-helm-%/bin/helm $(call gatekeeper,%)
test-on-%: $(HELM4) $(HELM3) $(PROMETHEUS) $(call gatekeeper,$(GATEKEEPER)) $(ETCD) $(KUBECTL) $(call apiserver,%)
	KUBEBUILDER_ASSETS= $(call live-test,$^) -run TestLiveRelease ./internal/apiserver
	cd conformance/live && KUBEBUILDER_ASSETS= $(call live-test,$^) -short -run '$(RUN)' -skip TestManyTenants
