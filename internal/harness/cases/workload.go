package cases

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// selectorLabel ties a controller to its template. The controller carries it too, and only it: one without labels gets
// its template's from the API server, and a rule's labels must be found on the template alone.
const selectorLabel = "lockstep.example.com/case"

// wrap makes the smallest valid object of the kind that runs the Pod.
func (k kind) wrap(pod *unstructured.Unstructured) *unstructured.Unstructured {
	pod = pod.DeepCopy()
	if len(k.podTemplate) == 0 {
		return pod
	}
	selector := func() map[string]any { return map[string]any{selectorLabel: "workload"} }
	workload := &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"labels": selector()}}}
	workload.SetGroupVersionKind(k.GroupVersionKind)
	workload.SetName(pod.GetName())
	workload.SetGenerateName(pod.GetGenerateName())
	workload.SetNamespace(pod.GetNamespace())

	template := &unstructured.Unstructured{Object: map[string]any{"spec": pod.Object["spec"]}}
	template.SetLabels(pod.GetLabels())
	template.SetAnnotations(pod.GetAnnotations())
	// An edit fails only in a Pod whose spec is not a mapping, which then stays as malformed as it was written.
	set := func(object *unstructured.Unstructured, value any, path ...string) {
		_ = applyEdits(object, []edit{{path: path, value: value}})
	}
	set(template, "workload", "metadata", "labels", selectorLabel)

	switch {
	case k.custom:
	case k.Group == "batch":
		if policy, _, _ := unstructured.NestedString(pod.Object, "spec", "restartPolicy"); policy == "" || policy == "Always" {
			set(template, "Never", "spec", "restartPolicy")
		}
		if k.Kind == "CronJob" {
			set(workload, "0 0 1 1 *", "spec", "schedule")
		}
	case k.Group == "":
		set(workload, selector(), "spec", "selector")
	default:
		set(workload, selector(), "spec", "selector", "matchLabels")
		if k.Kind == "StatefulSet" {
			set(workload, "workload", "spec", "serviceName")
		}
	}
	if k.replicas != nil {
		set(workload, int64(1), k.replicas...)
	}
	set(workload, template.Object, k.podTemplate...)
	return workload
}
