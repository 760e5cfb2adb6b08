# Whole processes of `lockstep check`, beside `gator test`. CONTAINERLIMITS may name gatekeeper-library's
# library/general/containerlimits/template.yaml; the default is the similar demo template in Gatekeeper's module.
.PHONY: bench-check

bench-check:
	CONTAINERLIMITS="$(abspath $(CONTAINERLIMITS))" go test ./internal/command/check -run '^$$' -bench '^Benchmark(Process|Repository)' -benchtime 3x -timeout 60m
