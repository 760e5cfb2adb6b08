//go:build live

package live

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
)

const sandboxCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: batchsandboxes.sandbox.opensandbox.io}
spec:
  group: sandbox.opensandbox.io
  scope: Namespaced
  names: {kind: BatchSandbox, plural: batchsandboxes}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {poolRef: {type: string}}}
`

func sandbox(t testing.TB, pool string) *unstructured.Unstructured {
	return object(t, fmt.Sprintf(`
apiVersion: sandbox.opensandbox.io/v1alpha1
kind: BatchSandbox
metadata: {name: sandbox, namespace: team-a}
spec: {poolRef: %q}`, pool))
}

// gamePod keeps the example's rules if its pool is "games" and its memory limit at most 8Gi.
func gamePod(t testing.TB, pool, memory string) *unstructured.Unstructured {
	return object(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {generateName: game-, namespace: team-a, labels: {app.kubernetes.io/name: game}}
spec:
  nodeSelector: {example.com/pool: %s}
  containers:
  - {name: game, image: example.com/game, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: %s}}}`, pool, memory))
}

// gameDeployment requests four CPUs a replica.
func gameDeployment(t testing.TB, replicas int) *unstructured.Unstructured {
	return object(t, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: game, namespace: team-a}
spec:
  replicas: %d
  selector: {matchLabels: {app.kubernetes.io/name: game}}
  template:
    metadata: {labels: {app.kubernetes.io/name: game}}
    spec:
      nodeSelector: {example.com/pool: games}
      containers:
      - {name: game, image: example.com/game, resources: {requests: {cpu: 4, memory: 1Gi}, limits: {memory: 1Gi}}}`, replicas))
}

// prepareExample creates what the example values take for granted, and a sandbox in pool "a".
func (s *site) prepareExample(t testing.TB) {
	t.Helper()
	s.CreateNamespaces(t, "team-a", "team-b")
	s.CreateCRDs(t, object(t, sandboxCRD))
	s.Create(t, sandbox(t, "a"))
}

func assertAdmitted(t testing.TB, v dryrun.Verdict) {
	t.Helper()
	assert.NoError(t, v.Refusal)
	assert.Empty(t, v.Objections)
}

// assertDenied wants exactly one denial.
func assertDenied(t testing.TB, v dryrun.Verdict, engineName, source, message string) {
	t.Helper()
	require.Error(t, v.Refusal)
	assert.Equal(t, []dryrun.Objection{{Engine: engineName, Source: source, Action: engine.Deny, Message: message}}, v.Objections, v.Refusal)
}
