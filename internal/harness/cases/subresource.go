package cases

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func (k kind) subresources() []string {
	switch {
	case k.Group == "" && k.Kind == "Pod":
		return []string{"status", "resize", "ephemeralcontainers", "dynamic", "binding", "eviction"}
	case k.replicas != nil:
		return []string{"status", "scale"}
	default:
		return []string{"status"}
	}
}

// present gives an object as admission sees it on a subresource. Three of those have a kind of their own.
func (k kind) present(object *unstructured.Unstructured, subresource string) *unstructured.Unstructured {
	var fields map[string]any
	switch subresource {
	case "scale":
		spec := map[string]any{}
		// The API server leaves a zero out.
		if replicas, _, _ := unstructured.NestedFieldNoCopy(object.Object, k.replicas...); replicas != nil && replicas != int64(0) {
			spec["replicas"] = replicas
		}
		fields = map[string]any{"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": spec, "status": map[string]any{"replicas": int64(0)}}
	case "binding":
		node, _, _ := unstructured.NestedString(object.Object, "spec", "nodeName")
		fields = map[string]any{"apiVersion": "v1", "kind": "Binding", "target": map[string]any{"kind": "Node", "name": node}}
	case "eviction":
		fields = map[string]any{"apiVersion": "policy/v1", "kind": "Eviction"}
	default:
		return object
	}
	presented := &unstructured.Unstructured{Object: fields}
	presented.SetName(object.GetName())
	presented.SetNamespace(object.GetNamespace())
	return presented
}
