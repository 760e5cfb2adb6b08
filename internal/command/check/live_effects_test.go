//go:build live

package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const heldBack = `
actionOverride: audit
create: {quotas: false, containerDefaults: false}
tiers:
  small:
    quota: {requests.cpu: 1, pods: 2, count/deployments.apps: 1, requests.storage: 1Gi, services.nodeports: 1}
    containerDefaults: {requests: {cpu: 100m}, limits: {memory: 1Gi}}
tenants:
  busy: {tier: small}
rules:
  memory: {policy: worker-bounds, match: {tiers: [small]}, params: {templates: false, limits: {max: {memory: 2Gi}}}}
`

// testEffects runs no controller: it makes what they would have made.
func testEffects(t *testing.T, c *controlplane.Cluster) {
	c.CreateNamespaces(t, "busy")
	const spec = `{containers: [{name: bare, image: a}, {name: whole, image: a, resources: {limits: {cpu: 750m, memory: 1Gi}}}]}`
	const controller = `spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: ` + spec + `}}`
	owner := ""
	for _, object := range [][4]string{
		{"apps/v1", "Deployment", "web", controller}, {"apps/v1", "ReplicaSet", "web-1", controller},
		{"v1", "Pod", "web-1-a", "spec: " + spec}, {"v1", "Pod", "web-1-b", "spec: " + spec},
		{"v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}"},
		{"v1", "Service", "web", "spec: {type: NodePort, ports: [{name: a, port: 1}, {name: b, port: 2}]}"},
	} {
		wanted := controlplane.Objects(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: busy, ownerReferences: [%s]}, %s}",
			object[0], object[1], object[2], owner, object[3]))[0]
		made, err := c.Resource(t, wanted).Create(t.Context(), wanted, metav1.CreateOptions{})
		require.NoError(t, err)
		if object[0] == "apps/v1" {
			owner = fmt.Sprintf("{apiVersion: apps/v1, kind: %s, name: %s, uid: %q, controller: true}", object[1], object[2], made.GetUID())
		}
	}
	live := []string{"--cluster", "--kubeconfig", c.Kubeconfig, "-n", "busy", "-f"}

	got, stderr := check(t, 1, "", append(live, valuesFile(t, heldBack))...)
	assert.Equal(t, []map[string]string{
		{"namespace": "busy", "resource": "requests.cpu", "used": "1500m", "hard": "1"},
		{"namespace": "busy", "resource": "requests.storage", "used": "2Gi", "hard": "1Gi"},
		{"namespace": "busy", "resource": "services.nodeports", "used": "2", "hard": "1"},
	}, got.OverQuota)
	defaulted := []map[string]string{{"namespace": "busy", "owner": "Deployment/web", "container": "bare"}}
	assert.Equal(t, defaulted, got.Defaulted)
	assert.Contains(t, stderr, "memory: the template of Deployment busy/web only omits a value")
	assert.Contains(t, stderr, "templates: true")

	got, stderr = check(t, 1, "", append(live, valuesFile(t, strings.Replace(heldBack, "containerDefaults: false", "containerDefaults: true", 1)))...)
	assert.Equal(t, defaulted, got.Defaulted)
	assert.NotContains(t, stderr, "templates: true", "the LimitRange adds the limit")
}
