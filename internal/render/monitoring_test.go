package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/render"
)

const monitored = `
rules:
  drains: {policy: disruption-budget}
exceptions:
`

func TestMonitoringObjects(t *testing.T) {
	assert.Len(t, objects(t, monitored, "cel"), 2)
	const on = "monitoring: {enabled: true, namespace: watch, labels: {release: stack, app.kubernetes.io/name: other}}"
	b, err := bundle(t, monitored+on, render.Options{Engine: "cel"})
	require.NoError(t, err)
	assert.Equal(t, []string{"PrometheusRule lockstep-alerts watch", "ConfigMap lockstep-dashboard watch"}, names(b.Unstructured()[2:]))
	for _, object := range b.Objects[2:] {
		assert.Equal(t, "rules.monitoring.yaml", object.Path)
		assert.Subset(t, object.GetLabels(), map[string]string{"release": "stack", "app.kubernetes.io/name": "lockstep"})
	}
	assert.Equal(t, "1", b.Objects[3].GetLabels()["grafana_dashboard"])
}

func TestAlertsHoldManyExceptions(t *testing.T) {
	ending := func(times int) string {
		var text strings.Builder
		for i := range 2 * times {
			fmt.Fprintf(&text, "  e%060d: {rules: [drains], namespaces: [a%[1]d], reason: r, until: %d-01-01}\n", i, 2100+i%times)
		}
		return "monitoring: {enabled: true}" + monitored + text.String()
	}
	b, err := bundle(t, ending(500), render.Options{Engine: "cel"})
	require.NoError(t, err)
	for _, object := range b.Objects {
		assert.Less(t, len(object.YAML), 200<<10, "kubectl apply stores a copy of the %s, in at most 256 KiB", object.GetKind())
	}
	_, err = bundle(t, ending(501), render.Options{Engine: "cel"})
	assert.ErrorContains(t, err, "monitoring.enabled: the exceptions end at 501 different times")
}

func TestAWarningIsAlsoAudited(t *testing.T) {
	for action, want := range map[string]string{"deny": "[Deny]", "warn": "[Warn Audit]", "audit": "[Audit]"} {
		binding := objects(t, "rules: {drains: {policy: disruption-budget, action: "+action+"}}", "cel")[1]
		assert.Equal(t, want, fmt.Sprint(binding.Object["spec"].(map[string]any)["validationActions"]))
	}
}
