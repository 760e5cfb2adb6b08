package render_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/render"
)

func TestAGuardSeesEachWayToItsField(t *testing.T) {
	const (
		pod        = `{group: "", kind: Pod, resource: pods}`
		deployment = `{group: apps, kind: Deployment, resource: deployments}`
		custom     = `{group: a.b, kind: C, resource: cs}`
	)
	for _, tc := range []struct {
		kind, path string
		want       []string
	}{
		{custom, "spec, pool", []string{"cs"}},
		{custom, "metadata, labels", []string{"cs"}},
		{custom, "status, phase", []string{"cs", "cs/status"}},
		{custom, "spec", []string{"cs", "cs/scale"}},
		{custom, "spec, replicasWanted", []string{"cs"}},
		{`{group: a.b, kind: C, resource: cs, replicas: [spec, size]}`, "spec, size", []string{"cs", "cs/scale"}},
		{`{group: a.b, kind: C, resource: cs, replicas: [spec, size]}`, "spec, replicas", []string{"cs"}},
		{deployment, "spec, replicas", []string{"deployments", "deployments/scale"}},
		{deployment, "metadata, annotations, a", []string{"deployments", "deployments/status"}},
		{`{group: apps, kind: DaemonSet, resource: daemonsets}`, "spec", []string{"daemonsets"}},
		{`{group: "", kind: ConfigMap, resource: configmaps}`, "metadata, annotations, a", []string{"configmaps"}},
		{`{group: "", kind: Namespace, resource: namespaces}`, "metadata, labels, a", []string{"namespaces", "namespaces/status", "namespaces/finalize"}},
		{pod, "spec, containers", []string{"pods", "pods/dynamic", "pods/resize"}},
		{pod, "spec", []string{"pods", "pods/dynamic", "pods/ephemeralcontainers", "pods/resize"}},
	} {
		values := fmt.Sprintf("rules: {guard: {policy: transition-guard, match: {kinds: [%s]}, params: {path: [%s]}}}", tc.kind, tc.path)
		b, err := bundle(t, values, render.Options{Engine: "cel"})
		require.NoError(t, err, values)
		var resources []string
		for _, r := range b.Rules[0].Resources {
			resources = append(resources, r.Resource)
		}
		assert.Equal(t, tc.want, resources, values)
		assert.Empty(t, b.Warnings, values)
	}
}

func TestAGuardWithLabelsWarnsOfScale(t *testing.T) {
	b, err := bundle(t, `rules: {guard: {policy: transition-guard, params: {path: [spec]},
  match: {labels: {a: b}, kinds: [{group: a.b, kind: C, resource: cs}]}}}`, render.Options{Engine: "cel"})
	require.NoError(t, err)
	assert.ErrorContains(t, b.Warnings.Err(), "a request to cs/scale has no labels")
}
