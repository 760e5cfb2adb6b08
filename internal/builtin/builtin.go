// Package builtin knows Kubernetes' own kinds: which resource is which kind, and its Go type.
package builtin

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Kind is a built-in kind.
type Kind struct {
	schema.GroupKind
	// Stable lists its versions that are neither alpha nor beta.
	Stable []string
	// Types has the Go type of each version.
	Types []reflect.Type
}

var kinds = sync.OnceValue(func() map[schema.GroupResource]Kind {
	all := map[schema.GroupResource]Kind{}
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		if gvk.Version == runtime.APIVersionInternal || !reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]()) {
			continue
		}
		plural, _ := meta.UnsafeGuessKindToResource(gvk)
		kind := all[plural.GroupResource()]
		kind.GroupKind, kind.Types = gvk.GroupKind(), append(kind.Types, goType)
		if !strings.Contains(gvk.Version, "alpha") && !strings.Contains(gvk.Version, "beta") {
			kind.Stable = append(kind.Stable, gvk.Version)
			slices.Sort(kind.Stable)
		}
		all[plural.GroupResource()] = kind
	}
	return all
})

// All ranges over the kinds by their resources, in no order.
func All() iter.Seq2[schema.GroupResource, Kind] { return maps.All(kinds()) }

// ByResource finds the kind of a resource.
func ByResource(group, resource string) (Kind, bool) {
	kind, found := kinds()[schema.GroupResource{Group: group, Resource: resource}]
	return kind, found
}

// ByKind finds a kind by its name.
func ByKind(kind schema.GroupKind) (Kind, bool) {
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return ByResource(kind.Group, plural.Resource)
}

// Resources lists a group's resources. It is empty for a group that is not built in.
func Resources(group string) []string {
	var names []string
	for resource := range kinds() {
		if resource.Group == group {
			names = append(names, resource.Resource)
		}
	}
	return names
}

// SubresourceKinds gives, for each subresource that a policy can match, the kind of object that a request to it carries.
func SubresourceKinds(parent schema.GroupKind) map[string]schema.GroupKind {
	return map[string]schema.GroupKind{
		"status":              parent,
		"resize":              parent,
		"ephemeralcontainers": parent,
		"dynamic":             parent,
		"scale":               {Group: "autoscaling", Kind: "Scale"},
		"eviction":            {Group: "policy", Kind: "Eviction"},
		"binding":             {Kind: "Binding"},
		"exec":                {Kind: "PodExecOptions"},
		"attach":              {Kind: "PodAttachOptions"},
		"portforward":         {Kind: "PodPortForwardOptions"},
	}
}

// ResourceNames has, by group and kind, the resource of each kind.
func ResourceNames() map[string]map[string]string {
	groups := map[string]map[string]string{}
	for resource, kind := range kinds() {
		if groups[kind.Group] == nil {
			groups[kind.Group] = map[string]string{}
		}
		groups[kind.Group][kind.Kind] = resource.Resource
	}
	return groups
}

// ClusterScoped reports whether a built-in kind lives outside namespaces.
func ClusterScoped(kind schema.GroupKind) bool {
	switch kind.Group {
	case "":
		return kind.Kind == "Namespace" || kind.Kind == "Node" || kind.Kind == "PersistentVolume"
	case "rbac.authorization.k8s.io":
		return strings.HasPrefix(kind.Kind, "Cluster")
	case "networking.k8s.io":
		return kind.Kind == "IngressClass" || kind.Kind == "IPAddress" || kind.Kind == "ServiceCIDR"
	case "storage.k8s.io":
		return kind.Kind != "CSIStorageCapacity"
	case "certificates.k8s.io":
		return kind.Kind != "PodCertificateRequest"
	case "resource.k8s.io":
		return !strings.HasPrefix(kind.Kind, "ResourceClaim")
	case "scheduling.k8s.io":
		return kind.Kind == "PriorityClass"
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "flowcontrol.apiserver.k8s.io", "node.k8s.io":
		return true
	default:
		return false
	}
}
