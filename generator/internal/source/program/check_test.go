package program

import (
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/diag"
)

func expr(text string) Expr {
	return Expr{Text: text, At: func(offset int) diag.Pos { return diag.Pos{File: "p", Line: 1, Col: offset + 1} }}
}

func validating(text string) *Program {
	return &Program{
		Params: map[string]*cel.Type{"names": cel.ListType(cel.StringType), "max": cel.IntType},
		Variables: []Variable{
			{Name: "big", Expr: expr("over(variables.size)")},
			{Name: "size", Expr: expr("quantity(object.size)")},
			{Name: "sizes", Expr: expr("[milli(variables.size)]")},
		},
		Functions:   []Function{{Name: "over", Params: []string{"q"}, Expr: expr("milli(q) > params.max")}},
		Validations: []Validation{{ID: "v", Expr: expr(text), Fallback: expr("'no'")}},
	}
}

func TestDefinitionsFollowWhatTheyUse(t *testing.T) {
	checked, err := Check(validating("!variables.big && [{'x': 1}].all(variables, variables.x == 1)"))
	require.NoError(t, err)
	var got []string
	for _, d := range checked.Definitions {
		got = append(got, d.Name+" "+d.Type.String())
	}
	assert.Equal(t, []string{"over bool", "size dyn", "big bool", "sizes list(int)"}, got)
	assert.Equal(t, Uses{Variables: []string{"big"}}, checked.Validations[0].Expr.Uses)
	assert.Equal(t, Uses{Params: []string{"max"}}, checked.Function("over").Uses)
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"variables.bigg":            `p:1:10: there is no variable "bigg"; did you mean "big"?`,
		"params.name == []":         `p:1:7: there is no parameter "name"; did you mean "names"?`,
		"true &&\n objct.x":         `p:1:10: undeclared reference to 'objct'; did you mean "object"?`,
		"object.x":                  `p:1:1: a validation must have type bool, not dyn; wrap it in bool()`,
		"params.max == 'a'":         `p:1:12: found no matching overload for '_==_' applied to '(int, string)'`,
		"'%s'.format(['a']) == 'a'": `p:1:12: undeclared reference to 'format'; Kubernetes 1.29 does not have it`,
		"[1, 'a'] == []":            `p:1:5: expected type 'int' but found 'string'; wrap the elements of a mixed list or map in dyn()`,
		"[?object.x] == []":         `p:1:1: Kubernetes' type checker fails on this expression (runtime error: index out of range [0] with length 0)`,
		" ":                         `p:1:1: the expression is empty`,
	} {
		_, err := Check(validating(text))
		assert.EqualError(t, err, want, text)
	}
}

func TestCycle(t *testing.T) {
	p := validating("true")
	p.Functions[0].Expr = expr("variables.big")
	_, err := Check(p)
	assert.EqualError(t, err, "p:1:10: big depends on itself: big -> over -> big")
}

func TestOnlyPlainPoliciesHaveNewerLibraries(t *testing.T) {
	for _, text := range []string{"sets.contains([1], [1])", "strings.quote('a') == ''", "{'a': 1}.all(k, v, v == 1)"} {
		p := &Program{Validations: validating(text).Validations}
		_, err := Check(p)
		require.Error(t, err, text)
		p.Plain = true
		_, err = Check(p)
		require.NoError(t, err, text)
	}
}
