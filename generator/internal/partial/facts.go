package partial

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// shape is what is sure to be inside a value. A nil *shape says nothing.
type shape struct {
	// fields is not nil for what is surely a map, and has keys that it surely has.
	fields map[string]*shape
	// items has the positions that a list surely has, and each is for all its elements.
	items []*shape
	each  *shape
	// scalar marks a dyn that is neither null, a list nor a map. root marks one that is a map or null.
	scalar, root bool
}

func record(keys ...string) *shape {
	s := &shape{fields: map[string]*shape{}}
	for _, key := range keys {
		s.fields[key] = nil
	}
	return s
}

func requestShape() *shape {
	request := record("operation")
	request.fields["kind"], request.fields["userInfo"] = record("group", "version", "kind"), record()
	return request
}

func (s *shape) String() string {
	if s == nil {
		return "-"
	}
	return fmt.Sprint(s.fields != nil, s.fields, s.items, s.each, s.scalar, s.root)
}

func (s *shape) field(name string) (inner *shape, present bool) {
	if s != nil {
		inner, present = s.fields[name]
	}
	return inner, present
}

func (s *shape) at(key *node) (inner *shape, present bool) {
	if name, isText := key.text(); isText {
		return s.field(name)
	}
	if i, isInt := key.value.(types.Int); isInt && s != nil && i >= 0 && int(i) < len(s.items) {
		return s.items[i], true
	}
	return nil, false
}

func (s *shape) element() *shape {
	if s == nil {
		return nil
	}
	return s.each
}

// common is what holds for a value of either shape.
func common(a, b *shape) *shape {
	if a == nil || b == nil {
		return nil
	}
	out := &shape{each: common(a.each, b.each), scalar: a.scalar && b.scalar, root: a.root && b.root}
	if a.fields != nil && b.fields != nil {
		out.fields = map[string]*shape{}
		for key := range maps.Keys(a.fields) {
			if other, shared := b.fields[key]; shared {
				out.fields[key] = common(a.fields[key], other)
			}
		}
	}
	for i := range min(len(a.items), len(b.items)) {
		out.items = append(out.items, common(a.items[i], b.items[i]))
	}
	return out
}

// elementsOfEither is the shape of a list that has the elements of a, or of b, or of both.
func elementsOfEither(a, b *node) *shape {
	switch {
	case a.isEmpty():
		return &shape{each: b.shape.element()}
	case b.isEmpty():
		return &shape{each: a.shape.element()}
	}
	return &shape{each: common(a.shape.element(), b.shape.element())}
}

func shapeOf(n *node) *shape {
	first, last := n.args[0], n.args[len(n.args)-1]
	switch {
	case slices.Contains(n.optional, true):
		return nil
	case n.op == opList:
		s := &shape{each: first.shape}
		for _, arg := range n.args {
			s.items, s.each = append(s.items, arg.shape), common(s.each, arg.shape)
		}
		return s
	case n.op == opMap:
		s := record()
		for entry := range slices.Chunk(n.args, 2) {
			key, isText := entry[0].text()
			if !isText {
				return record()
			}
			s.fields[key] = entry[1].shape
		}
		return s
	case n.op == opField:
		inner, _ := first.shape.field(n.name)
		return inner
	case n.op == opLoop && n.name == "filter":
		return &shape{each: first.shape.element()}
	case n.op == opLoop && n.name == "map" && isLet(n):
		return &shape{each: last.shape, items: []*shape{last.shape}}
	case n.op == opLoop && n.name == "map":
		return &shape{each: last.shape}
	case n.isCall("dyn"):
		return first.shape
	case n.isCall(operators.Index):
		inner, _ := first.shape.at(last)
		return inner
	case n.isCall(operators.Add):
		return elementsOfEither(first, last)
	case n.isCall(operators.Conditional) && (n.args[1].isEmpty() || last.isEmpty()):
		return elementsOfEither(n.args[1], last)
	case n.isCall(operators.Conditional):
		return common(n.args[1].shape, last.shape)
	}
	return nil
}

// isLet reports whether a loop only names a value: it has one round, and no test.
func isLet(n *node) bool {
	over := n.args[0]
	return n.op == opLoop && len(n.args) == 2 && n.name != "filter" && over.op == opList && len(over.args) == 1 && !over.optional[0]
}

// isTotal is true only where n cannot fail.
func isTotal(n *node) bool {
	if slices.ContainsFunc(n.args, func(arg *node) bool { return !arg.total }) {
		return false
	}
	first, last := n.args[0], n.args[len(n.args)-1]
	all := func(kind types.Kind) bool {
		return !slices.ContainsFunc(n.args, func(arg *node) bool { return !arg.surely(kind) })
	}
	switch n.op {
	case opPath:
		return true
	case opList:
		return !slices.Contains(n.optional, true)
	case opMap:
		return len(n.args) == 2*len(shapeOf(n).fieldsOrNone())
	case opField:
		_, present := first.shape.field(n.name)
		return present
	case opMaybe, opHas:
		return takesAnyField(first)
	case opLoop:
		tests := n.name != "map" || len(n.args) == 3
		return first.surely(types.ListKind, types.MapKind) && (!tests || n.args[1].surely(types.BoolKind))
	}
	switch n.name {
	case "dyn", "type", "optional.of":
		return true
	case operators.Equals, operators.NotEquals:
		// A quantity is an error, and not unequal, beside anything else.
		return first.typ.Kind() != types.OpaqueKind && last.typ.Kind() != types.OpaqueKind
	case and, or, operators.LogicalNot:
		return all(types.BoolKind)
	case operators.Conditional:
		return first.surely(types.BoolKind)
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return all(types.IntKind) || all(types.StringKind)
	case operators.Add:
		return all(types.StringKind) || all(types.ListKind)
	case operators.In:
		return last.surely(types.ListKind) || last.surely(types.MapKind) && first.surely(types.StringKind)
	case operators.Index:
		_, present := first.shape.at(last)
		return present
	case operators.OptIndex:
		return takesAnyField(first) && last.surely(types.StringKind)
	case "hasValue", "orValue":
		return !first.loose && isOptional(first.typ)
	case "size":
		return first.surely(types.StringKind, types.ListKind, types.MapKind)
	case "string":
		return first.surely(types.IntKind, types.BoolKind)
	case "startsWith", "endsWith", "contains", "isQuantity":
		return all(types.StringKind)
	}
	return false
}

func (s *shape) fieldsOrNone() map[string]*shape {
	if s == nil {
		return nil
	}
	return s.fields
}

// takesAnyField reports whether asking n for a field cannot fail, as it does for a list.
func takesAnyField(n *node) bool {
	return n.surely(types.MapKind, types.StructKind) || n.shape != nil && (n.shape.root || n.shape.fields != nil)
}

// forces reports whether n is sure to fail if an error stands in the local's place.
func forces(n *node, l *local) bool {
	forced := func(arg *node) bool { return forces(arg, l) }
	switch {
	case n.op == opLocal:
		return n.local == l
	case n.isCall(and), n.isCall(or):
		return !slices.ContainsFunc(n.args, func(arg *node) bool { return !forced(arg) })
	case n.isCall(operators.Conditional):
		return forced(n.args[0]) || forced(n.args[1]) && forced(n.args[2])
	case n.op == opLoop && !isLet(n), n.isCall("orValue"), n.isCall("or"):
		return forced(n.args[0])
	case n.isCall(operators.Index), n.isCall(operators.OptIndex):
		// After an empty optional, the key is not evaluated.
		return forced(n.args[0]) || !mayBeOptional(n.args[0]) && forced(n.args[1])
	}
	return slices.ContainsFunc(n.args, forced)
}

func mayBeOptional(n *node) bool {
	return isOptional(n.typ) || n.any(func(m *node) bool { return m.op == opMaybe || m.isCall(operators.OptIndex) })
}
