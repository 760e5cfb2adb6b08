package torego

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
	"github.com/lockstep/lockstep/generator/internal/backend/torego/runtime"
)

// deepestLoop is how far comprehensions nest in one rule. A filter has its test twice, so without a limit the
// output would double with each level.
const deepestLoop = 2

func (b *body) value(n *ir.Node) *ast.Term { return b.emit(n, asValue, false) }

func (b *body) values(nodes []*ir.Node) []*ast.Term {
	terms := make([]*ast.Term, len(nodes))
	for i, n := range nodes {
		terms[i] = b.value(n)
	}
	return terms
}

func (b *body) follow(way path, last bool) *ast.Term {
	for i, g := range way.guards {
		// Where the guard is all that is left to ask, it has the last place.
		isLast := last && i == len(way.guards)-1 && way.node.Op == ir.Const
		if term := b.emit(g.node, g.form, isLast); g.bind != nil {
			b.locals[g.bind] = term
		}
	}
	return b.emit(way.node, way.form, last)
}

// emit makes the body hold only if n has the form, and returns the form's value if it has one. last means that
// nothing follows and that solutions are not counted, so the body may hold more than once.
func (b *body) emit(n *ir.Node, f form, last bool) *ast.Term {
	if n.Op == ir.Refused {
		b.errs.Merge(ir.Refusal(n))
		return b.fail()
	}
	if b.dead || !possible(n, f) {
		return b.fail()
	}
	if ways, branching := paths(n, f); branching {
		return b.branch(n, f, ways, last)
	}
	switch {
	case n.IsLoop() && b.depth >= deepestLoop:
		return b.viaHelper(n, f)
	case n.Op == ir.Let:
		b.locals[n.Vars[0]] = b.value(n.Args[0])
		return b.emit(n.Args[1], f, last)
	case f == asValue:
		return b.compute(n)
	case f == isSome || f == isNone:
		return b.optional(n, f)
	}
	b.decide(n, f, last)
	return nil
}

func (b *body) branch(n *ir.Node, f form, ways []path, last bool) *ast.Term {
	switch len(ways) {
	case 0:
		return b.fail()
	case 1:
		return b.follow(ways[0], last)
	}
	return b.viaHelper(n, f)
}

// helperFor gives a use of a rule that is defined where n has the form.
func (b *body) helperFor(n *ir.Node, f form) *ast.Term {
	var args []*ast.Term
	for _, v := range n.Free() {
		args = append(args, b.locals[v])
	}
	return b.helper(b.rule, n, f).use(args...)
}

func (b *body) viaHelper(n *ir.Node, f form) *ast.Term {
	use := b.helperFor(n, f)
	if f.hasValue() {
		return b.bind(use, f == asValue && n.Total)
	}
	b.assert(use)
	return nil
}

// compute gives the value of a node that does not branch.
func (b *body) compute(n *ir.Node) *ast.Term {
	switch n.Op {
	case ir.Const:
		return constant(n.Value)
	case ir.Input:
		return b.input(n)
	case ir.Local:
		return b.locals[n.Vars[0]]
	case ir.Apply:
		args := b.values(n.Args)
		use := b.definition(n.Def, asValue).use(args...)
		if len(args) == 0 && n.Total {
			return use
		}
		return b.bind(use, n.Def.Body.Total)
	case ir.Narrow:
		term := b.value(n.Args[0])
		b.hasKind(term, n.Args[0], n.Want)
		return term
	case ir.Index:
		return b.element(n.Args[0], n.Args[1:], n.Total)
	case ir.Some, ir.None, ir.MakeList:
		return ast.ArrayTerm(b.values(n.Args)...)
	case ir.MakeMap:
		var pairs [][2]*ast.Term
		for pair := range slices.Chunk(b.values(n.Args), 2) {
			pairs = append(pairs, ast.Item(pair[0], pair[1]))
		}
		return ast.ObjectTerm(pairs...)
	case ir.Match:
		return b.fieldOrDefault(n)
	case ir.Collect:
		return b.collect(n)
	default:
		return b.result(n)
	}
}

func (b *body) input(n *ir.Node) *ast.Term {
	switch n.Name {
	case ir.Review, ir.TypedParams:
		return dotted("input." + n.Name)
	case ir.EitherObject:
		if side, known := n.Args[0].Text(); known {
			return dotted(runtime.Name + "." + map[string]string{ir.NewSide: ir.NewObject, ir.OldSide: ir.OldObject}[side])
		}
	}
	return index(dotted(runtime.Name+"."+n.Name), b.values(n.Args)...)
}

// element is base[key]..., which Rego leaves undefined wherever CEL fails.
func (b *body) element(base *ir.Node, keys []*ir.Node, cannotFail bool) *ast.Term {
	from, path := b.value(base), b.values(keys)
	if _, isScalar := from.Value.(ast.Null); isScalar || b.dead {
		return b.fail()
	}
	if keys[0].Shape.Kinds == ir.String {
		if !b.kindsOf(from, base).Meets(ir.Map) {
			return b.fail()
		}
		defer b.learn(from, ir.Map)
	}
	for i, key := range path {
		_, isName := keys[i].Text()
		if checked := isName || keys[i].Op == ir.Const && keys[i].Shape.Kinds == ir.Int && base.Shape.Kinds == ir.List; base.Shape.Built() && ast.IsScalar(key.Value) && !checked {
			// OPA's type checker rejects a constant key that it can see is missing, and the shapes have not ruled that out.
			key = b.bind(call("cel.dyn", key), true)
		}
		if from = index(from, key); cannotFail && isInput(from) {
			continue
		}
		from = b.bind(from, cannotFail)
	}
	return from
}

func isInput(term *ast.Term) bool {
	path, ok := term.Value.(ast.Ref)
	return ok && path.HasPrefix(ast.InputRootRef)
}

func (b *body) optional(n *ir.Node, f form) *ast.Term {
	switch {
	case n.Op == ir.Some:
		return b.value(n.Args[0])
	case n.Op == ir.None:
		return nil
	case n.Op == ir.Lookup && f == isSome:
		return b.element(n.Args[0], n.Args[1:], false)
	case n.Op == ir.Lookup:
		b.absent(n)
		return nil
	case f == isSome:
		if n.Shape.Elem().Kinds == 0 {
			return b.fail()
		}
		return b.bind(index(b.value(n), number("0")), false)
	}
	b.assert(call("equal", call("count", b.value(n)), number("0")))
	return nil
}

// absent makes the body hold only if a Lookup is empty. That is not the same as undefined: a list has no field
// to be missing, and asking for one is an error.
func (b *body) absent(n *ir.Node) {
	from, keys := b.value(n.Args[0]), b.values(n.Args[1:])
	kinds := b.kindsOf(from, n.Args[0])
	switch {
	case n.Args[1].Shape.Kinds != ir.String:
		b.assert(call("cel.lacks_key", from, keys[0]))
		return
	case n.Total && n.Shape.Elem().Kinds == 0:
		return
	case n.Total && !n.Shape.Elem().Kinds.Meets(ir.Bool):
		b.deny(index(from, keys...))
		return
	}
	for _, key := range keys[:len(keys)-1] {
		from, kinds = b.field(from, kinds, key, ast.NullTerm()), ir.JSON
	}
	b.assert(call("cel.lacks", from, keys[len(keys)-1]))
}

func (b *body) fieldOrDefault(n *ir.Node) *ast.Term {
	lookup := n.Args[0]
	from := b.value(lookup.Args[0])
	kinds := b.kindsOf(from, lookup.Args[0])
	keys, other := b.values(lookup.Args[1:]), b.value(n.Args[2])
	for len(keys) > 3 || len(keys) > 1 && kinds == ir.Map {
		from, kinds, keys = b.field(from, kinds, keys[0], ast.NullTerm()), ir.JSON, keys[1:]
	}
	if len(keys) == 1 {
		return b.field(from, kinds, keys[0], other)
	}
	return b.bind(call(fmt.Sprint("cel.field", len(keys)), slices.Concat([]*ast.Term{from}, keys, []*ast.Term{other})...), n.Total)
}

func (b *body) field(from *ast.Term, kinds ir.Kind, key, fallback *ast.Term) *ast.Term {
	if kinds == ir.Map {
		return b.bind(call("object.get", from, key, fallback), true)
	}
	if _, isNull := fallback.Value.(ast.Null); !isNull {
		return b.bind(call("cel.field_or", from, key, fallback), !kinds.Meets(ir.List))
	}
	return b.bind(call("cel.field", from, key), !kinds.Meets(ir.List))
}
