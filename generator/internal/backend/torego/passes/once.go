package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// once names a loop's result before a condition compares it. A condition that can fail is asked twice, whether it is
// true and whether it is false, and OPA remembers the results of rules and functions, but not those of loops.
func once(n *ir.Node) *ir.Node {
	if n.Op != ir.Cond {
		return n
	}
	test := n.Args[0]
	if test.Op != ir.Compare && test.Op != ir.Equal || test.Args[0].Total || !hasLoop(test.Args[0]) {
		return n
	}
	v := &ir.Var{Name: "computed", Shape: test.Args[0].Shape}
	return ir.Bind(ir.Let, v, test.Args[0], n.With(test.With(ir.Use(v), test.Args[1]), n.Args[1], n.Args[2]))
}

func hasLoop(n *ir.Node) bool { return n.IsLoop() || slices.ContainsFunc(n.Args, hasLoop) }
