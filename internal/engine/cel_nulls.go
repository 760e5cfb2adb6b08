package engine

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// decoded drops those nulls of a built-in workload that the API server would have dropped, and that lockstep's VAPs
// therefore do not test for. A CRD's group has a dot.
func decoded(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil || strings.Contains(object.GroupVersionKind().Group, ".") {
		return object
	}
	given := object
	for _, spec := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		for _, name := range []string{"replicas", "containers", "initContainers", "ephemeralContainers", "tolerations"} {
			path := append(slices.Clip(spec), name)
			if value, found, _ := unstructured.NestedFieldNoCopy(given.Object, path...); found && value == nil {
				object = object.DeepCopy()
				unstructured.RemoveNestedField(object.Object, path...)
			}
		}
	}
	return object
}
