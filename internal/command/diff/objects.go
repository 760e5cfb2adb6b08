package diff

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// kindIn says where a kind keeps its Pod template, if the rule knows of one.
func kindIn(rule *render.Rule, group, name string) workload.Kind {
	for _, kind := range append(workload.Builtin(), each(rule.Kinds, func(k render.Kind) workload.Kind { return k.Kind })...) {
		if kind.Group == group && kind.Kind == name {
			return kind
		}
	}
	return workload.Kind{Group: group, Kind: name}
}

func kindOf(rule *render.Rule, object *unstructured.Unstructured) workload.Kind {
	return kindIn(rule, object.GroupVersionKind().Group, object.GetKind())
}

func isPod(kind workload.Kind) bool { return kind.Group == "" && kind.Kind == "Pod" }

func hasPod(kind workload.Kind) bool { return kind.PodTemplate != nil || isPod(kind) }

// blank is the least object of a kind. The values do not say which versions a custom kind has, and a rule matches them all.
func blank(kind workload.Kind) *unstructured.Unstructured {
	if hasPod(kind) {
		return requesting(kind, nil)
	}
	return typed(kind)
}

// requesting is a workload of one container, which states nothing but its requests.
func requesting(kind workload.Kind, requests corev1.ResourceList) *unstructured.Unstructured {
	container := map[string]any{"name": "canary", "image": canary.DefaultImage}
	for name, amount := range requests {
		_ = unstructured.SetNestedField(container, amount.String(), "resources", "requests", string(name)) // nothing stands in its way
	}
	return wrap(kind, map[string]any{"spec": map[string]any{"containers": []any{container}}}, 0)
}

func typed(kind workload.Kind) *unstructured.Unstructured {
	known, _ := builtin.ByKind(schema.GroupKind{Group: kind.Group, Kind: kind.Kind})
	version := "v1"
	if len(known.Stable) > 0 {
		version = slices.Max(known.Stable)
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: kind.Group, Version: version, Kind: kind.Kind})
	return object
}

// convert gives an object of another kind with the same Pods. It gives the object itself if either kind has none.
func convert(object *unstructured.Unstructured, from, to workload.Kind) *unstructured.Unstructured {
	if !hasPod(from) || !hasPod(to) || from.Group == to.Group && from.Kind == to.Kind && slices.Equal(from.PodTemplate, to.PodTemplate) {
		return object
	}
	template, _, _ := unstructured.NestedMap(object.Object, from.PodTemplate...)
	replicas, _, _ := unstructured.NestedInt64(object.Object, from.Replicas...)
	return wrap(to, template, replicas)
}

// wrap makes a valid object of a kind from a Pod or a Pod template, which it takes over.
func wrap(kind workload.Kind, template map[string]any, replicas int64) *unstructured.Unstructured {
	source, pod := &unstructured.Unstructured{Object: template}, &unstructured.Unstructured{Object: map[string]any{"spec": template["spec"]}}
	selector := map[string]any{"lockstep/canary": "true"}
	pod.SetLabels(labels.Merge(source.GetLabels(), labels.Set{"lockstep/canary": "true"}))
	pod.SetAnnotations(source.GetAnnotations())
	unstructured.RemoveNestedField(pod.Object, "spec", "restartPolicy")
	unstructured.RemoveNestedField(pod.Object, "spec", "activeDeadlineSeconds")

	object := typed(kind)
	// Setting a field fails only under a value that is no mapping, and then the object is not used.
	set := func(value any, path ...string) { _ = unstructured.SetNestedField(object.Object, value, path...) }
	for _, key := range []string{"metadata", "spec"} {
		set(pod.Object[key], append(slices.Clone(kind.PodTemplate), key)...)
	}
	switch kind.Group + "/" + kind.Kind {
	case "batch/CronJob":
		set("@yearly", "spec", "schedule")
		fallthrough
	case "batch/Job":
		set("Never", append(slices.Clone(kind.PodTemplate), "spec", "restartPolicy")...)
	case "/ReplicationController":
		set(selector, "spec", "selector")
	case "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet", "apps/DaemonSet":
		set(selector, "spec", "selector", "matchLabels")
	}
	if kind.Replicas != nil {
		set(replicas, kind.Replicas...)
	}
	return object
}

// nameContainer gives the first container a name, unless some container has it.
func nameContainer(object *unstructured.Unstructured, kind workload.Kind, name string) {
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, append(slices.Clone(kind.PodTemplate), "spec", "containers")...)
	list, _ := found.([]any)
	containers := each(list, func(item any) map[string]any {
		container, _ := item.(map[string]any)
		return container
	})
	if len(containers) > 0 && containers[0] != nil && !slices.ContainsFunc(containers, func(c map[string]any) bool { return c["name"] == name }) {
		containers[0]["name"] = name
	}
}

// canRun reports whether the API server would take the resources of an object's Pods, once they have the default limits.
// Canaries that are made for single bounds can break that when they are put together.
func canRun(object *unstructured.Unstructured, kind workload.Kind, defaults corev1.ResourceList) bool {
	if !hasPod(kind) {
		return true
	}
	fields, _, _ := unstructured.NestedMap(object.Object, append(slices.Clone(kind.PodTemplate), "spec")...)
	var spec corev1.PodSpec
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) != nil {
		return false
	}
	for _, container := range append(spec.InitContainers, spec.Containers...) {
		for name, request := range container.Resources.Requests {
			limit, limited := container.Resources.Limits[name]
			if !limited {
				limit, limited = defaults[name]
			}
			if limited && request.Cmp(limit) > 0 || apiserver.IsExtended(name) && (!request.Equal(limit) || request.MilliValue()%1000 != 0) {
				return false
			}
		}
	}
	return true
}
