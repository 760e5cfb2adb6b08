package render

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Budget is an entry of `budgets`. It caps the sum of its namespaces' quotas.
type Budget struct {
	// Namespaces are names and patterns.
	Namespaces []string            `json:"namespaces"`
	Quota      corev1.ResourceList `json:"quota"`
}

// Has reports whether a namespace shares in the budget.
func (b Budget) Has(namespace string) bool { return matchesAny(b.Namespaces, namespace) }

// Rendered is what the chart renders for a tier's namespaces, or for a tenant.
type Rendered struct {
	// Objects are YAML, by kind. They have no namespace, and those that Create holds back are not among them.
	Objects map[string]string `json:"objects"`
	// NetworkPolicy is a spec as YAML, whether or not Create lets it be rendered.
	NetworkPolicy string `json:"networkPolicy"`
}

// Rendered gives what the chart renders for a namespace. It is empty for one that is in no tier.
func (r *Resolved) Rendered(namespace Namespace) Rendered {
	if tenant := r.Tenants[namespace.Name]; tenant.Objects != nil {
		return tenant.Rendered
	}
	return r.Tiers[namespace.Tier].Rendered
}

// HasNetworkPolicies reports whether a tier or a tenant has one, even if Create holds it back.
func (r *Resolved) HasNetworkPolicies() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Tiers)), func(t Tier) bool { return t.NetworkPolicy != "" }) ||
		slices.ContainsFunc(slices.Collect(maps.Values(r.Tenants)), func(t Tenant) bool { return t.NetworkPolicy != "" })
}

// TenantObjects gives the ResourceQuota, LimitRange and NetworkPolicy of a namespace, as far as Create lets them be made.
func (r *Resolved) TenantObjects(namespace Namespace, release string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, kind := range []string{"ResourceQuota", "LimitRange", "NetworkPolicy"} {
		if text := r.Rendered(namespace).Objects[kind]; text != "" {
			object, err := TenantObject(text, namespace.Name, release)
			if err != nil {
				return nil, fmt.Errorf("the %s of %s: %w", kind, namespace.Name, err)
			}
			all = append(all, object)
		}
	}
	return all, nil
}

// TenantObject reads one of Rendered's Objects, and puts it in a namespace and a release.
func TenantObject(text, namespace, release string) (*unstructured.Unstructured, error) {
	objects, err := parseObjects([]byte(text))
	if err != nil {
		return nil, err
	}
	object := objects[0].Unstructured
	labels := object.GetLabels()
	labels["app.kubernetes.io/instance"] = release
	object.SetLabels(labels)
	object.SetName(release)
	object.SetNamespace(namespace)
	return object, nil
}
