package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// guessLoop takes a range for a list, puts the loop over parameters outside the one over the object, and computes
// before a loop what does not change in it.
func guessLoop(n *ir.Node) *ir.Node {
	if !n.IsLoop() || len(n.Vars) != 1 {
		return n
	}
	if over := n.Args[0]; over.Shape.Kinds == ir.List|ir.Map && !ir.IsKnownMap(over) {
		if over.Op == ir.Narrow && over.Want == ir.List|ir.Map {
			over = over.Args[0]
		}
		if n = n.With(append([]*ir.Node{ir.Require(over, ir.List)}, n.Args[1:]...)...); !n.IsLoop() {
			return n
		}
	}
	if inner := n.Args[1]; n.Op == ir.All && inner.Op == ir.All && onlyParams(inner.Args[0]) && inner.Args[0].Total && !onlyParams(n.Args[0]) {
		// The object's list is still evaluated first: if it fails, so must this, even with no parameters.
		list := &ir.Var{Name: "list", Shape: n.Args[0].Shape}
		swapped := *inner
		swapped.Name = ir.Pairwise
		return ir.Bind(ir.Let, list, n.Args[0], swapped.With(inner.Args[0], lift(n.With(ir.Use(list), inner.Args[1]))))
	}
	if onlyParams(n.Args[0]) {
		// The loop may yet be put outside another, and it is short.
		return n
	}
	return lift(n)
}

// lift names, before the loop, each call and field that its test always needs and that is the same for every element.
func lift(loop *ir.Node) *ir.Node {
	if !loop.IsLoop() {
		return loop
	}
	var values []*ir.Node
	var vars, bound []*ir.Var
	loop.Walk(func(n *ir.Node) {
		if n.Op != ir.Local {
			bound = append(bound, n.Vars...)
		}
	})
	var visit func(n *ir.Node) *ir.Node
	visit = func(n *ir.Node) *ir.Node {
		if (n.Op == ir.Call || n.Op == ir.Index) && !slices.ContainsFunc(n.Free(), func(v *ir.Var) bool { return slices.Contains(bound, v) }) {
			i := slices.IndexFunc(values, func(value *ir.Node) bool { return ir.Same(value, n) })
			if i < 0 {
				i, values, vars = len(values), append(values, n), append(vars, &ir.Var{Name: "fixed", Shape: n.Shape})
			}
			return ir.Use(vars[i])
		}
		args := slices.Clone(n.Args)
		for i := range args {
			if i == 0 || n.Op != ir.Or && n.Op != ir.Cond && !n.IsLoop() {
				args[i] = visit(args[i])
			}
		}
		if slices.Equal(args, n.Args) {
			return n
		}
		return n.With(args...)
	}
	args := slices.Clone(loop.Args)
	args[1] = visit(args[1])
	if loop.Op == ir.Collect && args[1].IsBool(true) {
		args[2] = visit(args[2])
	}
	lifted := loop.With(args...)
	for i, v := range slices.Backward(vars) {
		lifted = ir.Bind(ir.Let, v, values[i], lifted)
	}
	return lifted
}
