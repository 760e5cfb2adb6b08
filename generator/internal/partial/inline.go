package partial

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// letSize is about what `[].map(name, )[0]` adds to an expression.
const letSize = 20

// bind evaluates a body in which a name stands for a value, and fails if the value does. The value takes the name's
// place wherever that keeps its errors and is not much longer. The last resort is a loop over a list of one.
func bind(name string, value *node, body func(*node) *node) *node {
	if value = standing(types.DynType, value); value.total && (isName(value) || isEntryKey(value) || !value.open) {
		return body(value)
	}
	over, each := element(name, list([]*node{value}, nil))
	if !isDyn(each.typ) {
		// What the value leaves to its context, as a[?b] does its type, the name must leave too.
		each.sample = value.sample
	}
	result := body(each)
	uses, repeated := count(result, each.local, false)
	short := !repeated && (uses <= 1 || (uses-1)*value.size <= letSize+uses*len(name) && !value.any(isLoop))
	if (short || isPath(value) && value.size <= shortConstant) && (value.total || forces(result, each.local)) {
		if !each.typ.IsExactType(value.typ) {
			value = dynamic(value)
		}
		return replace(result, each.local, unbound(value))
	}
	if result.surely(types.BoolKind) && !isDyn(result.typ) {
		return quantify("all", over, each, result)
	}
	return call(result.typ, operators.Index, loop(listOf(result, over, result), each), constant(types.IntZero))
}

func isName(n *node) bool { return len(n.args) == 0 }

func isLoop(n *node) bool { return n.op == opLoop }

// isPath reports whether n is a name, or a field or an element of a path: nearly as quick to read again as a name.
func isPath(n *node) bool {
	return isName(n) || n.op == opField && isPath(n.args[0]) || n.isCall(operators.Index) && n.args[1].op == opConstant && isPath(n.args[0])
}

// count says how often n reads a local, and whether it does so in a loop.
func count(n *node, l *local, inLoop bool) (uses int, repeated bool) {
	if n.op == opLocal && n.local == l {
		return 1, inLoop
	}
	for i, arg := range n.args {
		more, again := count(arg, l, inLoop || i > 0 && isLoop(n) && !isLet(n))
		uses, repeated = uses+more, repeated || again
	}
	return uses, repeated
}

// replace puts a value of the local's own type in its place, so no other type changes.
func replace(n *node, l *local, value *node) *node {
	if n.op == opLocal && n.local == l {
		return value
	}
	return withArgs(n, func(arg *node) *node { return replace(arg, l, value) })
}

// withArgs gives n with each argument changed to one of the same type.
func withArgs(n *node, change func(arg *node) *node) *node {
	args := make([]*node, len(n.args))
	for i, arg := range n.args {
		args[i] = change(arg)
	}
	if slices.Equal(args, n.args) {
		return n
	}
	changed := *n
	changed.args = args
	return finish(&changed)
}
