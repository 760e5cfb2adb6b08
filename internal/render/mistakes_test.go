package render_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/render"
)

func tier(fields string) string { return "tiers: {t: {" + fields + "}}\ntenants: {a: {tier: t}}\n" }

func TestValuesThatLookRight(t *testing.T) {
	for text, want := range map[string]string{
		tier("quota: {example.com/fpga: 2}"):                                               "never counts this key; did you mean requests.example.com/fpga?",
		tier("quota: {request.example.com/fpga: 2}"):                                       "did you mean requests.example.com/fpga?",
		tier("quota: {requests.kubernetes.io/fpga: 2}"):                                    "no extended resource",
		tier("quota: {count/statefulsets: 3}"):                                             "did you mean count/statefulsets.apps?",
		tier("quota: {count/deployment.apps: 3}"):                                          "did you mean count/deployments.apps?",
		tier("quota: {count/Deployments: 3}"):                                              "did you mean count/deployments.apps?",
		tier("quota: {count/deployments.v1.apps: 3}"):                                      "did you mean count/deployments.apps?",
		tier("quota: {count/jobs.apps: 3}"):                                                "did you mean count/jobs.batch?",
		tier("quota: {count/pods.core: 3}"):                                                "did you mean count/pods?",
		tier("quota: {count/ingresses: 3}"):                                                "did you mean count/ingresses.networking.k8s.io?",
		tier("quota: {count/ingress.networking.k8s.io: 3}"):                                "did you mean count/ingresses.networking.k8s.io?",
		tier("quota: {count/fleets: 3}"):                                                   "write count/RESOURCE.GROUP",
		tier("quota: {count/Fleets.agones.dev: 3}"):                                        "in lower case",
		tier("quota: {count/persistentvolumes: 3}"):                                        "only what is in its namespace",
		tier("quota: {fast.storageclass.storage.k8s.io/storage: 3Gi}"):                     "did you mean fast.storageclass.storage.k8s.io/requests.storage?",
		tier("quota: {fast.storageclass.k8s.io/requests.storage: 3Gi}"):                    "did you mean fast.storageclass.storage.k8s.io/requests.storage?",
		tier("quota: {limits.memory: 800m}"):                                               "800m counts in fractions of a byte; did you mean 800Mi?",
		tier("quota: {requests.storage: 1.5}"):                                             "did you mean 1.5Gi?",
		tier("containerDefaults: {limits: {ephemeral-storage: 2000m}}"):                    "did you mean 2000Mi?",
		tier("containerDefaults: {requests: {a.io/b: 1}, limits: {a.io/b: 2}}"):            "to equal its limit of 2",
		tier("containerDefaults: {requests: {hugepages-2Mi: 2Mi}}"):                        "that has no limit",
		tier("containerDefaults: {limits: {a.io/b: 500m}}"):                                "500m is not a whole number",
		tier("containerDefaults: {limits: {requests.a.io/b: 1}}"):                          "did you mean a.io/b?",
		"rules: {r: {policy: worker-bounds, params: {requests: {min: {memory: 128m}}}}}\n": "did you mean 128Mi?",
	} {
		_, err := bundle(t, text, render.Options{Engine: "cel"})
		assert.ErrorContains(t, err, want, text)
		_, err = helmTemplate(t, text+"engine: cel", "v1.34.0")
		assert.ErrorContains(t, err, want, text)

		overridden, err := bundle(t, text+"actionOverride: warn", render.Options{Engine: "cel"})
		require.NoError(t, err, text)
		assert.ErrorContains(t, overridden.Warnings.Err(), want, text)
	}
}

func TestEveryKeyThatKubernetesCountsPasses(t *testing.T) {
	for _, key := range []string{
		"cpu", "memory", "ephemeral-storage", "requests.cpu", "limits.memory", "limits.ephemeral-storage", "hugepages-2Mi", "requests.hugepages-1Gi",
		"requests.nvidia.com/gpu", "pods", "services", "services.nodeports", "services.loadbalancers", "secrets", "configmaps", "resourcequotas",
		"replicationcontrollers", "persistentvolumeclaims", "requests.storage", "count/pods", "count/events", "count/serviceaccounts", "count/endpoints",
		"count/events.events.k8s.io", "count/jobs.batch", "count/ingresses.networking.k8s.io", "count/ingresses.extensions",
		"count/horizontalpodautoscalers.autoscaling", "count/poddisruptionbudgets.policy", "count/fleets.agones.dev", "count/services.serving.knative.dev",
		"count/nodes.longhorn.io", "count/httproutes.gateway.networking.k8s.io", "count/resourceclaims.resource.k8s.io",
		"a.b.storageclass.storage.k8s.io/requests.storage", "gold.storageclass.storage.k8s.io/persistentvolumeclaims",
		"gpu.example.com.deviceclass.resource.k8s.io/devices", "requests.deviceclass.resource.kubernetes.io/gpu.example.com",
	} {
		_, err := bundle(t, tier(fmt.Sprintf("quota: {%s: 2}", key)), render.Options{Engine: "cel"})
		assert.NoError(t, err, key)
	}
	_, err := bundle(t, tier("quota: {memory: 0.1Gi, limits.memory: 107374182400m, requests.storage: 0m, cpu: 800m}"), render.Options{Engine: "cel"})
	assert.NoError(t, err)
}

func TestAVAPCannotFindANamesakeOfNamespacesByLabel(t *testing.T) {
	const text = `rules: {pool: {policy: worker-placement, params: {label: pool, value: games},
  match: {tiers: [gold], kinds: [{group: example.com, kind: Namespace, resource: namespaces, podTemplate: [spec]}]}}}
tiers: {gold: {namespaceLabels: {tier: gold}}}`
	b, err := bundle(t, text, render.Options{Engine: "cel"})
	require.NoError(t, err)
	assert.ErrorContains(t, b.Warnings, "takes the labels of namespaces.example.com for those of their namespace, so they get past a VAP for the tier gold")
	b, err = bundle(t, text, render.Options{Engine: "rego"})
	require.NoError(t, err)
	assert.Empty(t, b.Warnings)
}
