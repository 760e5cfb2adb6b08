package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// presence gives the operands after `has(x.f) &&` or `!has(x.f) ||` the value that has() found, so that reading
// x.f can no longer fail there. A condition that cannot fail needs no rule for its errors.
func presence(n *ir.Node) *ir.Node {
	if n.Op != ir.And && n.Op != ir.Or {
		return n
	}
	for i, arg := range n.Args {
		if n.Op == ir.Or {
			arg = fold(ir.Make(ir.Not, arg))
		}
		if arg.Op != ir.Match || !arg.Total || arg.Args[0].Op != ir.Lookup || !arg.Args[1].IsBool(true) || !arg.Args[2].IsBool(false) {
			continue
		}
		lookup := arg.Args[0]
		field, v, used := strict(lookup), &ir.Var{Name: "value", Shape: lookup.Shape.Elem()}, false
		if name, ok := lookup.Args[len(lookup.Args)-1].Text(); ok {
			v.Name = name
		}
		rest := n.With(n.Args[i+1:]...).Rewrite(func(m *ir.Node) *ir.Node {
			if ir.Same(m, field) {
				used = true
				return ir.Use(v)
			}
			return m
		})
		if used && rest.Total {
			return fold(n.With(append(slices.Clone(n.Args[:i]), ir.Bind(ir.Match, v, lookup, fold(rest), ir.Boolean(n.Op == ir.Or)))...))
		}
	}
	return n
}

// strict is a.b.c, for a.?b.?c.
func strict(lookup *ir.Node) *ir.Node {
	n := lookup.Args[0]
	for _, key := range lookup.Args[1:] {
		n = ir.Make(ir.Index, n, key)
	}
	return n
}
