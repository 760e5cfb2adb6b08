package canary

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// What a canary's container has where it does not care.
const (
	anyName  = "canary"
	anyImage = "example.com/canary"
)

// DefaultImage has a tag and a digest, since many clusters demand one of them. Nothing ever pulls it.
const DefaultImage = anyImage + ":1@sha256:0000000000000000000000000000000000000000000000000000000000000000"

// WithImage gives a copy of a canary that has the image wherever any will do.
func WithImage(object *unstructured.Unstructured, image string) *unstructured.Unstructured {
	object = object.DeepCopy()
	setImages(object.Object, image)
	return object
}

func setImages(value any, image string) {
	switch value := value.(type) {
	case map[string]any:
		if value["image"] == anyImage {
			value["image"] = image
		}
		for _, field := range value {
			setImages(field, image)
		}
	case []any:
		for _, item := range value {
			setImages(item, image)
		}
	}
}

// Like gives a copy of a canary with the labels, annotations and spec that a model of its kind has and it lacks. A Job
// can take its Pod template from a Deployment.
func Like(object, model *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	spec := []string{"spec"}
	if object.GetKind() == "Job" && model.GetKind() == "Deployment" {
		spec = append(spec, "template")
	} else if object.GroupVersionKind() != model.GroupVersionKind() {
		return object
	}
	for _, path := range [][]string{{"metadata", "labels"}, {"metadata", "annotations"}, spec} {
		if offered, found, _ := unstructured.NestedFieldNoCopy(model.Object, path...); found {
			own, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
			// Fails only if the canary's metadata is no mapping, and then the server says so.
			_ = unstructured.SetNestedField(object.Object, fill("", own, offered), path...)
		}
	}
	return object
}

// WithContainersOf gives a copy of a canary that also has each container to which a model gives a name of its own, and
// reports whether it lacked any. With alike, those are completed from the canary's first container.
func WithContainersOf(object, model *unstructured.Unstructured, alike bool) (*unstructured.Unstructured, bool) {
	path := []string{"spec", "template", "spec", "containers"}
	own, _, _ := unstructured.NestedSlice(object.Object, path...)
	offered, _, _ := unstructured.NestedSlice(model.Object, path...)
	had := len(own)
	for _, container := range offered {
		if name := nameOf(container); had > 0 && name != anyName && indexOf(own, name) < 0 {
			if own = append(own, container); alike {
				fill("", container, own[0])
			}
		}
	}
	object = object.DeepCopy()
	return object, len(own) > had && unstructured.SetNestedSlice(object.Object, own, path...) == nil
}

// fill gives the value of a key, completed from the model's.
func fill(key string, own, offered any) any {
	if own == nil || key == "image" && (own == anyImage || own == DefaultImage) && offered != anyImage {
		return runtime.DeepCopyJSONValue(offered)
	}
	switch offered := offered.(type) {
	case map[string]any:
		if fields, ok := own.(map[string]any); ok {
			for key, value := range offered {
				fields[key] = fill(key, fields[key], value)
			}
		}
	case []any:
		if containers, ok := own.([]any); ok && key == "containers" && len(offered) > 0 {
			return fillContainers(containers, offered)
		}
	}
	return own
}

// fillContainers completes each container from its namesake, or else from the model's first. It adds the model's
// other containers, which a rule may demand by name.
func fillContainers(own, offered []any) []any {
	for _, container := range own {
		fill("", container, offered[max(0, indexOf(offered, nameOf(container)))])
	}
	for _, container := range offered {
		if name := nameOf(container); name != anyName && indexOf(own, name) < 0 {
			own = append(own, runtime.DeepCopyJSONValue(container))
		}
	}
	return own
}

func nameOf(container any) string {
	fields, _ := container.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func indexOf(containers []any, name string) int {
	return slices.IndexFunc(containers, func(container any) bool { return nameOf(container) == name })
}
