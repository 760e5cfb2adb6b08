//go:build live

package check_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/cli"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// No quota controller runs, so the ResourceQuotas stay without a status, and every refusal is a rule's.
const liveValues = `
tiers:
  standard:
    quota: {requests.cpu: 6, requests.memory: 12Gi, pods: 20}
    containerDefaults: {requests: {cpu: 100m}, limits: {memory: 1Gi}}
tenants:
  team-a: {tier: standard}
  team-b: {tier: standard}
rules:
  bounds:
    policy: worker-bounds
    match: {tiers: [standard], namespaces: [plain], labels: {role: game}}
    params:
      templates: false # so that some refusals come only at the Pod
      requests: {min: {cpu: 100m, memory: 128Mi}, max: {cpu: 2}}
      limits: {max: {memory: 2Gi}}
      podRequests: {max: {cpu: 3}}
  pool:
    policy: worker-placement
    match: {tiers: [standard]}
    params: {label: example.com/pool, value: games, templates: false}
  budget:
    policy: tenant-quota
    match: {tiers: [standard]}
`

type finding struct{ Kind, Namespace, Name, Rule, Message, Via string }

type checked struct {
	Checked    int
	Violations []finding
	Errors     []struct{ Message string }
	OverQuota  []map[string]string
	Defaulted  []map[string]string
}

func lockstep(t *testing.T, stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = cli.Run(t.Context(), args, strings.NewReader(stdin), &out, &errs)
	return code, out.String(), errs.String()
}

func check(t *testing.T, wantCode int, stdin string, args ...string) (result checked, stderr string) {
	t.Helper()
	code, stdout, stderr := lockstep(t, stdin, append([]string{"check", "-o", "json"}, args...)...)
	require.Equal(t, wantCode, code, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	return result, stderr
}

func valuesFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func dryRun(t *testing.T, c *controlplane.Cluster, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.Resource(t, object).Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}

func TestLiveCheck(t *testing.T) {
	c := controlplane.Start(t, controlplane.Options{})
	c.CreateNamespaces(t, "team-a", "team-b", "plain", "free")
	values := valuesFile(t, liveValues)
	code, bundle, stderr := lockstep(t, "", "render", "--engine", "cel", "-f", values)
	require.Zero(t, code, stderr)
	c.Create(t, controlplane.Objects(t, bundle)...)
	for rule, canary := range map[string]string{
		"bounds": workload("Pod", "a", "plain", 1, "labels: {role: game}", "containers: [{name: a, image: a}]"),
		"pool":   workload("Pod", "a", "team-a", 1, "", "containers: [{name: a, image: a}]"),
		"budget": workload("Deployment", "a", "team-a", 99, "labels: {app: a}", "nodeSelector: {example.com/pool: games}, containers: [{name: a, image: a}]"),
	} {
		c.Eventually(t, "the rule "+rule, func() error {
			if _, err := dryRun(t, c, controlplane.Objects(t, canary)[0]); err == nil || !strings.Contains(err.Error(), rule+": ") {
				return fmt.Errorf("not refused by it: %w", err)
			}
			return nil
		})
	}

	t.Run("defaults", func(t *testing.T) { testDefaults(t, c) })
	t.Run("cluster", func(t *testing.T) { testCluster(t, c, values) })
	t.Run("effects", func(t *testing.T) { testEffects(t, c) })
	t.Run("quota", func(t *testing.T) { testQuota(t, c) })
	t.Run("generated workloads", func(t *testing.T) { testGenerated(t, c, values) })
}

// testDefaults compares whole specs, since a user's own policy may read any field.
func testDefaults(t *testing.T, c *controlplane.Cluster) {
	const spec = `hostNetwork: true, serviceAccountName: game, restartPolicy: POLICY,
		resources: {limits: {cpu: 4, memory: 4Gi}},
		initContainers: [{name: setup, image: "example.com/setup@sha256:0000000000000000000000000000000000000000000000000000000000000000"}],
		containers: [{name: game, image: "example.com:5000/game", ports: [{containerPort: 80}], tty: false, args: [],
			resources: {limits: {cpu: 0.5, memory: 0.5Gi, hugepages-2Mi: 4Mi}, requests: {cpu: 100u}},
			env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}],
			livenessProbe: {httpGet: {port: 80}}, readinessProbe: {grpc: {port: 81}}}, {name: side, image: "example.com/side:1"}],
		volumes: [{name: a}, {name: b, secret: {secretName: b}}, {name: c, hostPath: {path: /c}}, {name: d, configMap: {name: d}},
			{name: e, projected: {sources: [{serviceAccountToken: {path: e}}]}}, {name: f, emptyDir: {sizeLimit: 1.5Gi}}]`
	input := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: free}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1.5Gi}}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: free}, spec: {limits: [{type: Container, max: {cpu: 1}, min: {memory: 1Mi}}]}}
`
	for _, kind := range kinds() {
		input += workload(kind, "a", "free", -1, "labels: {app: a}", spec)
	}
	for _, object := range controlplane.Objects(t, input) {
		want, err := dryRun(t, c, object)
		require.NoError(t, err)
		release := apiserver.Release(c.Minor)
		require.False(t, slices.ContainsFunc((&apiserver.Decoder{Release: release}).Decode(object), apiserver.Problem.Refuses))
		(&apiserver.Environment{Release: release}).Admit(object)
		// These need the cluster's PriorityClasses, or the object's UID.
		unstructured.RemoveNestedField(want.Object, "spec", "priority")
		unstructured.RemoveNestedField(want.Object, "spec", "preemptionPolicy")
		if object.GetKind() == "Job" {
			unstructured.RemoveNestedField(want.Object, "spec", "selector")
			for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
				unstructured.RemoveNestedField(want.Object, "metadata", "labels", label)
				unstructured.RemoveNestedField(want.Object, "spec", "template", "metadata", "labels", label)
			}
		}
		assert.Equal(t, want.Object["spec"], object.Object["spec"], object.GetKind())
		assert.Equal(t, want.GetLabels(), object.GetLabels(), object.GetKind())
	}
}

func testCluster(t *testing.T, c *controlplane.Cluster, values string) {
	const pods = 510 // two pages
	var creates errgroup.Group
	creates.SetLimit(8)
	for i := range pods {
		resources := "{limits: {memory: 256Mi}}"
		if i%170 == 169 {
			resources = "{requests: {memory: 256Mi}}" // takes the default limit
		}
		pod := controlplane.Objects(t, workload("Pod", fmt.Sprintf("p%04d", i), "team-b", 1, "labels: {role: game}",
			"nodeSelector: {example.com/pool: games}, containers: [{name: a, image: a, resources: "+resources+"}]"))[0]
		client := c.Resource(t, pod)
		creates.Go(func() error {
			_, err := client.Create(t.Context(), pod, metav1.CreateOptions{})
			return err
		})
	}
	require.NoError(t, creates.Wait())
	require.NoError(t, c.Typed.CoreV1().Pods("team-b").Bind(t.Context(),
		&corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "p0000"}, Target: corev1.ObjectReference{Name: "node-1"}}, metav1.CreateOptions{}))
	live := []string{"--cluster", "--kubeconfig", c.Kubeconfig}

	got, _ := check(t, 1, "", append(live, "-f", values)...)
	assert.Empty(t, got.Violations)
	assert.Contains(t, got.OverQuota, map[string]string{"namespace": "team-b", "resource": "pods", "used": "510", "hard": "20"})

	roomy := strings.Replace(liveValues, "team-b: {tier: standard}", "team-b: {tier: standard, quota: {requests.cpu: 51, requests.memory: 1Ti, pods: 510}}", 1)
	got, stderr := check(t, 0, "", append(live, "-f", valuesFile(t, roomy))...)
	assert.Empty(t, got.Defaulted)
	assert.Equal(t, pods, got.Checked, "a scheduled Pod passes too")
	assert.Contains(t, stderr, "pods: 500 so far\npods: 510 listed\n")

	// A new bound breaks the Pods that took the default limit, unless the default comes down with it.
	stricter := strings.Replace(roomy, "limits: {max: {memory: 2Gi}}", "limits: {max: {memory: 512Mi}}", 1)
	check(t, 0, "", append(live, "-f", valuesFile(t, strings.Replace(stricter, "limits: {memory: 1Gi}", "limits: {memory: 512Mi}", 1)))...)
	got, _ = check(t, 1, "", append(live, "-f", valuesFile(t, strings.Replace(roomy, ", limits: {memory: 1Gi}", "", 1)))...)
	var names []string
	for _, v := range got.Violations {
		names = append(names, v.Name+" "+v.Via)
	}
	assert.Equal(t, []string{"p0169 replacement", "p0339 replacement", "p0509 replacement"}, names)

	got, _ = check(t, 0, "", append(live, "-f", values, "-n", "unused")...)
	assert.Zero(t, got.Checked, "an empty namespace is no error")
	got, _ = check(t, 2, "", "--cluster", "--kubeconfig", c.KubeconfigAs(t, "developer"), "-f", values)
	assert.Contains(t, got.Errors[0].Message, "could not be listed: ")
}

// testGenerated creates workloads with the real controllers running, and sees what is refused: the object, or its Pod.
func testGenerated(t *testing.T, c *controlplane.Cluster, values string) {
	c.StartControllers(t, "deployment", "replicaset", "replicationcontroller", "statefulset", "job")
	r := rand.New(rand.NewSource(1))
	var input string
	for i := range 320 {
		input += randomWorkload(r, kinds()[i%len(kinds())], fmt.Sprintf("w%03d", i))
	}
	got, _ := check(t, 1, input, "-f", values, "--kube-version", fmt.Sprint("1.", c.Minor), "-")

	outcomes := map[string]int{}
	waiting := map[*unstructured.Unstructured][]string{}
	for _, object := range controlplane.Objects(t, input) {
		var own, ofPod []string
		for _, v := range got.Violations {
			if v.Name == object.GetName() && v.Via == "" {
				own = append(own, v.Message)
			} else if v.Name == object.GetName() {
				ofPod = append(ofPod, v.Message)
			}
		}
		// Without nodes or a clock these make no Pod, and the controllers are slow, so only some of the rest are tried.
		kind := object.GetKind()
		if own == nil && kind != "Pod" && kind != "DaemonSet" && kind != "CronJob" && (ofPod != nil || outcomes["started"] < 15) {
			c.Create(t, object)
			waiting[object] = ofPod
			outcomes[map[bool]string{true: "started", false: "Pod refused"}[ofPod == nil]]++
			continue
		}
		_, err := dryRun(t, c, object)
		if own == nil {
			require.NoError(t, err, object)
			outcomes["admitted"]++
		} else {
			require.Error(t, err, object)
			require.True(t, saysOneOf(err.Error(), own), "the server said %q, check %q", err, own)
			outcomes["refused"]++
		}
	}
	for object, messages := range waiting {
		c.Eventually(t, "the Pod of "+object.GetName(), func() error {
			if messages == nil {
				pods, err := c.Typed.CoreV1().Pods(object.GetNamespace()).List(t.Context(), metav1.ListOptions{LabelSelector: "app=" + object.GetName()})
				if err == nil && len(pods.Items) == 0 {
					err = errors.New("check passed it, but there is none")
				}
				return err
			}
			events, err := c.Typed.CoreV1().Events(object.GetNamespace()).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
			if err == nil && !slices.ContainsFunc(events.Items, func(e corev1.Event) bool {
				return strings.HasPrefix(e.InvolvedObject.Name, object.GetName()) && saysOneOf(e.Message, messages)
			}) {
				err = fmt.Errorf("no event says one of %q", messages)
			}
			return err
		})
	}
	t.Log(outcomes)
	for _, outcome := range []string{"admitted", "refused", "started", "Pod refused"} {
		assert.GreaterOrEqual(t, outcomes[outcome], 10, outcome)
	}
}

func saysOneOf(text string, messages []string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return strings.HasSuffix(text, message) })
}
