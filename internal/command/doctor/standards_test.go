package doctor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/values"
)

func TestTheLatestStandardFailsOnANewerServer(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	v, err := values.Parse("values.yaml", []byte(`
rules:
  follows: {policy: pod-security, params: {level: baseline}}
  pinned: {policy: pod-security, params: {level: baseline, version: v1.34}}`))
	require.NoError(t, err)
	plan, err := NewPlan(set, v, Options{})
	require.NoError(t, err)
	known := plan.newestStandard
	require.GreaterOrEqual(t, known, 36)

	examine := func(r rule, minor int) (f findings) {
		(&exam{plan: plan, features: &probe.Report{Minor: minor}}).checkStandard(r, &f)
		return f
	}
	assert.Zero(t, examine(plan.rules[0], known))
	assert.Zero(t, examine(plan.rules[1], known+1))
	behind := examine(plan.rules[0], known+1)
	assert.True(t, behind.broken)
	require.Len(t, behind.Gaps, 1)
	assert.Contains(t, behind.Gaps[0], fmt.Sprintf("the server is 1.%d; upgrade lockstep, or set params.version to v1.%d", known+1, known))
}
