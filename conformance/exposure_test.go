package conformance_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
)

// The templates are upgraded before the rules, and until then no rule can list its addresses.
func TestAConstraintWithoutLoadBalancerIPsAllowsAny(t *testing.T) {
	objects, err := renderBoth(shipped(t).charts, []byte("rules: {exposure: {policy: service-exposure, params: {types: [LoadBalancer]}}}"))
	require.NoError(t, err)
	rego := newEngines(t).rego
	violations := func() []engine.Violation {
		require.NoError(t, rego.Load(t.Context(), objects))
		found, err := rego.Review(t.Context(), engine.Request{Object: parseObject(t,
			"{apiVersion: v1, kind: Service, metadata: {name: game, namespace: team}, spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.1}}")})
		require.NoError(t, err)
		return found
	}
	require.Len(t, violations(), 1)
	for i, object := range objects {
		objects[i] = object.DeepCopy()
		unstructured.RemoveNestedField(objects[i].Object, "spec", "parameters", "loadBalancerIPs")
	}
	assert.Empty(t, violations())
}
