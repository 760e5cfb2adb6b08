package apiserver

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// IsPod reports whether an object is a Pod.
func IsPod(u *unstructured.Unstructured) bool {
	return u.GetKind() == "Pod" && u.GetAPIVersion() == "v1"
}

// CheckContainers catches a Pod or a built-in workload with no containers. The server refuses it, and rules on containers
// would find nothing wrong.
func (w Workloads) CheckContainers(u *unstructured.Unstructured) []Problem {
	workload := w[u.GroupVersionKind().GroupKind()]
	if workload.Creator == "" && !IsPod(u) {
		return nil
	}
	path := slices.Concat(workload.Template, []string{"spec", "containers"})
	if listed, _ := at(u.Object, path[:len(path)-1]...)["containers"].([]any); len(listed) > 0 {
		return nil
	}
	text := fmt.Sprintf("the %s has no Pod template with containers at %s", u.GetKind(), FieldName(path))
	if IsPod(u) {
		text = "the Pod has no spec.containers"
	}
	return []Problem{{Fault: BadValue, Path: path, Text: text, Fix: "check the spelling and the indentation"}}
}

// StrayContainers returns the path of an object's containers if they are not in its template, or nil. A custom kind may
// well have no containers at all, as a sandbox that borrows its Pods from a pool.
func (w Workload) StrayContainers(u *unstructured.Unstructured) []string {
	if at(at(u.Object, w.Template...), "spec")["containers"] != nil {
		return nil
	}
	return findContainers(at(u.Object, "spec"), []string{"spec"})
}

func findContainers(o object, path []string) []string {
	if _, found := o["containers"].([]any); found {
		return slices.Concat(path, []string{"containers"})
	}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if found := findContainers(at(o, key), append(path, key)); found != nil {
			return found
		}
	}
	return nil
}
