package partial

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/inf.v0"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/testrig/rapidseed"
)

func TestMain(m *testing.M) { rapidseed.Main(m, 2000) }

func TestMilliIsExact(t *testing.T) {
	source, err := program.Check(&program.Program{Variables: []program.Variable{{Name: "v", Expr: program.Expr{Text: "milli(quantity(object))"}}}})
	require.NoError(t, err)
	env, err := program.Env()
	require.NoError(t, err)
	checked, issues := env.Compile(New(source, Options{}).Variable("v")[0].Parts[0].Text)
	require.NoError(t, issues.Err())
	milli, err := env.Program(checked)
	require.NoError(t, err)

	check := func(t require.TestingT, text string) {
		quantity := resource.MustParse(text)
		want := new(inf.Dec).Round(quantity.AsDec(), 3, inf.RoundUp).UnscaledBig()
		got, _, err := milli.Eval(map[string]any{"object": text})
		if want.CmpAbs(big.NewInt(program.MaxMilliUnits*1000)) > 0 {
			require.Error(t, err, text)
			return
		}
		require.NoError(t, err, text)
		require.Equal(t, want.Int64(), got.Value(), text)
	}
	for _, text := range []string{"0", "1n", "-1n", "100u", "1000001n", "1.5Gi", "9P", "-9P", "9000000000000000001m", "8999999999999999999.000001m", "7.99Pi", "1e30"} {
		check(t, text)
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, fmt.Sprintf("%d%s", rapid.Int64().Draw(t, "whole"), rapid.StringMatching(`(\.[0-9]{1,12})?(n|u|m|k|M|P|Ki|Gi|Pi|e-?[0-9])?`).Draw(t, "rest")))
	})
}

func TestThousandthsAreExactWithinTheirRange(t *testing.T) {
	env, err := program.Env()
	require.NoError(t, err)
	thousandths, err := env.Program(program.Intrinsic(program.Thousandths).AST)
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(
			rapid.Map(rapid.Int64Range(0, 2e15), func(n int64) string { return resource.NewMilliQuantity(n, resource.DecimalSI).String() }),
			rapid.Map(rapid.Int64Range(0, 70e12), func(n int64) string { return resource.NewQuantity(n, resource.DecimalSI).String() }),
			rapid.Map(rapid.Int64Range(0, 500e12), func(n int64) string { return fmt.Sprint(n, "m") }),
			rapid.Map(rapid.Int64Range(0, 70e12), func(n int64) string { return fmt.Sprint(n) }),
			rapid.StringMatching(`[0-3]?[0-9]{1,2}\.[0-9]{1,3}[KMG]i`),
		).Draw(t, "quantity")
		quantity := resource.MustParse(text)
		want := quantity.MilliValue()
		got, _, err := thousandths.Eval(map[string]any{"q": apiservercel.Quantity{Quantity: &quantity}})
		require.NoError(t, err)
		require.Equal(t, want, got.Value())
	})
}
