package proof

import (
	"math/big"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
)

func quantityTests(t *testing.T) *subject {
	return mustPrepare(t, validating(false,
		"isQuantity(object.a)",
		"quantity(object.a) == quantity(object.nanos)",
		"quantity(object.a).isLessThan(quantity(object.b))",
		"quantity(object.a).isGreaterThan(quantity(object.b))",
		"!quantity(object.a).isGreaterThan(quantity(params.bounds[1].milli))",
		"!quantity(object.a).isLessThan(quantity(params.bounds[1].milli))",
		"sign(quantity(object.a)) == 1",
		"string(milli(quantity(object.a))) == object.milli",
		"quantity(object.a).isInteger()",
		"string(quantity(object.a).asInteger()) + '000' == object.milli",
		"!object.small || quantity(object.a).add(quantity(object.b)).compareTo(quantity(object.sum)) == 0",
		"!object.small || quantity(object.sum).sub(quantity(object.b)).sub(3).add(3).compareTo(quantity(object.a)) == 0",
	), passes.All(), bothOPAs(t))
}

// facts lets apimachinery say what a is in nanos and in thousandths, and what a + b is.
func facts(a, b string) map[string]any {
	object := map[string]any{"a": a, "b": b, "small": false}
	x, err := resource.ParseQuantity(a)
	if err != nil {
		return object
	}
	nanos := func(q resource.Quantity) *big.Int {
		value, _ := new(big.Rat).SetString(q.AsDec().String())
		return value.Mul(value, big.NewRat(1e9, 1)).Num()
	}
	object["nanos"] = nanos(x).String() + "n"
	thousandths, rest := new(big.Int).QuoRem(nanos(x), big.NewInt(1e6), new(big.Int))
	object["milli"] = thousandths.Add(thousandths, big.NewInt(int64(rest.Sign()))).String()
	if y, err := resource.ParseQuantity(b); err == nil {
		// Sums are exact while each operand is under 2^63.
		object["small"] = max(nanos(x).BitLen(), nanos(y).BitLen()) <= 91
		object["sum"] = new(big.Int).Add(nanos(x), nanos(y)).String() + "n"
	}
	return object
}

func TestQuantitySpellings(t *testing.T) {
	s := quantityTests(t)
	spellings := strings.Fields(`1.5Gi .5Gi 1. +1 129e6 100u 40000m 4 0 -0 007 1610612737 1536Mi 1n 0.1n -0.1n 1e-400 0e99 1E 1E3 1Ei 8Ei 9Ei
		-8Ei 7.999999999999999999Ei 1.00000000000000000001Gi 0.00000000000000000000000000000000000000000000000000000000000000000000000000000000001Ki
		9P 9000000000000000001m -9P 9223372036854775807 9223372036854775808 18446744073709551617m 999999999999.9999999999 1e290
		+ - . Gi Ti Pi Ei m e3 e-9 e-10 1e 1e+ 8GB 1ki 1K 1.2.3 1e1.5 0x10 1_0 1Gi1 ١ 1.G 1.Ei`)
	for _, a := range append(spellings, "", " 1", "1 ", "1\n") {
		for _, b := range []string{"4", "1.5Gi", "-1n"} {
			s.expect(t, facts(a, b), s.inCEL(facts(a, b)))
		}
	}
}

func TestRandomQuantities(t *testing.T) {
	s, cases := quantityTests(t), 0
	spelling := rapid.OneOf(
		rapid.StringMatching(`[0-9]{1,5}(m|k|M|G|Ki|Mi|Gi|Ti)?`),
		rapid.StringMatching(`[+-]?[0-9]{0,21}(\.[0-9]{0,25})?([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]{1,2})?`),
		rapid.StringMatching(`-?[0-9]?\.[09]{0,80}[0-9]{0,3}[KMGTPE]i`),
		rapid.StringMatching(`[-+.019eEimK]{0,4}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		object := facts(spelling.Draw(t, "a"), spelling.Draw(t, "b"))
		s.expect(t, object, s.inCEL(object))
		cases++
	})
	t.Log(cases, "pairs")
}
