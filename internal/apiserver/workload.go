package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/workload"
)

// Workload says how a kind makes Pods.
type Workload struct {
	Resource string              // the kind's plural
	Template []string            // the path of the Pod template
	Replicas []string            // the path of the number of Pods, if there is one
	Creator  string              // the service account in kube-system that creates the Pods, for a built-in kind
	Custom   workload.Definition // what the controller does, for any other
}

// Workloads holds the kinds that make Pods.
type Workloads map[schema.GroupKind]Workload

// BuiltInWorkloads returns Kubernetes' own controllers.
func BuiltInWorkloads() Workloads {
	creators := map[string]string{
		"ReplicationController": "replication-controller", "Deployment": "replicaset-controller", "ReplicaSet": "replicaset-controller",
		"StatefulSet": "statefulset-controller", "DaemonSet": "daemon-set-controller", "Job": "job-controller", "CronJob": "job-controller",
	}
	all := Workloads{}
	for _, kind := range workload.Builtin() {
		count := kind.Replicas
		if kind.Group == "batch" {
			count = slices.Concat(kind.PodTemplate[:len(kind.PodTemplate)-1], []string{"parallelism"})
		}
		all.Add(schema.GroupKind{Group: kind.Group, Kind: kind.Kind}, Workload{Resource: kind.Resource, Template: kind.PodTemplate, Replicas: count, Creator: creators[kind.Kind]})
	}
	return all
}

// Add takes in a kind, unless it has no template or the kind is known already, and reports whether it did.
func (w Workloads) Add(kind schema.GroupKind, how Workload) bool {
	if _, known := w[kind]; known || len(how.Template) == 0 {
		return false
	}
	w[kind] = how
	return true
}

// Count returns how many Pods an object asks for: none while it is suspended, and one where it does not say.
func (w Workload) Count(u *unstructured.Unstructured) int64 {
	if at(u.Object, "spec")["suspend"] == true || w.isStopped(u) {
		return 0
	}
	if n, found, _ := unstructured.NestedInt64(u.Object, w.Replicas...); found {
		return n
	}
	return 1
}

// SameTemplate reports whether two versions of an object make the same Pods, or at least leave the running ones alone.
func (w Workload) SameTemplate(a, b *unstructured.Unstructured) bool {
	if w.Creator == "" {
		return !w.rolls(a, b)
	}
	if a.GetKind() == "ReplicaSet" && metav1.GetControllerOf(a) != nil {
		return true
	}
	return reflect.DeepEqual(at(a.Object, w.Template...), at(b.Object, w.Template...))
}

// Pod returns the Pod that an object's controller would send, not yet decoded, or nil if the object has no template.
func (w Workload) Pod(u *unstructured.Unstructured) *unstructured.Unstructured {
	if at(at(u.Object, w.Template...), "spec") == nil {
		return nil
	}
	pod := fromTemplate(u, at(u.Object, w.Template...), "v1", "Pod")
	spec := at(pod.Object, "spec")
	if w.Creator == "" {
		w.complete(pod, u)
		return pod
	}
	switch u.GetKind() {
	case "Deployment":
		own(pod, "apps/v1", "ReplicaSet", Name(u)+"-"+someHash)
		fillFrom(at(pod.Object, "metadata"), "labels", object{"pod-template-hash": someHash})
	case "CronJob":
		own(pod, "batch/v1", "Job", Name(u)+someMinute)
		fillFrom(at(pod.Object, "metadata"), "labels", jobLabels(Name(u)+someMinute))
	case "Job":
		fillFrom(at(pod.Object, "metadata"), "labels", jobLabels(Name(u)))
	case "StatefulSet":
		first, _ := Ordinals(u)
		pod.SetName(fmt.Sprintf("%s-%d", Name(u), first))
		spec["hostname"], spec["subdomain"] = pod.GetName(), at(u.Object, "spec")["serviceName"]
		for template := range each(at(u.Object, "spec"), "volumeClaimTemplates") {
			name := at(template, "metadata")["name"]
			claim := object{"claimName": fmt.Sprintf("%v-%s", name, pod.GetName())}
			appendTo(spec, "volumes", object{"name": name, "persistentVolumeClaim": claim})
		}
	case "DaemonSet":
		addDaemonTolerations(spec)
	}
	return pod
}

// What a controller adds to the name of a Deployment's ReplicaSet, and of a CronJob's Job. An exception by name takes it
// off again, and would otherwise take off the end of the workload's own name.
const (
	someHash   = "5d8f7c9b64"
	someMinute = "-29000000"
)

// Rebase turns the problems of a workload's Pod into those of its template.
func (w Workload) Rebase(problems []Problem) []Problem {
	for i, p := range problems {
		problems[i].Path = slices.Concat(w.Template, p.Path)
		problems[i].Text = FieldName(w.Template) + "." + p.Text
	}
	return problems
}

func jobLabels(name string) object {
	return object{"job-name": name, batchv1.JobNameLabel: name}
}

// Job returns the Job that a CronJob would start, not yet decoded, or nil for any other object.
func Job(u *unstructured.Unstructured) *unstructured.Unstructured {
	if u.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: "batch", Kind: "CronJob"}) {
		return nil
	}
	return fromTemplate(u, at(u.Object, "spec", "jobTemplate"), "batch/v1", "Job")
}

// Ordinals returns a StatefulSet's first ordinal, and the one past its last.
func Ordinals(set *unstructured.Unstructured) (first, end int64) {
	first, _ = at(set.Object, "spec", "ordinals")["start"].(int64)
	replicas, _ := at(set.Object, "spec")["replicas"].(int64)
	return first, first + replicas
}

// OrdinalClaims returns the claims of one of a decoded StatefulSet's Pods, or nothing for any other object.
func OrdinalClaims(set *unstructured.Unstructured, ordinal int64) []*unstructured.Unstructured {
	if set.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: "apps", Kind: "StatefulSet"}) {
		return nil
	}
	var claims []*unstructured.Unstructured
	for template := range each(at(set.Object, "spec"), "volumeClaimTemplates") {
		claim := fromTemplate(set, template, "v1", "PersistentVolumeClaim")
		claim.SetName(fmt.Sprintf("%v-%s-%d", at(template, "metadata")["name"], Name(set), ordinal))
		fillFrom(at(claim.Object, "metadata"), "labels", at(set.Object, "spec", "selector", "matchLabels"))
		if at(set.Object, "spec", "persistentVolumeClaimRetentionPolicy")["whenDeleted"] != "Delete" {
			claim.SetOwnerReferences(nil)
		}
		claims = append(claims, claim)
	}
	return claims
}

// EphemeralClaims returns the claims behind a decoded Pod's ephemeral volumes.
func EphemeralClaims(pod *unstructured.Unstructured) []*unstructured.Unstructured {
	var claims []*unstructured.Unstructured
	for volume := range each(at(pod.Object, "spec"), "volumes") {
		if template := at(volume, "ephemeral", "volumeClaimTemplate"); template != nil {
			claim := fromTemplate(pod, template, "v1", "PersistentVolumeClaim")
			claim.SetName(fmt.Sprintf("%s-%v", Name(pod), volume["name"]))
			claims = append(claims, claim)
		}
	}
	return claims
}

// fromTemplate copies a template's spec, labels and annotations into a new object that belongs to owner.
func fromTemplate(owner *unstructured.Unstructured, template object, apiVersion, kind string) *unstructured.Unstructured {
	metadata := object{"generateName": Name(owner) + "-", "namespace": owner.GetNamespace()}
	for _, key := range []string{"labels", "annotations", "finalizers"} {
		if value := at(template, "metadata")[key]; value != nil {
			metadata[key] = runtime.DeepCopyJSONValue(value)
		}
	}
	child := &unstructured.Unstructured{Object: object{
		"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": runtime.DeepCopyJSONValue(template["spec"]),
	}}
	own(child, owner.GetAPIVersion(), owner.GetKind(), Name(owner))
	return child
}

func own(child *unstructured.Unstructured, apiVersion, kind, name string) {
	at(child.Object, "metadata")["ownerReferences"] = []any{
		object{"apiVersion": apiVersion, "kind": kind, "name": name, "uid": "", "controller": true},
	}
}

// Name is an object's name, or the start of one that the server will generate.
func Name(u *unstructured.Unstructured) string {
	return cmp.Or(u.GetName(), u.GetGenerateName())
}

// addDaemonTolerations mirrors AddOrUpdateDaemonPodTolerations.
func addDaemonTolerations(spec object) {
	tolerate := func(effect string, taints ...string) {
		for _, taint := range taints {
			present, _ := spec["tolerations"].([]any)
			spec["tolerations"] = append(slices.DeleteFunc(present, func(t any) bool {
				old, _ := t.(object)
				return old["key"] == taint && old["effect"] == effect && old["operator"] == "Exists"
			}), object{"key": taint, "operator": "Exists", "effect": effect})
		}
	}
	tolerate("NoExecute", corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate("NoSchedule", corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec["hostNetwork"] == true {
		tolerate("NoSchedule", corev1.TaintNodeNetworkUnavailable)
	}
}
