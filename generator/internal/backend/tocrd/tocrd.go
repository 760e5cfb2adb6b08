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

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/lockstep/lockstep/generator/internal/partial"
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
		return nil, fmt.Errorf("%s is not a transition guard", source.Name)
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
		s := &splitter{checked: checked, parameters: parameters, schema: schema, present: map[string]bool{}}
		rule, err := s.cases(v.Expr)
		if err != nil {
			return nil, err
		}
		if rule.Value != types.True {
			rules = append(rules, apiextensionsv1.ValidationRule{Rule: rule.Text, Message: message(checked, checked.Validations[i], parameters)})
		}
	}
	return rules, nil
}

// splitter evaluates a tree for each way in which its fields can be present.
type splitter struct {
	checked    *program.Checked
	parameters map[string]ref.Val
	schema     *apiextensionsv1.JSONSchemaProps
	// present has, by access, what the current case takes for granted.
	present map[string]bool
}

func (s *splitter) field(root string, path []string) (partial.Field, error) {
	found, err := findField(s.schema, root == program.OldObject, path)
	switch present, decided := s.present[found.access]; {
	case err != nil:
		return partial.Field{}, err
	case !decided:
		return partial.Field{}, undecidedField{found}
	case present:
		return partial.Field{Access: found.access, Type: found.celType()}, nil
	}
	return partial.Field{Value: types.NullValue}, nil
}

// cases splits on a field's presence whenever evaluation meets one that is not decided yet.
func (s *splitter) cases(tree program.Tree) (partial.Residue, error) {
	result, err := (&partial.Given{Parameters: s.parameters, Field: s.field}).Evaluate(s.checked, tree)
	var undecided undecidedField
	switch {
	case err == nil && !result.Plain:
		return result, errors.New("a CRD can carry only ==, !=, in, !, && and || over parameters, valueAt and text")
	case !errors.As(err, &undecided):
		return result, err
	case len(s.present) == maxFields:
		return result, fmt.Errorf("it reads more than %d fields", maxFields/2)
	}
	defer delete(s.present, undecided.access)
	var branches [2]partial.Residue
	for i, present := range []bool{true, false} {
		s.present[undecided.access] = present
		if branches[i], err = s.cases(tree); err != nil {
			return result, err
		}
	}
	has := partial.Residue{Text: strings.Join(undecided.tests, " && "), Compound: len(undecided.tests) > 1}
	switch {
	case branches[0].Text == branches[1].Text:
		return branches[0], nil
	case branches[1].Value == types.True:
		return partial.Residue{Text: "!" + operand(has) + " || " + operand(branches[0]), Compound: true}, nil
	}
	return partial.Residue{Text: has.Text + " ? " + operand(branches[0]) + " : " + operand(branches[1]), Compound: true}, nil
}

func operand(r partial.Residue) string {
	if r.Compound {
		return "(" + r.Text + ")"
	}
	return r.Text
}

// These stand in a message for the values, which a CRD's static message cannot name.
const (
	oldWords = "its old value"
	newWords = "this one"
)

// message evaluates the message expression on objects that hold words in place of values. If it needs more than that,
// the static message serves.
func message(checked *program.Checked, v program.CheckedValidation, parameters map[string]ref.Val) string {
	given := &partial.Given{Parameters: parameters, Field: func(root string, _ []string) (partial.Field, error) {
		if root == program.OldObject {
			return partial.Field{Value: types.String(oldWords)}, nil
		}
		return partial.Field{Value: types.String(newWords)}, nil
	}}
	for _, tree := range []*program.Tree{v.Message, &v.Fallback} {
		if tree == nil {
			continue
		}
		result, _ := given.Evaluate(checked, *tree)
		if text, isText := result.Value.(types.String); isText && !strings.ContainsAny(string(text), "\r\n") {
			return strings.NewReplacer(`"`+oldWords+`"`, oldWords, `"`+newWords+`"`, newWords).Replace(string(text))
		}
	}
	return ""
}
