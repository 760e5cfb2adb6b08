package render

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Membership is how a namespace comes to be in its tier.
type Membership string

// The first that holds decides. Helm makes a ResourceQuota and a LimitRange only for a namespace that is listed.
const (
	Listed    Membership = "tenant"
	ByPattern Membership = "pattern"
	ByLabels  Membership = "labels"
)

// Namespace is where the values put a namespace. Only its name is set if it is in no tier.
type Namespace struct {
	Name string
	Tier string
	By   Membership
	Allowance
}

// Namespace finds the tier of a namespace with this name and these labels.
func (r *Resolved) Namespace(name string, namespaceLabels map[string]string) Namespace {
	if tenant, listed := r.Tenants[name]; listed {
		return Namespace{name, tenant.Tier, Listed, tenant.Allowance}
	}
	found := Namespace{Name: name}
	// No label may put a quota in the way of sync's own Pod.
	if r.SyncImage != "" && name == r.SyncNamespace {
		return found
	}
	for _, tierName := range slices.Sorted(maps.Keys(r.Tiers)) {
		tier := r.Tiers[tierName]
		if matchesAny(tier.Namespaces, name) {
			return Namespace{name, tierName, ByPattern, tier.Allowance}
		}
		if len(tier.NamespaceLabels) > 0 && HasLabels(namespaceLabels, tier.NamespaceLabels) {
			found = Namespace{name, tierName, ByLabels, tier.Allowance}
		}
	}
	return found
}

// AppliesIn reports whether the rule judges what is in a namespace.
func (r Rule) AppliesIn(namespace Namespace) bool {
	if matchesAny(r.Excluded, namespace.Name) || r.NeedsTier && namespace.Tier == "" {
		return false
	}
	_, named := slices.BinarySearch(r.Namespaces, namespace.Name)
	return r.Everywhere || named || matchesAny(r.Patterns, namespace.Name) || slices.Contains(r.Tiers, namespace.Tier)
}

// HasLabels reports whether one set of labels has all of another.
func HasLabels(have, want map[string]string) bool {
	return labels.ValidatedSetSelector(want).Matches(labels.Set(have))
}

// matchesAny takes patterns with a * at the start, the end, both or neither.
func matchesAny(patterns []string, name string) bool {
	if name == "kube-system" || name == "gatekeeper-system" {
		return slices.Contains(patterns, name)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		text, anyStart := strings.CutPrefix(pattern, "*")
		text, anyEnd := strings.CutSuffix(text, "*")
		return name == text || anyEnd && strings.HasPrefix(name, text) || anyStart && strings.HasSuffix(name, text) ||
			anyStart && anyEnd && strings.Contains(name, text)
	})
}

// Judges reports whether the rule judges a resource, or one of its subresources.
func (r Rule) Judges(resource schema.GroupResource) bool {
	return slices.ContainsFunc(r.Resources, func(judged Resource) bool {
		parent, _, _ := strings.Cut(judged.Resource, "/")
		return judged.Group == resource.Group && parent == resource.Resource
	})
}

// Covers reports whether any rule judges a namespace's Pods. A guard on some other kind, which often applies everywhere,
// does nothing for them.
func (r *Resolved) Covers(namespace Namespace) bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool {
		return rule.AppliesIn(namespace) && rule.Judges(schema.GroupResource{Resource: "pods"})
	})
}

// HasLabelledTiers reports whether a namespace's labels can put it in a tier.
func (r *Resolved) HasLabelledTiers() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Tiers)), func(tier Tier) bool { return len(tier.NamespaceLabels) > 0 })
}
