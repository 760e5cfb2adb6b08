.PHONY: test-million test-folder

# 10,500 random expressions on 100 objects each, and 20,000 pairs of quantities. RAPID_SEED picks other ones.
test-million:
	go test ./generator/internal/proof -v -timeout 0 -run TestRandomExpressions -rapid.checks 10500 -objects 100
	go test ./generator/internal/proof -v -timeout 0 -run TestRandomQuantities -rapid.checks 20000

# Both engines on every policy and object in FOLDER.
test-folder:
	$(if $(FOLDER),,$(error name the folder, as in make test-folder FOLDER=../policies))
	go test ./generator/internal/proof -v -timeout 0 -run TestFolder -folder '$(abspath $(FOLDER))'
