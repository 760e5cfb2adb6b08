.PHONY: bench-rego

# CONTAINERLIMITS is the path of gatekeeper-library's library/general/containerlimits/template.yaml.
# Without it, the peer is the similar demo template in Gatekeeper's module.
bench-rego:
	go test ./generator/internal/regobench -run '^$$' -bench . -benchtime 7x -containerlimits '$(abspath $(CONTAINERLIMITS))'
