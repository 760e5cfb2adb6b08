package ir

import "slices"

// Outcome is a sort of result other than an error.
type Outcome int

// The outcomes. IsSome and IsNone are those of an optional.
const (
	AnyValue Outcome = iota
	IsTrue
	IsFalse
	IsSome
	IsNone
)

// Can is false where n is sure not to have the outcome.
func (n *Node) Can(o Outcome) bool {
	switch n.Op {
	case Fail:
		return false
	case Const:
		return o == AnyValue || n.IsBool(o == IsTrue)
	case Some:
		return o != IsNone
	case None:
		return o != IsSome
	case Lookup:
		return o != IsSome || n.Shape.Elem().Kinds != 0
	case Let, Cond, Match:
		return slices.ContainsFunc(n.Args[1:], func(arg *Node) bool { return arg.Can(o) })
	case Not:
		if o == IsFalse {
			return n.Args[0].Can(IsTrue)
		}
		return o == AnyValue || n.Args[0].Can(IsFalse)
	}
	return true
}

// shapeOfChoice leaves out a branch that cannot be taken. So does the Rego, and OPA's type checker then rejects code
// that would suit only that branch.
func (n *Node) shapeOfChoice(first, second Outcome) *Shape {
	switch test := n.Args[0]; {
	case !test.Can(first):
		return n.Args[2].Shape
	case !test.Can(second):
		return n.Args[1].Shape
	}
	return union(n.Args[1].Shape, n.Args[2].Shape)
}
