package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// smallFunction is the size, in nodes, up to which a function's body costs less than calling it.
const smallFunction = 8

// inline replaces the uses of small functions, and of variables that only rename something, by their bodies.
func inline(p *ir.Program) {
	for _, v := range p.Validations {
		absorb(v.Test)
	}
	everywhere(func(n *ir.Node) *ir.Node {
		switch {
		case n.Op == ir.Apply && worthInlining(n.Def):
			return expand(n)
		case n.Op == ir.And, n.Op == ir.Or:
			// A function whose test is a constant may be small enough once that is gone.
			return foldLogic(n)
		}
		return n
	})(p)
}

// absorb puts into a validation the variable that holds its author's expression.
func absorb(test *ir.Def) {
	test.Body = test.Body.Rewrite(func(n *ir.Node) *ir.Node {
		if n.Op != ir.Apply || !n.Def.Inline || len(n.Args) > 0 {
			return n
		}
		return expand(n)
	})
}

// expand is the body of the definition that n applies, with a Let for each argument.
func expand(n *ir.Node) *ir.Node {
	values := map[*ir.Var]*ir.Node{}
	vars := make([]*ir.Var, len(n.Args))
	for i, param := range n.Def.Params {
		vars[i] = &ir.Var{Name: param.Name, Shape: n.Args[i].Shape}
		values[param] = ir.Use(vars[i])
	}
	body := n.Def.Body.Substitute(values)
	for i, v := range slices.Backward(vars) {
		body = ir.Bind(ir.Let, v, n.Args[i], body)
	}
	return body
}

func worthInlining(def *ir.Def) bool {
	if def.IsVariable() {
		_, isParameter := ir.Parameter(def.Body)
		return isPath(def.Body) || isParameter || def.Body.Op == ir.Fail
	}
	if def.Body.Shape.Kinds == ir.Optional && def.Body.Size() <= 3*smallFunction {
		return true // its caller's choice and its own then become one
	}
	// A branch would become a helper function at each use, which is no cheaper than the function itself.
	branches := false
	def.Body.Walk(func(n *ir.Node) {
		branches = branches || n.Op == ir.Cond || n.Op == ir.Match || n.Op == ir.Or || n.Op == ir.And || n.IsLoop()
	})
	return !branches && def.Body.Size() <= smallFunction
}

// isPath reports whether n is a constant, a name, or a field of one: no cheaper to keep than to read again.
func isPath(n *ir.Node) bool {
	switch n.Op {
	case ir.Const, ir.Local, ir.Input:
		return true
	case ir.Apply:
		return n.Def.IsVariable()
	case ir.Index:
		return isPath(n.Args[0]) && n.Args[1].Op == ir.Const
	}
	return false
}

// dropLet removes a Let whose value is unused, or can stand in for its name.
func dropLet(n *ir.Node) *ir.Node {
	if n.Op != ir.Let {
		return n
	}
	v, value, body := n.Vars[0], n.Args[0], n.Args[1]
	switch {
	case body.Op == ir.Local && body.Vars[0] == v:
		return value
	case value.Total && !slices.Contains(body.Free(), v):
		return body
	case value.Total && isPath(value):
		return body.Substitute(map[*ir.Var]*ir.Node{v: value})
	}
	return n
}
