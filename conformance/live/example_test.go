//go:build live

package live

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// TestExample follows the README on a cluster that has nothing yet.
func TestExample(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.prepareExample(t)
	t.Run("bad values", s.badValuesInstallNothing)

	for _, name := range s.engines() {
		s.provide(name)
		if name == "rego" {
			t.Run("no templates", func(t *testing.T) {
				s.installFails(t, "lockstep-templates", "-f", exampleValues, "--set", "engine=rego")
			})
		}
		for _, i := range s.installers(t, name) {
			t.Run(name+"/"+i.name(), func(t *testing.T) {
				i.install(t, exampleValues)
				s.exampleIsEnforced(t, name)
				s.exampleIsProved(t, name)
				i.uninstall(t)
				assertAdmitted(t, s.ask(t, gamePod(t, "batch", "9Gi")))
			})
		}
	}

	t.Run("auto", func(t *testing.T) {
		_, err := s.Helm("install", "lockstep", rulesChart, "-f", exampleValues)
		require.NoError(t, err)
		s.settle(t, s.engines()...)
		s.exampleIsEnforced(t, s.engines()[0])
	})
	t.Run("the quota itself", s.quotaRunsOut)
}

func (s *site) exampleIsEnforced(t *testing.T, by string) {
	assertAdmitted(t, s.ask(t, gamePod(t, "games", "8Gi")))
	assertAdmitted(t, s.ask(t, gameDeployment(t, 3)))
	assertAdmitted(t, s.repoint(t, ""))

	assertDenied(t, s.ask(t, gamePod(t, "games", "9Gi")), by, "lockstep.game-bounds",
		`game-bounds: container "game" memory limit 9Gi exceeds 8Gi`)
	assertDenied(t, s.ask(t, gamePod(t, "games", `"8589934593"`)), by, "lockstep.game-bounds",
		`game-bounds: container "game" memory limit 8589934593 exceeds 8Gi`)
	assertDenied(t, s.ask(t, gamePod(t, "batch", "1Gi")), by, "lockstep.game-pool",
		`game-pool: nodeSelector "example.com/pool" is "batch"; set it to "games"`)
	assertDenied(t, s.ask(t, gameDeployment(t, 4)), by, "lockstep.budget",
		`budget: 4 replicas need 16 of requests.cpu, which exceeds the quota of 12`)
	assertDenied(t, s.repoint(t, "b"), by, "lockstep.pool-ref",
		`pool-ref: spec.poolRef cannot change from "a" to "b"; clear it first`)

	admitted := s.ask(t, gamePod(t, "games", "1Gi")).Admitted
	tolerations, _, _ := unstructured.NestedSlice(admitted.Object, "spec", "tolerations")
	assert.Len(t, tolerations, 2, "the server's own tolerations were there to be judged")
}

func (s *site) repoint(t testing.TB, pool string) dryrun.Verdict {
	t.Helper()
	next := sandbox(t, pool)
	stored, err := s.Resource(t, next).Get(t.Context(), next.GetName(), metav1.GetOptions{})
	require.NoError(t, err)
	next.SetResourceVersion(stored.GetResourceVersion())
	v, err := dryrun.Ask(t.Context(), s.Client, engine.Request{Object: next, OldObject: stored, Resource: engine.ResourceFor(next.GroupVersionKind())})
	require.NoError(t, err)
	return v
}

// installFails wants an error with the text, and no release left behind.
func (s *site) installFails(t testing.TB, text string, args ...string) {
	t.Helper()
	for _, helm := range controlplane.Programs(t, "helm") {
		_, err := s.Run(helm, "", append([]string{"--kubeconfig", s.Kubeconfig, "install", "doomed", rulesChart}, args...)...)
		require.Error(t, err, args)
		// The first line is the command.
		_, said, _ := strings.Cut(err.Error(), "\n")
		assert.Contains(t, said, text)
		releases, err := s.Typed.CoreV1().Secrets("").List(t.Context(), metav1.ListOptions{LabelSelector: "owner=helm,name=doomed"})
		require.NoError(t, err)
		assert.Empty(t, releases.Items)
	}
}

func (s *site) badValuesInstallNothing(t *testing.T) {
	if s.policyVersion == "" {
		s.installFails(t, "Gatekeeper", "-f", exampleValues)
		s.installFails(t, "ValidatingAdmissionPolicy", "-f", exampleValues, "--set", "engine=cel")
		return
	}
	s.installFails(t, "Gatekeeper", "-f", exampleValues, "--set", "engine=rego")
	for set, key := range map[string]string{
		"rules.game-bounds.params.limits.max.memory=8GB": "memory",
		"rules.game-bounds.params.requests.min.cpu=5":    "requests.min",
		"rules.game-bounds.parms.x=1":                    "parms",
		"rules.game-pool.policy=worker-plaicement":       "policy",
		"tenants.team-a.tier=gold":                       "gold",
	} {
		s.installFails(t, key, "-f", exampleValues, "--set", set)
	}
	_, err := s.Helm("template", "lockstep", rulesChart, "-f", exampleValues)
	assert.ErrorContains(t, err, "engine=")
}

// quotaRunsOut shows the ResourceQuota at work on totals, of which the rules know nothing.
func (s *site) quotaRunsOut(t *testing.T) {
	s.StartControllers(t, "resourcequota", "deployment", "replicaset")
	s.Create(t, gameDeployment(t, 3))
	s.Eventually(t, "three Pods to use up the CPU", func() error {
		quotas, err := s.Typed.CoreV1().ResourceQuotas("team-a").List(t.Context(), metav1.ListOptions{})
		if err != nil || len(quotas.Items) != 1 {
			return errors.Join(errors.New("there is not one quota"), err)
		}
		if used := quotas.Items[0].Status.Used[corev1.ResourceRequestsCPU]; used.String() != "12" {
			return fmt.Errorf("%s is used", &used)
		}
		return nil
	})
	v := s.ask(t, gamePod(t, "games", "1Gi"))
	assert.True(t, v.OverQuota(), v.Refusal)
	assert.ErrorContains(t, v.Refusal, "requested: requests.cpu=100m, used: requests.cpu=12, limited: requests.cpu=12")
	assert.Empty(t, v.Objections)
	s.exampleIsProved(t, s.engines()[0])
}
