package compile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/manifest"
)

// matching is what a policy and its binding match together: the Constraint's part, and the rest as CEL.
type matching struct {
	match     Match
	condition string
}

// The API server keeps policies from judging themselves, so that a bad one can be removed.
const notAPolicy = "!(request.kind.group == 'admissionregistration.k8s.io' && request.kind.kind in " +
	"['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding', 'MutatingAdmissionPolicy', 'MutatingAdmissionPolicyBinding'])"

func (c *compiler) matching(p *policy, b *binding) matching {
	own, bound := p.Spec.MatchConstraints, b.Spec.MatchResources
	if bound == nil {
		bound = &registration.MatchResources{}
	}
	var m matching
	m.condition = and(c.resourceTest(p.doc, "matchConstraints", own), c.resourceTest(b.doc, "matchResources", bound))
	for _, r := range rulesOf(p.doc, "matchConstraints", "resourceRules", own, own.ResourceRules) {
		c.warnAboutWebhook(r)
		for _, kinds := range c.kinds(r) {
			m.match.add(kinds)
		}
	}
	if slices.ContainsFunc(m.match.Kinds, func(k Kinds) bool { return k.APIGroups[0] == "*" || k.APIGroups[0] == registration.GroupName }) {
		m.condition = and(m.condition, notAPolicy)
	}
	for _, requirement := range slices.Concat(requirements(own.NamespaceSelector), requirements(bound.NamespaceSelector)) {
		m.match.requireOfNamespace(requirement)
	}
	// Each object selector may be met by the old object or by the new one, so two cannot be merged into one.
	switch ownLabels := requirements(own.ObjectSelector); {
	case len(requirements(bound.ObjectSelector)) > 0:
		m.match.LabelSelector = bound.ObjectSelector
		if len(ownLabels) > 0 {
			m.condition = and(m.condition, or(labelTest("object", ownLabels), labelTest("oldObject", ownLabels)))
		}
	case len(ownLabels) > 0:
		m.match.LabelSelector = own.ObjectSelector
	}
	return m
}

func rulesOf(doc *manifest.Document, field, list string, match *registration.MatchResources, rules []registration.NamedRuleWithOperations) []rule {
	all := make([]rule, len(rules))
	for i, r := range rules {
		all[i] = rule{r, doc.Locate("spec", field, list, strconv.Itoa(i)), match.MatchPolicy == nil || *match.MatchPolicy == registration.Equivalent}
	}
	return all
}

func (c *compiler) resourceTest(doc *manifest.Document, field string, match *registration.MatchResources) string {
	anyOf := func(list string, rules []registration.NamedRuleWithOperations) string {
		var tests []string
		for _, r := range rulesOf(doc, field, list, match, rules) {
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
	switch {
	case r.Key == corev1.LabelMetadataName && r.Operator == metav1.LabelSelectorOpIn && !slices.Contains(r.Values, ""):
		m.restrictTo(r.Values)
	case r.Key == corev1.LabelMetadataName && r.Operator == metav1.LabelSelectorOpNotIn && !slices.Contains(r.Values, ""):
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
