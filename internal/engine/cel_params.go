package engine

import (
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// newParams serves the objects of a policy's paramKind. With no server to ask, the kind counts as namespaced if it is
// ConfigMap or Secret, or if the reference or any such object has a namespace.
func newParams(kind *registrationv1.ParamKind, ref *registrationv1.ParamRef, objects []*unstructured.Unstructured) (informers.GenericInformer, meta.RESTScope, error) {
	namespaced := kind.APIVersion == "v1" && (kind.Kind == "ConfigMap" || kind.Kind == "Secret") || ref != nil && ref.Namespace != ""
	var params []*unstructured.Unstructured
	for _, object := range objects {
		if object.GetAPIVersion() == kind.APIVersion && object.GetKind() == kind.Kind {
			params = append(params, object)
			namespaced = namespaced || object.GetNamespace() != ""
		}
	}

	scope := meta.RESTScopeRoot
	if namespaced {
		scope = meta.RESTScopeNamespace
	}
	index := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	for _, param := range params {
		if namespaced {
			param = inNamespace(param, metav1.NamespaceDefault)
		}
		if err := index.Add(param); err != nil {
			return nil, nil, fmt.Errorf("%s %q: %w", kind.Kind, param.GetName(), err)
		}
	}
	resource := ResourceFor((&metav1.TypeMeta{APIVersion: kind.APIVersion, Kind: kind.Kind}).GroupVersionKind())
	return fixedInformer{lister: cache.NewGenericLister(index, resource.GroupResource())}, scope, nil
}

// fixedInformer is an informer over objects that never change. The dispatcher only lists, and asks whether it has synced.
type fixedInformer struct {
	cache.SharedIndexInformer
	lister cache.GenericLister
}

func (f fixedInformer) Informer() cache.SharedIndexInformer { return f }
func (f fixedInformer) Lister() cache.GenericLister         { return f.lister }
func (f fixedInformer) HasSynced() bool                     { return true }
