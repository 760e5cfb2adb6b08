package engine

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// decoded drops those fields of a built-in workload that the API server would have dropped, and that lockstep's VAPs
// therefore do not test for. A CRD's group has a dot.
func decoded(given *unstructured.Unstructured) *unstructured.Unstructured {
	if given == nil || strings.Contains(given.GroupVersionKind().Group, ".") {
		return given
	}
	object := given
	drop := func(unlessSet bool, path ...string) {
		if value, found, _ := unstructured.NestedFieldNoCopy(given.Object, path...); found && (value == nil || !unlessSet) {
			object = object.DeepCopy()
			unstructured.RemoveNestedField(object.Object, path...)
		}
	}
	drop(given.GetKind() == "CronJob", "spec", "jobTemplate")
	for _, spec := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		for _, name := range []string{"replicas", "parallelism", "containers", "initContainers", "ephemeralContainers", "tolerations"} {
			drop(true, append(slices.Clip(spec), name)...)
		}
	}
	return object
}
