package tocrd

import (
	"fmt"
	"maps"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// These stand in a message for the values, which a CRD's static message cannot name.
const (
	oldWords = "its old value"
	newWords = "this one"
)

// staticMessage evaluates the message expression on objects that hold words in place of values.
func staticMessage(p *link.Policy, v link.Validation, env *cel.Env, parameters map[string]ref.Val, fields []field) (string, error) {
	object, oldObject := unstructured.Unstructured{Object: map[string]any{}}, unstructured.Unstructured{Object: map[string]any{}}
	for _, f := range fields {
		target, words := object, newWords
		if f.old {
			target, words = oldObject, oldWords
		}
		// It fails only for a field inside another, whose words then stand for both.
		_ = unstructured.SetNestedField(target.Object, words, f.path...)
	}
	variables := map[string]ref.Val{}
	evaluate := func(text string) (ref.Val, error) {
		parsed, issues := env.Parse(text)
		if issues.Err() != nil {
			return nil, issues.Err()
		}
		runnable, err := env.Program(parsed)
		if err != nil {
			return nil, err
		}
		value, _, err := runnable.Eval(map[string]any{
			program.Object: object.Object, program.OldObject: oldObject.Object,
			program.Params: parameters, program.Variables: maps.Clone(variables),
		})
		return value, err
	}

	message := v.Message
	if v.MessageExpr != nil {
		expand := tocel.Expander(p)
		for _, d := range p.Definitions {
			if d.IsFunction {
				continue
			}
			// One that reads the request has no value here. If the message needs it, the static one serves.
			if value, err := evaluate(expand(d.Expr.Text)); err == nil {
				variables[d.Name] = value
			}
		}
		value, _ := evaluate(expand(v.MessageExpr.Text))
		if text, isText := value.(types.String); isText && !strings.ContainsAny(string(text), "\r\n") {
			message = strings.NewReplacer(`"`+oldWords+`"`, oldWords, `"`+newWords+`"`, newWords).Replace(string(text))
		}
	}
	name, found := parameters["rule_name"]
	if !found {
		return "", fmt.Errorf("the parameters of %s lack the rule's name", p.Source.Name)
	}
	return fmt.Sprintf("%s: %s", name.Value(), message), nil
}
