.PHONY: test-pod-defaults

# Both engines' mutators on 10,000 random Pods, with new random defaults for every 100. SEED picks other ones.
test-pod-defaults:
	go test ./conformance -v -timeout 0 -run TestBothEnginesGiveTheSameDefaults -defaulted-pods 10000 -seed $(or $(SEED),1)
