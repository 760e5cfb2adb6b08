package cases

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lockstep/lockstep/internal/yamlfile"
)

// readNamespaces adds a Namespace to the setup for each name, with its labels.
func (l *loader) readNamespaces(node *yaml.Node) {
	if node == nil || !l.isMapping(node, "namespaces") {
		return
	}
	for _, field := range yamlfile.Fields(node) {
		if l.suite.findNamespace(field.Key.Value) >= 0 {
			l.problems.Add(l.file.Pos(field.Key), fmt.Sprintf("the namespace %q is in setup too", field.Key.Value), "give its labels in one place")
		}
		if !l.isMapping(field.Value, "a namespace's labels") {
			continue
		}
		labels := map[string]string{}
		for _, label := range yamlfile.Fields(field.Value) {
			value, isText := l.value(label.Value).(string)
			if faults := slices.Concat(validation.IsQualifiedName(label.Key.Value), validation.IsValidLabelValue(value)); len(faults) > 0 {
				l.problems.Add(l.file.Pos(label.Key), "this cannot be a label: "+strings.Join(faults, "; "), "")
			} else if !isText {
				l.problems.Add(l.file.Pos(label.Value), "a label's value is text", "quote it")
			}
			labels[label.Key.Value] = value
		}
		namespace := bareNamespace(field.Key.Value)
		namespace.SetLabels(labels)
		l.suite.Setup = append(l.suite.Setup, namespace)
	}
}

// Namespace gives the Namespace that the suite sets up under that name, or else a bare one.
func (s *Suite) Namespace(name string) *unstructured.Unstructured {
	if i := s.findNamespace(name); i >= 0 {
		return s.Setup[i].DeepCopy()
	}
	return bareNamespace(name)
}

func (s *Suite) findNamespace(name string) int {
	return slices.IndexFunc(s.Setup, func(o *unstructured.Unstructured) bool {
		return o.GetAPIVersion() == "v1" && o.GetKind() == "Namespace" && o.GetName() == name
	})
}

func bareNamespace(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}}
}
