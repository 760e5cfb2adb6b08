package cases

import (
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/internal/yamlfile"
)

// object reads a Kubernetes object.
func (l *loader) object(node *yaml.Node) *unstructured.Unstructured {
	fields, _ := l.value(node).(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if kind := object.GroupVersionKind(); kind.Version == "" || kind.Kind == "" {
		l.problems.Add(l.file.Pos(node), "an object needs its apiVersion and kind", "")
	}
	return object
}

// value reads a part of an object as kubectl would send it: `yes` is true, and `1.0` and `129e6` are integers.
func (l *loader) value(node *yaml.Node) any {
	var value any
	data, err := yamlfile.JSON(node)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		l.problems.Add(l.file.Pos(node), "kubectl could not send this value: "+err.Error(), "quote it if it is text")
	}
	return value
}
