//go:build live

package live

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// ownPolicy installs a policy that has only its required keys, over workloads that break it. It needs the garbage collector.
func (s *site) ownPolicy(t *testing.T, engine string) {
	scaled, deleted, stateful := workload{s, workloadKinds[0], "own-scaled"}, workload{s, workloadKinds[0], "own-deleted"}, workload{s, workloadKinds[1], "own-stateful"}
	for _, w := range []workload{scaled, deleted, stateful} {
		s.CreateNamespaces(t, w.namespace)
		require.NoError(t, w.create(t, template(), count(2)))
		w.await(t, 2, "first")
	}
	held := s.pods(t, scaled.namespace)[0].Name
	finalizers := func(list string) {
		s.kubectl(t, "patch", "pod", held, "-n", scaled.namespace, "--type=merge", "-p", `{"metadata": {"finalizers": `+list+`}}`)
	}
	finalizers(`["example.com/hold"]`)

	installer := &kubectlInstaller{site: s, engine: engine, flags: []string{"--release", "own", "--policies", "testdata/policies"}}
	values := `rules: {probes: {policy: readiness, match: {namespaces: ["own-*"]}}}`
	if !marksExpanded(t) {
		values += "\ngatekeeper: {expansion: true}"
	}
	installer.install(t, tempFile(t, values))

	running := s.podIDs(t, stateful.namespace)
	assert.ErrorContains(t, stateful.update(t, restart), "probes: every container needs a readinessProbe")
	assert.ErrorContains(t, stateful.update(t, count(3)), "probes: every container needs a readinessProbe")

	require.NoError(t, scaled.update(t, count(0)))
	scaled.await(t, 0, "")
	finalizers("null")
	_, err := s.Typed.CoreV1().Pods(scaled.namespace).Get(t.Context(), held, metav1.GetOptions{})
	assert.True(t, apierrors.IsNotFound(err), "the Pod is still there: %v", err)

	deployments := s.Typed.AppsV1().Deployments(deleted.namespace)
	require.NoError(t, deployments.Delete(t.Context(), "game", metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationForeground)}))
	s.Eventually(t, "the deletion in the foreground", func() error {
		if _, err := deployments.Get(t.Context(), "game", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the Deployment is still there"), err)
		}
		return nil
	})
	deleted.await(t, 0, "")
	assert.Equal(t, running, s.podIDs(t, stateful.namespace))
}
