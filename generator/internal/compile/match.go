package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lockstep/lockstep/internal/manifest"
)

// matching is what a policy and its binding match together: the Constraint's part, and the rest as CEL.
type matching struct {
	match     Match
	condition string
	// clusterScoped says that it may match an object that is neither in a namespace nor a Namespace.
	clusterScoped bool
}

// matching mirrors Matcher in k8s.io/apiserver/pkg/admission/plugin/policy/matching, v0.36.
func (c *compiler) matching(p *policy, b *binding) matching {
	own, bound := p.Spec.MatchConstraints, b.Spec.MatchResources
	if bound == nil {
		bound = &registration.MatchResources{}
	}
	var m matching
	connects := false
	for _, r := range c.rules(p.doc, "matchConstraints", "resourceRules", own, own.ResourceRules) {
		c.warnAboutWebhook(r)
		c.warnAboutNeverJudged(r)
		m.clusterScoped = m.clusterScoped || c.mayBeClusterScoped(r)
		connects = connects || slices.Contains(r.Operations, registration.Connect) || slices.Contains(r.Operations, registration.OperationAll)
		for _, t := range r.targets {
			m.match.add(c.kinds(t))
		}
	}
	m.require(c.resourceTest(p.doc, "matchConstraints", own), c.resourceTest(b.doc, "matchResources", bound), judgedTest(m.match))
	m.selectNamespaces(slices.Concat(requirements(own.NamespaceSelector), requirements(bound.NamespaceSelector)))
	m.selectObjects(bound.ObjectSelector, connects)
	m.selectObjects(own.ObjectSelector, connects)
	return m
}

func (m *matching) require(tests ...string) {
	m.condition = and(slices.Concat([]string{cmp.Or(m.condition, "true")}, tests)...)
}

func (m *matching) selectNamespaces(all []metav1.LabelSelectorRequirement) {
	for _, r := range all {
		m.match.requireOfNamespace(r)
	}
	if !m.selectsNamespaceObjects() {
		return
	}
	// Gatekeeper takes a Namespace's old labels or its new ones. The API server takes the new ones, except on a delete
	// or a subresource, where it takes the stored ones.
	labels := m.match.NamespaceSelector.MatchExpressions
	m.require(or("!("+isNamespace+")", fmt.Sprintf("(request.operation == 'DELETE' || %s != '' ? %s : %s)",
		subresourceOf, labelTest("oldObject", labels), labelTest("object", labels))))
}

func (m *matching) selectsNamespaceObjects() bool {
	return m.match.NamespaceSelector != nil && m.match.covers("", "Namespace")
}

// selectObjects uses the Constraint's labelSelector where it can. To the API server, each selector may be met by the old
// object or by the new one, while Gatekeeper needs one of the two to meet the whole match.
func (m *matching) selectObjects(selector *metav1.LabelSelector, connects bool) {
	switch labels := requirements(selector); {
	case len(labels) == 0:
	case m.match.LabelSelector != nil || m.selectsNamespaceObjects():
		m.require(or(labelTest("object", labels), labelTest("oldObject", labels)))
	default:
		m.match.LabelSelector = selector
		if connects {
			// The options of an exec or a proxy can have no labels, so they meet no selector, not even DoesNotExist.
			m.require("request.operation != 'CONNECT'")
		}
	}
}

// inNamespaces narrows the matching to the requests that have a namespace.
func (m matching) inNamespaces() matching {
	if m.match.covers("", "Namespace") {
		m.require(hasNamespace)
	} else {
		m.match.Scope = "Namespaced"
	}
	return m
}

func (c *compiler) resourceTest(doc *manifest.Document, field string, match *registration.MatchResources) string {
	anyOf := func(list string, rules []registration.NamedRuleWithOperations) string {
		var tests []string
		for _, r := range c.rules(doc, field, list, match, rules) {
			tests = append(tests, c.test(r))
		}
		return or(tests...)
	}
	included, excluded := "true", "true"
	if len(match.ResourceRules) > 0 {
		included = anyOf("resourceRules", match.ResourceRules)
	}
	if len(match.ExcludeResourceRules) > 0 {
		excluded = "!(" + anyOf("excludeResourceRules", match.ExcludeResourceRules) + ")"
	}
	return and(included, excluded)
}

func requirements(selector *metav1.LabelSelector) []metav1.LabelSelectorRequirement {
	if selector == nil {
		return nil
	}
	var all []metav1.LabelSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		all = append(all, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{selector.MatchLabels[key]}})
	}
	return append(all, selector.MatchExpressions...)
}

func labelTest(object string, all []metav1.LabelSelectorRequirement) string {
	tests := []string{"has(" + object + ".metadata)"}
	for _, r := range all {
		label := fmt.Sprintf("%s.metadata.?labels[?%q]", object, r.Key)
		test := label + ".hasValue()"
		if len(r.Values) > 0 {
			test = and(test, oneOfTexts(label+".value()", r.Values))
		}
		if r.Operator == metav1.LabelSelectorOpNotIn || r.Operator == metav1.LabelSelectorOpDoesNotExist {
			test = "!(" + test + ")"
		}
		tests = append(tests, test)
	}
	return and(tests...)
}

func (m *Match) covers(group, kind string) bool {
	return slices.ContainsFunc(m.Kinds, func(k Kinds) bool {
		return (k.APIGroups[0] == "*" || k.APIGroups[0] == group) && (k.Kinds[0] == "*" || slices.Contains(k.Kinds, kind))
	})
}

func (m *Match) add(kinds Kinds) {
	i := slices.IndexFunc(m.Kinds, func(k Kinds) bool { return slices.Equal(k.APIGroups, kinds.APIGroups) })
	if i < 0 {
		m.Kinds = append(m.Kinds, kinds)
		return
	}
	// Gatekeeper reads "*" as a wildcard only where it stands alone.
	if m.Kinds[i].Kinds = sorted(slices.Concat(m.Kinds[i].Kinds, kinds.Kinds)); slices.Contains(m.Kinds[i].Kinds, "*") {
		m.Kinds[i].Kinds = []string{"*"}
	}
}

// requireOfNamespace turns a test of the namespace's name into a list, which works even where the Namespace object is
// not at hand, as in `gator test`.
func (m *Match) requireOfNamespace(r metav1.LabelSelectorRequirement) {
	// A label's value need not be a namespace's name, and a Constraint's list takes no other.
	byName := r.Key == corev1.LabelMetadataName && !slices.ContainsFunc(r.Values, func(v string) bool { return len(validation.IsDNS1123Label(v)) > 0 })
	switch {
	case byName && r.Operator == metav1.LabelSelectorOpIn:
		m.restrictTo(r.Values)
	case byName && r.Operator == metav1.LabelSelectorOpNotIn:
		m.ExcludedNamespaces = sorted(slices.Concat(m.ExcludedNamespaces, r.Values))
	case m.NamespaceSelector == nil:
		m.NamespaceSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{r}}
	default:
		m.NamespaceSelector.MatchExpressions = append(m.NamespaceSelector.MatchExpressions, r)
	}
}

func (m *Match) restrictTo(namespaces []string) {
	common := slices.DeleteFunc(sorted(namespaces), func(name string) bool { return m.Namespaces != nil && !slices.Contains(m.Namespaces, name) })
	if len(common) > 0 {
		m.Namespaces = common
		return
	}
	// To Gatekeeper an empty list means every namespace.
	m.ExcludedNamespaces = sorted(slices.Concat(m.ExcludedNamespaces, m.Namespaces))
}
