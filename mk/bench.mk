# docs/performance.md explains each figure. Run these on an idle machine.
.PHONY: bench bench-generate

bench: bench-generate bench-rego bench-check bench-live

bench-generate:
	go test ./cmd/lockstep -run '^$$' -bench Generate -benchtime 5x
