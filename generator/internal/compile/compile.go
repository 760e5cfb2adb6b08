// Package compile turns plain ValidatingAdmissionPolicies, with their bindings and parameter objects, into Gatekeeper's
// ConstraintTemplates and Constraints.
//
// A Constraint can match only on kinds, namespaces and labels. The rest of a policy's matching (operations,
// subresources, names, scope) is written as one more match condition, in CEL, and compiled with the policy.
package compile

import (
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/generator/internal/backend/gatekeeper"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// Output is what enforces the policies in Gatekeeper.
type Output struct {
	Templates   []gatekeeper.Template
	Constraints []Constraint
	// Warnings say where Gatekeeper will see less, or do less, than the API server.
	Warnings diag.List
}

// Locator gives the place of a character of a document's field.
type Locator func(doc *manifest.Document, path []string, runeOffset int) diag.Pos

type compiler struct {
	input
	locate Locator
	out    Output
	errs   diag.List
	// templates finds the kind that was made from a policy and its resource matching.
	templates map[string]string
}

// Compile reports every problem, as a diag.List, and then gives no output. A policy that has no binding gets one with
// the action bind, or only its template if that is empty: the API server does not enforce such a policy either.
func Compile(docs []*manifest.Document, locate Locator, bind registration.ValidationAction) (*Output, error) {
	c := &compiler{locate: locate, templates: map[string]string{}}
	c.read(docs)
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	for _, p := range c.policies {
		c.warnAboutAnnotations(p)
		bindings := slices.DeleteFunc(slices.Clone(c.bindings), func(b *binding) bool { return b.Spec.PolicyName != p.Name })
		switch {
		case len(bindings) > 0:
		case bind != "":
			bindings = append(bindings, c.defaultBinding(p, bind))
		default:
			c.template(p, c.matching(p, &binding{doc: p.doc}), p.Name)
			c.out.Warnings.Add(p.doc.Pos, fmt.Sprintf("the policy %q has no binding, so it gets a ConstraintTemplate and no Constraint, and nothing is enforced", p.Name),
				"add its binding, or --bind deny, warn or audit")
		}
		for _, b := range bindings {
			c.bind(p, b)
		}
	}
	for _, doc := range c.others {
		if !c.used[doc] {
			c.out.Warnings.Add(doc.Pos, fmt.Sprintf("%s %q is not a policy, a binding or a policy's parameter, so it is left out", doc.Object.GetKind(), doc.Object.GetName()), "")
		}
	}
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	return &c.out, nil
}

func (c *compiler) warnAboutAnnotations(p *policy) {
	if len(p.Spec.AuditAnnotations) > 0 {
		c.out.Warnings.Add(p.doc.Locate("spec", "auditAnnotations"), "Gatekeeper has no audit annotations, so these are left out", "")
	}
}

// defaultBinding applies everywhere, with the one parameter object among the inputs.
func (c *compiler) defaultBinding(p *policy, action registration.ValidationAction) *binding {
	b := &binding{doc: p.doc}
	b.Name = p.Name
	b.Spec.ValidationActions = []registration.ValidationAction{action}
	if p.Spec.ParamKind == nil {
		return b
	}
	switch found := c.ofKind(p.Spec.ParamKind); len(found) {
	case 0:
		c.out.Warnings.Add(p.doc.Locate("spec", "paramKind"), fmt.Sprintf("no %s is among the inputs, so params is null", p.Spec.ParamKind.Kind), "add one")
	case 1:
		b.Spec.ParamRef = &registration.ParamRef{Name: found[0].Object.GetName(), Namespace: found[0].Object.GetNamespace()}
	default:
		c.errs.Add(p.doc.Locate("spec", "paramKind"), fmt.Sprintf("%d objects could be this policy's parameters", len(found)), "add a binding that says which")
	}
	return b
}

func (c *compiler) bind(p *policy, b *binding) {
	m := c.matching(p, b)
	if p.Spec.ParamKind == nil || b.Spec.ParamRef == nil {
		c.constrain(c.template(p, m, p.Name+"-"+b.Name), b.Name, b.action(), m.match, nil)
		return
	}
	found, perNamespace := c.parameters(p, b)
	judged := m
	if perNamespace {
		judged = m.inNamespaces()
	}
	kind := c.template(p, judged, p.Name+"-"+b.Name)
	var namespaces []string
	for _, doc := range found {
		name, match := b.Name, judged.match
		if perNamespace {
			namespace := doc.Object.GetNamespace()
			name, namespaces = name+"."+namespace, append(namespaces, namespace)
			match.restrictTo([]string{namespace})
		}
		if b.Spec.ParamRef.Selector != nil {
			name += "." + doc.Object.GetName()
		}
		c.constrain(kind, name, b.action(), match, parametersOf(doc))
	}
	if !perNamespace || p.ignoresErrors() {
		return
	}
	// Without parameters the API server denies, whatever the binding's actions are, and before any match condition.
	switch missing := b.Spec.ParamRef.ParameterNotFoundAction; {
	case missing == nil || *missing == registration.DenyAction:
		m.match.ExcludedNamespaces = sorted(slices.Concat(m.match.ExcludedNamespaces, namespaces))
	case m.clusterScoped:
		// An object outside any namespace has nowhere to look for them, which is an error even under Allow.
		m.condition = and(m.condition, "!("+isBare+")", "!"+hasNamespace)
	default:
		return
	}
	c.constrain(c.template(withoutParameters(p), m, p.Name+"-no-params-"+b.Name), b.Name, "deny", m.match, nil)
}

func (c *compiler) constrain(kind, name, action string, match Match, parameters map[string]any) {
	constraint := Constraint{TypeMeta: metav1.TypeMeta{APIVersion: "constraints.gatekeeper.sh/v1beta1", Kind: kind}}
	constraint.Metadata.Name = shorten(name, longestName, "-")
	// Argo CD must not try a Constraint before Gatekeeper has made its kind.
	constraint.Metadata.Annotations = map[string]string{
		"argocd.argoproj.io/sync-options": "SkipDryRunOnMissingResource=true", "argocd.argoproj.io/sync-wave": "1",
	}
	constraint.Spec = ConstraintSpec{EnforcementAction: action, Match: match, Parameters: parameters}
	c.out.Constraints = append(c.out.Constraints, constraint)
}

// template returns the kind of p's template with that resource matching. If p has had another, it uses the second name.
func (c *compiler) template(p *policy, m matching, secondName string) string {
	key := p.Name + "\n" + m.condition
	if kind, ok := c.templates[key]; ok {
		return kind
	}
	kind := c.freeKind(p.Name, secondName)
	c.templates[key] = kind
	module, err := c.module(p, m)
	if err == nil {
		if err = module.Verify(); err != nil {
			err = diag.Error{Pos: p.doc.Pos, Problem: err.Error()}
		}
	}
	if err != nil {
		c.errs.Merge(err)
		return kind
	}
	c.out.Templates = append(c.out.Templates, newTemplate(kind, p.Name, module))
	return kind
}
