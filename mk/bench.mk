# docs/performance.md explains each figure. Run these on an idle machine.
.PHONY: bench bench-cel bench-generate

bench: bench-generate bench-cel bench-rego bench-check bench-live

bench-cel:
	go test ./generator -run '^$$' -bench EmittedCEL -benchtime 3s

bench-generate:
	go test ./cmd/lockstep -run '^$$' -bench Generate -benchtime 5x
