package ir

import (
	"regexp"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// Same reports whether two nodes are sure to give the same result. It does not see past the names of local variables.
func Same(a, b *Node) bool {
	if a.Op == Const && b.Op == Const {
		return a.Shape.Kinds == b.Shape.Kinds && types.Equal(a.Value, b.Value) == types.True
	}
	return a.Op == b.Op && a.Name == b.Name && a.Want == b.Want && a.Def == b.Def &&
		slices.Equal(a.Vars, b.Vars) && slices.EqualFunc(a.Args, b.Args, Same)
}

// IsFieldOrDefault recognises x.?a.?b.orValue(other) where Rego can give its value without a branch.
func IsFieldOrDefault(n *Node) bool {
	if n.Op != Match {
		return false
	}
	lookup, some, none := n.Args[0], n.Args[1], n.Args[2]
	if lookup.Op != Lookup || lookup.Args[1].Shape.Kinds != String || some.Op != Local || some.Vars[0] != n.Vars[0] {
		return false
	}
	// The other value is computed whether or not it is needed.
	cheap := none.Op == Const || (none.Op == MakeList || none.Op == MakeMap) && len(none.Args) == 0 || none.Total && IsFieldOrDefault(none)
	return cheap && lookup.Args[0].Shape.Kinds.Within(JSON)
}

// Emptiness recognises a test of whether something is empty. It gives that, and the test's value if it is.
func Emptiness(n *Node) (subject *Node, ifEmpty bool) {
	if n.Op == Not {
		subject, ifEmpty = Emptiness(n.Args[0])
		return subject, !ifEmpty
	}
	if n.Op != Equal && (n.Op != Compare || n.Name != ">") {
		return nil, false
	}
	switch a, b := n.Args[0], n.Args[1]; {
	case a.Op == Call && a.Name == "size" && b.Value == types.IntZero:
		return a.Args[0], n.Op == Equal
	case n.Op == Equal && a.Shape.Kinds == List && b.Op == MakeList && len(b.Args) == 0:
		return a, true
	}
	return nil, false
}

// Parameter recognises a parameter that is required, or that is empty where a Constraint leaves it out.
func Parameter(n *Node) (name string, ok bool) {
	if IsFieldOrDefault(n) && (n.Args[2].Op == MakeList || n.Args[2].Op == MakeMap) {
		n = n.Args[0]
	} else if n.Op != Index {
		return "", false
	}
	if len(n.Args) != 2 || n.Args[0].Op != Input || n.Args[0].Name != TypedParams {
		return "", false
	}
	return n.Args[1].Text()
}

// IsKnownMap recognises the maps of Kubernetes objects by their names. If another field turns out to be a map, its
// keys come in sorted order, which is one of the orders that CEL may give.
func IsKnownMap(n *Node) bool {
	for n.Op == Narrow {
		n = n.Args[0]
	}
	if n.Op != Index {
		return false
	}
	name, _ := n.Args[1].Text()
	return slices.Contains([]string{"labels", "annotations", "nodeSelector", "matchLabels"}, name) && n.Args[0].Op == Index &&
		!readsParams(n)
}

func readsParams(n *Node) bool {
	for n.Op == Index || n.Op == Narrow {
		n = n.Args[0]
	}
	return n.Op == Input && (n.Name == TypedParams || n.Name == ParamObject)
}

// withConstant gives a simpler overload where a call's second argument is a constant that rules out its errors.
func withConstant(o *Overload, args []*Node) *Overload {
	if len(args) != 2 || args[1].Op != Const {
		return o
	}
	simpler := *o
	simpler.Total = true
	divisor, _ := args[1].Value.(types.Int)
	pattern, isText := args[1].Text()
	switch {
	case o.Function == operators.Divide && divisor > 0:
		simpler.Then = ""
	case o.Function == operators.Modulo && divisor > 0:
		simpler.Rego = "rem"
	case isText && slices.Contains([]string{"matches", "find", "findAll"}, o.Function):
		// CEL and OPA both use this package.
		if _, err := regexp.Compile(pattern); err != nil {
			return o
		}
	default:
		return o
	}
	return &simpler
}
