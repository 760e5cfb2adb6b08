package passes

import (
	"slices"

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
	if repeated && (n.Op == ir.Call && n.Name != "size" || n.Op == ir.Collect || n.Op == ir.Apply && !n.Def.IsVariable()) && len(n.Free()) == 0 {
		def := &ir.Def{Name: owner.Name + "_" + label(n), Shared: owner.Shared, Source: n.Origin.Text(), Body: hoistFrom(owner, n, false)}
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

func label(n *ir.Node) string {
	switch n.Op {
	case ir.Apply:
		return n.Def.Name
	case ir.Call:
		return n.Name
	}
	return "list"
}
