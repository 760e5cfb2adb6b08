package program

import (
	"strings"
	"sync"
)

// milliBody is Milli in Kubernetes' CEL, which cannot multiply a quantity. A float gets within a few thousand
// milli-units; the rest is found by exact subtraction, and is small enough for a float to hold to the nano-unit. The
// constant shifts it above zero and rounds it away from zero. Indexing past the end is how CEL spells an error.
const milliBody = `[int(q.asApproximateFloat() * 1000.0)].map(near,
  near + (int(quantity(string(-near) + 'm').add(q).asApproximateFloat() * 1000.0
    + (q.asApproximateFloat() > 0.0 ? 100000.9999995 : 100000.0000005)) - 100000)
)[q.isGreaterThan(quantity('9P')) || q.isLessThan(quantity('-9P')) ? 1 : 0]`

// nowBody is Now in Kubernetes' CEL. The server stamps a new object before validation, and managedFields on an update.
const nowBody = `string(request.operation == 'CREATE' ? object.metadata.creationTimestamp
  : ([object.metadata.creationTimestamp] + object.metadata.?managedFields.orValue([]).map(m, has(m.time), m.time)).map(t, string(t)).max())`

// Thousandths names the shared function for sums: a quantity to the nearest thousandth. A VAP has this short body for it.
// It is exact up to 500G, and up to 70T for a quantity that is written as a whole number of units. No quantity is as fine as
// the constant, so none ties.
const (
	Thousandths     = "thousandths"
	thousandthsBody = `int(q.asApproximateFloat() * 1000.0 + 0.4999995)`
)

// Decoded names the shared function that says whether the API server has decoded the object. In a VAP it has. Rego also
// judges manifests as they were written, in `gator test`.
const Decoded = "isDecoded"

const bodyOf = "body_of_"

var intrinsics = sync.OnceValue(func() *Checked {
	checked, err := Check(&Program{Functions: []Function{
		{Name: bodyOf + Milli, Params: []string{"q"}, Expr: Expr{Text: milliBody}},
		{Name: bodyOf + Thousandths, Params: []string{"q"}, Expr: Expr{Text: thousandthsBody}},
		{Name: bodyOf + Decoded, Expr: Expr{Text: "true"}},
		{Name: bodyOf + Now, Expr: Expr{Text: nowBody}},
	}})
	if err != nil {
		panic(err)
	}
	return checked
})

// InVAP gives a function as a VAP has it.
func InVAP(d *Definition) *Definition {
	for _, name := range []string{Thousandths, Decoded} {
		// The linker puts a prefix on a private name.
		if d.Shared && strings.HasSuffix(d.Name, name) {
			return Intrinsic(name)
		}
	}
	return d
}

// Intrinsic gives Milli, Now, Thousandths or Decoded as a function in Kubernetes' CEL, and nil for any other name.
func Intrinsic(name string) *Definition { return intrinsics().Function(bodyOf + name) }
