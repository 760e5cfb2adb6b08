//go:build live

package live

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const tenancy = `
tiers: {standard: {quota: {pods: 24}, containerDefaults: {limits: {memory: 512Mi}}}}
tenants: {team-a: {tier: standard}}
`

const firstValues = tenancy + `
rules:
  memory: {policy: worker-bounds, match: {tiers: [standard]}, params: {limits: {max: {memory: 2Gi}}}}
  pool: {policy: worker-placement, match: {tiers: [standard]}, params: {label: example.com/pool, value: games}}
`

// secondValues change one rule, remove one and add one.
const secondValues = tenancy + `
rules:
  memory: {policy: worker-bounds, match: {tiers: [standard]}, params: {limits: {max: {memory: 4Gi}}}}
  budget: {policy: tenant-quota, match: {tiers: [standard]}}
`

// neighbourValues reuse a rule's name.
const neighbourValues = `
rules:
  memory: {policy: worker-bounds, match: {namespaces: [team-b]}, params: {limits: {max: {memory: 1Gi}}}}
`

func TestLifeCycle(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.CreateNamespaces(t, "team-a", "team-b")
	violator := gamePod(t, "batch", "16Gi")
	violator.SetName("violator")
	s.Create(t, violator, gameDeployment(t, 1))

	for _, name := range s.engines() {
		s.provide(name)
		for _, program := range controlplane.Programs(t, "helm") {
			h := s.helm(t, program, name)
			require.True(t, t.Run(name+"/"+h.name(), h.lifeCycle))
		}
	}
	if s.policyVersion != "" {
		t.Run("from Gatekeeper to policies", s.migrate)
	}

	for _, o := range []*unstructured.Unstructured{violator, gameDeployment(t, 1), object(t, "{apiVersion: v1, kind: Namespace, metadata: {name: team-a}}")} {
		stored, err := s.Resource(t, o).Get(t.Context(), o.GetName(), metav1.GetOptions{})
		require.NoError(t, err, "every uninstall leaves the %s", o.GetKind())
		assert.Nil(t, stored.GetDeletionTimestamp())
	}
}

func (h *helmInstaller) lifeCycle(t *testing.T) {
	overMemory := func(release, namespace, limit, bound string) {
		t.Helper()
		pod := gamePod(t, "games", limit)
		pod.SetNamespace(namespace)
		assertDenied(t, h.ask(t, pod), h.engine, release+".memory", fmt.Sprintf(`memory: container "game" memory limit %s exceeds %s`, limit, bound))
	}
	first := func() {
		t.Helper()
		overMemory("lockstep", "team-a", "3Gi", "2Gi")
		assert.True(t, h.ask(t, gamePod(t, "batch", "1Gi")).Denied())
		assertAdmitted(t, h.ask(t, manyReplicas(t)))
	}

	t.Log("install")
	h.install(t, tempFile(t, firstValues))
	first()

	t.Log("upgrade")
	h.install(t, tempFile(t, secondValues))
	overMemory("lockstep", "team-a", "5Gi", "4Gi")
	assertAdmitted(t, h.ask(t, gamePod(t, "batch", "3Gi")))
	assertDenied(t, h.ask(t, manyReplicas(t)), h.engine, "lockstep.budget", "budget: 25 replicas exceed the pods quota of 24")

	t.Log("roll back")
	h.run(t, "rollback", "lockstep", "1")
	h.settle(t, h.engine)
	first()

	t.Log("a second release")
	h.run(t, "install", "neighbour", rulesChart, "-f", tempFile(t, neighbourValues), "--set", "engine="+h.engine)
	h.settle(t, h.engine)
	overMemory("neighbour", "team-b", "2Gi", "1Gi")
	first()
	h.run(t, "uninstall", "neighbour")
	h.settle(t, h.engine)
	first()

	t.Log("restart the API server")
	h.withoutAdmissions(t, gamePod(t, "games", "3Gi"), h.RestartAPIServer)
	first()

	t.Log("break glass")
	h.run(t, "upgrade", "lockstep", rulesChart, "--reuse-values", "--set", "actionOverride=warn")
	h.settle(t, h.engine)
	warned := h.ask(t, gamePod(t, "batch", "3Gi"))
	assert.NoError(t, warned.Refusal)
	assert.Len(t, warned.Objections, 2)

	t.Log("uninstall")
	h.uninstall(t)
	assertAdmitted(t, h.ask(t, gamePod(t, "batch", "16Gi")))
	assert.Empty(t, h.kubectl(t, "get", "resourcequotas,limitranges", "--namespace=team-a", "-o", "name"))
}

func manyReplicas(t testing.TB) *unstructured.Unstructured {
	deployment := gameDeployment(t, 25)
	deployment.SetName("many")
	return deployment
}

// migrate moves the rules from Gatekeeper to admission policies, and then takes Gatekeeper away.
func (s *site) migrate(t *testing.T) {
	values := tempFile(t, firstValues)
	h := s.helm(t, controlplane.Programs(t, "helm")[0], "rego")
	h.install(t, values)
	denials := s.withoutAdmissions(t, gamePod(t, "games", "3Gi"), func() {
		for _, to := range []string{"both", "cel"} {
			h.run(t, "upgrade", "lockstep", rulesChart, "-f", values, "--set", "engine="+to)
			s.settle(t, "cel", "rego")
			mustLockstep(t, "doctor", "--kubeconfig", s.Kubeconfig, "-f", values)
		}
		h.run(t, "uninstall", "lockstep-templates")
		s.StopGatekeeper()
	})
	assert.NotZero(t, denials["rego"])
	assert.NotZero(t, denials["cel"])
	assert.Zero(t, denials[""], "requests failed for other reasons")
	h.run(t, "uninstall", "lockstep")
}

// withoutAdmissions sends a violator again and again, from before a change until after it, and wants none admitted.
// It counts the denials by engine, and other failures under "".
func (s *site) withoutAdmissions(t testing.TB, violator *unstructured.Unstructured, change func()) map[string]int {
	t.Helper()
	denials, admitted := map[string]int{}, 0
	send := func() {
		v, err := dryrun.Ask(t.Context(), s.Client, engine.Request{Object: violator, Resource: engine.ResourceFor(violator.GroupVersionKind())})
		switch {
		case err == nil && v.Refusal == nil:
			admitted++
		case v.Denied():
			denials[v.Objections[0].Engine]++
		default:
			denials[""]++
		}
	}
	send()
	func() {
		var stream sync.WaitGroup
		defer stream.Wait()
		done := make(chan struct{})
		defer close(done)
		stream.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(10 * time.Millisecond):
					send()
				}
			}
		})
		change()
	}()
	send()
	assert.Zero(t, admitted, "violators were admitted; denials: %v", denials)
	return denials
}
