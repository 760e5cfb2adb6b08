package passes

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// pushIntoBranches moves a test against a constant into the branches of what it tests, where that settles one of
// them. `x.?a.orValue("") == "b"` is then true only if x.a is there, which Rego asks without a helper function.
func pushIntoBranches(n *ir.Node) *ir.Node {
	if ir.IsFieldOrDefault(n) && n.Args[0].Args[0].Op == ir.Cond {
		return readInBranches(n)
	}
	if !isTestOfFirst(n) || ir.IsFieldOrDefault(n.Args[0]) {
		return n
	}
	pushed, settled := push(n, n.Args[0])
	if !settled {
		return n
	}
	return pushed
}

// readInBranches reads a field of `c ? a : b` in each branch, which spares the choice a function of its own.
func readInBranches(n *ir.Node) *ir.Node {
	lookup := n.Args[0]
	choice := lookup.Args[0]
	read := func(from *ir.Node) *ir.Node {
		v := &ir.Var{Name: n.Vars[0].Name, Shape: n.Vars[0].Shape}
		return ir.Bind(ir.Match, v, lookup.With(append([]*ir.Node{from}, lookup.Args[1:]...)...), ir.Use(v), n.Args[2])
	}
	return choice.With(choice.Args[0], read(choice.Args[1]), read(choice.Args[2]))
}

func isTestOfFirst(n *ir.Node) bool {
	switch n.Op {
	case ir.Equal, ir.Compare, ir.In, ir.Is, ir.Not:
		return !slices.ContainsFunc(n.Args[1:], func(arg *ir.Node) bool { return !isLiteral(arg) })
	case ir.Narrow:
		return n.Want == ir.Bool
	}
	return false
}

func isLiteral(n *ir.Node) bool {
	return n.Op == ir.Const || n.Op == ir.MakeList && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return arg.Op != ir.Const })
}

// push applies the test to each leaf of subject, and reports whether any leaf became a constant.
func push(test, subject *ir.Node) (result *ir.Node, settled bool) {
	if subject.Op != ir.Cond && subject.Op != ir.Match && subject.Op != ir.Let {
		leaf := fold(idiom(test.With(append([]*ir.Node{subject}, test.Args[1:]...)...)))
		return leaf, leaf.Op == ir.Const || leaf.Op == ir.Fail
	}
	args := slices.Clone(subject.Args)
	for i := 1; i < len(args); i++ {
		var here bool
		args[i], here = push(test, args[i])
		settled = settled || here
	}
	return fold(subject.With(args...)).From(test.Origin), settled
}

// mergeChoices makes one chain of `a.or(b).orValue(c)`, and moves a conversion of its result into its branches.
// Each level would otherwise be a function of its own.
func mergeChoices(n *ir.Node) *ir.Node {
	if len(n.Args) == 0 || n.Args[0].Op != ir.Match || ir.IsFieldOrDefault(n.Args[0]) {
		return n
	}
	inner := n.Args[0]
	some := inner.Args[1]
	switch {
	case n.Op == ir.Match && some.Op == ir.Some && some.Args[0].Op == ir.Local && n.Args[1].Size() <= 2:
		some = n.Args[1].Substitute(map[*ir.Var]*ir.Node{n.Vars[0]: some.Args[0]})
	case (isCall(n, "string") || n.Op == ir.Narrow) && some.Size() <= 2:
		some = n.With(some)
	default:
		return n
	}
	return inner.With(inner.Args[0], some, mergeChoices(n.With(append([]*ir.Node{inner.Args[2]}, n.Args[1:]...)...)))
}
