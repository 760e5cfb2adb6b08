//go:build live

package live

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const manyTenants = 5000

// tenantName has 40 characters. Helm stores a release compressed, so it matters that 32 of them are random.
func tenantName(i int) string {
	id := sha256.Sum256(fmt.Append(nil, i))
	return fmt.Sprintf("tenant--%x", id[:16])
}

// tenantValues are the example's rules for n tenants, tenant i with a quota of 100+i Pods.
func tenantValues(t testing.TB, n int) string {
	t.Helper()
	data, err := os.ReadFile(exampleValues)
	require.NoError(t, err)
	var values map[string]any
	require.NoError(t, yaml.Unmarshal(data, &values))
	tenants := map[string]any{}
	for i := range n {
		tenants[tenantName(i)] = map[string]any{"tier": "standard", "quota": map[string]any{"pods": 100 + i}}
	}
	values["tenants"] = tenants
	data, err = yaml.Marshal(values)
	require.NoError(t, err)
	return tempFile(t, string(data))
}

func startWithTenants(t testing.TB) *site {
	t.Helper()
	s := start(t, controlplane.Options{})
	workqueue.ParallelizeUntil(t.Context(), 8, manyTenants, func(i int) {
		_, err := s.Typed.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: tenantName(i)}}, metav1.CreateOptions{})
		assert.NoError(t, err)
	})
	return s
}

func inTenant(o *unstructured.Unstructured, i int) *unstructured.Unstructured {
	o.SetNamespace(tenantName(i))
	return o
}

// TestManyTenants takes minutes, so only `make test-tenants` runs it.
func TestManyTenants(t *testing.T) {
	values := tenantValues(t, manyTenants)
	for _, run := range []string{"cel/helm4", "rego/helm3", "cel/kubectl", "rego/kubectl"} {
		name, tool, _ := strings.Cut(run, "/")
		// A new cluster is quicker than deleting 10,000 objects.
		t.Run(name+"-"+tool, func(t *testing.T) {
			s := startWithTenants(t)
			s.CreateCRDs(t, object(t, sandboxCRD))
			s.provide(name)
			installers := s.installers(t, name)
			i := installers[slices.IndexFunc(installers, func(i installer) bool { return i.name() == tool })]
			if tool != "kubectl" {
				// An upgrade, and one across the size at which the chart starts to wrap objects in Lists.
				i.install(t, tenantValues(t, 5))
			}
			i.install(t, values)

			// The names are in no order, so these fall in every part of a rule that is split.
			for tenant := 1; tenant < manyTenants; tenant += 100 {
				s.assertTenant(t, tenant)
			}
			assert.Empty(t, s.doctor(t, 0, "-f", values).Gaps, "every quota and LimitRange is there")
			described := mustLockstep(t, "describe", "-n", tenantName(4901), "--cluster", "--kubeconfig", s.Kubeconfig)
			assert.Regexp(t, `(?s)in the tier standard\.\n.* pods 5001,.*Rule budget.*Rule game-bounds.*Rule game-pool`, described)
		})
	}
}

func (s *site) assertTenant(t *testing.T, tenant int) {
	messages := func(o *unstructured.Unstructured) (all []string) {
		for _, objection := range s.ask(t, inTenant(o, tenant)).Objections {
			all = append(all, objection.Message)
		}
		return all
	}
	// Its Pods are so small that only their number can exceed the quota.
	idle := func(replicas int) *unstructured.Unstructured {
		return object(t, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: idle}
spec:
  replicas: %d
  selector: {matchLabels: {app: idle}}
  template:
    metadata: {labels: {app: idle}}
    spec:
      nodeSelector: {example.com/pool: games}
      containers: [{name: idle, image: example.com/idle, resources: {limits: {cpu: 1m, memory: 1Mi}}}]`, replicas))
	}
	assertAdmitted(t, s.ask(t, inTenant(idle(100+tenant), tenant)))
	assert.Equal(t, []string{fmt.Sprintf("budget: %d replicas exceed the pods quota of %d", 101+tenant, 100+tenant)}, messages(idle(101+tenant)))
	assert.Equal(t, []string{`game-bounds: container "game" memory limit 9Gi exceeds 8Gi`}, messages(gamePod(t, "games", "9Gi")))
}
