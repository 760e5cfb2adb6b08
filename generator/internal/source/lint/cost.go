package lint

import (
	"fmt"
	"maps"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// An object's lists have no bound, and so neither has a policy's true worst case. The estimate is for a large object:
// app and init containers together are 200, and a filter keeps half.
const (
	objectListLength    = 100
	nestedListLength    = 10
	parameterListLength = 4
)

// Cost refuses a lowered policy that a large object would push past the API server's limits. The server would then
// refuse the object, and Gatekeeper, which has no limit, would not.
//
// cel-go's own estimator cannot be told the size of a variable or of a dyn element, and so finds no bound here. The
// prices are those of its run-time cost tracker, in v0.30.
func Cost(c *program.Checked) error {
	var problems diag.List
	variables := map[string]extent{}
	total := 0.0
	estimate := func(tree program.Tree) extent {
		cost, size := costWalk{variables: variables}.cost(tree.AST.NativeRep().Expr())
		if total += cost; cost > celconfig.PerCallLimit {
			problems.Add(tree.Source.Pos(0),
				fmt.Sprintf("with lists of %d this costs about %.0f, and the API server stops an expression at %d", objectListLength, cost, celconfig.PerCallLimit),
				"nest fewer loops, or move a list that the inner loop builds into a variable")
		}
		return size
	}
	for _, d := range c.Definitions {
		variables[d.Name] = estimate(d.Tree)
	}
	// Messages get the variables evaluated anew, on the same budget.
	total *= 2
	for _, tree := range roots(c) {
		estimate(tree)
	}
	if len(problems) == 0 && total > celconfig.RuntimeCELCostBudget {
		problems.Add(c.Validations[0].Expr.Source.Pos(0),
			fmt.Sprintf("with lists of %d the policy costs about %.0f, and the API server stops one at %d", objectListLength, total, celconfig.RuntimeCELCostBudget),
			"split it into several policies")
	}
	return problems.Err()
}

// extent is the length that a value has if it is a list or a map, and the extent of its elements.
type extent struct {
	length float64
	// inner is nil where nothing is known but where the value came from.
	inner *extent
}

func (e extent) element() extent {
	if e.inner != nil {
		return *e.inner
	}
	return extent{length: min(e.length, nestedListLength)}
}

// field is the extent under a key: a list anywhere in an object is long, unless it is in a list's element.
func (e extent) field() extent {
	if e.inner != nil {
		return *e.inner
	}
	return e
}

func larger(a, b extent) extent {
	// An empty list says nothing about elements.
	if a.length == 0 {
		return b
	}
	if b.length == 0 {
		return a
	}
	if a.inner == nil && b.inner == nil {
		return extent{length: max(a.length, b.length)}
	}
	return extent{max(a.length, b.length), new(larger(a.element(), b.element()))}
}

type costWalk struct {
	variables map[string]extent
	locals    map[string]extent
}

func (w costWalk) with(name string, size extent) costWalk {
	locals := map[string]extent{}
	maps.Copy(locals, w.locals)
	locals[name], w.locals = size, locals
	return w
}

func (w costWalk) cost(e ast.Expr) (float64, extent) {
	switch e.Kind() {
	case ast.IdentKind:
		if local, isLocal := w.locals[e.AsIdent()]; isLocal {
			return 1, local
		}
		if e.AsIdent() == program.Params {
			return 1, extent{length: parameterListLength}
		}
		return 1, extent{length: objectListLength}
	case ast.SelectKind:
		if e.AsSelect().Operand().AsIdent() == program.Variables {
			return 2, w.variables[e.AsSelect().FieldName()]
		}
		cost, size := w.cost(e.AsSelect().Operand())
		return cost + 1, size.field()
	case ast.ListKind:
		return w.literal(10, e.AsList().Elements())
	case ast.MapKind:
		var values []ast.Expr
		for _, entry := range e.AsMap().Entries() {
			values = append(values, entry.AsMapEntry().Value())
		}
		return w.literal(30, values)
	case ast.ComprehensionKind:
		return w.loop(e.AsComprehension())
	case ast.CallKind:
		return w.call(e.AsCall())
	default:
		return 0, extent{}
	}
}

func (w costWalk) literal(base float64, elements []ast.Expr) (float64, extent) {
	var inner extent
	for _, element := range elements {
		cost, size := w.cost(element)
		base, inner = base+cost, larger(inner, size)
	}
	return base, extent{float64(len(elements)), &inner}
}

func (w costWalk) loop(loop ast.ComprehensionExpr) (float64, extent) {
	rangeCost, over := w.cost(loop.IterRange())
	initCost, accumulated := w.cost(loop.AccuInit())
	w = w.with(loop.IterVar(), over.element()).with(loop.AccuVar(), accumulated)
	conditionCost, _ := w.cost(loop.LoopCondition())
	stepCost, added := w.cost(loop.LoopStep())
	if step := loop.LoopStep().AsCall(); step.FunctionName() == operators.Conditional {
		testCost, _ := w.cost(step.Args()[0])
		stepCost, added.length = (stepCost+testCost)/2, added.length/2
	}
	if over.length > 0 {
		accumulated = extent{added.length * over.length, added.inner}
	}
	resultCost, result := w.with(loop.AccuVar(), accumulated).cost(loop.Result())
	return rangeCost + initCost + over.length*(conditionCost+stepCost) + resultCost, result
}

func (w costWalk) call(call ast.CallExpr) (float64, extent) {
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = append([]ast.Expr{call.Target()}, operands...)
	}
	total, costs, sizes := 1.0, make([]float64, len(operands)), make([]extent, len(operands))
	for i, operand := range operands {
		costs[i], sizes[i] = w.cost(operand)
		total += costs[i]
	}
	switch call.FunctionName() {
	case operators.Conditional:
		return costs[0] + max(costs[1], costs[2]), larger(sizes[1], sizes[2])
	case operators.LogicalAnd, operators.LogicalOr:
		return total - 1, extent{}
	case operators.Add:
		return total, extent{sizes[0].length + sizes[1].length, larger(sizes[0], sizes[1]).inner}
	case operators.OptSelect:
		return total, sizes[0].field()
	case operators.Index, operators.OptIndex:
		if _, isPosition := literalValue[int64](operands[1]); isPosition {
			return total, sizes[0].element()
		}
		return total, sizes[0].field()
	case operators.In:
		return total + sizes[1].length, extent{}
	case "sum", "min", "max", "indexOf", "lastIndexOf", "isSorted", "join":
		return total + sizes[0].length, extent{}
	case "matches", "find":
		pattern, _ := literalValue[string](operands[1])
		return total + float64(len(pattern))/2, extent{}
	case "split", "findAll":
		return total, extent{length: nestedListLength}
	case "orValue", "or":
		return total, larger(sizes[0], sizes[1])
	case "dyn", "value", "optional.of", "optional.ofNonZeroValue":
		return total, sizes[0]
	default:
		return total, extent{}
	}
}

func literalValue[T int64 | string](e ast.Expr) (value T, ok bool) {
	if e.Kind() == ast.LiteralKind {
		value, ok = e.AsLiteral().Value().(T)
	}
	return value, ok
}
