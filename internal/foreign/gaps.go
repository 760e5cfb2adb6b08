package foreign

import (
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/wildcard"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// Gaps says where a cluster may judge the request otherwise than Judge does. The request must have its Object and Resource.
func (p *Policies) Gaps(request engine.Request) diag.List {
	var gaps diag.List
	namespace, kind := request.Object.GetNamespace(), request.Object.GroupVersionKind()
	withoutNamespace := func(policy string) {
		if namespace != "" && p.namespaces[namespace] == nil {
			gaps.Add(diag.Pos{}, fmt.Sprintf("%s reads the Namespace %q, which is not given, and is assumed to have no labels", policy, namespace), "give it with --with")
		}
	}
	for _, v := range p.vaps {
		switch asSent, converted := v.matches(request.Resource); {
		case asSent && v.readsNamespace:
			withoutNamespace(v.Name)
		case !asSent && converted:
			gaps.Add(diag.Pos{}, fmt.Sprintf("%s judges this %s only after a conversion from %s, which needs an API server", v.Name, kind.Kind, kind.GroupVersion()),
				"list that version in its resourceRules")
		}
	}
	for _, c := range p.constraints {
		if c.readsNamespace && c.sees(kind) {
			withoutNamespace(c.Metadata.Name)
		}
	}
	return gaps
}

// Sees reports whether a policy may match an object of that kind and resource.
func (p *Policies) Sees(kind schema.GroupVersionKind, resource schema.GroupVersionResource) bool {
	return p != nil && (slices.ContainsFunc(p.constraints, func(c constraint) bool { return c.sees(kind) }) ||
		slices.ContainsFunc(p.vaps, func(v *vap) bool {
			asSent, converted := v.matches(resource)
			return asSent || converted
		}))
}

// Skipping names a policy that judges a kind, but passes over a namespace for its name. It gives "" if there is none.
func (p *Policies) Skipping(kind schema.GroupVersionKind, resource schema.GroupVersionResource, namespace string) string {
	if p == nil {
		return ""
	}
	skips := func(selector *metav1.LabelSelector) bool {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		return selector != nil && err == nil && !readsLabels(selector) && !parsed.Matches(labels.Set{corev1.LabelMetadataName: namespace})
	}
	names := func(pattern wildcard.Wildcard) bool { return pattern.Matches(namespace) }
	for _, c := range p.constraints {
		match := c.Spec.Match
		if c.sees(kind) && (len(match.Namespaces) > 0 && !slices.ContainsFunc(match.Namespaces, names) ||
			slices.ContainsFunc(match.ExcludedNamespaces, names) || skips(match.NamespaceSelector)) {
			return c.Metadata.Name
		}
	}
	for _, v := range p.vaps {
		if asSent, _ := v.matches(resource); asSent && slices.ContainsFunc(v.selectors, skips) {
			return v.Name
		}
	}
	return ""
}

func (c constraint) sees(kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(c.kinds(), func(k schema.GroupKind) bool { return fits(k.Group, kind.Group) && fits(k.Kind, kind.Kind) })
}

func fits(pattern, name string) bool { return pattern == "*" || pattern == name }

// matches reports whether a rule names the resource as it is sent, and whether one names an equivalent of it.
func (v *vap) matches(sent schema.GroupVersionResource) (asSent, converted bool) {
	// Events are the one resource that two groups serve.
	groups := []string{sent.Group}
	if both := []string{"", "events.k8s.io"}; sent.Resource == "events" && slices.Contains(both, sent.Group) {
		groups = both
	}
	for _, rule := range v.Spec.MatchConstraints.ResourceRules {
		hasVersion := slices.ContainsFunc(rule.APIVersions, func(version string) bool { return fits(version, sent.Version) })
		for _, resource := range resourcesOf(rule) {
			if fits(resource.Resource, sent.Resource) {
				asSent = asSent || hasVersion && fits(resource.Group, sent.Group)
				converted = converted || resource.Group == "*" || slices.Contains(groups, resource.Group)
			}
		}
	}
	policy := v.Spec.MatchConstraints.MatchPolicy
	return asSent, converted && (policy == nil || *policy == registration.Equivalent)
}

// readsLabels reports whether the selector asks for more than a Namespace's name.
func readsLabels(selector *metav1.LabelSelector) bool {
	if selector == nil {
		return false
	}
	keys := slices.Collect(maps.Keys(selector.MatchLabels))
	for _, requirement := range selector.MatchExpressions {
		keys = append(keys, requirement.Key)
	}
	return slices.ContainsFunc(keys, func(key string) bool { return key != corev1.LabelMetadataName })
}
