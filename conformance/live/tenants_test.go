//go:build live

package live

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/cluster"
)

const manyTenants = 5000

// tenantName has 40 characters, most of which do not compress.
func tenantName(i int) string {
	return fmt.Sprintf("t%x", sha256.Sum256(fmt.Append(nil, i)))[:40]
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
	s := start(t, cluster.Options{})
	for i := range manyTenants {
		s.CreateNamespaces(t, tenantName(i))
	}
	return s
}

func inTenant(o *unstructured.Unstructured, i int) *unstructured.Unstructured {
	o.SetNamespace(tenantName(i))
	return o
}

// TestManyTenants takes minutes, so only `make test-tenants` runs it.
func TestManyTenants(t *testing.T) {
	s := startWithTenants(t)
	values := tenantValues(t, manyTenants)
	s.CreateCRDs(t, object(t, sandboxCRD))
	for _, name := range s.engines() {
		s.provide(name)
		for _, i := range s.installers(t, name) {
			t.Run(name+"/"+i.name(), func(t *testing.T) {
				started := time.Now()
				i.install(t, values)
				t.Logf("installed in %s", time.Since(started).Round(time.Second))
				defer i.uninstall(t)

				quotas, err := s.List(t.Context(), corev1.SchemeGroupVersion.WithResource("resourcequotas"), "", "")
				require.NoError(t, err)
				assert.Len(t, quotas, manyTenants)
				// The names are in no order, so these fall in every part of a rule that is split.
				for tenant := 0; tenant < manyTenants; tenant += 49 {
					s.assertTenant(t, tenant)
				}
				assert.Empty(t, s.doctor(t, 0, "-f", values).Gaps)
			})
		}
	}
}

func (s *site) assertTenant(t *testing.T, tenant int) {
	messages := func(o *unstructured.Unstructured) (all []string) {
		for _, objection := range s.ask(t, inTenant(o, tenant)).Objections {
			all = append(all, objection.Message)
		}
		return all
	}
	idle := func(replicas int) *unstructured.Unstructured {
		deployment := gameDeployment(t, replicas)
		containers := []any{map[string]any{"name": "game", "image": "example.com/game"}}
		require.NoError(t, unstructured.SetNestedSlice(deployment.Object, containers, "spec", "template", "spec", "containers"))
		return deployment
	}
	assertAdmitted(t, s.ask(t, inTenant(idle(100+tenant), tenant)))
	assert.Equal(t, []string{fmt.Sprintf("budget: %d replicas exceed the pods quota of %d", 101+tenant, 100+tenant)}, messages(idle(101+tenant)))
	assert.Equal(t, []string{`game-bounds: container "game" memory limit 9Gi exceeds 8Gi`}, messages(gamePod(t, "games", "9Gi")))
}

// BenchmarkTenants times the dry run of an admitted Pod on two like clusters, one with 5 tenants and one with 5,000.
// They take turns request by request, so that whatever else the machine does falls on both.
func BenchmarkTenants(b *testing.B) {
	sites, sizes := []*site{startWithTenants(b), startWithTenants(b)}, []int{5, manyTenants}
	for _, name := range sites[0].engines() {
		var installed []installer
		for i, s := range sites {
			s.provide(name)
			installed = append(installed, &kubectlInstaller{site: s, engine: name})
			installed[i].install(b, tenantValues(b, sizes[i]))
			require.True(b, s.ask(b, inTenant(gamePod(b, "games", "9Gi"), 4)).Denied())
		}
		b.Run(name, func(b *testing.B) {
			pod := gamePod(b, "games", "1Gi")
			times := make([][]time.Duration, len(sites))
			for n := 0; b.Loop(); n++ {
				for i, s := range sites {
					inTenant(pod, n%sizes[i])
					started := time.Now()
					v := s.ask(b, pod)
					times[i] = append(times[i], time.Since(started))
					require.NoError(b, v.Refusal)
				}
			}
			few, many := median(times[0]), median(times[1])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(few, "ms/5-tenants")
			b.ReportMetric(many, "ms/5000-tenants")
			b.ReportMetric(many/few, "ratio")
		})
		if name == "cel" {
			for _, i := range installed {
				i.uninstall(b)
			}
		}
	}
}

func median(times []time.Duration) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
