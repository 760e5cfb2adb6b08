# Programs that the linter and the live tests need, from conda-forge. Each lives outside the checkout, in
# $(TOOLS)/PACKAGE-VERSION, and is installed the first time that a target needs it.
TOOLS ?= $(HOME)/.cache/lockstep/tools
MICROMAMBA ?= micromamba

GOLANGCI_LINT := $(TOOLS)/golangci-lint-2.12.2/bin/golangci-lint
ETCD := $(TOOLS)/etcd-3.4.16/bin/etcd
HELM3 := $(TOOLS)/kubernetes-helm-3.19.0/bin/helm
HELM4 := $(TOOLS)/kubernetes-helm-4.2.0/bin/helm
KUBECTL := $(TOOLS)/kubernetes-client-1.34.3/bin/kubectl
PROMETHEUS := $(TOOLS)/prometheus-2.34.0/bin/prometheus
# $(call apiserver,VERSION); the controller manager lies beside it.
apiserver = $(TOOLS)/kubernetes-server-$(1)/bin/kube-apiserver

# $(call conda-install,PACKAGE,VERSION). The folder gets its name last, so an interrupted download is never taken
# for an installed program. These are all Go programs, which do not mind being moved.
define conda-install
@command -v $(MICROMAMBA) >/dev/null || { \
	echo "$(1) $(2) is missing, and so is micromamba, which would install it from conda-forge." >&2; \
	echo "Install micromamba, or put the program at $@" >&2; exit 1; }
@rm -rf "$(TOOLS)/$(1)-$(2).partial"
$(MICROMAMBA) create --yes --quiet --prefix "$(TOOLS)/$(1)-$(2).partial" --override-channels --channel conda-forge $(1)=$(2)
@rm -rf "$(TOOLS)/$(1)-$(2)" && mv "$(TOOLS)/$(1)-$(2).partial" "$(TOOLS)/$(1)-$(2)"
endef

$(TOOLS)/golangci-lint-%/bin/golangci-lint:
	$(call conda-install,golangci-lint,$*)

$(TOOLS)/etcd-%/bin/etcd:
	$(call conda-install,etcd,$*)

$(TOOLS)/prometheus-%/bin/prometheus:
	$(call conda-install,prometheus,$*)

$(TOOLS)/kubernetes-helm-%/bin/helm:
	$(call conda-install,kubernetes-helm,$*)

$(TOOLS)/kubernetes-client-%/bin/kubectl:
	$(call conda-install,kubernetes-client,$*)

$(TOOLS)/kubernetes-server-%/bin/kube-apiserver:
	$(call conda-install,kubernetes-server,$*)

# Gatekeeper is built from its Go module, and its manifest put beside it. The release in go.mod shares this
# project's build cache; any other is built from its own go.mod.
GATEKEEPER_MODULE := github.com/open-policy-agent/gatekeeper/v3
GATEKEEPER_VERSION := $(shell awk '$$1 == "$(GATEKEEPER_MODULE)" && $$2 { print substr($$2, 2) }' go.mod)
gatekeeper = $(TOOLS)/gatekeeper-$(1)/bin/gatekeeper

$(TOOLS)/gatekeeper-%/bin/gatekeeper:
	@mkdir -p "$(@D)"
	source=$$(go mod download -json $(GATEKEEPER_MODULE)@v$* | awk -F'"' '$$2 == "Dir" { print $$4 }') && \
	install -m 644 "$$source/deploy/gatekeeper.yaml" "$(@D)" && \
	$(if $(filter $*,$(GATEKEEPER_VERSION)),go build -o "$@" $(GATEKEEPER_MODULE),go build -C "$$source" -mod=readonly -o "$@" .)

# conda-forge has no server after 1.34, so these are built from Kubernetes' Go module, in a throwaway module of their own.
# That module names its staging modules by their folders, so each is replaced with its published version. One release
# takes about 15 minutes of CPU.
BUILT_SERVERS := 1.35.12 1.36.8 1.37.3
VERSION_PACKAGE := k8s.io/component-base/version

.PHONY: servers
servers: $(foreach v,$(BUILT_SERVERS),$(call apiserver,$(v)))

$(foreach v,$(BUILT_SERVERS),$(call apiserver,$(v))): $(call apiserver,%):
	@rm -rf "$(TOOLS)/kubernetes-server-$*.partial" && mkdir -p "$(TOOLS)/kubernetes-server-$*.partial"
	cd "$(TOOLS)/kubernetes-server-$*.partial" && export GOWORK=off && go mod init servers && \
	upstream=$$(go list -m -f '{{.GoMod}}' k8s.io/kubernetes@v$*) && \
	awk '$$2 == "=>" && $$3 ~ /^.\/staging/ { print "replace", $$1, "=>", $$1, "v$(patsubst 1.%,0.%,$*)" }' "$$upstream" >> go.mod && \
	go mod edit -require k8s.io/kubernetes@v$* && \
	go build -mod=mod -o bin/ -ldflags '-s -w -X $(VERSION_PACKAGE).gitVersion=v$* -X $(VERSION_PACKAGE).gitMajor=1 -X $(VERSION_PACKAGE).gitMinor=$(word 2,$(subst ., ,$*))' \
		k8s.io/kubernetes/cmd/kube-apiserver k8s.io/kubernetes/cmd/kube-controller-manager
	@rm -rf "$(TOOLS)/kubernetes-server-$*" && mv "$(TOOLS)/kubernetes-server-$*.partial" "$(TOOLS)/kubernetes-server-$*"
