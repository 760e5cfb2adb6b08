package render

import (
	"bytes"
	"fmt"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/filetree"
)

// Bundle is rendered objects, in an order in which they can be applied.
type Bundle struct {
	Objects []Object
	Resolved
	// Warnings are about values that render, but may not do what was meant. Each is ready to print.
	Warnings diag.List
}

// Object is one manifest.
type Object struct {
	*unstructured.Unstructured
	// Path is its file in a folder laid out like cel/ or rego/. Several objects may share one.
	Path string
	YAML []byte
}

// Unstructured lists the objects alone.
func (b *Bundle) Unstructured() []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, len(b.Objects))
	for i, object := range b.Objects {
		objects[i] = object.Unstructured
	}
	return objects
}

// YAML is the bundle as one stream.
func (b *Bundle) YAML() []byte {
	var stream []byte
	for _, object := range b.Objects {
		stream = object.appendTo(stream)
	}
	return stream
}

// Files is the bundle by Path.
func (b *Bundle) Files() map[string][]byte {
	files := map[string][]byte{}
	for _, object := range b.Objects {
		files[object.Path] = object.appendTo(files[object.Path])
	}
	return files
}

func (o Object) appendTo(stream []byte) []byte {
	separator := "---\n"
	if len(stream) == 0 {
		separator = filetree.Header
	}
	return append(append(stream, separator...), o.YAML...)
}

func (o Object) isConstraint() bool {
	return o.GroupVersionKind().Group == chartmeta.ConstraintGroup
}

func (o *Object) setPath(engine string) {
	folder := "rules"
	if engine == "cel" {
		folder = ""
	}
	switch labels := o.GetLabels(); {
	case chartmeta.IsMutator(o.GroupVersionKind()):
		o.Path = path.Join(folder, "pods.defaults.yaml")
	case labels["app.kubernetes.io/component"] == "sync":
		o.Path = path.Join(folder, "tenants.sync.yaml")
	case labels["app.kubernetes.io/component"] == "monitoring":
		o.Path = path.Join(folder, "rules.monitoring.yaml")
	case labels[chartmeta.RuleLabel] != "":
		o.Path = path.Join(folder, labels[chartmeta.RuleLabel]+".yaml")
	case labels[chartmeta.PolicyLabel] != "":
		o.Path = path.Join("templates", labels[chartmeta.PolicyLabel]+".yaml")
	default:
		// No rule's name has a dot.
		o.Path = path.Join(folder, "tenants.quotas.yaml")
	}
}

// parseObjects splits what the chart wrote, where every scalar that spans lines is indented.
func parseObjects(stream []byte) ([]Object, error) {
	var objects []Object
	for document := range bytes.SplitSeq(append([]byte("\n"), bytes.TrimPrefix(stream, []byte(filetree.Header))...), []byte("\n---\n")) {
		if document = bytes.TrimSpace(document); len(document) == 0 {
			continue
		}
		object := Object{Unstructured: &unstructured.Unstructured{}, YAML: append(bytes.Clone(document), '\n')}
		text, err := yaml.YAMLToJSON(object.YAML)
		if err == nil {
			err = object.UnmarshalJSON(text)
		}
		if err != nil {
			return nil, fmt.Errorf("the chart rendered an invalid manifest: %w", err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}
