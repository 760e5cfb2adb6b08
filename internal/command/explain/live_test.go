//go:build live

package explain_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/cli"
	"github.com/lockstep/lockstep/internal/command/explain"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const classes = `
{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/none,
  metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: normal}, value: 1, globalDefault: true}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 2}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox, overhead: {podFixed: {cpu: 250m, memory: 120Mi}}}
`

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.Intn(len(choices))] }

// some keeps each entry with a chance of one in three.
func (g generator) some(entries ...string) string {
	return strings.Join(slices.DeleteFunc(entries, func(string) bool { return g.Intn(3) > 0 }), ", ")
}

func (g generator) constraints(namespace string) string {
	object := func(kind, name, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: %s}, spec: {%s}}\n", kind, name, namespace, spec)
	}
	selector := func(scope, operator string) string {
		return ", scopeSelector: {matchExpressions: [{scopeName: " + scope + ", operator: " + operator + "}]}"
	}
	const fast, slow = "fast.storageclass.storage.k8s.io/", "slow.storageclass.storage.k8s.io/"
	return object("ResourceQuota", "storage", "hard: {"+g.some("requests.storage: 8Gi", "persistentvolumeclaims: "+g.pick("1", "2", "9"),
		"count/persistentvolumeclaims: "+g.pick("2", "9"), fast+"requests.storage: 5G", slow+"requests.storage: 4Gi", fast+"persistentvolumeclaims: "+g.pick("1", "2"))+"}") +
		object("ResourceQuota", "gold", "hard: {requests.storage: 2Gi}"+selector("VolumeAttributesClass", g.pick("Exists", "In, values: [gold]", "In, values: [tin]"))) +
		object("ResourceQuota", "compute", "hard: {"+g.some("requests.cpu: 2", "limits.memory: 3Gi", "memory: 2Gi", "hugepages-2Mi: 4Mi", "requests.example.com/gpu: 2")+"}") +
		object("ResourceQuota", "scoped", "hard: {pods: 1}"+g.pick(", scopes: [BestEffort]", ", scopes: [CrossNamespacePodAffinity]",
			selector("PriorityClass", g.pick("In, values: [normal]", "NotIn, values: [normal]", "DoesNotExist")))) +
		object("LimitRange", "limits", "limits: ["+g.some("{type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 4Gi}}",
			"{type: Container, default: {cpu: 500m, memory: 512Mi}}", "{type: Pod, max: {cpu: 2}}")+"]")
}

func (g generator) claimSpec() string {
	return "{accessModes: [ReadWriteOnce], resources: {requests: {storage: " + g.pick("1Gi", "1G", "1.5Gi", "3Gi", "3221225473", "3926258176", "4Gi", "5Gi", "1073741824100m") + "}}" +
		g.pick("", ", storageClassName: fast", ", storageClassName: slow", ", storageClassName: ''") + g.pick("", "", "", ", volumeAttributesClassName: gold") + "}"
}

func (g generator) podSpec() string {
	resources := g.pick("", "requests: {cpu: 750m, memory: 1Gi}", "limits: {cpu: 1, memory: 1928Mi}", "limits: {cpu: 751m, memory: 256Mi}",
		"limits: {cpu: 100m, memory: 64Mi, hugepages-2Mi: "+g.pick("2Mi", "4Mi")+"}", "limits: {cpu: 100m, memory: 64Mi, example.com/gpu: "+g.pick("1", "2")+"}")
	return "{containers: [{name: a, image: a, resources: {" + resources + "}}], " + g.some("runtimeClassName: sandbox", "priorityClassName: "+g.pick("high", "high", "high", "none"),
		"resources: {"+g.pick("", "limits: {cpu: 1, memory: 2Gi}", "requests: {cpu: 800m}", "limits: {memory: 300Mi}")+"}",
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, namespaceSelector: {}}]}}") + "}"
}

func explainLive(t *testing.T, input string, args ...string) []explain.Explanation {
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), append([]string{"explain", "--cluster", "-o", "json"}, args...), strings.NewReader(input), &stdout, &stderr)
	require.Less(t, code, 2, stderr.String())
	var report struct{ Workloads []explain.Explanation }
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &report))
	return report.Workloads
}

// TestLiveExplain compares `explain --cluster` with the server, on what the recorded cases lack: claims, classes, huge
// pages and devices.
func TestLiveExplain(t *testing.T) {
	c := controlplane.Start(t, controlplane.Options{})
	c.Create(t, controlplane.Objects(t, classes)...)
	g := generator{rand.New(rand.NewSource(1))}
	var objects, sets string
	for n := range 24 {
		namespace := fmt.Sprintf("n%02d", n)
		c.CreateNamespaces(t, namespace)
		c.Create(t, controlplane.Objects(t, g.constraints(namespace))...)
		countOneOfEach(t, c, namespace)
		for i := range 12 {
			head := fmt.Sprintf("---\n{apiVersion: v1, metadata: {name: o%d, namespace: %s}, ", i, namespace)
			objects += head + "kind: PersistentVolumeClaim, spec: " + g.claimSpec() + "}\n" + head + "kind: Pod, spec: " + g.podSpec() + "}\n"
		}
		sets += fmt.Sprintf("---\n{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: %s}, spec: {selector: {matchLabels: {a: b}}, "+
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}, "+
			"volumeClaimTemplates: [{metadata: {name: data}, spec: %s}, {metadata: {name: wal}, spec: %s}]}}\n", namespace, g.claimSpec(), g.claimSpec())
	}

	outcomes := map[string]int{}
	explanations := explainLive(t, objects, "--kubeconfig", c.Kubeconfig, "-")
	for i, object := range controlplane.Objects(t, objects) {
		got := explanations[i]
		// The server's caches may lag behind the objects that were just written.
		c.Eventually(t, fmt.Sprintf("agreement on %v", object.Object), func() error {
			_, err := c.Resource(t, object).Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return agree(got, err)
		})
		outcomes[got.Kind+" "+string(got.Verdict)]++
	}

	// An ordinal's claims are really created, one after the other, as the StatefulSet controller does.
	explanations = explainLive(t, sets, "--kubeconfig", c.Kubeconfig, "-")
	for i, set := range controlplane.Objects(t, sets) {
		var refusal error
		for _, template := range set.Object["spec"].(map[string]any)["volumeClaimTemplates"].([]any) {
			claim := &unstructured.Unstructured{Object: template.(map[string]any)}
			claim.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"))
			claim.SetNamespace(set.GetNamespace())
			claim.SetName(claim.GetName() + "-db-0")
			_, err := c.Resource(t, claim).Create(t.Context(), claim, metav1.CreateOptions{})
			refusal = cmp.Or(refusal, err)
		}
		blocked := slices.ContainsFunc(explanations[i].Findings, func(f explain.Finding) bool { return f.Conditional })
		assert.Equal(t, refusal != nil, blocked, "%v: %v", refusal, explanations[i])
		outcomes[fmt.Sprint("ordinal blocked ", blocked)]++
	}
	t.Log(outcomes)
	assert.Len(t, outcomes, 6, "both verdicts for each, and never the third")

	// With no PATH, the namespace's own workloads are explained.
	c.Create(t, controlplane.Objects(t, sets)[0])
	live := explainLive(t, "", "--kubeconfig", c.Kubeconfig, "-n", "n00")
	require.Len(t, live, 1)
	assert.Equal(t, "db", live[0].Name)

	// Who may not list quotas is not told that there are none.
	for _, got := range explainLive(t, sets, "--kubeconfig", c.KubeconfigAs(t, "developer"), "-") {
		require.Equal(t, explain.NotEstablished, got.Verdict)
	}
}

// countOneOfEach stands in for the quota controller: it writes a status with something used of everything.
func countOneOfEach(t *testing.T, c *controlplane.Cluster, namespace string) {
	client := c.Typed.CoreV1().ResourceQuotas(namespace)
	quotas, err := client.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, quota := range quotas.Items {
		quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range quota.Spec.Hard {
			quota.Status.Used[name] = resource.MustParse("1")
			if strings.HasSuffix(string(name), "requests.storage") {
				quota.Status.Used[name] = resource.MustParse("1Gi")
			}
		}
		_, err := client.UpdateStatus(t.Context(), &quota, metav1.UpdateOptions{})
		require.NoError(t, err)
	}
}

func agree(got explain.Explanation, answer error) error {
	if answer == nil {
		if got.Verdict == explain.Fits {
			return nil
		}
		return fmt.Errorf("admitted, but explained as %v", got)
	}
	reasons := []explain.Reason{explain.OutOfRange, explain.Invalid}
	if strings.Contains(answer.Error(), "exceeded quota") {
		reasons = []explain.Reason{explain.ExceedsQuota}
	} else if strings.Contains(answer.Error(), "must specify") {
		reasons = []explain.Reason{explain.MissingField}
	}
	if slices.ContainsFunc(got.Findings, func(f explain.Finding) bool { return slices.Contains(reasons, f.Reason) }) {
		return nil
	}
	return fmt.Errorf("%w, but explained as %v", answer, got)
}
