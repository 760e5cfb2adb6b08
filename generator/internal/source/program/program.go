// Package program is a policy as plain Kubernetes CEL, and its type check. Both backends start from a Checked
// program, so neither can accept an expression that the API server would refuse.
package program

import (
	"encoding/json"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/internal/diag"
)

// The names that an expression can read.
const (
	Object          = "object"
	OldObject       = "oldObject"
	Request         = "request"
	NamespaceObject = "namespaceObject"
	Params          = "params"
	Variables       = "variables"
	Authorizer      = "authorizer"
)

// Milli is the one function beyond Kubernetes' CEL: a quantity in thousandths, rounded away from zero. It is exact
// up to MaxMilliUnits either side of zero, and an error past that.
const (
	Milli         = "milli"
	MaxMilliUnits = 9_000_000_000_000_000
)

// Now is the time of the request, in RFC 3339 and UTC, so that times compare as text. Rego has a clock. CEL has only
// what the server has written into the object, which a client can forge in an update. No author can name it.
const Now = "request_time"

// Expr is CEL: source text, or the tree that the linker has made of it.
type Expr struct {
	Text string
	// Tree, if it is set, is what counts, and Text only tells people what was written. It is never changed in place, and
	// its root has the ID 1.
	Tree ast.Expr
	// At gives the place in the author's file of a rune's offset in Text or, with a Tree, of a node's ID. Either way 0 is
	// the start of the expression. It may be nil for generated text.
	At func(at int) diag.Pos
}

// Pos calls At, if there is one.
func (e Expr) Pos(at int) diag.Pos {
	if e.At == nil {
		return diag.Pos{}
	}
	return e.At(at)
}

// Quote gives s as a CEL string.
func Quote(s string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`).Replace(s) + "'"
}

// Variable is a named expression: an entry of `variables`, or a match condition.
type Variable struct {
	Name, Doc string
	Expr      Expr
	Origin
}

// Origin says where a definition comes from. It changes no result.
type Origin struct {
	// Shared is whether the definition is from lockstep's shared CEL, and so the same in every policy.
	Shared bool
	// OldOf names the definition that this one repeats, with oldObject wherever that reads object.
	OldOf string
	// Inline marks a variable that the linker made, whose name tells a reader nothing that a short expression would not.
	Inline bool
	// OnlyFirst marks a list of which nothing is read but its size against zero, and its first element.
	OnlyFirst bool
	// Private hides a library's definition from everything outside that library.
	Private bool
}

// Function is an expression with dyn parameters. It is strict: an argument that errs makes the call err.
type Function struct {
	Name, Doc string
	Params    []string
	Expr      Expr
	Origin
}

// Validation is one test of a request.
type Validation struct {
	ID          string
	Expr        Expr
	MessageExpr *Expr
	// Quiet is a test under which Expr holds, and that is cheaper than the message. It may be nil.
	Quiet *Expr
	// Offenders gives a record of each thing that fails, for `lockstep check`. It may be nil.
	Offenders *Expr
	// Fallback is a CEL string: the message when MessageExpr is absent or gives none that the API server would use.
	Fallback Expr
}

// Program is one policy. Variables and functions may use each other in any order, without cycles.
type Program struct {
	Name string
	// Params gives the type of each `params.NAME`, which is always present. If it is nil, `params` is dyn.
	Params map[string]*cel.Type
	// Fallbacks has the value of each parameter that an earlier release's Constraint lacks. A Constraint that lacks any
	// other is broken.
	Fallbacks map[string]json.RawMessage

	MatchConditions []Variable
	Variables       []Variable
	Functions       []Function
	Validations     []Validation

	// MatchError is a CEL string: the Rego's message when a match condition cannot be evaluated. It may be nil.
	MatchError *Expr
	// IgnoreErrors is failurePolicy: Ignore.
	IgnoreErrors bool
	// Plain marks someone's own ValidatingAdmissionPolicy, which is checked as the newest API server would check it:
	// with every library and `authorizer`, and without milli.
	Plain bool
}
