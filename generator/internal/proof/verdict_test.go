package proof

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// findings gives each violation as "validation: message", and marks an error with "!". Both OPAs must agree.
func findings(t *testing.T, s *subject, review map[string]any) []string {
	var all [][]string
	for _, o := range s.opas {
		found, err := o.violations(map[string]any{"review": review, "parameters": params})
		require.NoError(t, err)
		var lines []string
		for _, v := range found {
			lines = append(lines, map[bool]string{true: "!"}[v.Details.Error]+v.Details.Validation+": "+v.Msg)
		}
		all = append(all, lines)
	}
	require.Equal(t, all[0], all[1])
	return all[0]
}

func of(object map[string]any) map[string]any {
	return map[string]any{"kind": request["kind"], "object": object}
}

func TestAMessageThatTheServerWouldDropFallsBack(t *testing.T) {
	p := validating(false, "false")
	p.Validations[0].MessageExpr = &program.Expr{Text: "'' + object.text"}
	s := mustPrepare(t, p, passes.All(), bothOPAs(t))
	longest := strings.Repeat("é", 2560)
	for text, want := range map[any]string{
		" padded\n": "padded", longest: longest, longest + "x": "no", "two\nlines": "no", " \t": "no", 7: "no", nil: "no",
	} {
		assert.Equal(t, []string{"0: " + want}, findings(t, s, of(map[string]any{"text": text})))
	}
}

func TestMatchConditionsAndFailurePolicy(t *testing.T) {
	opas := bothOPAs(t)
	const matchError = "!: a match condition could not be evaluated"
	for _, ignore := range []bool{false, true} {
		p := validating(false, "object.c == 1")
		p.IgnoreErrors = ignore
		p.MatchConditions = []program.Variable{{Name: "a", Expr: program.Expr{Text: "object.a == 1"}}, {Name: "b", Expr: program.Expr{Text: "object.b == 1"}}}
		s := mustPrepare(t, p, passes.All(), opas)
		for _, tc := range []struct {
			object map[string]any
			want   string
		}{
			{map[string]any{"a": 1, "b": 1, "c": 1}, ""},
			{map[string]any{"a": 1, "b": 1, "c": 2}, "0: no"},
			{map[string]any{"a": 1, "b": 1}, "!0: no (could not be evaluated)"},
			{map[string]any{"b": 2, "c": 2}, ""},
			{map[string]any{"b": 1, "c": 1}, matchError},
		} {
			if ignore && strings.HasPrefix(tc.want, "!") {
				tc.want = ""
			}
			assert.Equal(t, tc.want, strings.Join(findings(t, s, of(tc.object)), "\n"), "%v, ignoring errors: %v", tc.object, ignore)
		}
	}
}

func TestTheRequestIsWhatTheServersCELSees(t *testing.T) {
	opas, pod := bothOPAs(t), map[string]any{"a": 1}
	deployment := map[string]any{"group": "apps", "version": "v1", "kind": "Deployment"}
	for text, review := range map[string]map[string]any{
		"request.operation == 'CREATE' && oldObject == null && !has(request.userInfo.username) && !request.dryRun": {"object": pod},
		"request.operation in ['CREATE'] && request.requestKind.kind == 'Pod' && !has(request.subResource)":        {"object": pod, "operation": ""},
		"object == null && oldObject.a == 1":             {"object": pod, "oldObject": pod, "operation": "DELETE"},
		"'ops' in request.userInfo.groups":               {"object": pod, "operation": "UPDATE", "userInfo": map[string]any{"groups": []any{"ops"}}},
		"namespaceObject.metadata.name == 'a'":           {"object": pod, "namespaceObject": map[string]any{"metadata": map[string]any{"name": "a"}}},
		"request.kind.kind != 'Pod' && has(object.a)":    {"object": pod, "kind": deployment},
		"request.?subResource.orValue('') == 'resize'":   {"object": pod, "subResource": "resize"},
		"request.operation != 'CREATE' && has(object.a)": {"object": pod, "operation": "UPDATE"},
	} {
		if review["kind"] == nil {
			review["kind"] = request["kind"]
		}
		s := mustPrepare(t, validating(false, text, "!("+text+")"), passes.All(), opas)
		assert.Equal(t, []string{"1: no"}, findings(t, s, review), text)
	}
}

// Each of these is a place where the obvious Rego is wrong.
func TestWhereRegoDiffersFromCEL(t *testing.T) {
	opas := bothOPAs(t)
	object := map[string]any{
		"text": "Éa", "none": nil, "list": []any{int64(1)}, "no": false, "million": int64(1000000), "half": 0.5, "default": "x", "not": "y",
		"big": int64(1) << 53, "map": map[string]any{"b": false, "a": int64(1)},
	}
	for text, want := range map[string]string{
		"!(object.missing > 1)":                   isError,
		"!object.missing.startsWith('a')":         isError,
		"object.text > 1":                         isError,
		"object.missing > 1 || true":              isTrue,
		"object.missing > 1 && false":             isFalse,
		"dyn([object.text, dyn(1)]).join() == ''": isError,
		"object.list.all(x, object.list.all(y, size(object.list.filter(z, [z].exists(w, w == x + y))) == 0))":                 isTrue,
		"object.list.all(x, x == 2 || [object.no].map(y, x).all(z, z == 1))":                                                  isTrue,
		"object.text.replace('', '-') == '-É-a-' && object.text.replace('', '-', 9) == '-É-a-' && ''.replace('', '-') == '-'": isTrue,
		"object.?none.?a.?b.orValue(1) == 1 && object.?map.?a.?b.orValue(2) == 2 && object.?map.?b.orValue(true) == false":    isTrue,
		"object.?list.?a.?b.orValue(1) == 1": isError,
		"[object.none, object.list, object.map, object.half].map(v, v == null || type(v) == list ? 'a' : type(v) == map ? 'b' : string(v)).join() == 'aab0.5'": isTrue,
		"[object.list].all(v, (v != null && type(v) != map ? string(v) : '') == '')":                                                                           isError,
		"has(object.none.x)": isFalse,
		"has(object.list.x)": isError,
		"has(object.no) && has(object.map.b) && 'b' in object.map": isTrue,
		"object.missing in []":                                                     isFalse,
		"object.map.all(k, k in ['a', 'b'])":                                       isTrue,
		"object.text.lowerAscii() == 'Éa' && object.text.indexOf('a') == 1":        isTrue,
		"string(object.million) == '1000000' && string(object.half) == '0.5'":      isTrue,
		"object.half + 1 > 0":                                                      isError,
		"object.big * 1024 > 0":                                                    isError,
		"[9223372036854775807, int(object.list[0]), -5].sum() > 0":                 isError,
		"-7 / (int(object.list[0]) + 1) == -3":                                     isTrue,
		"dyn(10.0) == object.list[0]":                                              isFalse,
		"quantity('40000m').isGreaterThan(quantity(string(object.list[0]) + '0'))": isTrue,
		"object.default + object.not == 'xy'":                                      isTrue,
		`size('\a\x00\U000e0001' + object.text) == 5`:                              isTrue,
		"[1].all(input, [2].all(data, [3].all(count, input + data == count)))":     isTrue,

		// OPA's type checker sees only the branch that can be taken.
		"'a'.contains(has({'a': object.text}.?c.c) ? object.text : dyn({'a': object.text}))": isError,
		"'a'.contains(!has({'a': object.text}.?c.c) ? dyn(1) : object.text)":                 isError,
		"'a'.contains(optional.of(dyn([object.text])).orValue(object.text))":                 isError,
	} {
		for _, optimisations := range [][]passes.Pass{nil, passes.All()} {
			s := mustPrepare(t, validating(false, text), optimisations, opas)
			require.Equal(t, []string{want}, s.inCEL(object), text)
			s.expect(t, object, []string{want})
		}
	}
}

// The limits that the manual states. Each is an error in Rego, so a policy that fails closed denies.
func TestStatedLimitsAreErrors(t *testing.T) {
	opas := bothOPAs(t)
	object := map[string]any{"half": 0.5, "huge": "1e400", "vast": "1e19"}
	for _, text := range []string{
		"object.half * object.half > 0",
		"quantity(object.huge).isGreaterThan(quantity('1'))",
		"quantity(object.vast).add(1).isGreaterThan(quantity('1'))",
	} {
		s := mustPrepare(t, validating(false, text), passes.All(), opas)
		require.Equal(t, []string{isTrue}, s.inCEL(object), text)
		s.expect(t, object, []string{isError})
	}
}
