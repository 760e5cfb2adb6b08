//go:build live

package live

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const harmValues = `
tiers: {team: {quota: {requests.cpu: 8}}}
tenants: {lobby: {tier: team}, shards: {tier: team}}
rules:
  budget: {policy: tenant-quota}
  zones: {policy: topology-spread, match: {namespaces: [web]}, params: {topologyKey: zone, minReplicas: 2}}
  memory: {policy: worker-bounds, match: {namespaces: [legacy]}, params: {limits: {max: {memory: 2Gi}}}}
`

const expansion = `
apiVersion: expansion.gatekeeper.sh/v1alpha1
kind: ExpansionTemplate
metadata: {name: deployments}
spec:
  applyTo: [{groups: [apps], kinds: [Deployment], versions: [v1]}]
  templateSource: spec.template
  generatedGVK: {group: "", version: v1, kind: Pod}`

func recreate(_ workloadKind, o *unstructured.Unstructured) {
	must(unstructured.SetNestedField(o.Object, "Recreate", "spec", "strategy", "type"))
}

// TestNoHarm has the changes whose way leads through a state that breaks a rule, and the ways out of a rule.
func TestNoHarm(t *testing.T) {
	for _, engine := range releaseEngines(t) {
		t.Run(engine, func(t *testing.T) {
			s := start(t, controlplane.Options{})
			s.provide(engine)
			s.StartWorkloads(t, "garbagecollector")
			s.CreateNamespaces(t, "lobby", "shards", "web", "legacy")
			in := func(namespace string) workload { return workload{s, workloadKinds[0], namespace} }
			require.NoError(t, in("legacy").create(t, template("1Gi", "6Gi"), count(1), recreate))
			s.awaitPods(t, "legacy", 1, "first")
			helms := controlplane.Programs(t, "helm")
			s.helm(t, helms[0], engine).install(t, tempFile(t, harmValues))

			require.NoError(t, in("shards").create(t, template(`"2"`, `"3"`), count(2), recreate))
			require.NoError(t, in("web").create(t, template("topologyKey: zone", "topologyKey: rack"), count(1)))
			require.NoError(t, in("lobby").create(t, template(), count(1)))
			s.awaitPods(t, "shards", 2, "first")
			s.awaitPods(t, "web", 1, "first")

			require.NoError(t, in("shards").update(t, template(`"2"`, "500m", "first", "many"), count(8)))
			require.NoError(t, in("web").update(t, template("first", "spread"), count(2)))
			require.NoError(t, in("lobby").scale(t, 5))
			s.awaitPods(t, "shards", 8, "many")
			s.awaitPods(t, "web", 2, "spread")
			s.awaitPods(t, "lobby", 4, "first")

			assert.ErrorContains(t, in("legacy").update(t, restart), `memory: container "game" memory limit 6Gi exceeds 2Gi`)
			s.awaitPods(t, "legacy", 1, "first")
			if engine == "rego" {
				s.expandDeployments(t)
			}
			t.Run("own policy", func(t *testing.T) { s.ownPolicy(t, engine) })
			require.NoError(t, in("legacy").update(t, count(0)))
			s.awaitPods(t, "legacy", 0, "")

			s.breakGlass(t, engine, in("legacy"))
		})
	}
}

// marksExpanded says whether the Rego can tell, on this Gatekeeper, a Pod that an ExpansionTemplate made up.
func marksExpanded(t *testing.T) bool { return controlplane.GatekeeperMinor(t) >= 23 }

func (s *site) expandDeployments(t *testing.T) {
	s.Create(t, object(t, expansion))
	s.Eventually(t, "the ExpansionTemplate", func() error {
		if s.kubectl(t, "get", "expansiontemplatepodstatuses", "--all-namespaces", "-o", "name") == "" {
			return errors.New("it is not loaded")
		}
		return nil
	})
}

// breakGlass does so with each Helm, while one tenant's namespace is gone and another's is on its way.
func (s *site) breakGlass(t *testing.T, engine string, violator workload) {
	for i, program := range controlplane.Programs(t, "helm") {
		h := s.helm(t, program, engine)
		gone, ending := fmt.Sprint("gone-", i), fmt.Sprint("ending-", i)
		s.CreateNamespaces(t, gone, ending)
		h.run(t, "uninstall", "lockstep")
		h.install(t, tempFile(t, strings.Replace(harmValues, "tenants: {", fmt.Sprintf("tenants: {%s: {tier: team}, %s: {tier: team}, ", gone, ending), 1)))
		s.kubectl(t, "patch", "namespace", ending, "--type=merge", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
		require.NoError(t, s.Typed.CoreV1().Namespaces().Delete(t.Context(), ending, metav1.DeleteOptions{}))
		s.kubectl(t, "delete", "namespace", gone)
		require.Error(t, violator.update(t, count(1)))

		assert.Contains(t, h.run(t, "upgrade", "lockstep", rulesChart, "--reuse-values", "--set", "actionOverride=warn"), "tenants."+gone+": the namespace is gone")
		s.settle(t, engine)
		require.NoError(t, violator.update(t, count(1)))
		s.awaitPods(t, violator.namespace, 1, "first")
		require.NoError(t, violator.update(t, count(0)))
		s.awaitPods(t, violator.namespace, 0, "")
	}
}
