package partial

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// The checker gives an element of a dyn no type of its own, but the first one that fits where it is used.
func TestAFunctionThatIsWrittenOutStillTakesEveryType(t *testing.T) {
	env, err := program.Env()
	require.NoError(t, err)
	functions := []program.Function{
		{Name: "sure", Params: []string{"o"}, Expr: program.Expr{Text: "o.?a[?'k-1'].value()"}},
		{Name: "either", Params: []string{"o"}, Expr: program.Expr{Text: "o.?a[?'k-1'].or(o.?b[?'k-1'])"}},
		{Name: "words", Params: []string{"v"}, Expr: program.Expr{Text: "string(v)"}},
	}
	for _, source := range []string{
		"string(sure(object))",
		"words(sure(object))",
		"string(either([object].filter(o, has(o.a))[0]).or(object.?c[?'k-1'].or(object.?d[?'k-1'])).orValue(dyn('')))",
	} {
		checked, err := program.Check(&program.Program{Functions: functions, Variables: []program.Variable{{Name: "v", Expr: program.Expr{Text: source}}}})
		require.NoError(t, err)
		text := New(checked, Options{}).Variable("v")[0].Parts[0].Text
		compiled, issues := env.Compile(text)
		require.NoError(t, issues.Err())
		runnable, err := env.Program(compiled)
		require.NoError(t, err)
		for _, value := range []any{int64(4), "4", 4.0} {
			got, _, err := runnable.Eval(map[string]any{program.Object: map[string]any{"a": map[string]any{"k-1": value}}})
			if assert.NoError(t, err, text) {
				assert.Equal(t, "4", got.Value(), text)
			}
		}
	}
}
