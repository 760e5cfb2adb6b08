package passes

import "github.com/lockstep/lockstep/generator/internal/backend/torego/ir"

// guessValue makes a node an error unless its operands have their usual types, where that saves a function call.
func guessValue(n *ir.Node) *ir.Node {
	switch {
	case n.Op == ir.Let:
		if better := nullMeansDefault(n.Args[0], n.Args[1], ir.Use(n.Vars[0])); better != nil {
			return better
		}
	case n.Op == ir.Cond && n.Args[0].Op == ir.Equal:
		if better := nullMeansDefault(n.Args[0].Args[0], n, n.Args[0].Args[0]); better != nil {
			return better
		}
	case isCall(n, "quantity") && n.Args[0].Op == ir.Narrow:
		// Text of a certain type is a parameter, and one such as 1.5Gi would close the fast path for good.
		return ir.Invoke(ir.UsualQuantity, n.Args...)
	case isCall(n, "quantity") && n.Args[0].Op == ir.Index && ir.Same(n.Args[0].Args[1], text("milli")):
		// The chart spells each bound once more, in thousandths, under this key.
		return ir.Invoke(ir.MilliQuantity, n.Args...)
	case n.Op == ir.Compare && isCall(n.Args[0], ir.UsualQuantity) && isCall(n.Args[1], ir.MilliQuantity):
		return n.With(ir.Invoke(ir.RoughQuantity, n.Args[0].Args...), n.Args[1])
	case isTestOfFirst(n) && n.Args[0].Op == ir.Match:
		// Where a missing field makes the test false, it is enough to read the field.
		if pushed, _ := push(n, n.Args[0]); pushed.Op == ir.Match && pushed.Args[2].IsBool(false) {
			return pushed
		}
	case isOrValue(n) && n.Args[0].Op == ir.Lookup && isSpec(n.Args[0]):
		return strict(n.Args[0])
	case isOrValue(n) && n.Args[0].Op == ir.Lookup:
		return inMaps(n.Args[0], n.Args[2])
	}
	return n
}

// isSpec recognises object.?spec, which is usually there.
func isSpec(lookup *ir.Node) bool {
	return len(lookup.Args) == 2 && lookup.Args[0].Op == ir.Input && lookup.Args[0].Name == ir.LiveObject && ir.Same(lookup.Args[1], text("spec"))
}

func isOrValue(n *ir.Node) bool {
	return n.Op == ir.Match && n.Args[1].Op == ir.Local && n.Args[1].Vars[0] == n.Vars[0]
}

// inMaps is lookup.orValue(fallback), where everything on the way must be a map or missing.
func inMaps(lookup, fallback *ir.Node) *ir.Node {
	if lookup.Args[1].Shape.Kinds != ir.String {
		return orValue(lookup, fallback)
	}
	return orValue(ir.New(ir.Node{Op: ir.Lookup, Args: lookup.Args, Want: ir.Map}), fallback)
}

func orValue(optional, fallback *ir.Node) *ir.Node {
	v := &ir.Var{Name: "value", Shape: optional.Shape.Elem()}
	return ir.Bind(ir.Match, v, optional, ir.Use(v), fallback)
}

// nullMeansDefault recognises `x == null ? DEFAULT : x`, where x is the value, a.?b.orValue(null). It gives
// a.?b.orValue(DEFAULT), which must have DEFAULT's type.
func nullMeansDefault(value, choice, x *ir.Node) *ir.Node {
	isNull := func(n *ir.Node) bool { return n.Op == ir.Const && n.Shape.Kinds == ir.Null }
	if !isOrValue(value) || value.Args[0].Op != ir.Lookup || !isNull(value.Args[2]) || choice.Op != ir.Cond {
		return nil
	}
	test, fallback, rest := choice.Args[0], choice.Args[1], choice.Args[2]
	if test.Op != ir.Equal || !ir.Same(test.Args[0], x) || !isNull(test.Args[1]) || !isLiteral(fallback) || isNull(fallback) {
		return nil
	}
	lookup, kinds := value.Args[0], fallback.Shape.Kinds
	isValue := ir.Same(rest, strict(lookup))
	if x.Op == ir.Local && !isValue {
		typed := ir.Use(&ir.Var{Name: "value", Shape: ir.Of(kinds)})
		isValue = ir.Same(rest.Substitute(map[*ir.Var]*ir.Node{x.Vars[0]: typed}).Rewrite(simplify), typed)
	}
	if !isValue {
		return nil
	}
	return ir.Require(inMaps(lookup, fallback), kinds)
}

// strict is a.b.c, for a.?b.?c.
func strict(lookup *ir.Node) *ir.Node {
	n := lookup.Args[0]
	for _, key := range lookup.Args[1:] {
		n = ir.Make(ir.Index, n, key)
	}
	return n
}
