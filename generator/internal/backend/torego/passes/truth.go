package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// truth gives a validation that asks for an empty list of problems a second test, which asks each element in turn and
// builds no list. Only a request that fails it needs the list.
func truth(p *ir.Program) {
	for i, v := range p.Validations {
		if body := whereTrue(v.Test.Body); body != v.Test.Body {
			p.Validations[i].Holds = &ir.Def{Name: v.Test.Name, Body: body}
		}
	}
}

// whereTrue gives a node that is true just where n is.
func whereTrue(n *ir.Node) *ir.Node {
	if list, ifEmpty := ir.Emptiness(n); list != nil && ifEmpty {
		if list.Op == ir.Apply && len(list.Args) == 0 {
			list = list.Def.Body
		}
		if direct := noElement(list.Substitute(map[*ir.Var]*ir.Node{})); direct != nil {
			return direct
		}
	}
	if n.Op != ir.And && n.Op != ir.Or {
		return n
	}
	args := make([]*ir.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = whereTrue(arg)
	}
	if slices.Equal(args, n.Args) {
		return n
	}
	return n.With(args...)
}

// noElement gives a node that is true just where a filter leaves nothing, or nil for any other list.
func noElement(list *ir.Node) *ir.Node {
	if list.Op != ir.Collect {
		return nil
	}
	over, vars, test := list.Args[0], list.Vars, fold(ir.Make(ir.Not, list.Args[1]))
	// Nested loops are written xs.map(x, FILTER).filter(found, found != []), or with a map in place of the filter.
	if found, ifEmpty := ir.Emptiness(test); found != nil && ifEmpty && found.Op == ir.Local && len(vars) == 1 &&
		found.Vars[0] == vars[0] && over.Op == ir.Collect && over.Args[1].IsBool(true) {
		if inner := noElement(over.Args[2]); inner != nil {
			over, vars, test = over.Args[0], over.Vars, inner
		}
	}
	return idiom(ir.New(ir.Node{Op: ir.All, Vars: vars, Args: []*ir.Node{over, test}}))
}
