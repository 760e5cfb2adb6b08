# Checks the alerts and the dashboard's queries with promtool.
.PHONY: test-alerts

PROMTOOL ?= $(or $(shell command -v promtool),$(TOOLS)/promtool/bin/promtool)

test-alerts: $(PROMTOOL)
	LOCKSTEP_TEST_PATH="$(<D)" go test -tags promtool -count=1 -run Promtool $(GOTESTFLAGS) ./internal/render

# conda-forge's Prometheus comes without promtool, so this unpacks Debian's. It keeps its own package lists, and needs no root.
$(TOOLS)/promtool/bin/promtool:
	@command -v apt-get >/dev/null || { echo "promtool is missing. It comes with Prometheus; put it on your PATH." >&2; exit 1; }
	@rm -rf "$(TOOLS)/promtool.partial" && mkdir -p "$(TOOLS)/promtool.partial/lists/partial" "$(@D)"
	cd "$(TOOLS)/promtool.partial" && apt="apt-get -qq -o Dir::State::Lists=$$PWD/lists -o Dir::Cache=$$PWD" && $$apt update && \
	$$apt download prometheus $$(apt-cache -o Dir::State::Lists=$$PWD/lists -o Dir::Cache=$$PWD pkgnames promtool) && \
	for package in *.deb; do dpkg-deb --extract "$$package" .; done && mv usr/bin/promtool "$@"
	@rm -rf "$(TOOLS)/promtool.partial"
