.PHONY: test-diff bench-diff

# 200 edits of the examples, each tried against 500 random requests. SEED picks other ones.
SEED ?= 1
test-diff:
	go test ./internal/command/diff -v -timeout 0 -edits 200 -seed $(SEED)

bench-diff:
	go test ./cmd/lockstep -run '^$$' -bench Diff -benchtime 3x -timeout 0
