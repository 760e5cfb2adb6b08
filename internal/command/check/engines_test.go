package check

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/policies"
)

// TestUnmeteredGivesTheShippedVerdicts runs every shipped case on the quick engine alone, with no second judgement to
// hide a fault.
func TestUnmeteredGivesTheShippedVerdicts(t *testing.T) {
	files, err := fs.Glob(policies.FS(), "*/cases.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := fs.ReadFile(policies.FS(), file)
		require.NoError(t, err)
		suite, err := cases.Parse(file, data)
		require.NoError(t, err)
		checkers := map[*cases.Values]*Checker{}
		for _, c := range suite.Cases {
			if checkers[c.Values] == nil {
				checkers[c.Values] = newChecker(t, string(c.Values.YAML))
				for _, object := range suite.Setup {
					require.NoError(t, checkers[c.Values].namespaces.Add(object))
				}
			}
			for i, step := range c.Steps {
				if step.Audit {
					continue
				}
				got, err := checkers[c.Values].engines.quick.Review(step.Arrival(t.Context()))
				require.NoError(t, err)
				assert.Len(t, got, len(step.Violations), "%s: %s", file, c.Title(i))
				for _, want := range step.Violations {
					assert.True(t, slices.ContainsFunc(got, want.Matches), "%s: %s: %v", file, c.Title(i), got)
				}
			}
		}
	}
}

func TestALargePodIsMetered(t *testing.T) {
	checker := newChecker(t, limitsValues)
	build, metered := checker.engines.metered, 0
	checker.engines.metered = func() (*engine.CEL, error) {
		metered++
		return build()
	}
	for want, containers := range []int{smallItems, smallItems + 1} {
		list := strings.Repeat("{name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}, ", containers)
		all := results(t, checker, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [%s]}}", list))
		assert.True(t, all[0].InScope)
		assert.Empty(t, all[0].Violations)
		assert.Equal(t, want, metered)
	}
}

// contrary is an engine that finds nothing.
type contrary struct{}

func (contrary) Review(context.Context, engine.Request) ([]engine.Violation, error) { return nil, nil }

func TestADisagreementIsAnError(t *testing.T) {
	checker := newChecker(t, limitsValues)
	checker.engines.rego, checker.engines.compare = contrary{}, true
	r := results(t, checker, benchPod(99))[0]
	assert.Len(t, r.Violations, 1)
	assert.ErrorContains(t, r.Problems, "the engines disagree: CEL finds")
}
