package partial

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

func TestOnlyABranchThatCannotBeTakenIsDropped(t *testing.T) {
	for source, want := range map[string]string{
		"object.a == null ? 'x' : object.a != null ? 'y' : 'z'":         "object.a == null ? 'x' : 'y'",
		"object.l.map(v, v != null, v == null ? 'x' : 'y')":             "object.l.map(v, v != null, 'y')",
		"object.a || object.b ? 'x' : object.b ? 'y' : 'z'":             "object.a || object.b ? 'x' : 'z'",
		"object.a || object.b ? (object.b ? 'x' : 'y') : 'z'":           "object.a || object.b ? (object.b ? 'x' : 'y') : 'z'",
		"object.l.map(a, a == 1, object.l.map(b, b == 1 ? 'x' : 'y'))":  "object.l.map(a, a == 1, object.l.map(b, b == 1 ? 'x' : 'y'))",
		"object.l.map(a, object.l.map(b, a == null ? b : a))":           "object.l.map(a, object.l.map(b, a == null ? b : a))",
		"object.l.map(a, a == null ? a.all(x, x.ok) : a.all(y, y.ok))":  "object.l.map(a, a.all(x, x.ok))",
		"object.l.map(a, object.l.map(b, a == null ? b.name : a.name))": "object.l.map(a, object.l.map(b, a == null ? b.name : a.name))",
	} {
		checked, err := program.Check(&program.Program{Variables: []program.Variable{{Name: "v", Expr: program.Expr{Text: source}}}})
		require.NoError(t, err)
		assert.Equal(t, want, New(checked, Options{}).Variable("v")[0].Parts[0].Text, source)
	}
}
