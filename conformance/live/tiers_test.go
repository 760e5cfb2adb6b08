//go:build live

package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const tierValues = `
workloads: [agones]
tiers:
  preview: {namespaces: ["pr-*"], quota: {pods: 2}}
  gold: {namespaceLabels: {example.com/tier: gold}, quota: {pods: 5}}
rules:
  budget: {policy: tenant-quota}
  memory: {policy: worker-bounds, match: {tiers: [preview, gold]}, params: {limits: {max: {memory: 2Gi}}}, help: ask the platform team}
exceptions:
  big: {rules: [memory], namespaces: [pr-big], names: [game], reason: r, params: {limits: {max: {memory: 8Gi}}}}
  pilot: {rules: [memory], namespaces: [pr-pilot], reason: r, action: warn}
  sidecar: {rules: [memory], namespaces: [pr-sidecar], containers: [proxy], reason: r}
  idle: {rules: [memory], namespaces: [pr-none], reason: r}
`

// TestTiersAndExceptions makes every namespace after the install.
func TestTiersAndExceptions(t *testing.T) {
	for i, engine := range releaseEngines(t) {
		t.Run(engine, func(t *testing.T) {
			s := start(t, controlplane.Options{})
			s.provide(engine)
			s.StartWorkloads(t)
			helms := controlplane.Programs(t, "helm")
			installer, values := s.helm(t, helms[i%len(helms)], engine), tempFile(t, tierValues)
			installer.install(t, values)

			s.CreateNamespaces(t, "pr-1", "pr-big", "pr-pilot", "pr-sidecar", "pr-timed", "outside")
			_, err := s.Typed.CoreV1().Namespaces().Create(t.Context(),
				&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "paying", Labels: map[string]string{"example.com/tier": "gold"}}}, metav1.CreateOptions{})
			require.NoError(t, err)
			in := func(namespace string) workload { return workload{s, workloadKinds[0], namespace} }
			large := template("1Gi", "6Gi")
			for namespace, quota := range map[string]int64{"pr-1": 2, "paying": 5} {
				assert.ErrorContains(t, in(namespace).create(t, large, count(1)), `memory: container "game" memory limit 6Gi exceeds 2Gi; ask the platform team`)
				assert.ErrorContains(t, in(namespace).create(t, template(), count(quota+1)), fmt.Sprintf("exceed the pods quota of %d", quota))
			}

			assert.ErrorContains(t, in("pr-big").create(t, template("1Gi", "9Gi"), count(1)), "9Gi exceeds 8Gi")
			assert.ErrorContains(t, in("pr-sidecar").create(t, large, count(1)), "6Gi exceeds 2Gi")
			require.NoError(t, in("pr-sidecar").create(t, template("1Gi", "6Gi", "name: game", "name: proxy"), count(1)))
			for _, namespace := range []string{"outside", "pr-big", "pr-pilot"} {
				require.NoError(t, in(namespace).create(t, large, count(1)))
			}
			for _, namespace := range []string{"outside", "pr-big", "pr-pilot", "pr-sidecar"} {
				s.awaitPods(t, namespace, 1, "first")
			}
			namesake := gamePod(t, "games", "6Gi")
			namesake.SetNamespace("pr-big")
			namesake.SetName("game-miner")
			assert.NotEmpty(t, s.ask(t, namesake).Objections, "a name that starts alike is not excused")

			assert.Contains(t, strings.Join(s.doctor(t, 1, "-f", values).Faults, "\n"), "lockstep sync")
			mustLockstep(t, "sync", "-f", values, "--kubeconfig", s.Kubeconfig)
			assert.Empty(t, s.doctor(t, 0, "-f", values).Faults)

			until := time.Now().Add(40 * time.Second).Truncate(time.Second)
			values = tempFile(t, tierValues+"  timed: {rules: [memory], namespaces: [pr-timed], reason: r, until: '"+until.Format(time.RFC3339)+"'}\n")
			installer.install(t, values)
			s.outlive(t, in("pr-timed"), until)

			states := map[string]string{}
			for _, exception := range s.doctor(t, 0, "-f", values).Exceptions {
				states[exception.Exception] = exception.State
			}
			assert.Equal(t, map[string]string{"idle": "unused", "timed": "ended"}, states)
		})
	}
}

// outlive runs a violator under an exception, and sees that end with no upgrade.
func (s *site) outlive(t *testing.T, w workload, until time.Time) {
	require.NoError(t, w.create(t, template("1Gi", "6Gi"), count(1)))
	s.awaitPods(t, w.namespace, 1, "first")
	time.Sleep(time.Until(until.Add(time.Second)))

	backdated := gamePod(t, "games", "6Gi")
	backdated.SetNamespace(w.namespace)
	require.NoError(t, unstructured.SetNestedField(backdated.Object, "2020-01-01T00:00:00Z", "metadata", "creationTimestamp"))
	assert.NotEmpty(t, s.ask(t, backdated).Objections)
	assert.ErrorContains(t, w.update(t, restart), "6Gi exceeds 2Gi")
	s.awaitPods(t, w.namespace, 1, "first")
	require.NoError(t, w.update(t, count(0)))
	s.awaitPods(t, w.namespace, 0, "")
}
