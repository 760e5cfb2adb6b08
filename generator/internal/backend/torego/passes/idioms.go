package passes

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// idiom replaces a roundabout way that CEL has of saying something by the direct one.
func idiom(n *ir.Node) *ir.Node {
	switch n.Op {
	case ir.Equal, ir.Compare:
		for _, direct := range []func(*ir.Node) *ir.Node{typeTest, quantityOrder, emptiness} {
			if better := direct(n); better != nil {
				return better
			}
		}
	case ir.All, ir.Exists, ir.Collect:
		if better := membership(n); better != nil {
			return better
		}
		return binding(n)
	}
	return n
}

func isCall(n *ir.Node, name string) bool { return n.Op == ir.Call && n.Name == name }

// typeTest turns type(x) == string into a test of x.
func typeTest(n *ir.Node) *ir.Node {
	t, ok := n.Args[1].Value.(*types.Type)
	if !ok || !isCall(n.Args[0], "type") {
		return nil
	}
	return ir.New(ir.Node{Op: ir.Is, Args: n.Args[0].Args, Want: ir.KindsNamed(t.TypeName())})
}

// quantityOrder turns a.compareTo(b) <= 0 into a <= b.
func quantityOrder(n *ir.Node) *ir.Node {
	k, ok := n.Args[1].Value.(types.Int)
	if !ok || !isCall(n.Args[0], "compareTo") {
		return nil
	}
	holds := func(order types.Int) bool {
		return map[string]bool{"": order == k, "<": order < k, "<=": order <= k, ">": order > k, ">=": order >= k}[n.Name]
	}
	args := n.Args[0].Args
	name, ok := map[[3]bool]string{
		{true, false, false}: "<", {true, true, false}: "<=", {false, true, true}: ">=", {false, false, true}: ">",
	}[[3]bool{holds(-1), holds(0), holds(1)}]
	if ok {
		return ir.New(ir.Node{Op: ir.Compare, Name: name, Want: ir.Quantity, Args: args})
	}
	if equal := ir.Make(ir.Equal, args...); n.Op == ir.Equal && k == 0 && equal.Op != ir.Refused {
		return equal
	}
	return nil
}

// emptiness turns size(x) == 0 into x == [], and sees that a text with a constant part is not empty. The second
// keeps a test such as `problem(c) == ""` from building its message.
func emptiness(n *ir.Node) *ir.Node {
	if n.Op != ir.Equal {
		return nil
	}
	a, b := n.Args[0], n.Args[1]
	if b.Value == types.IntZero && isCall(a, "size") && a.Args[0].Shape.Kinds == ir.List && !a.Args[0].Shape.Built() {
		if equal := ir.Make(ir.Equal, a.Args[0], ir.Make(ir.MakeList)); equal.Op != ir.Refused {
			return equal
		}
	}
	if text, ok := b.Text(); ok && text == "" && isNonEmptyText(a) {
		return ir.After(a, ir.Boolean(false))
	}
	return nil
}

func isNonEmptyText(n *ir.Node) bool {
	if text, ok := n.Text(); ok {
		return text != ""
	}
	return isCall(n, operators.Add) && (isNonEmptyText(n.Args[0]) || isNonEmptyText(n.Args[1]))
}

// membership turns ['a', 'b'].exists(k, x == k) into x in ['a', 'b'], and the same for all and !=.
func membership(n *ir.Node) *ir.Node {
	list, test := n.Args[0], n.Args[1]
	if n.Op == ir.Collect || !isLiteral(list) || len(n.Vars) != 1 || n.Op == ir.All && test.Op != ir.Not {
		return nil
	}
	if n.Op == ir.All {
		test = test.Args[0]
	}
	if test.Op != ir.Equal || test.Args[1].Op != ir.Local || test.Args[1].Vars[0] != n.Vars[0] || slices.Contains(test.Args[0].Free(), n.Vars[0]) {
		return nil
	}
	in := ir.Make(ir.In, test.Args[0], list)
	if n.Op == ir.All {
		return ir.Make(ir.Not, in)
	}
	return in
}

// binding turns a loop over a list of one, which is how Kubernetes' CEL names a value, into a Let.
func binding(n *ir.Node) *ir.Node {
	over := n.Args[0]
	if over.Op != ir.MakeList || len(over.Args) != 1 || len(n.Vars) != 1 {
		return n
	}
	let := func(body *ir.Node) *ir.Node { return dropLet(ir.Bind(ir.Let, n.Vars[0], over.Args[0], body)) }
	switch {
	case n.Op != ir.Collect:
		return let(n.Args[1])
	case n.Args[1].IsBool(true):
		return ir.Make(ir.MakeList, let(n.Args[2]))
	}
	return n
}
