package apiserver

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	limitRangerAnnotation = "kubernetes.io/limit-ranger"
	limitRangerPrefix     = "LimitRanger plugin set: "
)

// ContainerDefaults is what one LimitRange gives the containers that leave a value out.
type ContainerDefaults struct {
	Name             string
	Requests, Limits object
}

// DefaultsOf reads a decoded LimitRange. Of several items, the last wins, as in the LimitRanger plugin.
func DefaultsOf(limitRange *unstructured.Unstructured) ContainerDefaults {
	defaults := ContainerDefaults{Name: limitRange.GetName(), Requests: object{}, Limits: object{}}
	for item := range each(at(limitRange.Object, "spec"), "limits") {
		if item["type"] == string(corev1.LimitTypeContainer) {
			maps.Copy(defaults.Requests, at(item, "defaultRequest"))
			maps.Copy(defaults.Limits, at(item, "default"))
		}
	}
	return defaults
}

// Apply fills the containers of a decoded Pod.
func (d ContainerDefaults) Apply(pod *unstructured.Unstructured) {
	for container := range containers(at(pod.Object, "spec")) {
		resources := at(container, "resources")
		fillFrom(resources, "limits", d.Limits)
		fillFrom(resources, "requests", d.Requests)
	}
}

// LimitBelowRequest describes the first default limit that would be below a decoded Pod's own request, which makes the Pod
// invalid, or returns "".
func (e *Environment) LimitBelowRequest(pod *unstructured.Unstructured) string {
	all := e.ContainerDefaults(pod.GetNamespace())
	if len(all) != 1 {
		return "" // with several, it depends on their order
	}
	for container := range containers(at(pod.Object, "spec")) {
		requests, limits := at(container, "resources", "requests"), at(container, "resources", "limits")
		if len(requests) <= len(limits) {
			continue // every limit has its request by now
		}
		for _, name := range slices.Sorted(maps.Keys(all[0].Limits)) {
			request, requested := requests[name].(string)
			if limit, _ := all[0].Limits[name].(string); requested && limits[name] == nil && exceeds(request, limit) {
				return fmt.Sprintf("container %q gets the default %s limit %s, below its request %s", container["name"], name, limit, request)
			}
		}
	}
	return ""
}

// Admit changes a decoded Pod or claim as the default mutating plugins do on creation. Several LimitRanges apply in the
// order of their names, where the server's order is arbitrary.
func (e *Environment) Admit(u *unstructured.Unstructured) {
	if u.GetAPIVersion() != "v1" {
		return
	}
	spec := at(u.Object, "spec")
	switch u.GetKind() {
	case "PersistentVolumeClaim":
		if class, found := e.DefaultStorageClass(); found && !HasStorageClass(u) {
			spec["storageClassName"] = class
		}
	case "Pod":
		for _, defaults := range e.ContainerDefaults(u.GetNamespace()) {
			defaults.Apply(u)
		}
		spec["serviceAccount"] = fill(spec, "serviceAccountName", "default")
		if class, found := e.DefaultPriorityClass(); found {
			fill(spec, "priorityClassName", class)
		}
		tolerateNodeFailure(spec, corev1.TaintNodeNotReady)
		tolerateNodeFailure(spec, corev1.TaintNodeUnreachable)
		e.ApplyRuntimeClass(u)
		e.Release.DefaultPodResources(u)
	}
}

// HasStorageClass reports whether a claim has chosen its class. The empty string is a choice: no class.
func HasStorageClass(claim *unstructured.Unstructured) bool {
	_, annotated := at(claim.Object, "metadata", "annotations")[corev1.BetaStorageClassAnnotation]
	return annotated || at(claim.Object, "spec")["storageClassName"] != nil
}

// tolerateNodeFailure mirrors the DefaultTolerationSeconds plugin.
func tolerateNodeFailure(spec object, taint string) {
	for toleration := range each(spec, "tolerations") {
		key, effect := toleration["key"], toleration["effect"]
		if (key == nil || key == taint) && (effect == nil || effect == "NoExecute") {
			return
		}
	}
	appendTo(spec, "tolerations", object{"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": int64(300)})
}

// ApplyRuntimeClass gives a Pod its RuntimeClass's overhead, node selector and tolerations, if that class is known.
func (e *Environment) ApplyRuntimeClass(pod *unstructured.Unstructured) {
	spec := at(pod.Object, "spec")
	name, _ := spec["runtimeClassName"].(string)
	class := e.runtimeClasses[name]
	fillFrom(spec, "overhead", at(class, "overhead", "podFixed"))
	fillFrom(spec, "nodeSelector", at(class, "scheduling", "nodeSelector"))
	for toleration := range each(at(class, "scheduling"), "tolerations") {
		present, _ := spec["tolerations"].([]any)
		if !slices.ContainsFunc(present, func(t any) bool { return reflect.DeepEqual(t, toleration) }) {
			appendTo(spec, "tolerations", maps.Clone(toleration))
		}
	}
}

// Replace turns a decoded, stored Pod into the one that would take its place: not yet scheduled or debugged, and without
// the values that a LimitRange gave it, since today's LimitRange may give others.
func Replace(pod *unstructured.Unstructured) {
	spec := at(pod.Object, "spec")
	delete(spec, "nodeName")
	delete(spec, "ephemeralContainers")
	pod.Object["status"] = object{}

	// The record reads "cpu, memory request for container app; cpu limit for init container setup".
	record, _ := at(pod.Object, "metadata", "annotations")[limitRangerAnnotation].(string)
	for entry := range strings.SplitSeq(strings.TrimPrefix(record, limitRangerPrefix), "; ") {
		what, whom, _ := strings.Cut(entry, " for ")
		words := strings.Fields(strings.ReplaceAll(what, ",", ""))
		for container := range containers(spec) {
			if len(words) == 0 || container["name"] != whom[strings.LastIndexByte(whom, ' ')+1:] {
				continue
			}
			resources, side := at(container, "resources"), words[len(words)-1]+"s"
			for _, name := range words[:len(words)-1] {
				delete(at(resources, side), name)
			}
			if len(at(resources, side)) == 0 {
				delete(resources, side)
			}
		}
	}
}

// NewlyDefaulted names the containers that have, in the next version of a Pod, a request or a limit that they do not have now.
func NewlyDefaulted(now, next *unstructured.Unstructured) []string {
	present := slices.Collect(containers(at(now.Object, "spec")))
	var names []string
	for i, container := range slices.Collect(containers(at(next.Object, "spec"))) {
		differs := false
		for _, side := range []string{"requests", "limits"} {
			for resource, value := range at(container, "resources", side) {
				wanted, _ := value.(string)
				held, _ := at(present[i], "resources", side)[resource].(string)
				differs = differs || held == "" || exceeds(wanted, held) || exceeds(held, wanted)
			}
		}
		if differs {
			names = append(names, fmt.Sprint(container["name"]))
		}
	}
	return names
}
