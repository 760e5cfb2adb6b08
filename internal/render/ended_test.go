package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
)

// Past 100 exceptions, a rule's objects do not have their names.
func TestARefusalMentionsOneOfManyEndedExceptions(t *testing.T) {
	var text strings.Builder
	text.WriteString("rules: {drains: {policy: disruption-budget}}\nexceptions:\n")
	for i := range 101 {
		fmt.Fprintf(&text, "  e%d: {rules: [drains], namespaces: [a%[1]d], reason: r, until: 2020-03-01}\n", i)
	}
	rendered := objects(t, text.String(), "both")
	cel, err := engine.NewCEL(rendered)
	require.NoError(t, err)
	rego, err := engine.NewRego(t.Context(), rendered)
	require.NoError(t, err)
	budget := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": map[string]any{"name": "b", "namespace": "a7"},
		"spec": map[string]any{"maxUnavailable": int64(0)},
	}}
	for _, e := range []engine.Engine{cel, rego} {
		violations, err := e.Review(t.Context(), engine.Request{Object: budget}.Stamped(time.Now()))
		require.NoError(t, err)
		require.Len(t, violations, 1)
		assert.Equal(t, "drains: maxUnavailable 0 blocks every drain; set at least 1; its exception ended at 2020-03-02T00:00:00Z", violations[0].Message)
	}
}
