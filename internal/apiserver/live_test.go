//go:build live

package apiserver_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// podSpecs are valid on every release, with whichever of their fields it keeps.
func podSpecs() []string {
	const plain = "containers: [{name: a, image: a}]"
	return []string{
		"resources: {limits: {cpu: 4}}, " + plain,
		"resources: {requests: {memory: 3Gi}}, containers: [{name: b, image: b, resources: {limits: {cpu: 1, hugepages-2Mi: 4Mi}}}]",
		"resources: {requests: {cpu: 3}}, containers: [{name: a, image: a, resources: {requests: {memory: 1Mi}}}]",
		"hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80}]}]",
		"os: {name: linux}, schedulingGates: [{name: a}], hostnameOverride: a, schedulingGroup: {podGroupName: a}, " + plain,
		"hostUsers: false, containers: [{name: a, image: a, securityContext: {procMount: Unmasked, appArmorProfile: {type: RuntimeDefault}}}]",
		"securityContext: {supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive, appArmorProfile: {type: RuntimeDefault}}, " + plain,
		"initContainers: [{name: b, image: b, restartPolicy: Always}], " + plain,
		`topologySpreadConstraints: [{topologyKey: a, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, minDomains: 2,
			matchLabelKeys: [absent], nodeAffinityPolicy: Honor, nodeTaintsPolicy: Honor}], ` + plain,
		"resourceClaims: [{name: a, resourceClaimName: a}], containers: [{name: a, image: a, resources: {claims: [{name: a}]}}]",
		`volumes: [{name: a, emptyDir: {}}], containers: [{name: a, image: a, volumeMounts: [{name: a, mountPath: /a, readOnly: true, recursiveReadOnly: Enabled}],
			resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]}]`,
	}
}

const otherObjects = `
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: a}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: '@daily', timeZone: Etc/UTC, jobTemplate: {spec: {
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {managedBy: example.com/a, podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}]},
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: a}},
  template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}}}}
`

// TestLiveRelease compares whole specs with those of the server at hand, since a user's own policy may read any field.
func TestLiveRelease(t *testing.T) {
	c := controlplane.Start(t, controlplane.Options{})
	c.CreateNamespaces(t, "a")
	served, err := c.Typed.Discovery().ServerVersion()
	require.NoError(t, err)
	release, err := apiserver.ParseRelease(served.GitVersion)
	require.NoError(t, err)
	decoder, environment := apiserver.Decoder{Release: release}, apiserver.Environment{Release: release}

	limitRange := controlplane.Objects(t, "{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: a}, spec: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}}")[0]
	c.Create(t, limitRange.DeepCopy())
	require.Empty(t, decoder.Decode(limitRange))
	environment.Add(limitRange)

	input := otherObjects
	for _, spec := range podSpecs() {
		input += fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: a, %s}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {serviceName: a, minReadySeconds: 1, ordinals: {start: 1}, selector: {matchLabels: {a: a}},
  template: {metadata: {labels: {a: a}}, spec: {%[1]s}}}}
`, spec)
	}
	for i, object := range controlplane.Objects(t, input) {
		object.SetNamespace("a")
		want, err := c.Resource(t, object).Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if !assert.NoError(t, err, "object %d", i) {
			continue
		}
		for _, p := range decoder.Decode(object) {
			assert.False(t, p.Refuses(), p.Text)
		}
		environment.Admit(object)
		decoder.Decode(object) // as the server does when it reads back what it has stored
		// These need the cluster's PriorityClasses, or the object's UID.
		for _, path := range [][]string{{"priority"}, {"preemptionPolicy"}, {"selector"},
			{"template", "metadata", "labels", "controller-uid"}, {"template", "metadata", "labels", "batch.kubernetes.io/controller-uid"},
		} {
			for _, u := range []*unstructured.Unstructured{want, object} {
				unstructured.RemoveNestedField(u.Object, append([]string{"spec"}, path...)...)
			}
		}
		assert.Equal(t, withoutNulls(want.Object["spec"]), withoutNulls(object.Object["spec"]), "object %d, a %s", i, object.GetKind())
	}
}

// withoutNulls hides that older releases write some empty fields as null.
func withoutNulls(value any) any {
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			withoutNulls(item)
		}
	case map[string]any:
		maps.DeleteFunc(typed, func(_ string, item any) bool { return withoutNulls(item) == nil })
	}
	return value
}
