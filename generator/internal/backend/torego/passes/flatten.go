package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// flatten puts a condition that has only one use into the && or || that uses it. Entering a rule costs OPA as much as
// several steps, and its index can often pass over a branch without entering it.
func flatten(p *ir.Program) {
	uses := map[*ir.Def]int{}
	for _, def := range p.Defs() {
		def.Body.Walk(func(n *ir.Node) { uses[n.Def]++ })
	}
	var open func(n *ir.Node, ownerIsTotal bool) *ir.Node
	open = func(n *ir.Node, ownerIsTotal bool) *ir.Node {
		if n.Op != ir.And && n.Op != ir.Or {
			return n
		}
		args := slices.Clone(n.Args)
		for i, arg := range args {
			// What cannot fail has no rule for being false, and would need one inside an owner that can.
			if arg.Op == ir.Apply && len(arg.Args) == 0 && uses[arg.Def] == 1 && (ownerIsTotal || !arg.Total) {
				args[i] = arg.Def.Body
			} else {
				args[i] = open(arg, ownerIsTotal)
			}
		}
		return fold(n.With(args...))
	}
	for _, def := range p.Defs() {
		if def.IsVariable() {
			def.Body = open(def.Body, def.Body.Total)
		}
	}
}

// requestFirst moves a comparison of the request with a constant to the front of an ||, whose order does not matter in
// CEL. OPA's index settles it without a step.
func requestFirst(n *ir.Node) *ir.Node {
	if n.Op != ir.Or {
		return n
	}
	indexed := func(test *ir.Node) bool {
		if test.Op != ir.Equal || test.Args[1].Op != ir.Const || !isPath(test.Args[0]) {
			return false
		}
		root := test.Args[0]
		for root.Op == ir.Index {
			root = root.Args[0]
		}
		return root.Op == ir.Input && root.Name == ir.Review
	}
	front := slices.DeleteFunc(slices.Clone(n.Args), func(test *ir.Node) bool { return !indexed(test) })
	return n.With(append(front, slices.DeleteFunc(slices.Clone(n.Args), indexed)...)...)
}
