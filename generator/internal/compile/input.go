package compile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

type input struct {
	policies []*policy
	bindings []*binding
	// others may be parameter objects. used holds those that are.
	others  []*manifest.Document
	used    map[*manifest.Document]bool
	catalog catalog
}

type policy struct {
	registration.ValidatingAdmissionPolicy
	doc *manifest.Document
}

type binding struct {
	registration.ValidatingAdmissionPolicyBinding
	doc *manifest.Document
}

func (p *policy) ignoresErrors() bool {
	return p.Spec.FailurePolicy != nil && *p.Spec.FailurePolicy == registration.Ignore
}

// action is the strongest of the binding's: a Constraint has one, and Gatekeeper's audit records every violation.
func (b *binding) action() string {
	switch {
	case slices.Contains(b.Spec.ValidationActions, registration.Deny):
		return "deny"
	case slices.Contains(b.Spec.ValidationActions, registration.Warn):
		return "warn"
	}
	return "dryrun"
}

func (c *compiler) read(docs []*manifest.Document) {
	c.used, c.catalog = map[*manifest.Document]bool{}, builtinCatalog()
	first := map[string]diag.Pos{}
	for _, doc := range docs {
		kind := doc.Object.GroupVersionKind()
		identity := fmt.Sprintf("%s %q", kind.Kind, strings.TrimPrefix(doc.Object.GetNamespace()+"/"+doc.Object.GetName(), "/"))
		if where, twice := first[kind.Group+identity]; twice {
			c.errs.Add(doc.Pos, fmt.Sprintf("%s is given twice, first at %s", identity, where), "")
			continue
		}
		first[kind.Group+identity] = doc.Pos
		switch kind.Kind {
		case "ValidatingAdmissionPolicy":
			if p := (&policy{doc: doc}); decode(c, doc, &p.ValidatingAdmissionPolicy) {
				c.validatePolicy(p)
				c.policies = append(c.policies, p)
			}
		case "ValidatingAdmissionPolicyBinding":
			if b := (&binding{doc: doc}); decode(c, doc, &b.ValidatingAdmissionPolicyBinding) {
				c.validateBinding(b)
				c.bindings = append(c.bindings, b)
			}
		case "CustomResourceDefinition":
			c.errs.Merge(c.catalog.define(doc))
		default:
			c.others = append(c.others, doc)
		}
	}
	if len(c.errs) > 0 {
		return
	}
	var names []string
	for _, p := range c.policies {
		names = append(names, p.Name)
	}
	for _, b := range c.bindings {
		if !slices.Contains(names, b.Spec.PolicyName) {
			c.errs.Add(b.doc.Locate("spec", "policyName"), fmt.Sprintf("the policy %q is not among the inputs", b.Spec.PolicyName), diag.Suggest(b.Spec.PolicyName, names))
		}
	}
	if len(c.policies)+len(c.bindings) == 0 {
		c.errs.Add(diag.Pos{}, "nothing to compile: the input has no ValidatingAdmissionPolicy", "")
	}
}

// decode is as strict as the API server, because a misspelt field would otherwise weaken the policy in silence.
// The alpha and beta versions have v1's fields.
func decode[T any](c *compiler, doc *manifest.Document, into *T) bool {
	if doc.Object.GroupVersionKind().Group != registration.GroupName {
		c.errs.Add(doc.Locate("apiVersion"), fmt.Sprintf("%s is not served in %q", doc.Object.GetKind(), doc.Object.GetAPIVersion()),
			"write apiVersion: "+registration.SchemeGroupVersion.String())
		return false
	}
	data, err := json.Marshal(doc.Object.Object)
	var unknown []error
	if err == nil {
		unknown, err = kjson.UnmarshalStrict(data, into)
	}
	if err != nil {
		c.errs.Add(doc.Pos, strings.TrimPrefix(err.Error(), "json: "), "")
	}
	for _, problem := range unknown {
		pos := doc.Pos
		if field, ok := errors.AsType[kjson.FieldError](problem); ok {
			pos = doc.Locate(strings.Split(strings.NewReplacer("[", ".", "]", "").Replace(field.FieldPath()), ".")...)
		}
		c.errs.Add(pos, problem.Error(), "")
	}
	if problems := validation.IsDNS1123Subdomain(doc.Object.GetName()); len(problems) > 0 {
		c.errs.Add(doc.Locate("metadata", "name"), fmt.Sprintf("%q is not a valid name", doc.Object.GetName()), "use lower-case letters, digits, '-' and '.'")
	}
	return err == nil && len(unknown) == 0
}

func oneOf[T ~string](c *compiler, pos diag.Pos, value *T, choices ...string) {
	if value != nil && !slices.Contains(choices, string(*value)) {
		c.errs.Add(pos, fmt.Sprintf("%q is not allowed here", *value), diag.Suggest(string(*value), choices))
	}
}

func (c *compiler) validatePolicy(p *policy) {
	oneOf(c, p.doc.Locate("spec", "failurePolicy"), p.Spec.FailurePolicy, "Fail", "Ignore")
	if len(p.Spec.Validations) == 0 {
		c.errs.Add(p.doc.Locate("spec", "validations"), "the policy has no validations, so Gatekeeper would have nothing to enforce", "")
	}
	if p.Spec.MatchConstraints == nil || len(p.Spec.MatchConstraints.ResourceRules) == 0 {
		c.errs.Add(p.doc.Locate("spec", "matchConstraints"), "the policy needs matchConstraints.resourceRules", "")
	}
	c.validateMatch(p.doc, "matchConstraints", p.Spec.MatchConstraints)
}

func (c *compiler) validateBinding(b *binding) {
	actions := b.Spec.ValidationActions
	for i := range actions {
		oneOf(c, b.doc.Locate("spec", "validationActions", strconv.Itoa(i)), &actions[i], "Deny", "Warn", "Audit")
	}
	if len(actions) == 0 {
		c.errs.Add(b.doc.Locate("spec", "validationActions"), "the binding needs validationActions", "write validationActions: [Deny]")
	}
	if ref := b.Spec.ParamRef; ref != nil {
		oneOf(c, b.doc.Locate("spec", "paramRef", "parameterNotFoundAction"), ref.ParameterNotFoundAction, "Allow", "Deny")
		c.validateSelector(b.doc.Locate("spec", "paramRef", "selector"), ref.Selector)
		if (ref.Name == "") == (ref.Selector == nil) {
			c.errs.Add(b.doc.Locate("spec", "paramRef"), "paramRef needs either a name or a selector", "")
		}
	}
	c.validateMatch(b.doc, "matchResources", b.Spec.MatchResources)
}

func (c *compiler) validateMatch(doc *manifest.Document, field string, match *registration.MatchResources) {
	if match == nil {
		return
	}
	oneOf(c, doc.Locate("spec", field, "matchPolicy"), match.MatchPolicy, "Exact", "Equivalent")
	c.validateSelector(doc.Locate("spec", field, "namespaceSelector"), match.NamespaceSelector)
	c.validateSelector(doc.Locate("spec", field, "objectSelector"), match.ObjectSelector)
	for list, rules := range map[string][]registration.NamedRuleWithOperations{"resourceRules": match.ResourceRules, "excludeResourceRules": match.ExcludeResourceRules} {
		for i, r := range rules {
			at := func(name string) diag.Pos { return doc.Locate("spec", field, list, strconv.Itoa(i), name) }
			oneOf(c, at("scope"), r.Scope, "*", "Cluster", "Namespaced")
			for j := range r.Operations {
				oneOf(c, at("operations"), &r.Operations[j], "*", "CREATE", "UPDATE", "DELETE", "CONNECT")
			}
			for name, count := range map[string]int{"apiGroups": len(r.APIGroups), "apiVersions": len(r.APIVersions), "operations": len(r.Operations), "resources": len(r.Resources)} {
				if count == 0 {
					c.errs.Add(at(name), "the rule needs "+name, `write ["*"] for all`)
				}
			}
		}
	}
}

func (c *compiler) validateSelector(pos diag.Pos, selector *metav1.LabelSelector) {
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		c.errs.Add(pos, "the selector is not valid: "+err.Error(), "")
	}
}
