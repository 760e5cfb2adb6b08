package cases

import (
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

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
	data, err := yaml.Marshal(standalone(node))
	if err == nil {
		data, err = kubeyaml.YAMLToJSON(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		l.problems.Add(l.file.Pos(node), "kubectl could not send this value: "+err.Error(), "quote it if it is text")
	}
	return value
}

// standalone copies a node without its aliases, merges and comments, so that it can be written by itself.
func standalone(node *yaml.Node) *yaml.Node {
	node = yamlfile.Resolve(node)
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style &^ yaml.FlowStyle, Line: node.Line, Column: node.Column}
	for _, field := range yamlfile.Fields(node) {
		copied.Content = append(copied.Content, standalone(field.Key), standalone(field.Value))
	}
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			copied.Content = append(copied.Content, standalone(item))
		}
	}
	return copied
}
