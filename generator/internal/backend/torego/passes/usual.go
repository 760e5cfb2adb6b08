package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// Limits, in nodes, that keep the fast path a small part of the output.
const (
	largestInlined  = 60
	largestFastPath = 400
)

// speculate gives each validation a fast path: a copy for the usual request, which is the creation of the usual kind
// of object, with values of the usual types and spellings.
//
// The copy differs from the validation only in being an error more often. An error can hide a result in CEL but
// never change one, so where the copy is true the validation is. Where it is not, the validation itself decides.
func speculate(p *ir.Program) {
	if p.UsualKind == nil {
		return
	}
	g := &guesser{kind: *p.UsualKind, defs: map[*ir.Def]*ir.Def{}, assumed: map[*ir.Def]assumptions{}}
	for i, v := range p.Validations {
		def := &ir.Def{
			Name: v.ID + "_usually_holds",
			Doc:  "A fast path. It is undefined for anything unusual, and then the validation itself decides.",
		}
		g.fill(def, likeliest(v.Test.Body))
		if def.Body.IsBool(false) || def.Body.Op == ir.Fail || reach(def, map[*ir.Def]bool{}) > largestFastPath {
			continue
		}
		def.Body = fold(ir.Make(ir.And, append(g.tests(g.assumed[def]), def.Body)...))
		p.Validations[i].Usual = def
	}
	inlineSingleUses(p, g)
}

// inlineSingleUses moves each of the fast paths' variables that has one use, outside any loop, into that use.
func inlineSingleUses(p *ir.Program, g *guesser) {
	uses := map[*ir.Def]int{}
	var count func(n *ir.Node, weight int)
	count = func(n *ir.Node, weight int) {
		if n.Op == ir.Apply {
			uses[n.Def] += weight
		}
		for i, arg := range n.Args {
			if n.IsLoop() && i > 0 {
				weight = 2
			}
			count(arg, weight)
		}
	}
	for _, def := range p.Defs() {
		count(def.Body, 1+len(def.Params))
	}
	everywhere(func(n *ir.Node) *ir.Node {
		if n.Op == ir.Apply && len(n.Args) == 0 && g.made(n.Def) && uses[n.Def] == 1 && n.Def.Body.Op != ir.Cond {
			return n.Def.Body
		}
		// The first branch of a choice by parameters is the usual one, and worth a copy of a small variable.
		if n.Op == ir.Cond && onlyParams(n.Args[0]) {
			if first := n.Args[1]; first.Op == ir.Apply && len(first.Args) == 0 && g.made(first.Def) && first.Def.Body.Size() <= largestInlined/2 {
				return n.With(n.Args[0], expand(first), n.Args[2])
			}
		}
		return n
	})(p)
}

func reach(def *ir.Def, seen map[*ir.Def]bool) int {
	size := 0
	def.Body.Walk(func(n *ir.Node) {
		if size++; n.Op == ir.Apply && !seen[n.Def] {
			seen[n.Def] = true
			size += reach(n.Def, seen)
		}
	})
	return size
}

// likeliest picks from `a || b || c` the first operand that is about the request, and is not marked as rare.
func likeliest(n *ir.Node) *ir.Node {
	if n.Op != ir.Or {
		return n
	}
	var operands []*ir.Node
	var flatten func(n *ir.Node)
	flatten = func(n *ir.Node) {
		if n.Op != ir.Or {
			operands = append(operands, n)
			return
		}
		for _, arg := range n.Args {
			flatten(arg)
		}
	}
	flatten(n)
	i := slices.IndexFunc(operands, func(operand *ir.Node) bool {
		return !onlyParams(operand) && (operand.Op != ir.Apply || !operand.Def.Rare)
	})
	if i < 0 {
		return n
	}
	return operands[i]
}

// onlyParams reports whether n reads nothing but parameters.
func onlyParams(n *ir.Node) bool {
	only := len(n.Free()) == 0
	n.Walk(func(m *ir.Node) {
		only = only && (m.Op != ir.Input || m.Name == ir.TypedParams) && (m.Op != ir.Apply || onlyParams(m.Def.Body))
	})
	return only
}
