package listing

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/manifest"
)

// Labelled gives those objects of a Source that have a label, or all if that is empty. It fails unless every list is whole.
func (l *Lister) Labelled(ctx context.Context, label, namespace string, patterns ...schema.GroupResource) (all []*unstructured.Unstructured, err error) {
	err = manifest.Each(ctx, l.Source(ctx, namespace, patterns...), func(item manifest.Item) error {
		if len(item.Problems) > 0 {
			return errors.New(item.Problems[0].Problem)
		}
		if d := item.Document; d != nil && (label == "" || d.Object.GetLabels()[label] != "") {
			all = append(all, d.Object)
		}
		return nil
	})
	return all, err
}

// Namespace gets one by its name. A RoleBinding in that namespace can allow this, though it can allow no list of Namespaces.
func (l *Lister) Namespace(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	namespace, err := l.client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, name, metav1.GetOptions{})
	return namespace, l.client.Explain(err)
}

// Kind returns the kind that the cluster serves as a resource, or "".
func (l *Lister) Kind(resource schema.GroupResource) string {
	if i := slices.IndexFunc(l.served, func(r served) bool { return r.GroupResource() == resource }); i >= 0 {
		return l.served[i].kind
	}
	return ""
}
