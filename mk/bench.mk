# docs/performance.md explains each figure. Run these on an idle machine.
.PHONY: bench bench-generate

# bench-rego is last, because it fails where it misses its target.
bench: bench-generate bench-check bench-diff bench-live bench-rego

bench-generate:
	go test ./cmd/lockstep -run '^$$' -bench Generate -benchtime 5x
