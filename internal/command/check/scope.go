package check

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest/build"
)

// fallbackIn gives the namespace of an object that names none. It does not come from a kubeconfig, so that an offline verdict is
// the same on every machine.
func fallbackIn(u *build.Unit) string { return cmp.Or(u.Namespace, metav1.NamespaceDefault) }

// knowsNamespace is for an object as it is written. A chart has had to be told some namespace, and may have written it down.
func (c *Checker) knowsNamespace(object *unstructured.Unstructured) bool {
	named := object.GetNamespace()
	return c.unit.Namespace != "" || named != "" && (named != metav1.NamespaceDefault || !c.unit.Guessed)
}

// about names the object for a remark.
func (t *trial) about() string {
	name := t.document.Object.GetKind() + " " + apiserver.Name(t.document.Object)
	if t.unit.Origin != "" {
		name += " of " + t.unit.Origin
	}
	return name
}

// withdraw gives a reason in place of a verdict that could be wrong.
func (t *trial) withdraw(reason diag.Error) {
	t.NotJudged, t.Violations, t.Excused, t.Culprits, t.InScope, t.Uncovered = append(t.NotJudged, reason), nil, nil, nil, false, false
}

// noteScope says what the rules have left out of a judged object: the rules of a namespace that is not known, or all of them.
func (t *trial) noteScope(object *unstructured.Unstructured, namespaceKnown bool) {
	namespace := object.GetNamespace()
	_, makesPods := t.workloads[object.GroupVersionKind().GroupKind()]
	t.Workload = makesPods || apiserver.IsPod(object)
	if namespace == "" {
		return
	}
	if !namespaceKnown {
		if rule := t.limitedRule(object); rule != "" {
			t.NotJudged = append(t.NotJudged, t.document.Error(nil,
				fmt.Sprintf("%s names no namespace, and %s applies only in some", t.about(), rule),
				"set metadata.namespace, or pass -n NAMESPACE"))
			return
		}
	}
	t.untiered = t.lacksLabels(namespace)
	t.Uncovered = t.Workload && !t.InScope && !t.untiered && !t.bundle.Covers(t.namespace(namespace))
}

// limitedRule names a rule whose verdict on an object, or on what the object makes, hangs on the object's namespace.
func (t *trial) limitedRule(object *unstructured.Unstructured) string {
	kinds := append([]schema.GroupVersionKind{object.GroupVersionKind()}, t.made...)
	for _, kind := range kinds {
		resource := t.resourceOf(kind)
		for _, rule := range t.bundle.Rules {
			if rule.Judges(resource.GroupResource()) && (!rule.Everywhere || rule.NeedsTier || !rule.AppliesIn(t.namespace(object.GetNamespace()))) {
				return "rule " + rule.Name
			}
		}
		if policy := t.with.Skipping(kind, resource, object.GetNamespace()); policy != "" {
			return policy
		}
	}
	return ""
}

// InSystemNamespace reports whether an object is in one of the namespaces that a cluster has before anyone uses it.
func (s Subject) InSystemNamespace() bool {
	return slices.Contains([]string{metav1.NamespaceSystem, metav1.NamespacePublic, "kube-node-lease", "gatekeeper-system"}, s.Namespace)
}
