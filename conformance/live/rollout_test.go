//go:build live

package live

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// rolloutValues are tighter than what runs: legacy breaks the bound, busy exceeds its quota, and shop lacks a limit.
const rolloutValues = `
tiers:
  gold: {namespaceLabels: {example.com/tier: gold}, quota: {pods: 2}, containerDefaults: {requests: {memory: 256Mi}, limits: {memory: 512Mi}}}
tenants: {legacy: {tier: gold}, busy: {tier: gold}}
rules:
  bounds: {policy: worker-bounds, match: {tiers: [gold]}, params: {limits: {max: {memory: 2Gi}}}}
  budget: {policy: tenant-quota}
`

// rollout is a cluster with running workloads, on its way through docs/rollout.md.
type rollout struct {
	*helmInstaller
	sizes map[string]int
}

func (r rollout) in(namespace string) workload { return workload{r.site, workloadKinds[0], namespace} }

func (r rollout) command(name string, files []string, more ...string) []string {
	args := []string{name, "--kubeconfig", r.Kubeconfig}
	for _, file := range files {
		args = append(args, "-f", file)
	}
	return append(args, more...)
}

// upgrade installs the values, and sees that no Pod goes. Then it takes one Pod of each workload away, as a drain would, and
// names the namespaces in which the replacement differs.
func (r rollout) upgrade(t *testing.T, files ...string) (changed []string) {
	t.Helper()
	before := map[string][]types.UID{}
	for namespace := range r.sizes {
		before[namespace] = r.podIDs(t, namespace)
	}
	r.run(t, r.command("upgrade", files, "--install", "lockstep", rulesChart, "--set", "engine="+r.engine)...)
	if quotas := mustLockstep(t, r.command("quotas", files, "--cluster", "--unlisted")...); quotas != "" {
		r.Apply(t, quotas)
	}
	r.settle(t, r.engine)
	for namespace, size := range r.sizes {
		require.ElementsMatch(t, before[namespace], r.podIDs(t, namespace), namespace)
		evicted := r.pods(t, namespace)[0]
		require.NoError(t, r.Typed.CoreV1().Pods(namespace).Delete(t.Context(), evicted.Name, metav1.DeleteOptions{}))
		r.awaitPods(t, namespace, size, "first")
		if slices.ContainsFunc(r.pods(t, namespace), func(pod corev1.Pod) bool {
			return !assert.ObjectsAreEqual(evicted.Spec.Containers[0].Resources, pod.Spec.Containers[0].Resources)
		}) {
			changed = append(changed, namespace)
		}
	}
	return changed
}

// TestRollout follows docs/rollout.md.
func TestRollout(t *testing.T) {
	page, err := os.ReadFile("../../docs/rollout.md")
	require.NoError(t, err)
	_, first, found := strings.Cut(string(page), "# first.yaml\n")
	require.True(t, found)
	first, _, _ = strings.Cut(first, "```")

	for _, engine := range []string{"cel", "rego"} {
		t.Run(engine, func(t *testing.T) {
			s := start(t, controlplane.Options{})
			if !slices.Contains(s.engines(), engine) {
				t.Skip("this release has no admission policies")
			}
			s.provide(engine)
			s.StartWorkloads(t)
			s.CreateNamespaces(t, "shop", "legacy", "busy")
			s.kubectl(t, "label", "namespace", "shop", "example.com/tier=gold")
			r := rollout{s.helm(t, controlplane.Programs(t, "helm")[0], engine), map[string]int{"shop": 1, "legacy": 1, "busy": 3}}
			require.NoError(t, r.in("shop").create(t, template(", limits: {memory: 1Gi}", ""), count(1)))
			require.NoError(t, r.in("legacy").create(t, template("1Gi", "6Gi"), count(1), recreate))
			require.NoError(t, r.in("busy").create(t, template(), count(3)))
			for namespace, size := range r.sizes {
				s.awaitPods(t, namespace, size, "first")
			}
			if engine == "rego" {
				r.installTemplates(t)
			}
			r.starter(t)
			r.tighten(t, tempFile(t, first))
		})
	}
}

// starter installs what survey writes as it is, at deny and with its quotas.
func (r rollout) starter(t *testing.T) {
	starter := tempFile(t, mustLockstep(t, r.command("survey", nil, "--cluster", "-o", "values")...))
	mustLockstep(t, r.command("check", []string{starter}, "--cluster", "--strict")...)
	assert.Empty(t, r.upgrade(t, starter))
	assert.ErrorContains(t, r.in("busy").update(t, template("1Gi", "7Gi")), "exceeds")
}

func (r rollout) tighten(t *testing.T, first string) {
	values := tempFile(t, rolloutValues)
	stdout, stderr, code := lockstep(t, r.command("check", []string{values, first}, "--cluster", "-o", "json")...)
	require.Equal(t, 1, code, stderr)
	var effects struct{ OverQuota, Defaulted []struct{ Namespace string } }
	require.NoError(t, json.Unmarshal([]byte(stdout), &effects))
	assert.Equal(t, []struct{ Namespace string }{{"busy"}}, effects.OverQuota)
	assert.Equal(t, []struct{ Namespace string }{{"shop"}}, effects.Defaulted)
	assert.Empty(t, r.upgrade(t, values, first), "the first install")

	layer, stderr, code := lockstep(t, r.command("check", []string{values, first}, "--cluster", "-o", "exceptions")...)
	require.Less(t, code, 2, stderr)
	exceptions := tempFile(t, layer)
	assert.Empty(t, r.upgrade(t, values, exceptions, first, tempFile(t, `actionOverride: ""`)), "deny, with exceptions")
	_, err := r.Kubectl(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "newcomer", "namespace": "legacy"},
		"spec": {"containers": [{"name": "game", "image": "game", "resources": {"limits": {"memory": "6Gi"}}}]}}`, "create", "-f", "-")
	assert.ErrorContains(t, err, "memory limit 6Gi exceeds 2Gi", "a newcomer is not excused")

	roomy := tempFile(t, "tenants: {busy: {quota: {pods: 5}}}")
	mustLockstep(t, r.command("check", []string{values, exceptions, roomy}, "--cluster")...)
	assert.Equal(t, []string{"shop"}, r.upgrade(t, values, exceptions, roomy), "quotas and defaults")
	assert.Contains(t, r.kubectl(t, "get", "resourcequota", "-n", "shop", "-o", "name"), "lockstep")

	// Without its exception, the violator runs on and can stop.
	running := r.podIDs(t, "legacy")
	r.run(t, r.command("upgrade", []string{values, roomy}, "lockstep", rulesChart, "--set", "engine="+r.engine)...)
	r.settle(t, r.engine)
	assert.ErrorContains(t, r.in("legacy").update(t, restart), "exceeds 2Gi")
	assert.ErrorContains(t, r.in("legacy").update(t, count(2)), "exceeds 2Gi")
	assert.Equal(t, running, r.podIDs(t, "legacy"))
	require.NoError(t, r.in("legacy").update(t, count(0)))
	r.awaitPods(t, "legacy", 0, "")
}
