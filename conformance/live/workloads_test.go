//go:build live

package live

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/yaml"
)

// workloadKind is a kind that makes Pods.
type workloadKind struct {
	apiVersion, kind string
	// count is the path of how many Pods it wants, if it has one.
	count []string
	// rolls says that a change to the template replaces the Pods.
	rolls bool
}

var workloadKinds = []workloadKind{
	{"apps/v1", "Deployment", []string{"spec", "replicas"}, true},
	{"apps/v1", "StatefulSet", []string{"spec", "replicas"}, true},
	{"apps/v1", "DaemonSet", nil, true},
	{"apps/v1", "ReplicaSet", []string{"spec", "replicas"}, false},
	{"v1", "ReplicationController", []string{"spec", "replicas"}, false},
	{"batch/v1", "Job", []string{"spec", "parallelism"}, false},
	{"batch/v1", "CronJob", []string{"spec", "jobTemplate", "spec", "parallelism"}, true},
}

func (k workloadKind) hasReplicas() bool { return slices.Contains(k.count, "replicas") }

func (k workloadKind) template() []string {
	if k.kind == "CronJob" {
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

// goodTemplate keeps every rule of workloadRules.
const goodTemplate = `
metadata: {labels: {app: game, team: blue}, annotations: {revision: first}}
spec:
  nodeSelector: {example.com/pool: games}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: game}}}]
  containers: [{name: game, image: "example.com/game:1", resources: {requests: {cpu: "2"}, limits: {memory: 1Gi}}}]`

// workload is one object of a kind, always named game.
type workload struct {
	*site
	workloadKind
	namespace string
}

func (w workload) blank() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": w.apiVersion, "kind": w.kind,
		"metadata": map[string]any{"name": "game", "namespace": w.namespace, "labels": map[string]any{"team": "blue"}},
	}}
}

// A change is made to a workload's object.
type change func(workloadKind, *unstructured.Unstructured)

// template gives the workload goodTemplate, with each pair of texts replaced.
func template(replacements ...string) change {
	return func(k workloadKind, o *unstructured.Unstructured) {
		var fields map[string]any
		must(yaml.Unmarshal([]byte(strings.NewReplacer(replacements...).Replace(goodTemplate)), &fields))
		if strings.HasPrefix(k.apiVersion, "batch/") {
			must(unstructured.SetNestedField(fields, "Never", "spec", "restartPolicy"))
		}
		must(unstructured.SetNestedField(o.Object, fields, k.template()...))
	}
}

func count(pods int64) change {
	return func(k workloadKind, o *unstructured.Unstructured) {
		if k.count != nil {
			must(unstructured.SetNestedField(o.Object, pods, k.count...))
		}
	}
}

// restart is what `kubectl rollout restart` does, under a name that the Pods then show.
func restart(k workloadKind, o *unstructured.Unstructured) {
	must(unstructured.SetNestedField(o.Object, "restarted", append(k.template(), "metadata", "annotations", "revision")...))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (w workload) create(t testing.TB, changes ...change) error {
	o := w.blank()
	spec := map[string]any{"selector": map[string]any{"matchLabels": map[string]any{"app": "game"}}}
	switch w.kind {
	case "ReplicationController":
		spec["selector"] = map[string]any{"app": "game"}
	case "StatefulSet":
		spec["serviceName"] = "game"
	case "Job":
		spec = map[string]any{}
	case "CronJob":
		spec = map[string]any{"schedule": "0 0 1 1 *"}
	}
	o.Object["spec"] = spec
	for _, apply := range changes {
		apply(w.workloadKind, o)
	}
	_, err := w.Resource(t, o).Create(t.Context(), o, metav1.CreateOptions{})
	return w.runNow(t, err)
}

func (w workload) update(t testing.TB, changes ...change) error {
	client := w.Resource(t, w.blank())
	patient := retry.DefaultRetry
	patient.Steps = 100
	return w.runNow(t, retry.RetryOnConflict(patient, func() error {
		o, err := client.Get(t.Context(), "game", metav1.GetOptions{})
		require.NoError(t, err)
		for _, apply := range changes {
			apply(w.workloadKind, o)
		}
		_, err = client.Update(t.Context(), o, metav1.UpdateOptions{})
		return err
	}))
}

func (w workload) scale(t testing.TB, replicas int) error {
	patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)
	_, err := w.Resource(t, w.blank()).Patch(t.Context(), "game", types.MergePatchType, patch, metav1.PatchOptions{}, "scale")
	return err
}

// runNow ends a CronJob's last run, and has its controller start the next, unless the change before it was refused.
func (w workload) runNow(t testing.TB, refusal error) error {
	if w.kind != "CronJob" || refusal != nil {
		return refusal
	}
	background := metav1.DeletePropagationBackground
	require.NoError(t, w.Typed.BatchV1().Jobs(w.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{PropagationPolicy: &background}, metav1.ListOptions{}))
	require.NoError(t, w.Typed.CoreV1().Pods(w.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	overdue := fmt.Appendf(nil, `{"status": {"active": null, "lastScheduleTime": %q}}`, time.Now().AddDate(-1, 0, -1).Format(time.RFC3339))
	w.Eventually(t, "the CronJob's next run", func() error {
		if jobs, err := w.Typed.BatchV1().Jobs(w.namespace).List(t.Context(), metav1.ListOptions{}); err != nil || len(jobs.Items) > 0 {
			return err
		}
		_, err := w.Resource(t, w.blank()).Patch(t.Context(), "game", types.MergePatchType, overdue, metav1.PatchOptions{}, "status")
		time.Sleep(time.Second)
		return fmt.Errorf("there is no Job yet (%w)", err)
	})
	return nil
}

// pods lists a namespace's Pods that are not on their way out.
func (s *site) pods(t testing.TB, namespace string) []corev1.Pod {
	list, err := s.Typed.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

func (s *site) podIDs(t testing.TB, namespace string) []types.UID {
	var ids []types.UID
	for _, pod := range s.pods(t, namespace) {
		ids = append(ids, pod.UID)
	}
	return ids
}

// awaitPods waits for so many Pods, all of that revision unless it is empty.
func (s *site) awaitPods(t testing.TB, namespace string, want int, revision string) {
	t.Helper()
	s.Eventually(t, "the Pods of "+namespace, func() error {
		var revisions []string
		for _, pod := range s.pods(t, namespace) {
			revisions = append(revisions, pod.Annotations["revision"])
		}
		if len(revisions) != want || revision != "" && slices.ContainsFunc(revisions, func(r string) bool { return r != revision }) {
			return fmt.Errorf("they are %q, not %d of %q", revisions, want, revision)
		}
		return nil
	})
}

// await is awaitPods for what the kind makes of a count and a template.
func (w workload) await(t testing.TB, pods int, revision string) {
	t.Helper()
	if w.count == nil {
		pods = 2
	}
	if !w.rolls {
		revision = ""
	}
	w.awaitPods(t, w.namespace, pods, revision)
}
