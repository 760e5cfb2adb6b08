package ir

import "github.com/google/cel-go/common/types"

const keyKinds = Bool | Numeric | String

// at describes base[key], and reports whether it is certainly there.
func at(base *Shape, key *Node) (*Shape, bool) {
	if name, ok := key.Text(); ok {
		f := base.field(name)
		return f.shape, f.always
	}
	found := never()
	if canEqual(key.Shape.Kinds, base.keys().Kinds) {
		found = base.Values()
	}
	if !base.Kinds.Meets(List) || !key.Shape.Kinds.Meets(Int|Uint|Double) {
		return found, false
	}
	i, constant := key.Value.(types.Int)
	switch {
	case constant && (i < 0 || base.items != nil && int(i) >= len(base.items)):
		return found, false
	case !constant || base.items == nil:
		return union(found, base.Elem()), false
	default:
		return union(found, base.items[i]), base.Kinds == List && int(i) < base.minItems
	}
}

func indexable(base *Shape, key *Node) string {
	switch {
	case base.Kinds.Meets(Optional):
		return "a field of an optional that was kept in a variable, a list or a map; unwrap it first"
	case base.unordered && key.Shape.Kinds.Meets(Numeric):
		return dependsOnOrder
	case key.Shape.Kinds.Meets(Double) && (key.Op != Const || base.Kinds.Meets(List)):
		return "a double as an index"
	case !key.Shape.Kinds.Within(JSON | Numeric):
		return "a key that is not a string, a number or a bool"
	}
	return ""
}

func (n *Node) inferIndex() *Node {
	base, key := n.Args[0], n.Args[1]
	if reason := indexable(base.Shape, key); reason != "" {
		return refuse(reason)
	}
	shape, always := at(base.Shape, key)
	n.Shape, n.Total = shape, n.Total && always
	return n
}

func (n *Node) inferLookup() *Node {
	shape := n.Args[0].Shape
	for i, key := range n.Args[1:] {
		if reason := indexable(shape, key); reason != "" {
			return refuse(reason)
		}
		valid := keyKinds
		if shape.Kinds.Meets(List) {
			valid = Int | Uint
		}
		n.Total = n.Total && key.Shape.Kinds.Within(valid)
		found, always := at(shape, key)
		if always && len(n.Args) == 2 {
			return Make(Some, Make(Index, n.Args...))
		}
		if shape = found; shape.Kinds == 0 && i+2 < len(n.Args) {
			return n.With(n.Args[:i+2]...)
		}
	}
	n.Shape = optionalOf(shape)
	return n
}
