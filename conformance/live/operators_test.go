//go:build live && operators

package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const tooLarge = `memory: container "game" memory limit 6Gi exceeds 2Gi`

// TestOperators runs other projects' real controllers under a rule, on workloads that keep it and on one from before it.
func TestOperators(t *testing.T) {
	for name, run := range map[string]func(*site, *testing.T, string){"agent-sandbox": (*site).sandboxes, "argo-rollouts": (*site).rollouts} {
		t.Run(name, func(t *testing.T) {
			for _, engine := range releaseEngines(t) {
				t.Run(engine, func(t *testing.T) {
					s := start(t, controlplane.Options{})
					s.provide(engine)
					s.StartWorkloads(t, "garbagecollector")
					s.CreateNamespaces(t, "legacy", "fresh", "pooled")
					run(s, t, engine)
				})
			}
		})
	}
}

// resident is a stored object of another project's kind.
type resident struct {
	*site
	object *unstructured.Unstructured
}

func (s *site) settleIn(t *testing.T, manifest string, args ...any) (resident, error) {
	r := resident{s, object(t, fmt.Sprintf(manifest, args...))}
	_, err := s.Resource(t, r.object).Create(t.Context(), r.object, metav1.CreateOptions{})
	return r, err
}

func (s *site) mustSettleIn(t *testing.T, manifest string, args ...any) resident {
	r, err := s.settleIn(t, manifest, args...)
	require.NoError(t, err)
	return r
}

// merge patches the object's spec.
func (r resident) merge(t *testing.T, spec string, args ...any) error {
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, "spec: "+spec, args...))
	require.NoError(t, err)
	_, err = r.Resource(t, r.object).Patch(t.Context(), r.object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

func gameTemplate(revision, memory string) string {
	return strings.NewReplacer("REVISION", revision, "MEMORY", memory).Replace(`{metadata: {labels: {app: game}, annotations: {revision: REVISION}},
    spec: {containers: [{name: game, image: "example.com/game:REVISION", resources: {requests: {cpu: "0.5"}, limits: {memory: MEMORY}}}]}}`)
}

func (s *site) installOperatorRules(t *testing.T, engine, preset, more string) {
	values := "workloads: [" + preset + "]\nrules:\n  memory: {policy: worker-bounds, match: {namespaces: [legacy, fresh, pooled]}, params: {limits: {max: {memory: 2Gi}}}}\n"
	s.helm(t, controlplane.Programs(t, "helm")[0], engine).install(t, tempFile(t, values+more))
}

func (s *site) rollouts(t *testing.T, engine string) {
	// The controller binds its two ports on every interface. With ports that do not exist it binds none, and carries on.
	s.StartOperator(t, "rollouts-controller", "--leader-elect=false", "--metricsPort=-1", "--healthzPort=-1")
	// With canaryMetadata and stableMetadata, the controller edits the template of each ReplicaSet that it promotes or retires.
	const rollout = `
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: game, namespace: %s}
spec:
  replicas: 3
  selector: {matchLabels: {app: game}}
  strategy: {canary: {canaryMetadata: {labels: {role: canary}}, stableMetadata: {labels: {role: stable}}}}
  template: %s`
	legacy := s.mustSettleIn(t, rollout, "legacy", gameTemplate("first", "6Gi"))
	s.awaitPods(t, "legacy", 3, "first")
	s.installOperatorRules(t, engine, "argo-rollouts", "")

	_, err := s.settleIn(t, rollout, "fresh", gameTemplate("first", "6Gi"))
	assert.ErrorContains(t, err, tooLarge)
	fresh := s.mustSettleIn(t, rollout, "fresh", gameTemplate("first", "1Gi"))
	s.awaitPods(t, "fresh", 3, "first")
	require.NoError(t, fresh.merge(t, "{replicas: 4, template: %s}", gameTemplate("second", "1Gi")))
	s.awaitPods(t, "fresh", 4, "second")
	require.NoError(t, fresh.merge(t, "{replicas: 0}"))
	s.awaitPods(t, "fresh", 0, "")

	running := s.podIDs(t, "legacy")
	assert.ErrorContains(t, legacy.merge(t, "{restartAt: %q}", time.Now().UTC().Format(time.RFC3339)), tooLarge)
	assert.ErrorContains(t, legacy.merge(t, "{template: %s}", gameTemplate("second", "6Gi")), tooLarge)
	assert.ErrorContains(t, legacy.merge(t, "{replicas: 4}"), tooLarge)
	require.NoError(t, legacy.merge(t, "{replicas: 2}"))
	s.awaitPods(t, "legacy", 2, "first")
	assert.Subset(t, running, s.podIDs(t, "legacy"))

	// The old ReplicaSet still breaks the rule, and must hold up neither the release that mends it nor the next.
	for _, revision := range []string{"mended", "later"} {
		require.NoError(t, legacy.merge(t, "{template: %s}", gameTemplate(revision, "1Gi")))
		s.awaitPods(t, "legacy", 2, revision)
		s.Eventually(t, "the promotion", func() error {
			for _, pod := range s.pods(t, "legacy") {
				if pod.Labels["role"] != "stable" {
					return fmt.Errorf("%s has the labels %v", pod.Name, pod.Labels)
				}
			}
			return nil
		})
	}
}

func (s *site) sandboxes(t *testing.T, engine string) {
	s.StartOperator(t, "agent-sandbox-controller", "--leader-elect=false", "--extensions", "--metrics-bind-address=0", "--health-probe-bind-address=0")
	const (
		sandbox = "{apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, metadata: {name: game, namespace: %s}, spec: {shutdownTime: %s, podTemplate: %s}}"
		pooled  = "{apiVersion: extensions.agents.x-k8s.io/v1beta1, kind: %s, metadata: {name: game, namespace: pooled}, spec: %s}"
	)
	in := func(wait time.Duration) string { return `"` + time.Now().Add(wait).UTC().Format(time.RFC3339) + `"` }
	legacy := s.mustSettleIn(t, sandbox, "legacy", "null", gameTemplate("first", "6Gi"))
	s.awaitPods(t, "legacy", 1, "first")
	s.installOperatorRules(t, engine, "agent-sandbox", "  short: {policy: lifetime, match: {namespaces: [legacy, fresh, pooled]}, params: {max: 2h}}\n")

	_, err := s.settleIn(t, sandbox, "fresh", in(time.Hour), gameTemplate("first", "6Gi"))
	assert.ErrorContains(t, err, tooLarge)
	_, err = s.settleIn(t, sandbox, "fresh", in(3*time.Hour), gameTemplate("first", "1Gi"))
	assert.ErrorContains(t, err, "is too late")
	fresh := s.mustSettleIn(t, sandbox, "fresh", in(time.Hour), gameTemplate("first", "1Gi"))
	s.awaitPods(t, "fresh", 1, "first")
	assert.ErrorContains(t, fresh.merge(t, "{shutdownTime: %s}", in(3*time.Hour)), "is too late")
	require.NoError(t, fresh.merge(t, "{operatingMode: Suspended}"))
	s.awaitPods(t, "fresh", 0, "")
	require.NoError(t, fresh.merge(t, "{operatingMode: Running, podTemplate: %s}", gameTemplate("second", "1Gi")))
	s.awaitPods(t, "fresh", 1, "second")
	require.NoError(t, fresh.merge(t, "{shutdownTime: %s}", in(0)))
	s.awaitPods(t, "fresh", 0, "")

	running := s.podIDs(t, "legacy")
	assert.ErrorContains(t, legacy.merge(t, "{podTemplate: %s}", gameTemplate("second", "6Gi")), tooLarge)
	require.NoError(t, legacy.merge(t, "{podTemplate: {metadata: {annotations: {revision: marked}}}}"))
	s.awaitPods(t, "legacy", 1, "marked")
	assert.Equal(t, running, s.podIDs(t, "legacy"))
	require.NoError(t, legacy.merge(t, "{operatingMode: Suspended}"))
	s.awaitPods(t, "legacy", 0, "")
	assert.ErrorContains(t, legacy.merge(t, "{operatingMode: Running}"), tooLarge)
	require.NoError(t, legacy.merge(t, "{operatingMode: Running, podTemplate: %s}", gameTemplate("mended", "1Gi")))
	s.awaitPods(t, "legacy", 1, "mended")

	_, err = s.settleIn(t, pooled, "SandboxTemplate", "{podTemplate: "+gameTemplate("first", "6Gi")+"}")
	assert.ErrorContains(t, err, tooLarge)
	s.mustSettleIn(t, pooled, "SandboxTemplate", "{podTemplate: "+gameTemplate("first", "1Gi")+"}")
	pool := s.mustSettleIn(t, pooled, "SandboxWarmPool", "{replicas: 1, sandboxTemplateRef: {name: game}}")
	s.awaitPods(t, "pooled", 1, "first")
	require.NoError(t, pool.merge(t, "{replicas: 2}"))
	s.awaitPods(t, "pooled", 2, "first")
	_, err = s.settleIn(t, pooled, "SandboxClaim", "{warmPoolRef: {name: game}}")
	assert.ErrorContains(t, err, "spec.lifecycle.shutdownTime is missing")
	claim := s.mustSettleIn(t, pooled, "SandboxClaim", "{warmPoolRef: {name: game}, lifecycle: {shutdownTime: "+in(time.Hour)+"}}")
	s.awaitPods(t, "pooled", 3, "first")
	require.NoError(t, pool.merge(t, "{replicas: 0}"))
	s.awaitPods(t, "pooled", 1, "first")
	require.NoError(t, claim.merge(t, "{lifecycle: {shutdownTime: %s}}", in(0)))
	s.awaitPods(t, "pooled", 0, "")
}
