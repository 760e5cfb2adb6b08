package partial

import (
	"regexp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// valueAt is the shared function that reads a path. CEL has no fold, so its source takes eight steps whatever the path;
// here it takes one for each key.
const (
	valueAt = "valueAt"
	maxKeys = 8
)

var plainField = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func isPlainField(key string) bool {
	return plainField.MatchString(key) && !slices.Contains([]string{"in", "true", "false", "null"}, key)
}

// valueAt gives nil where the function must be written out as it stands.
func (s *scope) valueAt(from, along ast.Expr) *node {
	root, path := s.eval(from), s.eval(along)
	isRoot := root.op == opGlobal && root.shape != nil && root.shape.root
	if keys, known := path.texts(); known && len(keys) <= maxKeys {
		if s.given != nil && isRoot {
			return s.givenField(root.name, keys)
		}
		return bind("root", root, func(root *node) *node { return walk(root, keys) })
	}
	if !isRoot {
		return nil
	}
	if path.op == opParameter && path.typ.IsExactType(types.NewListType(types.StringType)) {
		return finish(&node{op: opPath, name: path.name, args: []*node{root}, typ: types.DynType})
	}
	// paths[?key].orValue([])
	if path.isCall("orValue") && bare(path.args[1]).isEmpty() && path.args[0].isCall(operators.OptIndex) {
		paths, key := holeIn(path.args[0].args[0]), path.args[0].args[1]
		isPaths := paths != nil && paths.typ.IsExactType(types.NewMapType(types.StringType, types.NewListType(types.StringType)))
		if isPaths && key.op == opVariable && key.total && key.surely(types.StringKind) {
			return finish(&node{op: opPath, name: paths.name, args: []*node{root, key}, typ: types.DynType})
		}
	}
	return nil
}

// walk is the value at a path, or null. A list on the way is taken for the value, where .? would fail. The chart's
// lockstep.walk writes the same for a path that only it knows.
func walk(root *node, keys []string) *node {
	if len(keys) == 0 {
		return null()
	}
	step := func(from *node, how op, operator, key string) *node {
		if isPlainField(key) {
			return apply(nil, node{op: how, name: key, args: []*node{from}})
		}
		return call(nil, operator, from, text(key))
	}
	var rest func(sure, maybe *node, keys []string) *node
	rest = func(sure, maybe *node, keys []string) *node {
		value := sure
		if maybe != sure {
			value = method(nil, "orValue", maybe, null())
		}
		if len(keys) == 0 {
			return value
		}
		further := rest(step(sure, opField, operators.Index, keys[0]), step(maybe, opMaybe, operators.OptIndex, keys[0]), keys[1:])
		if takesAnyField(value) {
			return further
		}
		return conditional(nil, call(nil, operators.Equals, call(nil, "type", value), constant(types.ListType)), sure, further)
	}
	return rest(root, root, keys)
}
