package torego

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// These tests are about the text that comes out. Package proof tests what it means.

func expr(text string) program.Expr {
	return program.Expr{Text: text, At: func(offset int) diag.Pos { return diag.Pos{File: "p", Line: 1, Col: offset + 1} }}
}

func policy(text string) *program.Program {
	return &program.Program{
		Name: "p", Plain: true,
		Params: map[string]*cel.Type{"max": cel.StringType, "names": cel.ListType(cel.StringType)},
		Variables: []program.Variable{{Name: "unused", Expr: expr("authorizer.path('/').check('get').allowed()")}, {Name: "spec", Expr: expr("object.spec")},
			{Name: "either", Expr: expr("object.a == 1 || object.b == 1")}},
		Functions:   []program.Function{{Name: "twice", Params: []string{"x"}, Expr: expr("[x, x]")}},
		Validations: []program.Validation{{ID: "v", Expr: expr(text), Fallback: expr("'no'")}},
	}
}

func compile(t *testing.T, p *program.Program, optimisations []passes.Pass) (*Module, error) {
	checked, err := program.Check(p)
	require.NoError(t, err)
	module, err := CompileWith(checked, optimisations)
	if err == nil {
		require.NoError(t, module.Verify())
	}
	return module, err
}

func TestLowering(t *testing.T) {
	for text, want := range map[string]string{
		"has(object.a) && object.a.b == 1":                                     `v_holds{cel.new_object.a.b==1}`,
		"object.a == 1 || object.b != 2":                                       `v_holds{cel.new_object.a==1}else{cel.new_object.b!=2}`,
		"object.a > 1":                                                         `v_holds{A:=cel.new_object.a;is_number(A);A>1}`,
		"size(params.max) > 1":                                                 `v_holds{count(input.parameters.max)>1}`,
		"object.a + '-' + object.b == 'x'":                                     `v_holds{concat("",[cel.new_object.a,"-",cel.new_object.b])=="x"}`,
		"object.a.b < object.a.c + 1":                                          `A:=cel.new_object.a`,
		"object.?a.?b.orValue('') == 'x'":                                      `v_holds{cel.new_object.a.b=="x"}`,
		"object.?a.orValue('') != 'x'":                                         `v_holds{cel.field_or(cel.new_object,"a","")!="x"}`,
		"object.?a.orValue('') != ''":                                          `v_holds{cel.new_object.a!=""}`,
		"size(params.max) % 2 == 0 && params.max.matches('a+')":                `violation[{"details":{"validation":"v"},"msg":"no"}]`,
		"object.a == 1 && (has(object.b) || object.c == null)":                 `v_holds{cel.new_object.a==1;r`,
		"object.?a.?b.orValue(1) == object.c":                                  `cel.field2(cel.new_object,"a","b",1)==cel.new_object.c`,
		"isQuantity(object.a) && quantity(object.a).isLessThan(quantity('1'))": `v_holds{cel.quantity(cel.new_object.a)<1000}`,
		"object.a in ['x', 'y']":                                               `v_holds{{"x","y"}[cel.new_object.a]}`,
		"params.names.exists(name, name == object.a)":                          `v_holds{A:=input.parameters.names[_];A==cel.new_object.a}`,
		"size(params.names) == 0 || object.a == 1":                             `violation[A]{input.parameters.names[0];not v_holds`,
	} {
		module, err := compile(t, policy(text), passes.All())
		require.NoError(t, err)
		assert.Contains(t, module.Rego, want, text)
	}
}

func TestEachPassDoesItsWork(t *testing.T) {
	for _, tc := range []struct{ pass, text, want string }{
		{"fold", "quantity(object.a).isLessThan(quantity('1.5Ki'))", "<1536000"},
		{"inline", "variables.spec.a == 1", "cel.new_object.spec.a==1"},
		{"lets", "size(twice(params.max)) == 2", "v_holds{true}"},
		{"idioms", "quantity(object.a).compareTo(quantity(object.b)) <= 0", "cel.quantity(cel.new_object.a)<=cel.quantity(cel.new_object.b)"},
		{"idioms", "type(object.a) == string", "v_holds{is_string(cel.new_object.a)}"},
		{"presence", "!has(request.name) || request.name == 'a'", `violation[{"details":{"validation":"v"},"msg":"no"}]`},
		{"branches", "object.?a.optMap(a, a.b).orValue('') == 'x'", `v_holds{cel.new_object.a.b=="x"}`},
		{"branches", "(object.a == 1 ? '' : 'bad ' + params.max) == ''", "v_holds{cel.new_object.a==1}"},
		{"once", "(size(object.a.map(x, x.b)) > 1 ? object.b : object.c) == object.d", "{A>1}"},
		{"choices", "object.?a.or(object.?b).or(object.?c).orValue(dyn(1)) == object.d", `"b",cel.field_or(`},
		{"truth", "size(object.a.filter(x, x.b == 1)) == 0", "[_];C.b!=1];count(B)==count(A)}"},
		{"order", "object.a == 1 || request.kind.kind == 'Pod'", `v_holds{input.review.kind.kind=="Pod"}`},
		{"flatten", "variables.either || object.c == 1", "v_holds{cel.new_object.a==1}else"},
		{"hoist", "object.a.all(x, quantity(x).isLessThan(quantity(params.max)))", "=cel.quantity(input.parameters.max)\n"},
	} {
		p := policy(tc.text)
		with, err := compile(t, p, passes.All())
		require.NoError(t, err)
		without, err := compile(t, p, slices.DeleteFunc(passes.All(), func(pass passes.Pass) bool { return pass.Name == tc.pass }))
		require.NoError(t, err)
		assert.Contains(t, with.Rego, tc.want, tc.text)
		assert.NotContains(t, without.Rego, tc.want, tc.text)
	}
}

func TestOnlyWhatIsUsedIsEmitted(t *testing.T) {
	module, err := compile(t, policy("object.a.lowerAscii() == 'a'"), passes.All())
	require.NoError(t, err)
	assert.NotContains(t, module.Rego, "spec")
	assert.Contains(t, module.Libs[0], "lower_ascii(")
	assert.NotContains(t, module.Libs[0], "quantity")

	module, err = compile(t, policy("request.kind.kind == 'a'"), passes.All())
	require.NoError(t, err)
	assert.Empty(t, module.Libs)
	assert.NotContains(t, module.Rego, "!=")
}

func TestNestedFiltersDoNotDoubleTheOutput(t *testing.T) {
	text := "x0 == 1"
	for i := range 12 {
		text = fmt.Sprintf("size(x%d.filter(x%d, %s)) > 0", i+1, i, text)
	}
	module, err := compile(t, policy(strings.Replace(text, "x12", "object.a", 1)), passes.All())
	require.NoError(t, err)
	assert.Less(t, len(module.Rego), 6000)
}

func TestAValueThatDoublesIsRefused(t *testing.T) {
	p := policy("size(variables.v40) > 0")
	p.Variables = []program.Variable{{Name: "v0", Expr: expr("[object.a]")}}
	for i := range 40 {
		text := fmt.Sprintf("dyn([dyn(variables.v%d), dyn([variables.v%[1]d])])", i)
		p.Variables = append(p.Variables, program.Variable{Name: fmt.Sprint("v", i+1), Expr: expr(text)})
	}
	_, err := compile(t, p, passes.All())
	assert.ErrorContains(t, err, "nested more than ten deep")
}

func TestTextStaysText(t *testing.T) {
	p := policy("object.a == '''\n}\rviolation[1] { true } `{{ x }}` \u2028''' // \r violation[2] { true }")
	p.Validations[0].ID = "if\nviolation"
	module, err := compile(t, p, passes.All())
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(module.Rego, "\nviolation["))
	assert.NotContains(t, module.Rego, "\r")
}

func TestRefusals(t *testing.T) {
	const prefix = ": cannot be compiled to Rego exactly: "
	for text, want := range map[string]string{
		"variables.unused":                                 "p:1:1" + prefix + "authorizer, because Gatekeeper cannot ask the API server's authorizer",
		"object.a * 1.5 > 2.0":                             "p:1:10" + prefix + "arithmetic on doubles, which OPA rounds differently",
		"double(object.a) > 1":                             "p:1:7" + prefix + "a conversion to double, which OPA would not round",
		"true ? has(object.?a.b) : false":                  "p:1:6" + prefix + "in Kubernetes, has() of an optional gives no bool when it is a branch of ?:; use hasValue()",
		"object.metadata.labels.map(k, k)[0] == 'a'":       "p:1:33" + prefix + "the result depends on the order of a map's keys, which CEL leaves to chance",
		"{'a': 1, 'b': 2}.filter(k, true).join() == 'ab'":  "p:1:38" + prefix + "the result depends on the order of a map's keys, which CEL leaves to chance",
		"(object.a ? dyn(quantity('1')) : dyn(1)) == null": "p:1:11" + prefix + "Rego could not tell these types apart at run time",
		"quantity('1').add(1) == quantity('2')":            "p:1:22" + prefix + "in Kubernetes, == fails on the result of a quantity's add or sub; use compareTo",
		"[quantity(object.a)].all(q, sign(q.add(q)) == 1)": "p:1:39" + prefix + "in Kubernetes, add can change the quantity that it is called on; start from quantity('0')",
	} {
		_, err := compile(t, policy(text), passes.All())
		assert.EqualError(t, err, want, text)
	}
}

func TestFormatOfAnyValueIsOnlyForMessages(t *testing.T) {
	_, err := compile(t, policy("'%s'.format([object.a]) == 'a'"), passes.All())
	require.ErrorContains(t, err, "format(), but for")

	p := policy("false")
	p.Validations[0].MessageExpr = new(expr("'%s!'.format([object.a])"))
	module, err := compile(t, p, passes.All())
	require.NoError(t, err)
	assert.ErrorContains(t, module.Warnings.Err(), "Rego gives the static message instead")
}

func TestWarnings(t *testing.T) {
	p := policy("namespaceObject.metadata.name == 'a'")
	p.Validations[0].MessageExpr = new(expr("object.metadata.labels.map(k, k).join(', ')"))
	module, err := compile(t, p, passes.All())
	require.NoError(t, err)
	assert.EqualError(t, module.Warnings.Err(), "p:1:1: namespaceObject needs Gatekeeper 3.22 or later, and is null in gator\n"+
		"p:1:38: this message lists a map's keys, which Rego sorts and CEL does not")
}
