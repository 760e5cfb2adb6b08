package ir

import (
	"slices"

	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
)

func (s scope) list(list celast.ListExpr) *Node {
	items := s.exprs(list.Elements())
	if len(list.OptionalIndices()) == 0 {
		return Make(MakeList, items...)
	}
	return gather(items, func(i int) bool { return list.IsOptional(int32(i)) }, func(_ int, item *Node) *Node { return item })
}

// gather makes a list of element(i, item), leaving out each optional item that is empty.
func gather(items []*Node, optional func(i int) bool, element func(i int, item *Node) *Node) *Node {
	all := Make(MakeList)
	for i, item := range items {
		one := func(value *Node) *Node { return Make(MakeList, element(i, value)) }
		if optional(i) {
			all = Invoke("_+_", all, unwrap(item, one, Make(MakeList)))
		} else {
			all = Invoke("_+_", all, one(item))
		}
	}
	return all
}

func (s scope) mapLiteral(m celast.MapExpr) *Node {
	var keys, values, flat []*Node
	plain := true
	for _, e := range m.Entries() {
		entry := e.AsMapEntry()
		key, value := s.expr(entry.Key()), s.expr(entry.Value())
		if key.Op == Const && slices.ContainsFunc(keys, func(k *Node) bool { return k.Op == Const && k.Value.Equal(key.Value) == types.True }) {
			return refuse("a map with a repeated key")
		}
		if !key.Shape.Kinds.Within(JSON|Uint) || key.Op != Fail && !key.Shape.Kinds.Meets(Bool|Int|Uint|String) {
			return refuse("a key that is not a string, an int or a bool")
		}
		plain = plain && !entry.IsOptional() && (key.Op == Const || m.Size() == 1)
		keys, values, flat = append(keys, key), append(values, value), append(flat, key, value)
	}
	if plain {
		return Make(MakeMap, flat...)
	}
	pairs := gather(values, func(i int) bool { return m.Entries()[i].AsMapEntry().IsOptional() },
		func(i int, value *Node) *Node { return Make(MakeList, keys[i], value) })
	for _, key := range keys {
		pairs = After(key.Substitute(map[*Var]*Node{}), pairs)
	}
	return Invoke(mapOf, pairs)
}
