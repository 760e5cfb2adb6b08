package ir

import "slices"

// deepestLiteral bounds the time that a union of shapes takes, which is exponential in their depth.
const deepestLiteral = 10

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
	case out.Shape.depth > deepestLiteral:
		return refuse("list and map literals nested more than ten deep")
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
		n.Shape = n.shapeOfChoice(IsTrue, IsFalse)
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
	n.Shape = n.shapeOfChoice(IsSome, IsNone)
	if IsFieldOrDefault(n) && n.Shape.built && !n.Args[1].Shape.built {
		// It comes from object.get, which OPA's type checker does not see through.
		opaque := *n.Shape
		opaque.built, n.Shape = false, &opaque
	}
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
	if timed := n.byInstant(); timed != nil {
		return timed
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
	if !canEqual(a.Kinds, other.Kinds) && (!a.Kinds.Meets(touchy) || other.Kinds.Within(Null)) {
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
	n.measureDepth()
}

func (n *Node) measureDepth() {
	for _, arg := range n.Args {
		n.Shape.depth = max(n.Shape.depth, arg.Shape.depth+1)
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
	n.measureDepth()
	if n.Shape.key.Kinds.ambiguous() {
		return refuse(mixedKinds)
	}
	return n
}

// boundShapes describes the variables that a node binds, given its first argument.
func boundShapes(op Op, first *Node, count int) []*Shape {
	s := first.Shape
	switch op {
	case Let:
		return []*Shape{s}
	case Match:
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
	return []*Shape{union(indexes, s.keys()), union(s.Elem(), s.Values())}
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
	if union(over.Shape.Elem(), over.Shape.Values()).Kinds == 0 {
		return After(over, empty)
	}
	return n.narrowArg(1, Bool)
}
