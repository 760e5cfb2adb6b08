package passes

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// hoist moves out of each loop what does not depend on it, such as parsing a parameter.
// It becomes a variable, which OPA evaluates at most once, and only if it is needed.
func hoist(p *ir.Program) {
	for _, def := range p.Defs() {
		def.Body = hoistFrom(def, def.Body, !def.IsVariable())
	}
}

func hoistFrom(owner *ir.Def, n *ir.Node, repeated bool) *ir.Node {
	// Joining a message's parts costs less than a rule for some of them.
	isText := n.Name == operators.Add && n.Shape.Kinds == ir.String
	if repeated && !isText && (n.Op == ir.Call && n.Name != "size" || n.Op == ir.Collect || n.Op == ir.Apply && !n.Def.IsVariable()) && len(n.Free()) == 0 {
		def := &ir.Def{Name: owner.Name + "_once", Body: hoistFrom(owner, n, false)}
		return ir.New(ir.Node{Op: ir.Apply, Def: def}).From(n.Origin)
	}
	args := make([]*ir.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = hoistFrom(owner, arg, repeated || n.IsLoop() && i > 0)
	}
	if slices.Equal(args, n.Args) {
		return n
	}
	return n.With(args...)
}
