package check

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/engine"
)

func TestAPodOverTheCostBudgetIsDenied(t *testing.T) {
	checker := newChecker(t, "rules: {images: {policy: allowed-images, params: {registries: [example.com/]}}}")
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: example.com/%s}]}}"
	assert.Empty(t, results(t, checker, fmt.Sprintf(pod, "a:1"))[0].Violations)
	violations := results(t, checker, fmt.Sprintf(pod, strings.Repeat("a", 1<<20)+":1"))[0].Violations
	require.NotEmpty(t, violations)
	assert.Contains(t, violations[0].Message, "cost")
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
