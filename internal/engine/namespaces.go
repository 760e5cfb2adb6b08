package engine

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// namespaces stands in for the cluster's. Every name exists: as it was given among the objects, or else bare.
type namespaces map[string]*corev1.Namespace

func newNamespaces(objects []*unstructured.Unstructured) (namespaces, error) {
	known := namespaces{}
	for _, object := range objects {
		if !isNamespace(object.GroupVersionKind()) {
			continue
		}
		namespace := &corev1.Namespace{}
		if err := decode(object, namespace); err != nil {
			return nil, err
		}
		known[namespace.Name] = asStored(namespace)
	}
	return known, nil
}

func (n namespaces) named(name string) *corev1.Namespace {
	if namespace, ok := n[name]; ok {
		return namespace
	}
	return asStored(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

// Get is half of the API server's NamespaceLister.
func (n namespaces) Get(name string) (*corev1.Namespace, error) {
	return n.named(name), nil
}

// List is the other half.
func (n namespaces) List(selector labels.Selector) ([]*corev1.Namespace, error) {
	return slices.DeleteFunc(slices.Collect(maps.Values(n)), func(namespace *corev1.Namespace) bool {
		return !selector.Matches(labels.Set(namespace.Labels))
	}), nil
}

// asStored adds what the API server adds to every Namespace.
func asStored(namespace *corev1.Namespace) *corev1.Namespace {
	metav1.SetMetaDataLabel(&namespace.ObjectMeta, corev1.LabelMetadataName, namespace.Name)
	if namespace.Status.Phase == "" {
		namespace.Status.Phase = corev1.NamespaceActive
	}
	return namespace
}

func isNamespace(kind schema.GroupVersionKind) bool {
	return kind.Group == "" && kind.Kind == "Namespace"
}

func decode[T any](object *unstructured.Unstructured, into *T) error {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into); err != nil {
		return fmt.Errorf("%s %q: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}
