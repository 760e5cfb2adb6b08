.PHONY: test-million test-folder

# 40,000 random expressions on 25 objects each, and 20,000 pairs of quantities. RAPID_SEED picks other ones.
test-million:
	go test ./generator/internal/proof -v -timeout 0 -run TestRandomExpressions -rapid.checks 40000
	go test ./generator/internal/proof -v -timeout 0 -run TestRandomQuantities -rapid.checks 20000

# Both engines on every policy and object in FOLDER.
test-folder:
	$(if $(FOLDER),,$(error name the folder, as in make test-folder FOLDER=../policies))
	go test ./generator/internal/proof -v -timeout 0 -run TestFolder -folder '$(abspath $(FOLDER))'
