//go:build live

package live

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	sites, sizes := []*site{start(b, controlplane.Options{}), startWithTenants(b)}, []int{5, manyTenants}
	for i := range sizes[0] {
		sites[0].CreateNamespaces(b, tenantName(i))
	}
	for _, name := range sites[0].engines() {
		for i, s := range sites {
			s.provide(name)
			s.replaceRules(b, name, tenantValues(b, sizes[i]))
			require.Equal(b, name, s.ask(b, inTenant(gamePod(b, "games", "9Gi"), 4)).Objections[0].Engine)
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
	}
}

// replaceRules stores what the values render to, several objects at a time, and takes away the other engine's rules.
func (s *site) replaceRules(t testing.TB, engine, values string) {
	t.Helper()
	if engine == "rego" {
		s.kubectl(t, "delete", "validatingadmissionpolicybindings,validatingadmissionpolicies", "--all")
		s.settle(t, "cel")
		s.helm(t, controlplane.Programs(t, "helm")[0], engine).installTemplates(t)
	}
	objects := controlplane.Objects(t, mustLockstep(t, "render", "-f", values, "--engine", engine))
	resources := map[string]schema.GroupVersionResource{}
	for _, o := range objects {
		if _, known := resources[o.GetKind()]; !known {
			resources[o.GetKind()], _ = s.ResourceFor(t, o.GroupVersionKind())
		}
	}
	workqueue.ParallelizeUntil(t.Context(), 8, len(objects), func(i int) {
		o := objects[i]
		if _, err := s.Dynamic.Resource(resources[o.GetKind()]).Namespace(o.GetNamespace()).Create(t.Context(), o, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			assert.NoError(t, err)
		}
	})
	s.settle(t, engine)
}

func median(times []time.Duration) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
