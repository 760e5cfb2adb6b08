package compile

import (
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/manifest"
)

func (c *compiler) ofKind(kind *registration.ParamKind) []*manifest.Document {
	return slices.DeleteFunc(slices.Clone(c.others), func(doc *manifest.Document) bool {
		return doc.Object.GetAPIVersion() != kind.APIVersion || doc.Object.GetKind() != kind.Kind
	})
}

// parameters finds the objects that a binding refers to. perNamespace means that the reference has no namespace and
// the objects do, so that each serves the requests in its own.
func (c *compiler) parameters(p *policy, b *binding) (found []*manifest.Document, perNamespace bool) {
	ref := b.Spec.ParamRef
	selector, _ := metav1.LabelSelectorAsSelector(ref.Selector) // checked on reading
	for _, doc := range c.ofKind(p.Spec.ParamKind) {
		namespace := doc.Object.GetNamespace()
		if ref.Namespace != "" && namespace != "" && namespace != ref.Namespace {
			continue
		}
		if ref.Name != "" && ref.Name == doc.Object.GetName() || selector.Matches(labels.Set(doc.Object.GetLabels())) {
			found, c.used[doc] = append(found, doc), true
			perNamespace = perNamespace || ref.Namespace == "" && namespace != ""
		}
	}
	if len(found) == 0 {
		c.errs.Add(b.doc.Locate("spec", "paramRef"), fmt.Sprintf("no %s among the inputs matches this paramRef", p.Spec.ParamKind.Kind),
			"add it: a Constraint carries a copy of its parameters")
	}
	for _, doc := range found {
		if perNamespace && doc.Object.GetNamespace() == "" {
			c.errs.Add(doc.Locate("metadata"), "this parameter object has no namespace, while others of its binding do", "give it one")
		}
	}
	return found, perNamespace
}

func parametersOf(doc *manifest.Document) map[string]any {
	object := doc.Object.DeepCopy()
	object.SetManagedFields(nil)
	return object.Object
}

// withoutParameters is what stands in for p in a namespace that has no parameter object.
func withoutParameters(p *policy) *policy {
	stub := &policy{doc: p.doc}
	stub.Name = p.Name + "-no-params"
	stub.Spec.Validations = []registration.Validation{{
		Expression: "false",
		Message:    fmt.Sprintf("the policy %s needs a %s in this namespace, and there is none", p.Name, p.Spec.ParamKind.Kind),
	}}
	return stub
}

func (c *compiler) checkParams(p *policy, checked *program.Checked) {
	var trees []program.Tree
	for _, d := range slices.Concat(checked.MatchConditions, checked.Definitions) {
		trees = append(trees, d.Tree)
	}
	for _, v := range checked.Validations {
		trees = append(trees, v.Expr)
	}
	for _, tree := range trees {
		if p.Spec.ParamKind == nil && len(tree.Uses.Params) > 0 {
			c.errs.Add(tree.Source.Pos(0), "the expression uses params, but the policy has no paramKind", "add one")
		}
	}
}
