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

// A platform team reads what it installs.
func TestTemplatesStayReadable(t *testing.T) {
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
	for kind, most := range map[string]struct{ own, libs int }{
		"LockstepNoHostNetwork":   {60, 600},
		"LockstepTransitionGuard": {150, 600},
		"LockstepWorkerPlacement": {350, 610},
		// These two also carry the scheduler's sums, and Kubernetes' quantities.
		"LockstepWorkerBounds": {800, 990},
		"LockstepTenantQuota":  {1100, 1020},
	} {
		require.Contains(t, targets, kind)
		target := targets[kind]
		t.Log(kind, linesOfCode(target.Rego), linesOfCode(target.Libs...))
		assert.LessOrEqual(t, linesOfCode(target.Rego), most.own, kind)
		assert.LessOrEqual(t, linesOfCode(target.Libs...), most.libs, kind)
		assert.NotRegexp(t, `(?m)^(_|not_not_|old_)\w+`, target.Rego+target.Libs[0], "%s has a rule that is named by the compiler", kind)
	}
}
