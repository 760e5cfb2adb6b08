package conformance

import (
	"slices"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/wildcard"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/render"
)

// scoped is a Constraint, and the namespaces for which Gatekeeper asks its template.
type scoped struct {
	render.Object
	rule     string
	match    match.Match
	selector labels.Selector
}

// constraintsOf gives the bundle's Constraints of one policy.
func constraintsOf(bundle *render.Bundle, policy string) ([]*scoped, error) {
	var all []*scoped
	for _, object := range bundle.Objects {
		if object.GroupVersionKind().Group != chartmeta.ConstraintGroup || object.GetLabels()[chartmeta.PolicyLabel] != policy {
			continue
		}
		s := &scoped{Object: object, rule: object.GetLabels()[chartmeta.RuleLabel], selector: labels.Everything()}
		fields, _, err := unstructured.NestedMap(object.Object, "spec", "match")
		if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &s.match)
		}
		if err == nil && s.match.NamespaceSelector != nil {
			s.selector, err = metav1.LabelSelectorAsSelector(s.match.NamespaceSelector)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// covers takes a Namespace with no name for the cluster's scope, which only the Constraint's own scope excludes.
func (s *scoped) covers(namespace *unstructured.Unstructured) bool {
	listed := func(list []wildcard.Wildcard) bool {
		return slices.ContainsFunc(list, func(w wildcard.Wildcard) bool { return w.Matches(namespace.GetName()) })
	}
	return namespace.GetName() == "" && s.match.Scope == "" ||
		namespace.GetName() != "" && (len(s.match.Namespaces) == 0 || listed(s.match.Namespaces)) && !listed(s.match.ExcludedNamespaces) && s.selector.Matches(storedLabels(namespace))
}

// storedLabels has the label that the API server gives every Namespace.
func storedLabels(namespace *unstructured.Unstructured) labels.Set {
	return labels.Merge(namespace.GetLabels(), labels.Set{corev1.LabelMetadataName: namespace.GetName()})
}
