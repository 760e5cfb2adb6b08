package proof

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator/internal/backend/torego"
	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// The outcomes of a validation.
const (
	isTrue  = "true"
	isFalse = "false"
	isError = "error"
)

func outcomeOf(value ref.Val) string {
	if b, ok := value.(types.Bool); ok {
		return strconv.FormatBool(bool(b))
	}
	return isError
}

// The request and the parameters that go with every object.
var (
	request = map[string]any{"kind": map[string]any{"group": "", "version": "v1", "kind": "Pod"}, "operation": "CREATE", "namespace": "a"}
	params  = map[string]any{"key": "b", "none": []any{}, "bounds": []any{
		map[string]any{"key": "a", "milli": "1500m"}, map[string]any{"key": "b", "milli": "8589934592000m"},
	}}
)

// validating makes a program with one validation for each expression.
func validating(plain bool, expressions ...string) *program.Program {
	p := &program.Program{Name: "subject", Plain: plain, Params: map[string]*cel.Type{
		"bounds": cel.ListType(cel.MapType(cel.StringType, cel.StringType)), "none": cel.ListType(cel.StringType), "key": cel.StringType,
	}}
	for i, text := range expressions {
		p.Validations = append(p.Validations,
			program.Validation{ID: strconv.Itoa(i), Expr: program.Expr{Text: text}, Fallback: program.Expr{Text: "'no'"}})
	}
	return p
}

// subject is a program that is ready to run on each engine.
type subject struct {
	*reference
	module *torego.Module
	opas   []opa
}

// prepare returns an error only where the compiler refuses the program.
func prepare(t require.TestingT, checked *program.Checked, optimisations []passes.Pass, opas []opa) (*subject, error) {
	module, err := torego.CompileWith(checked, optimisations)
	if err != nil {
		require.ErrorContains(t, err, "cannot be compiled to Rego exactly")
		return nil, err
	}
	s := &subject{module: module, opas: opas}
	s.reference, err = newReference(checked)
	require.NoError(t, err)
	for _, o := range opas {
		if err := o.load(append([]string{module.Rego}, module.Libs...)); err != nil {
			require.NoError(t, err, "%s refuses\n%s", o, module.Rego)
		}
	}
	return s, nil
}

func mustPrepare(t require.TestingT, p *program.Program, optimisations []passes.Pass, opas []opa) *subject {
	checked, err := program.Check(p)
	require.NoError(t, err)
	s, err := prepare(t, checked, optimisations, opas)
	require.NoError(t, err)
	return s
}

// inCEL gives each validation's outcome.
func (s *subject) inCEL(object any) []string {
	var outcomes []string
	for _, v := range s.checked.Validations {
		outcomes = append(outcomes, outcomeOf(s.eval(v.Expr, object)))
	}
	return outcomes
}

func (s *subject) inRego(t require.TestingT, o opa, object any) []string {
	review := maps.Clone(request)
	review["object"] = object
	found, err := o.violations(map[string]any{"review": review, "parameters": params})
	require.NoError(t, err, "%s on\n%s", o, s.module.Rego)
	var outcomes []string
	for _, v := range s.checked.Validations {
		outcome := isTrue
		for _, f := range found {
			if f.Details.Validation == v.ID {
				outcome = map[bool]string{false: isFalse, true: isError}[f.Details.Error]
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// expect fails unless every OPA gives those outcomes.
func (s *subject) expect(t require.TestingT, object any, want []string) {
	for _, o := range s.opas {
		for i, got := range s.inRego(t, o, object) {
			if got != want[i] {
				text, _ := json.Marshal(object)
				require.Fail(t, fmt.Sprintf("%s\nis %s on %s, and should be %s, for %s\n%s",
					s.checked.Validations[i].Expr.Source.Text, got, o, want[i], text, s.module.Rego))
			}
		}
	}
}
