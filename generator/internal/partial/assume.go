package partial

import (
	"slices"

	"github.com/google/cel-go/common/operators"
)

// assuming drops from n the branches that cannot be taken, since n is only reached where a test has given that answer.
// A function that is written out often starts with a test that its caller has just made.
func assuming(test *node, answer bool, n *node) *node {
	if test, answer = positive(test, answer); test.isCall(and) && answer || test.isCall(or) && !answer {
		for _, operand := range test.args {
			n = assuming(operand, answer, n)
		}
		return n
	}
	if n.isCall(operators.Conditional) {
		if asked, takesFirst := positive(n.args[0], answer); same(asked, test) {
			branch := n.args[2]
			if takesFirst {
				branch = n.args[1]
			}
			if branch.typ.IsExactType(n.typ) && branch.sample == n.sample && (n.loose || !branch.loose) {
				return assuming(test, answer, branch)
			}
		}
	}
	return withArgs(n, func(arg *node) *node { return assuming(test, answer, arg) })
}

// positive says the same without a leading ! or a !=.
func positive(test *node, answer bool) (*node, bool) {
	switch {
	case test.isCall(operators.LogicalNot):
		return positive(test.args[0], !answer)
	case test.isCall(operators.NotEquals):
		return &node{op: opCall, name: operators.Equals, args: test.args}, !answer
	}
	return test, answer
}

// same reports whether two nodes are written alike, and read the same locals.
func same(a, b *node) bool { return sameWithin(a, b, map[*local]*local{}) }

// sameWithin has b's local for each of a's loops.
func sameWithin(a, b *node, paired map[*local]*local) bool {
	if a.op == opLoop {
		paired[a.local] = b.local
	}
	return a.op == b.op && a.name == b.name && (a.local == b.local || paired[a.local] == b.local && b.local != nil) &&
		(a.op != opConstant || literal(a.value) == literal(b.value)) && slices.Equal(a.optional, b.optional) &&
		slices.EqualFunc(a.args, b.args, func(a, b *node) bool { return sameWithin(a, b, paired) })
}
