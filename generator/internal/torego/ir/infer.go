package ir

import (
	"slices"

	"github.com/google/cel-go/common/types"
)

// New works out n's shape and whether it is total. Where the shapes alone settle the result, as in an index that
// can only fail, it returns that result instead. This is not only for speed: OPA's type checker rejects such code.
func New(n Node) *Node {
	if i := slices.IndexFunc(n.Args, func(arg *Node) bool { return arg.Op == Refused }); i >= 0 {
		return n.Args[i]
	}
	n.Total = true
	for i, arg := range n.Args {
		n.Total = n.Total && arg.Total
		if arg.Op == Fail && n.strictIn(i) {
			return arg
		}
	}
	out := n.infer()
	switch {
	case out.Shape.Kinds == 0:
		return &Node{Op: Fail, Shape: never()}
	case out.Shape.Kinds.ambiguous():
		return refuse(mixedKinds)
	}
	return out
}

// strictIn reports whether n fails whenever its argument i does.
func (n *Node) strictIn(i int) bool {
	switch n.Op {
	case And, Or:
		return false
	case Cond, Match, All, Exists, Collect:
		return i == 0
	default:
		return true
	}
}

func (n *Node) infer() *Node {
	switch n.Op {
	case Const:
		n.Shape = Of(kindOf(n.Value))
	case Fail:
		n.Shape = never()
	case Input:
		// Its shape is given.
	case Local:
		n.Shape = n.Vars[0].Shape
	case Apply:
		n.Shape, n.Total = n.Def.Body.Shape, n.Total && n.Def.Body.Total
	case Let:
		n.Shape = n.Args[1].Shape
	case Narrow:
		if n.Args[0].Shape.Kinds.Within(n.Want) {
			return n.Args[0]
		}
		n.Shape, n.Total = n.Args[0].Shape.only(n.Want), false
	case Index:
		return n.inferIndex()
	case Lookup:
		return n.inferLookup()
	case Some:
		n.Shape = optionalOf(n.Args[0].Shape)
	case None:
		n.Shape = optionalOf(never())
	case Match:
		return n.inferMatch()
	case Not, And, Or:
		return n.inferLogic()
	case Cond:
		if test := n.Args[0]; test.IsBool(true) {
			return n.Args[1]
		} else if test.IsBool(false) {
			return n.Args[2]
		}
		n.Shape = union(n.Args[1].Shape, n.Args[2].Shape)
		return n.narrowArg(0, Bool)
	case Equal, Compare, Is, In:
		n.Shape = Of(Bool)
		return n.inferTest()
	case MakeList:
		n.inferList()
	case MakeMap:
		return n.inferMap()
	case Call:
		return n.resolve()
	case All, Exists, Collect:
		return n.inferLoop()
	}
	return n
}

// narrowArg makes n fail unless its argument i has one of those kinds.
func (n *Node) narrowArg(i int, want Kind) *Node {
	if n.Args[i].Shape.Kinds.Within(want) {
		return n
	}
	args := slices.Clone(n.Args)
	args[i] = Require(args[i], want)
	return n.With(args...)
}

func (n *Node) inferLogic() *Node {
	n.Shape = Of(Bool)
	for i, arg := range n.Args {
		if !arg.Shape.Kinds.Within(Bool) {
			return n.narrowArg(i, Bool)
		}
	}
	return n
}

func (n *Node) inferMatch() *Node {
	if n.Args[0].Shape.Kinds != Optional {
		return n.narrowArg(0, Optional)
	}
	if n.Args[0].Shape.Elem().Kinds == 0 {
		return After(n.Args[0], n.Args[2])
	}
	n.Shape = union(n.Args[1].Shape, n.Args[2].Shape)
	return n
}

const keyKinds = Bool | Numeric | String

// at describes base[key], and reports whether it is certainly there.
func at(base *Shape, key *Node) (*Shape, bool) {
	if name, ok := key.Text(); ok {
		f := base.field(name)
		return f.shape, f.always
	}
	found := never()
	if canEqual(key.Shape.Kinds, base.keys().Kinds) {
		found = base.values()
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
		n.Total = n.Total && key.Shape.Kinds.Within(valid) && (n.Want != Map || shape.Kinds == Map)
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

func (n *Node) inferTest() *Node {
	a := n.Args[0]
	if n.Op == Is {
		if a.Shape.Kinds.Within(n.Want) || !a.Shape.Kinds.Meets(n.Want) {
			return After(a, Boolean(a.Shape.Kinds.Meets(n.Want)))
		}
		return n
	}
	b := n.Args[1]
	switch n.Op {
	case Compare:
		return n.inferCompare()
	case In:
		if !b.Shape.Kinds.Within(List | Map) {
			return n.narrowArg(1, List|Map)
		}
		return n.inferEquality(union(b.Shape.Elem(), b.Shape.keys()))
	default:
		return n.inferEquality(b.Shape)
	}
}

// inferEquality is for a node that compares its first argument with values of the other shape.
func (n *Node) inferEquality(other *Shape) *Node {
	a := n.Args[0].Shape
	// A quantity is an error, rather than unequal, beside anything but a quantity or null.
	if !canEqual(a.Kinds, other.Kinds) && (!a.Kinds.Meets(Quantity) || other.Kinds.Within(Null)) {
		return After(n.Args[0], After(n.Args[1], Boolean(false)))
	}
	if reason := equality(a, other); reason != "" {
		return refuse(reason)
	}
	return n
}

// orderings lists the sets of kinds that < works within.
func orderings() []Kind { return []Kind{Numeric, String, Bool, Bytes, Duration} }

func (n *Node) inferCompare() *Node {
	a, b := n.Args[0].Shape.Kinds, n.Args[1].Shape.Kinds
	if n.Want == Quantity {
		return n.narrowBoth(Quantity)
	}
	var shared []Kind
	for _, kinds := range orderings() {
		if a.Meets(kinds) && b.Meets(kinds) {
			shared = append(shared, kinds)
		}
	}
	switch {
	case len(shared) == 0:
		return Make(Fail)
	case len(shared) == 1:
		return n.narrowBoth(shared[0])
	case !(a | b).Within(JSON):
		return refuse(mixedKinds)
	}
	n.Total = false
	return n
}

func (n *Node) narrowBoth(want Kind) *Node {
	if (n.Args[0].Shape.Kinds | n.Args[1].Shape.Kinds).Within(want) {
		return n
	}
	return n.With(Require(n.Args[0], want), Require(n.Args[1], want))
}

func (n *Node) inferList() {
	n.Shape = listOf(never())
	n.Shape.items, n.Shape.minItems = []*Shape{}, len(n.Args)
	for _, arg := range n.Args {
		n.Shape.items = append(n.Shape.items, arg.Shape)
		n.Shape.elem = union(n.Shape.elem, arg.Shape)
	}
}

func (n *Node) inferMap() *Node {
	n.Shape = &Shape{Kinds: Map, fields: map[string]field{}, key: never(), value: never(), built: true}
	for pair := range slices.Chunk(n.Args, 2) {
		n.Shape.key = union(n.Shape.key, pair[0].Shape)
		if name, ok := pair[0].Text(); ok {
			n.Shape.fields[name] = field{shape: pair[1].Shape, always: true}
		} else {
			n.Shape.value = union(n.Shape.value, pair[1].Shape)
		}
	}
	if n.Shape.key.Kinds.ambiguous() {
		return refuse(mixedKinds)
	}
	return n
}

// boundShapes describes the variables that a node binds, given its first argument.
func boundShapes(op Op, first *Node, count int) []*Shape {
	s := first.Shape
	switch {
	case op == Let:
		return []*Shape{s}
	case op == Match:
		return []*Shape{s.only(Optional).Elem()}
	}
	s = s.only(List | Map)
	if count == 1 {
		return []*Shape{union(s.Elem(), s.keys())}
	}
	indexes := never()
	if s.Kinds.Meets(List) {
		indexes = Of(Int)
	}
	return []*Shape{union(indexes, s.keys()), union(s.Elem(), s.values())}
}

func (n *Node) inferLoop() *Node {
	over := n.Args[0]
	if !over.Shape.Kinds.Within(List | Map) {
		return n.narrowArg(0, List|Map)
	}
	if len(n.Vars) == 2 && over.Shape.unordered {
		return refuse(dependsOnOrder)
	}
	empty := Boolean(n.Op == All)
	n.Shape = Of(Bool)
	if n.Op == Collect {
		empty = Make(MakeList)
		n.Shape = listOf(n.Args[2].Shape)
		n.Shape.unordered = over.Shape.unordered || over.Shape.Kinds == Map || IsKnownMap(over)
	}
	if union(over.Shape.Elem(), over.Shape.values()).Kinds == 0 {
		return After(over, empty)
	}
	return n.narrowArg(1, Bool)
}
