package lockstep

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layer is a part of the tree. Its packages may import each other, and those of the layers that it uses.
type layer struct {
	name string
	// packages are paths from the root. One that ends in /... has all below it too.
	packages string
	// uses is all that the layer may reach, directly or not. Tests may import anything.
	uses string
}

// layers is the direction of imports. Nothing uses the rigs or the tests, and the harness does not use the generator:
// it judges rendered files, and could otherwise share the generator's mistakes.
func layers() []layer {
	const generator = " generator assembly backends partial source leaves"
	return []layer{
		{"main", "cmd/lockstep", "cli commands harness" + generator},
		{"cli", "internal/cli", "commands harness" + generator},
		{"commands", "internal/command/...", "harness" + generator},
		{"harness", "conformance internal/harness/...", "leaves"},

		{"generator", "generator", generator},
		{"assembly", "generator/internal/chart/... generator/internal/compile generator/internal/mutants generator/internal/page", "backends partial source leaves"},
		{"backends", "generator/internal/backend/...", "partial source leaves"},
		{"partial", "generator/internal/partial/...", "source leaves"},
		{"source", "generator/internal/source/...", "leaves"},

		{"leaves", `. policies charts internal/apiserver/... internal/builtin internal/chartmeta internal/crd internal/diag internal/dryrun internal/engine/...
			internal/feature internal/filetree internal/foreign/... internal/kube internal/manifest/... internal/ociimage internal/render internal/tenancy internal/values internal/version internal/workload internal/yamlfile`, ""},

		{"rigs", "internal/testrig/...", "leaves"},
		{"tests", "conformance/live conformance/upgrade generator/internal/proof generator/internal/regobench", ""},
	}
}

func layerOf(name string) (layer, bool) {
	for _, l := range layers() {
		for pattern := range strings.FieldsSeq(l.packages) {
			if top, isTree := strings.CutSuffix(pattern, "/..."); name == top || isTree && strings.HasPrefix(name, top+"/") {
				return l, true
			}
		}
	}
	return layer{}, false
}

const module = "github.com/lockstep/lockstep"

// misplaced reads a line for each package: its path, then those of all that it reaches.
func misplaced(listing string) (problems []string) {
	for line := range strings.Lines(listing) {
		var ours []string
		for full := range strings.FieldsSeq(line) {
			if rest, ok := strings.CutPrefix(full+"/", module+"/"); ok {
				ours = append(ours, path.Clean(rest))
			}
		}
		if len(ours) == 0 {
			continue
		}
		from, placed := layerOf(ours[0])
		if !placed {
			problems = append(problems, ours[0]+" is in no layer")
			continue
		}
		for _, reached := range ours[1:] {
			if to, placed := layerOf(reached); placed && to.name != from.name && !slices.Contains(strings.Fields(from.uses), to.name) {
				problems = append(problems, fmt.Sprintf("%s (%s) reaches %s (%s)", ours[0], from.name, reached, to.name))
			}
		}
	}
	return problems
}

func TestImportsRunOneWay(t *testing.T) {
	// The test cache does not see what another process reads, so this test reads the folders itself.
	require.NoError(t, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	}))
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-tags=live", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	require.NoError(t, err)
	require.Contains(t, string(listing), module+"/internal/cli ")
	assert.Empty(t, misplaced(string(listing)), "mend the import, or place the package in layers()")

	manual, err := os.ReadFile("docs/architecture.md")
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		if name, ours := strings.CutPrefix(strings.Fields(line)[0], module+"/"); ours {
			assert.Regexp(t, "[`/]"+path.Base(name)+"`", string(manual), "docs/architecture.md must name %s", name)
		}
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	for listing, want := range map[string]string{
		"@/conformance fmt @/internal/render @/generator":                      "conformance (harness) reaches generator (generator)",
		"@/internal/engine @/internal/command/check":                           "internal/engine (leaves) reaches internal/command/check (commands)",
		"@/internal/cli @/internal/testrig/controlplane":                       "internal/cli (cli) reaches internal/testrig/controlplane (rigs)",
		"@/generator/internal/source/link @/generator/internal/backend/torego": "generator/internal/source/link (source) reaches generator/internal/backend/torego (backends)",
		"@/internal/util fmt":                                                  "internal/util is in no layer",
	} {
		assert.Equal(t, []string{want}, misplaced(strings.ReplaceAll(listing, "@", module)))
	}
}
