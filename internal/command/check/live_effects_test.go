//go:build live

package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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

// testQuota has the server refuse the very Pods that check has named, once the quota is there.
func testQuota(t *testing.T, c *controlplane.Cluster) {
	c.CreateNamespaces(t, "capped")
	pods := func(prefix string) (all string) {
		for name, spec := range map[string]string{
			"bare":  "containers: [{name: a, image: a}]",
			"whole": "containers: [{name: a, image: a, resources: {limits: {cpu: 1}}}]",
			"init":  "initContainers: [{name: i, image: a}], containers: [{name: a, image: a, resources: {limits: {cpu: 1}}}]",
		} {
			all += fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s%s, namespace: capped}, spec: {%s}}\n", prefix, name, spec)
		}
		return all
	}
	c.Create(t, controlplane.Objects(t, pods(""))...)
	got, _ := check(t, 1, "", "--cluster", "--kubeconfig", c.Kubeconfig, "-n", "capped", "-f", valuesFile(t, `
tiers: {small: {quota: {limits.cpu: 10}}}
tenants: {capped: {tier: small}}
rules: {images: {policy: allowed-images, params: {registries: [docker.io]}}}`))
	named := map[string]bool{}
	for _, v := range got.Violations {
		require.Equal(t, "ResourceQuota", v.Rule)
		named["next-"+v.Name] = true
	}
	assert.Equal(t, map[string]bool{"next-bare": true, "next-init": true}, named)

	hard := corev1.ResourceList{corev1.ResourceLimitsCPU: resource.MustParse("10")}
	quotas := c.Typed.CoreV1().ResourceQuotas("capped")
	quota, err := quotas.Create(t.Context(), &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "cap"}, Spec: corev1.ResourceQuotaSpec{Hard: hard}}, metav1.CreateOptions{})
	require.NoError(t, err)
	quota.Status = corev1.ResourceQuotaStatus{Hard: hard, Used: corev1.ResourceList{corev1.ResourceLimitsCPU: resource.MustParse("2")}}
	_, err = quotas.UpdateStatus(t.Context(), quota, metav1.UpdateOptions{})
	require.NoError(t, err)
	for _, pod := range controlplane.Objects(t, pods("next-")) {
		c.Eventually(t, "the quota's verdict on "+pod.GetName(), func() error {
			if _, err := dryRun(t, c, pod); (err != nil) != named[pod.GetName()] || err != nil && !strings.Contains(err.Error(), "must specify limits.cpu") {
				return fmt.Errorf("the server says: %w", err)
			}
			return nil
		})
	}
}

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
