package passes

import (
	"slices"
	"time"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// fold computes what constants settle.
func fold(n *ir.Node) *ir.Node {
	switch n.Op {
	case ir.Not:
		if arg := n.Args[0]; arg.Op == ir.Const {
			return ir.Boolean(arg.IsBool(false))
		} else if arg.Op == ir.Not {
			return arg.Args[0]
		}
	case ir.And, ir.Or:
		return foldLogic(n)
	case ir.Cond:
		return foldCond(n)
	case ir.Match:
		if optional := n.Args[0]; optional.Op == ir.Some {
			return dropLet(ir.Bind(ir.Let, n.Vars[0], optional.Args[0], n.Args[1]))
		}
	case ir.Index:
		list := n.Args[0]
		if i, ok := n.Args[1].Value.(types.Int); ok && list.Op == ir.MakeList && (list.Total || len(list.Args) == 1) {
			return list.Args[i]
		}
	case ir.Equal, ir.Compare, ir.In:
		return foldTest(n)
	case ir.All, ir.Exists:
		if n.Args[1].IsBool(n.Op == ir.All) {
			return ir.After(n.Args[0], n.Args[1])
		}
	case ir.Collect:
		if each := n.Args[2]; n.Args[0].Shape.Kinds == ir.List && len(n.Vars) == 1 && n.Args[1].IsBool(true) && each.Op == ir.Local && each.Vars[0] == n.Vars[0] {
			return n.Args[0]
		}
	case ir.Call:
		return foldCall(n)
	}
	return n
}

func foldLogic(n *ir.Node) *ir.Node {
	var args []*ir.Node
	for _, arg := range n.Args {
		switch {
		case arg.IsBool(n.Op == ir.Or):
			return arg
		case arg.Op == n.Op:
			args = append(args, arg.Args...)
		case arg.Op != ir.Const:
			args = append(args, arg)
		}
	}
	switch len(args) {
	case 0:
		return ir.Boolean(n.Op == ir.And)
	case 1:
		return args[0]
	}
	return n.With(args...)
}

func foldCond(n *ir.Node) *ir.Node {
	test, yes, no := n.Args[0], n.Args[1], n.Args[2]
	switch {
	case yes.IsBool(true) && no.IsBool(false):
		return test
	case yes.IsBool(false) && no.IsBool(true):
		return fold(ir.Make(ir.Not, test))
	case yes.Op == ir.Const && (yes.IsBool(true) && no.IsBool(true) || yes.IsBool(false) && no.IsBool(false)):
		return ir.After(test, yes)
	}
	return n
}

func isConst(n *ir.Node) bool { return n.Op == ir.Const }

func foldTest(n *ir.Node) *ir.Node {
	a, b := n.Args[0], n.Args[1]
	equalsA := func(other *ir.Node) bool { return types.Equal(a.Value, other.Value) == types.True }
	switch {
	case !isConst(a) || a.Shape.Kinds.Meets(ir.Type):
		return n
	case n.Op == ir.In && b.Op == ir.MakeList && !slices.ContainsFunc(b.Args, func(item *ir.Node) bool { return !isConst(item) }):
		return ir.Boolean(slices.ContainsFunc(b.Args, equalsA))
	case !isConst(b):
		return n
	case n.Op == ir.Equal:
		return ir.Boolean(equalsA(b))
	}
	if comparer, ok := a.Value.(traits.Comparer); ok && n.Op == ir.Compare {
		if order, ok := comparer.Compare(b.Value).(types.Int); ok {
			return ir.Boolean(map[string]bool{"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[n.Name])
		}
	}
	return n
}

func foldCall(n *ir.Node) *ir.Node {
	first := n.Args[0]
	text, isText := first.Text()
	switch {
	case n.Name == "size" && first.Op == ir.MakeList:
		return ir.After(first, ir.Constant(types.Int(len(first.Args))))
	case n.Name == "quantity" && isText && len(text) < 20 && !hasLongExponent(text):
		q, err := resource.ParseQuantity(text)
		if err != nil {
			return ir.Make(ir.Fail)
		}
		return ir.Constant(apiservercel.Quantity{Quantity: &q})
	case n.Name == "duration" && isText:
		d, err := time.ParseDuration(text)
		if err != nil {
			return ir.Make(ir.Fail)
		}
		return ir.Constant(types.Duration{Duration: d})
	case n.Name == operators.Add && isText && isConst(n.Args[1]):
		second, _ := n.Args[1].Text()
		return ir.Constant(types.String(text + second))
	case n.Name == operators.Add && n.Shape.Kinds == ir.List:
		second := n.Args[1]
		switch {
		case first.Op == ir.MakeList && second.Op == ir.MakeList:
			return ir.Make(ir.MakeList, slices.Concat(first.Args, second.Args)...)
		case first.Op == ir.MakeList && len(first.Args) == 0:
			return second
		case second.Op == ir.MakeList && len(second.Args) == 0:
			return first
		}
	}
	return n
}

// hasLongExponent keeps a quantity such as 1e999999999 from being expanded.
func hasLongExponent(text string) bool {
	for i, c := range text {
		if (c == 'e' || c == 'E') && len(text)-i > 3 {
			return true
		}
	}
	return false
}
