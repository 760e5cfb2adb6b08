package torego

import (
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// form is a question about an expression. If the expression fails, the answer to each is undefined.
type form ir.Outcome

const (
	asValue = form(ir.AnyValue)
	isTrue  = form(ir.IsTrue)
	isFalse = form(ir.IsFalse)
	isSome  = form(ir.IsSome) // the value in an optional
	isNone  = form(ir.IsNone)
)

func (f form) hasValue() bool { return f == asValue || f == isSome }

func truth(b bool) form {
	if b {
		return isTrue
	}
	return isFalse
}

func (f form) opposite() form { return truth(f == isFalse) }

// path is one way for a node to have a form: if the guards hold, another node has it.
type path struct {
	guards []guard
	node   *ir.Node
	form   form
}

// guard asks that node has the form, and names the value if bind is not nil.
type guard struct {
	node *ir.Node
	form form
	bind *ir.Var
}

// longestGuardList keeps a long chain of conditions from repeating all earlier ones in every branch.
const longestGuardList = 3

// paths lists the ways in which a branching node can have a form. They are tried in order, so a later one leaves
// out a guard that the failure of the earlier ones implies.
func paths(n *ir.Node, f form) (ways []path, branching bool) {
	switch {
	case n.Op == ir.Not && f != asValue:
		return paths(n.Args[0], f.opposite())
	case n.Op == ir.Cond:
		return choice(n, f, guard{node: n.Args[0], form: isTrue}, guard{node: n.Args[0], form: isFalse}), true
	case n.Op == ir.Match && (f != asValue || !ir.IsFieldOrDefault(n)):
		return choice(n, f, guard{node: n.Args[0], form: isSome, bind: n.Vars[0]}, guard{node: n.Args[0], form: isNone}), true
	case n.Op == ir.Or && f == isTrue, n.Op == ir.And && f == isFalse:
		for _, arg := range n.Args {
			ways = append(ways, guarded(nil, arg, f)...)
		}
		return ways, true
	case f == asValue && n.Shape.Kinds == ir.Bool && hasOnlyTruthForms(n):
		return twoValues(n, guard{node: n, form: isTrue}, ir.Boolean(true), guard{node: n, form: isFalse}, ir.Boolean(false)), true
	case f == asValue && n.Op == ir.Lookup:
		v := &ir.Var{Name: "value", Shape: n.Shape.Elem()}
		return twoValues(n, guard{node: n, form: isSome, bind: v}, ir.Make(ir.Some, ir.Use(v)), guard{node: n, form: isNone}, ir.Make(ir.None)), true
	}
	return nil, false
}

func hasOnlyTruthForms(n *ir.Node) bool {
	return slices.Contains([]ir.Op{ir.Not, ir.And, ir.Or, ir.Equal, ir.Compare, ir.Is, ir.In, ir.All, ir.Exists, ir.Apply}, n.Op)
}

func twoValues(n *ir.Node, first guard, a *ir.Node, second guard, b *ir.Node) []path {
	var ways []path
	if possible(n, first.form) {
		ways = append(ways, path{guards: []guard{first}, node: a})
	}
	if n.Total {
		return append(ways, path{node: b})
	}
	return append(ways, path{guards: []guard{second}, node: b})
}

func choice(n *ir.Node, f form, yes, no guard) []path {
	var ways []path
	value := n.Args[1]
	if possible(yes.node, yes.form) && possible(value, f) {
		for _, guards := range alternatives(yes, value) {
			ways = append(ways, path{guards: guards, node: value, form: f})
		}
	}
	switch {
	case !possible(no.node, no.form):
		return ways
	case len(ways) > 0 && yes.node.Total && certain(value, f):
		return append(ways, guarded(nil, n.Args[2], f)...)
	case f == asValue && n.Op == ir.Cond && (value.Op == ir.Const && value.Shape.Kinds == ir.Int || value.Op == ir.MakeList && len(value.Args) == 0):
		// Each way has its guard, so any order will do. A constant number or an empty list mostly stands for an edge case.
		return append(guarded([]guard{no}, n.Args[2], f), ways...)
	}
	for _, guards := range alternatives(no, n.Args[2]) {
		ways = append(ways, guarded(guards, n.Args[2], f)...)
	}
	return ways
}

// alternatives splits a guard that can hold in several ways, if what it guards is so short that it is better
// repeated than kept behind a helper.
func alternatives(g guard, value *ir.Node) (all [][]guard) {
	const short = 3
	isChoice := g.node.Op == ir.Or && g.form == isTrue || g.node.Op == ir.And && g.form == isFalse
	if !isChoice || value.Size() > short || value.Op == ir.Or || value.Op == ir.And {
		return [][]guard{{g}}
	}
	tests, _ := paths(g.node, g.form)
	for _, test := range tests {
		all = append(all, append(slices.Clone(test.guards), guard{node: test.node, form: test.form}))
	}
	return all
}

// guarded lists the ways for n to have a form, each behind the guards.
func guarded(guards []guard, n *ir.Node, f form) []path {
	if !possible(n, f) {
		return nil
	}
	ways, branching := paths(n, f)
	tooLong := func(way path) bool { return len(guards)+len(way.guards) > longestGuardList }
	if !branching || len(guards) > 0 && len(ways) > 1 && slices.ContainsFunc(ways, tooLong) {
		return []path{{guards: guards, node: n, form: f}}
	}
	for i := range ways {
		ways[i].guards = slices.Concat(guards, ways[i].guards)
	}
	return ways
}

func possible(n *ir.Node, f form) bool { return n.Can(ir.Outcome(f)) }

// certain is true where n is sure to have the form.
func certain(n *ir.Node, f form) bool {
	switch f {
	case asValue:
		return n.Total
	case isSome:
		return n.Total && n.Op == ir.Some
	case isNone:
		return n.Op == ir.None
	default:
		return n.IsBool(f == isTrue)
	}
}
