package ir

import (
	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// comprehension recognises a macro by what cel-go's parser expanded it to.
func (s scope) comprehension(c celast.ComprehensionExpr) *Node {
	over := s.expr(c.IterRange())
	names := []string{c.IterVar()}
	if c.HasIterVar2() {
		names = append(names, c.IterVar2())
	}
	vars := make([]*Var, len(names))
	for i, shape := range boundShapes(All, over, len(names)) {
		vars[i] = &Var{Name: names[i], Shape: shape}
	}
	if over.Op == Refused {
		return over
	}
	if c.LoopStep().Kind() != celast.CallKind {
		return refuse("this macro")
	}
	inner := s.with(vars...)
	loop := func(op Op, args ...*Node) *Node {
		return New(Node{Op: op, Vars: vars, Args: append([]*Node{over}, args...)})
	}
	step, keep := c.LoopStep().AsCall(), Boolean(true)
	if step.FunctionName() == operators.Conditional {
		keep, step = inner.expr(step.Args()[0]), step.Args()[1].AsCall()
	}
	switch operands := step.Args(); step.FunctionName() {
	case operators.LogicalAnd:
		return loop(All, inner.expr(operands[1]))
	case operators.LogicalOr:
		return loop(Exists, inner.expr(operands[1]))
	case operators.Add:
		if operands[1].Kind() == celast.ListKind {
			return loop(Collect, keep, inner.expr(operands[1].AsList().Elements()[0]))
		}
		return Make(Equal, Invoke("size", loop(Collect, keep, Boolean(true))), Constant(types.IntOne))
	case "cel.@mapInsert":
		if len(operands) == 3 {
			return Invoke(mapOfDistinct, loop(Collect, keep, Make(MakeList, inner.exprs(operands[1:])...)))
		}
	}
	return refuse("this macro")
}

// optionalMacro recognises optMap and optFlatMap, which expand to `o.hasValue() ? BIND : optional.none()`.
func (s scope) optionalMacro(operands []celast.Expr) *Node {
	bind, wrap := operands[1], false
	if bind.Kind() == celast.CallKind && bind.AsCall().FunctionName() == "optional.of" {
		bind, wrap = bind.AsCall().Args()[0], true
	}
	if bind.Kind() != celast.ComprehensionKind || bind.AsComprehension().IterVar() != "#unused" ||
		operands[0].Kind() != celast.CallKind || operands[0].AsCall().FunctionName() != "hasValue" {
		return nil
	}
	optional := s.expr(operands[0].AsCall().Target())
	v := &Var{Name: bind.AsComprehension().AccuVar(), Shape: boundShapes(Match, optional, 1)[0]}
	result := s.with(v).expr(bind.AsComprehension().Result())
	if wrap {
		result = Make(Some, result)
	}
	return Bind(Match, v, optional, result, Make(None))
}
