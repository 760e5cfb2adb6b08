// Package tocrd lowers a transition policy to a CRD's x-kubernetes-validations, for clusters with neither engine.
//
// Kubernetes 1.25 gives such a rule no variables, optionals or message expression, types it by the CRD's schema, and
// refuses it unless it can bound its cost. So the policy is evaluated here as far as its parameters allow, once for
// each way in which the fields that it reads can be present or absent. What is left is the rule. It goes on the
// schema's root: on the field itself it would miss both setting and clearing it.
package tocrd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types/ref"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// maxFields bounds the cases, which double with each field.
const maxFields = 4

// Lower gives one rule for each validation that can fail. An error says why the CRD cannot carry the policy.
func Lower(p *link.Policy, parameters map[string]ref.Val, schema *apiextensionsv1.JSONSchemaProps) ([]apiextensionsv1.ValidationRule, error) {
	source := p.Source
	if source.Kinds != policy.FromRule || !slices.Equal(source.Operations, []string{"UPDATE"}) || len(source.Resources) > 0 {
		return nil, fmt.Errorf("%s is no transition guard", source.Name)
	}
	if len(source.MatchConditions) > 0 {
		return nil, errors.New("a CRD has no match conditions")
	}
	checked, err := program.Check(p.Bare())
	if err != nil {
		return nil, err
	}
	var rules []apiextensionsv1.ValidationRule
	for i, v := range checked.Validations {
		f := &folder{checked: checked, parameters: parameters, schema: schema, present: map[string]bool{}}
		rule, err := f.cases(v.Expr)
		if err != nil {
			return nil, err
		}
		if rule.is(true) {
			continue
		}
		message, err := staticMessage(p, p.Validations[i], checked.Env, parameters, f.fields)
		if err != nil {
			return nil, err
		}
		rules = append(rules, apiextensionsv1.ValidationRule{Rule: rule.String(), Message: message})
	}
	return rules, nil
}

// cases folds the tree, and splits on a field's presence whenever folding meets one that is not decided yet.
func (f *folder) cases(tree program.Tree) (term, error) {
	result, err := f.fold(tree.AST.NativeRep().Expr())
	var undecided undecidedField
	if !errors.As(err, &undecided) {
		return result, err
	}
	if len(f.present) == maxFields {
		return term{}, fmt.Errorf("it reads more than %d fields", maxFields/2)
	}
	defer delete(f.present, undecided.access)
	var branches []term
	for _, present := range []bool{true, false} {
		f.present[undecided.access] = present
		branch, err := f.cases(tree)
		if err != nil {
			return term{}, err
		}
		branches = append(branches, branch)
	}
	tests := undecided.tests
	has := term{text: strings.Join(tests, " && "), compound: len(tests) > 1}
	switch {
	case branches[0].String() == branches[1].String():
		return branches[0], nil
	case branches[1].is(true):
		return or(not(has), branches[0]), nil
	default:
		return term{text: fmt.Sprintf("%s ? %s : %s", has.operand(), branches[0].operand(), branches[1].operand()), compound: true}, nil
	}
}
