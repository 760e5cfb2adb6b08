package partial

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// The functions here make nodes. Each gives something simpler where that keeps the result, errors included. want is the
// type that the expression has in the source, or nil.

func call(want *types.Type, name string, args ...*node) *node {
	return apply(want, node{op: opCall, name: name, args: args})
}

func method(want *types.Type, name string, args ...*node) *node {
	return apply(want, node{op: opMethod, name: name, args: args})
}

// apply makes a call, a method call or a selection.
func apply(want *types.Type, n node) *node {
	if simpler := simplify(n); simpler != nil {
		return simpler
	}
	return folded(typed(want, n))
}

func simplify(n node) *node {
	if len(n.args) == 0 {
		return nil
	}
	first, last := n.args[0], n.args[len(n.args)-1]
	absent := first.isCall("optional.none")
	switch {
	case absent && (n.op == opMaybe || n.op == opField):
		return first
	case n.op != opCall && n.op != opMethod:
		return nil
	}
	switch n.name {
	case "orValue", "or":
		if absent {
			return last
		}
		if n.name == "or" && last.isCall("optional.none") && isOptional(first.typ) && !first.loose {
			return first
		}
	case operators.OptIndex:
		if absent || first.op == opMap && first.isEmpty() && last.total && last.surely(types.StringKind) {
			return none()
		}
		return asField(opMaybe, first, last)
	case operators.Index:
		return asField(opField, first, last)
	case "string", "int":
		if !first.loose && first.typ.TypeName() == n.name {
			return first
		}
	case operators.Add:
		return withoutNothing(first, last)
	case operators.LogicalNot:
		return negated(first)
	case operators.Equals, operators.NotEquals:
		if equal, sure := equality(first, last); sure {
			return boolean(equal == (n.name == operators.Equals))
		}
	case operators.In:
		return inNothing(first, last)
	}
	return nil
}

// asField writes a['key'] as a.key.
func asField(how op, from, key *node) *node {
	untyped := isDyn(from.typ) || how == opMaybe && isOptional(from.typ) && isDyn(from.typ.Parameters()[0])
	if name, isText := key.text(); isText && isPlainField(name) && untyped && from.open {
		return apply(nil, node{op: how, name: name, args: []*node{from}})
	}
	if how == opMaybe && untyped && isPlainKey(key) {
		field := *apply(nil, node{op: how, name: key.name, args: []*node{from}})
		field.op, field.name, field.args, field.asField = opCall, operators.OptIndex, append(field.args, key), true
		return finish(&field)
	}
	return nil
}

// withoutNothing drops an empty string or list from a sum.
func withoutNothing(a, b *node) *node {
	for _, pair := range [][2]*node{{a, b}, {b, a}} {
		nothing, other := pair[0], pair[1]
		if nothing.value == types.String("") && other.surely(types.StringKind) || nothing.op == opList && nothing.isEmpty() && other.surely(types.ListKind) {
			return other
		}
	}
	return nil
}

func negated(n *node) *node {
	switch {
	case n.isCall(operators.LogicalNot) && n.args[0].surely(types.BoolKind):
		return bare(n.args[0])
	case n.isCall(operators.Equals):
		return call(nil, operators.NotEquals, n.args...)
	case n.isCall(operators.NotEquals):
		return call(nil, operators.Equals, n.args...)
	case n.isCall(operators.Greater) && n.args[0].surely(types.IntKind) && n.args[1].surely(types.IntKind):
		return call(nil, operators.LessEquals, n.args...)
	case n.isCall(or) && (isNegation(n.args[0]) || n.args[0].isCall(operators.Equals)):
		// "Unless this, then that" is how a test is written, and its opposite reads better with the ! inside.
		return junction(and, opposites(n.args)...)
	case n.isCall(and) && slices.ContainsFunc(n.args, isNegation):
		return junction(or, opposites(n.args)...)
	case n.isCall(operators.Conditional) && slices.ContainsFunc(n.args[1:], isNegation):
		branches := opposites(n.args[1:])
		return conditional(nil, n.args[0], branches[0], branches[1])
	}
	return nil
}

func isNegation(n *node) bool { return n.isCall(operators.LogicalNot) }

func opposites(tests []*node) []*node {
	all := make([]*node, len(tests))
	for i, test := range tests {
		all[i] = call(nil, operators.LogicalNot, test)
	}
	return all
}

// equality settles the tests of a value's type: against null, and of type().
func equality(a, b *node) (equal, sure bool) {
	if !a.total || b.op != opConstant {
		return false, false
	}
	named, isType := b.value.(*types.Type)
	switch {
	case b.value == types.NullValue:
		named = types.NullType
	case isType && a.isCall("type"):
		a = a.args[0]
	default:
		return false, false
	}
	if a.surely(types.BoolKind, types.IntKind, types.DoubleKind, types.StringKind, types.ListKind, types.MapKind, types.NullTypeKind) {
		return a.surely(named.Kind()), true
	}
	return false, a.shape != nil && a.shape.scalar && slices.Contains([]types.Kind{types.NullTypeKind, types.ListKind, types.MapKind}, named.Kind())
}

// inNothing is `item in []`. cel-go answers that without looking at the item, and so would lose its error.
func inNothing(item, collection *node) *node {
	switch {
	case !collection.isEmpty():
		return nil
	case item.total && (collection.op == opList || item.surely(types.StringKind)):
		return boolean(false)
	case collection.op == opList:
		return call(nil, operators.Equals, call(nil, "size", list([]*node{item}, nil)), constant(types.IntZero))
	}
	return nil
}

// asTest lets an operand of any type pass the check where a bool is needed.
func asTest(n *node) *node {
	if n.typ.Kind() == types.BoolKind || isDyn(n.typ) {
		return n
	}
	return dynamic(n)
}

// junction is && or ||. An operand that decides it absorbs the errors of all others.
func junction(name string, operands ...*node) *node {
	decisive := name == or
	var kept []*node
	for _, operand := range operands {
		switch {
		case operand.is(decisive):
			return operand
		case operand.isCall(name):
			kept = append(kept, operand.args...)
		default:
			kept = append(kept, asTest(operand))
		}
	}
	kept = slices.DeleteFunc(kept, func(operand *node) bool { return operand.is(!decisive) })
	switch {
	case len(kept) == 0:
		return boolean(!decisive)
	case len(kept) == 1 && kept[0].surely(types.BoolKind):
		return kept[0]
	case len(kept) == 1:
		// It fails for a value that is no bool, which the operand alone does not.
		kept = append(kept, boolean(!decisive))
	}
	return finish(&node{op: opCall, name: name, args: kept, typ: types.BoolType})
}

func conditional(want *types.Type, test, yes, no *node) *node {
	switch isTest := test.surely(types.BoolKind); {
	case test.is(true):
		return yes
	case test.is(false):
		return no
	case isTest && yes.is(true) && no.is(false):
		return test
	case isTest && yes.is(false) && no.is(true):
		return call(nil, operators.LogicalNot, test)
	case isTest && test.total && no.is(false) && yes.surely(types.BoolKind):
		return junction(and, test, yes)
	case isTest && test.total && same(yes, no):
		return yes
	}
	return call(want, operators.Conditional, test, assuming(test, true, yes), assuming(test, false, no))
}

// element makes the variable of a loop over a collection, and gives the collection as the checker must see it.
func element(name string, over *node) (collection, each *node) {
	if kind := over.typ.Kind(); kind != types.ListKind && kind != types.MapKind || over.sample != "" && isDyn(over.typ.Parameters()[0]) {
		over = dynamic(over)
	}
	each = &node{op: opLocal, local: &local{name: name}, typ: types.DynType, total: true, shape: over.shape.element()}
	if !isDyn(over.typ) {
		each.typ = over.typ.Parameters()[0]
		each.loose = over.loose && !isDyn(each.typ)
	}
	return over, finish(each)
}

// quantify is all, exists or exists_one.
func quantify(name string, over, each, test *node) *node {
	if over.total && over.surely(types.ListKind, types.MapKind) && test.is(name == "all") {
		return test
	}
	return loop(&node{name: name, args: []*node{over, asTest(test)}, typ: types.BoolType}, each)
}

// collect is map or filter.
func collect(over, each, keep, result *node) *node {
	switch isList := over.surely(types.ListKind); {
	case keep.is(false) && isList && over.total:
		return list(nil, nil)
	case keep.is(true) && isList && result == each:
		return over
	}
	result = assuming(keep, true, result)
	n := listOf(result, over, asTest(keep), result)
	if keep.is(true) {
		n.args = slices.Delete(n.args, 1, 2)
	} else if result == each {
		n.name, n.args = "filter", n.args[:2]
	}
	return loop(n, each)
}

// listOf starts a map over those arguments. Its elements leave to their context what the result does.
func listOf(result *node, args ...*node) *node {
	n := &node{name: "map", args: args, typ: types.NewListType(result.typ), loose: result.loose}
	if result.sample != "" {
		n.sample = "[" + result.sample + "]"
	}
	return n
}

func loop(n, each *node) *node {
	n.op, n.local = opLoop, each.local
	finish(n)
	// A map's keys come in any order, and the output must always be the same.
	n.open = !n.args[0].surely(types.ListKind) || n.readsBeyond(nil)
	return folded(n)
}

// readsBeyond reports whether n reads anything but constants and the given locals.
func (n *node) readsBeyond(bound []*local) bool {
	switch {
	case !n.open:
		return false
	case n.op == opLocal:
		return !slices.Contains(bound, n.local)
	case len(n.args) == 0, n.op == opLoop && !n.args[0].surely(types.ListKind):
		return true
	}
	return slices.ContainsFunc(n.args, func(arg *node) bool { return arg.readsBeyond(append(slices.Clip(bound), n.local)) })
}
