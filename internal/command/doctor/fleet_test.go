package doctor

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/kube"
)

func TestFleetText(t *testing.T) {
	open := []string{"fails open"}
	fleet := NewFleet([]kube.Result[*Report]{
		{Context: "down\x1b", Err: errors.New("connection refused")},
		{Context: "east", Value: &Report{Version: "v1.34.3", Engine: "cel", Uncovered: []string{"b"}, Rules: []RuleReport{
			{Rule: "memory", Enforced: true, Proved: true}, {Rule: "pool", Enforced: true},
		}}},
		{Context: "west", Value: &Report{Version: "v1.21.2", Engine: "rego", Uncovered: []string{"a", "b"}, Rules: []RuleReport{
			{Rule: "memory", Gaps: open}, {Rule: "pool", Enforced: true, Proved: true, Gaps: open},
		}}},
	})
	var out strings.Builder
	require.NoError(t, fleet.WriteText(&out))
	assert.Equal(t, `CLUSTER  KUBERNETES    ENGINE  memory        pool
down     NOT EXAMINED  -       -             -
east     v1.34.3       cel     enforced      enforced, not proved
west     v1.21.2       rego    NOT ENFORCED  enforced

east:
  gap  uncovered: no rule judges the Pods of b

west:
  gap  memory, pool: fails open
  gap  uncovered: no rule judges the Pods of a, b
`, out.String())
	assert.Equal(t, []string{"a", "b"}, fleet.Uncovered)
	assert.False(t, fleet.AllEnforced())
}
