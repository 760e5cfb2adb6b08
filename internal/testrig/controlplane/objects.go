package controlplane

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Objects decodes a stream of YAML documents.
func Objects(t testing.TB, manifests string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object *unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if object != nil {
			objects = append(objects, object)
		}
	}
}

// Resource is the client for an object's kind, in its namespace. It waits for a kind that is not served yet.
func (c *Cluster) Resource(t testing.TB, object *unstructured.Unstructured) dynamic.ResourceInterface {
	t.Helper()
	resource, namespaced := c.ResourceFor(t, object.GroupVersionKind())
	if !namespaced {
		return c.Dynamic.Resource(resource)
	}
	return c.Dynamic.Resource(resource).Namespace(object.GetNamespace())
}

// ResourceFor finds a kind's resource. It waits for a kind that is not served yet.
func (c *Cluster) ResourceFor(t testing.TB, kind schema.GroupVersionKind) (resource schema.GroupVersionResource, namespaced bool) {
	t.Helper()
	c.Eventually(t, kind.String(), func() error {
		served, err := c.Resources(t.Context(), kind.GroupVersion())
		for _, r := range served {
			if r.Kind == kind.Kind && !strings.Contains(r.Name, "/") {
				resource, namespaced = kind.GroupVersion().WithResource(r.Name), r.Namespaced
				return nil
			}
		}
		return errors.Join(errors.New("not served"), err)
	})
	return resource, namespaced
}

// Create stores the objects, in order. It is much quicker than Apply.
func (c *Cluster) Create(t testing.TB, objects ...*unstructured.Unstructured) {
	t.Helper()
	for _, object := range objects {
		_, err := c.Resource(t, object).Create(t.Context(), object, metav1.CreateOptions{})
		require.NoError(t, err)
	}
}

// CreateNamespaces makes those of the namespaces that are missing.
func (c *Cluster) CreateNamespaces(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		_, err := c.Typed.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		if !apierrors.IsAlreadyExists(err) {
			require.NoError(t, err)
		}
	}
}

// CreateCRDs stores the definitions, and waits until their kinds are served.
func (c *Cluster) CreateCRDs(t testing.TB, crds ...*unstructured.Unstructured) {
	t.Helper()
	c.Create(t, crds...)
	for _, crd := range crds {
		group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
		for _, version := range versions {
			if version := version.(map[string]any); version["storage"] == true {
				c.ResourceFor(t, schema.GroupVersionKind{Group: group, Version: version["name"].(string), Kind: kind})
			}
		}
	}
}
