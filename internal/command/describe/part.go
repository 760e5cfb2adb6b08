package describe

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
)

// part is an installed binding with its VAP, or a Constraint, as it concerns one namespace whose name it matches.
// A rule may have several, of which some judge for an exception.
type part struct {
	// object is the VAP or the Constraint.
	object *unstructured.Unstructured
	action string
	kinds  []string
	// selectors are those that the namespace's labels must meet. Any of them may be nil.
	selectors []*metav1.LabelSelector
	// tenant is the namespace's row in the table of tenants, if there is one.
	tenant     map[string]string
	exceptions []entry
}

func (p part) rule() rule {
	notes := p.object.GetAnnotations()
	return rule{
		name: p.object.GetLabels()[chartmeta.RuleLabel], action: p.action, judges: judged(p.kinds),
		description: notes[chartmeta.DescriptionAnnotation], help: notes[chartmeta.HelpAnnotation], labels: notes[chartmeta.LabelsAnnotation],
		users: notes[chartmeta.ExemptUsersAnnotation], groups: notes[chartmeta.ExemptGroupsAnnotation],
	}
}

// exception is empty for a part of the rule itself.
func (p part) exception() string { return p.object.GetLabels()[chartmeta.OfExceptionLabel] }

func (p part) tier() string {
	return cmp.Or(p.tenant["tier"], p.object.GetAnnotations()[chartmeta.TierAnnotation])
}

// selects reports whether the namespace's labels meet the selectors. If it cannot be read, its name may still settle that.
func (p part) selects(namespace subject) (bool, error) {
	needsMore := false
	for _, given := range p.selectors {
		selector, err := metav1.LabelSelectorAsSelector(given)
		if err != nil {
			return false, fmt.Errorf("%s %s: %w", p.object.GetKind(), p.object.GetName(), err)
		}
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			if namespace.unread != nil && requirement.Key() != corev1.LabelMetadataName {
				needsMore = true
			} else if !requirement.Matches(labels.Set(namespace.GetLabels())) {
				return false, nil
			}
		}
	}
	if needsMore {
		return false, fmt.Errorf("the labels of namespace %s decide whether the rule %s applies there, but they cannot be read: %w; "+
			"ask for the role view in that namespace", namespace.GetName(), p.rule().name, namespace.unread)
	}
	return true, nil
}

// partsIn gives the parts that judge what is in a namespace, by rule, and the strongest action first.
func partsIn(objects []*unstructured.Unstructured, namespace subject, kindOf kindLookup) ([]part, error) {
	var parts []part
	for _, object := range objects {
		var p *part
		var err error
		switch {
		case object.GetKind() == "ValidatingAdmissionPolicyBinding":
			p, err = bindingPart(object, objects, namespace.GetName(), kindOf)
		case object.GroupVersionKind().Group == chartmeta.ConstraintGroup:
			p, err = constraintPart(object, namespace.GetName())
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the installed %s %s: %w", object.GetKind(), object.GetName(), err)
		} else if p == nil {
			continue
		}
		if selected, err := p.selects(namespace); err != nil {
			return nil, err
		} else if selected {
			parts = append(parts, *p)
		}
	}
	order := []string{engine.Deny, engine.Warn, engine.Audit}
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.rule().name, b.rule().name), slices.Index(order, a.action)-slices.Index(order, b.action))
	})
	return parts, nil
}
