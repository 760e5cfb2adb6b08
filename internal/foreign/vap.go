package foreign

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

// vap is a policy that has bindings.
type vap struct {
	registration.ValidatingAdmissionPolicy
	engine *engine.CEL
	// readsNamespace says that more of a Namespace than its name can change the verdict.
	readsNamespace bool
	// selectors choose namespaces, for the policy and for each binding.
	selectors []*metav1.LabelSelector
}

// decode is as strict as kubectl, because a misspelt field would weaken the policy in silence.
func decode[T any](in *input, doc *manifest.Document, into *T) bool {
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(doc.Object.Object, into, true)
	if err != nil {
		in.errs.Add(doc.Pos, describe(doc)+": "+strings.TrimPrefix(err.Error(), "strict decoding error: "), "")
	}
	return err == nil
}

type binding struct {
	registration.ValidatingAdmissionPolicyBinding
	doc *manifest.Document
}

func (p *Policies) loadVAPs(in *input) {
	var names []string
	for _, doc := range in.policies {
		names = append(names, doc.Object.GetName())
	}
	bindings := map[string][]binding{}
	for _, doc := range in.bindings {
		b := binding{doc: doc}
		if decode(in, doc, &b.ValidatingAdmissionPolicyBinding) && !slices.Contains(names, b.Spec.PolicyName) {
			in.errs.Add(doc.Locate("spec", "policyName"), fmt.Sprintf("the policy %q is not among the files of --with", b.Spec.PolicyName), diag.Suggest(b.Spec.PolicyName, names))
		}
		bindings[b.Spec.PolicyName] = append(bindings[b.Spec.PolicyName], b)
	}
	for _, doc := range in.policies {
		v := &vap{}
		switch own := bindings[doc.Object.GetName()]; {
		case !decode(in, doc, &v.ValidatingAdmissionPolicy):
		case len(own) == 0:
			p.NotJudged.Add(doc.Pos, describe(doc)+" has no binding, so it judges nothing", "give its binding with --with")
		default:
			p.bind(in, v, doc, own)
		}
	}
}

func (p *Policies) bind(in *input, v *vap, doc *manifest.Document, bindings []binding) {
	for _, e := range v.expressions() {
		if reads(e.text, "authorizer") {
			in.errs.Add(doc.Locate(e.path...), describe(doc)+" asks the cluster's authorizer, which check cannot do", "leave it out of --with")
		}
		v.readsNamespace = v.readsNamespace || reads(e.text, "namespaceObject")
	}
	var params []*manifest.Document
	for _, other := range in.others {
		if kind := v.Spec.ParamKind; kind != nil && other.Object.GetAPIVersion() == kind.APIVersion && other.Object.GetKind() == kind.Kind {
			params, in.used[other] = append(params, other), true
		}
	}
	docs, matches := append([]*manifest.Document{doc}, params...), []*registration.MatchResources{v.Spec.MatchConstraints}
	for _, b := range bindings {
		docs, matches = append(docs, b.doc), append(matches, b.Spec.MatchResources)
		if ref := b.Spec.ParamRef; v.Spec.ParamKind != nil && ref != nil && !slices.ContainsFunc(params, func(param *manifest.Document) bool {
			return ref.Name == "" || ref.Name == param.Object.GetName()
		}) {
			p.NotJudged.Add(b.doc.Locate("spec", "paramRef"), fmt.Sprintf("the %s of %s is not given, so its parameterNotFoundAction decides", v.Spec.ParamKind.Kind, describe(b.doc)),
				"give it with --with")
		}
	}
	for _, match := range matches {
		if match != nil {
			v.readsNamespace, v.selectors = v.readsNamespace || readsLabels(match.NamespaceSelector), append(v.selectors, match.NamespaceSelector)
		}
	}
	var err error
	if v.engine, err = engine.NewCEL(objectsOf(docs), engine.LazyMessages(), engine.WithNamespaces(p.namespaces)); err != nil {
		in.errs.Add(doc.Pos, err.Error(), "")
		return
	}
	p.vaps = append(p.vaps, v)
}

type expression struct {
	text string
	path []string
}

// expressions lists those that a verdict depends on.
func (v *vap) expressions() []expression {
	var all []expression
	add := func(list string, i int, text string) {
		all = append(all, expression{text, []string{"spec", list, strconv.Itoa(i), "expression"}})
	}
	for i, c := range v.Spec.MatchConditions {
		add("matchConditions", i, c.Expression)
	}
	for i, variable := range v.Spec.Variables {
		add("variables", i, variable.Expression)
	}
	for i, validation := range v.Spec.Validations {
		add("validations", i, validation.Expression)
	}
	return all
}

// reads reports whether the CEL has that name, other than as a field or in a string. The engine reports bad syntax.
func reads(text, name string) bool {
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true))
	if err != nil || !strings.Contains(text, name) {
		return false
	}
	tree, problems := p.Parse(common.NewTextSource(text))
	return len(problems.GetErrors()) == 0 && len(ast.MatchDescendants(ast.NavigateAST(tree), func(e ast.NavigableExpr) bool {
		return strings.TrimPrefix(e.AsIdent(), ".") == name
	})) > 0
}

func (v *vap) resources() []schema.GroupResource {
	var all []schema.GroupResource
	for _, rule := range v.Spec.MatchConstraints.ResourceRules {
		all = append(all, resourcesOf(rule)...)
	}
	return all
}

func resourcesOf(rule registration.NamedRuleWithOperations) []schema.GroupResource {
	var all []schema.GroupResource
	for _, group := range rule.APIGroups {
		for _, name := range rule.Resources {
			if name, sub, _ := strings.Cut(name, "/"); sub == "" || sub == "*" {
				all = append(all, schema.GroupResource{Group: group, Resource: name})
			}
		}
	}
	return all
}
