package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// widest is the most terms that an && or || keeps. OPA's time to compile and to print a rule grows with the square of its
// length or worse, and Gatekeeper pays that too.
const widest = 24

// split makes a long && or || a tree of definitions.
func split(p *ir.Program) {
	for _, def := range p.Defs() {
		def.Body = def.Body.Rewrite(func(n *ir.Node) *ir.Node {
			for (n.Op == ir.And || n.Op == ir.Or) && len(n.Args) > widest {
				var parts []*ir.Node
				for terms := range slices.Chunk(n.Args, widest) {
					parts = append(parts, part(def, ir.Make(n.Op, terms...)))
				}
				n = n.With(parts...)
			}
			return n
		})
	}
}

// part gives a use of a new definition that computes n.
func part(whole *ir.Def, n *ir.Node) *ir.Node {
	def := &ir.Def{Name: whole.Name + "_part"}
	renamed := map[*ir.Var]*ir.Node{}
	var args []*ir.Node
	for _, v := range n.Free() {
		param := &ir.Var{Name: v.Name, Shape: v.Shape}
		def.Params, args, renamed[v] = append(def.Params, param), append(args, ir.Use(v)), ir.Use(param)
	}
	def.Body = n.Substitute(renamed)
	return ir.New(ir.Node{Op: ir.Apply, Def: def, Args: args})
}
