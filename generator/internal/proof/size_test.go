package proof

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/generator/internal/backend/gatekeeper"
)

func linesOfCode(modules ...string) (lines int) {
	for line := range strings.Lines(strings.Join(modules, "\n")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			lines++
		}
	}
	return lines
}

// Gatekeeper compiles every template, and Helm keeps them all in one Secret.
func TestTemplatesStaySmall(t *testing.T) {
	set, err := generator.Load("testdata/one-line")
	require.NoError(t, err)
	valuesFile, err := os.ReadFile("testdata/released/values.yaml")
	require.NoError(t, err)
	targets := map[string]gatekeeper.Target{}
	for _, object := range renderRego(t, set, append(valuesFile, "  one-line: {policy: no-host-network}\n"...)) {
		if object.GetKind() == "ConstraintTemplate" {
			var template gatekeeper.Template
			require.NoError(t, throughJSON(object.Object, &template))
			targets[template.Spec.CRD.Spec.Names.Kind] = template.Spec.Targets[0]
		}
	}
	for kind, most := range map[string]int{
		"LockstepNoHostNetwork":   660,
		"LockstepTransitionGuard": 750,
		"LockstepWorkerPlacement": 960,
		// These two also carry the scheduler's sums, and Kubernetes' quantities.
		"LockstepWorkerBounds": 1790,
		"LockstepTenantQuota":  2120,
	} {
		require.Contains(t, targets, kind)
		assert.LessOrEqual(t, linesOfCode(targets[kind].Rego)+linesOfCode(targets[kind].Libs...), most, kind)
	}
}
