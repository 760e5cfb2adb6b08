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

// Namespaces stands in for the cluster's. Every name exists: as it was given among the objects, or else bare.
type Namespaces map[string]*corev1.Namespace

// WithNamespaces has the engine look in known, and not among its objects. Several engines may share them, and more may be
// added, though not during a review.
func WithNamespaces(known Namespaces) Option { return func(o *options) { o.namespaces = known } }

func (o options) namespacesAmong(objects []*unstructured.Unstructured) (Namespaces, error) {
	if o.namespaces != nil {
		return o.namespaces, nil
	}
	known := Namespaces{}
	for _, object := range objects {
		if err := known.Add(object); err != nil {
			return nil, err
		}
	}
	return known, nil
}

// Add takes in a Namespace, and ignores any other object.
func (n Namespaces) Add(object *unstructured.Unstructured) error {
	if !isNamespace(object.GroupVersionKind()) {
		return nil
	}
	namespace := &corev1.Namespace{}
	if err := decode(object, namespace); err != nil {
		return err
	}
	namespace.ManagedFields = nil
	n[namespace.Name] = asStored(namespace)
	return nil
}

func (n Namespaces) named(name string) *corev1.Namespace {
	if namespace, ok := n[name]; ok {
		return namespace
	}
	return asStored(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

// Get is half of the API server's NamespaceLister.
func (n Namespaces) Get(name string) (*corev1.Namespace, error) {
	return n.named(name), nil
}

// List is the other half.
func (n Namespaces) List(selector labels.Selector) ([]*corev1.Namespace, error) {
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
