package torego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// source is what a loop ranges over. With one variable and a map, it ranges over the keys.
type source struct {
	term  *ast.Term
	isMap bool
}

func (b *body) source(loop *ir.Node) source {
	over := loop.Args[0]
	if len(loop.Vars) == 2 {
		return source{term: b.value(over)}
	}
	if over.Shape.Kinds == ir.List|ir.Map && over.Want == ir.List|ir.Map {
		over = unchecked(over)
	}
	term := b.value(over)
	if kinds := b.kindsOf(term, over); kinds == ir.List || kinds == ir.Map {
		return source{term: term, isMap: kinds == ir.Map}
	}
	return source{term: b.bind(call("cel.items", term), false)}
}

// iterate binds the loop's variables to each element in turn, and returns the first of them.
func (b *body) iterate(loop *ir.Node, from source) *ast.Term {
	for _, v := range loop.Vars {
		b.locals[v] = b.declare(v.Name)
	}
	first := b.locals[loop.Vars[0]]
	switch {
	case len(loop.Vars) == 2:
		b.exprs = append(b.exprs, ast.Assign.Expr(b.locals[loop.Vars[1]], index(from.term, first)))
	case from.isMap:
		b.exprs = append(b.exprs, ast.Equality.Expr(wildcard(), index(from.term, first)))
	default:
		b.exprs = append(b.exprs, ast.Assign.Expr(first, index(from.term, wildcard())))
	}
	b.iterations[b.exprs[len(b.exprs)-1]] = true
	return first
}

// where lists, for each element for which the loop's test has the form, the value of result or else the element.
// It lists nothing unless worthwhile, which may be nil, holds.
func (b *body) where(loop *ir.Node, from source, f form, result *ir.Node, worthwhile *ast.Term) *ast.Term {
	inner := b.nested()
	if worthwhile != nil {
		inner.assert(worthwhile)
	}
	term := inner.iterate(loop, from)
	inner.emit(loop.Args[1], f, false)
	if result != nil {
		term = inner.value(result)
		if b.holdsParameter(term) {
			// OPA's type checker finds no type for a parameter that is only the head of a comprehension.
			term = call("cel.dyn", term)
		}
	}
	if inner.dead {
		return nil
	}
	return ast.ArrayComprehensionTerm(term, inner.tidy(term))
}

func (b *body) holdsParameter(term *ast.Term) (found bool) {
	walk(term, false, func(t *ast.Term, _ bool) { found = found || slices.Contains(b.rule.params, t) })
	return found
}

func (b *body) countWhere(loop *ir.Node, from source, f form) *ast.Term {
	list := b.where(loop, from, f, nil, nil)
	if list == nil {
		return number("0")
	}
	return call("count", b.bind(list, true))
}

// quantify emits a form of all or exists. An element whose test fails is neither true nor false, so "all are true"
// has to count the true ones: the absence of a false one would not do.
func (b *body) quantify(n *ir.Node, f form, last bool) {
	every := (n.Op == ir.All) == (f == isTrue)
	if name, ok := ir.Parameter(n.Args[0]); ok && every && n.Args[0].Op == ir.Match && n.Args[0].Shape.Kinds == ir.List {
		// Most rules leave this parameter out, and looking for an element that does not pass then takes fewer steps.
		inner := b.nested()
		element := inner.iterate(n, source{term: parameter(name)})
		inner.deny(inner.helperFor(n.Args[1], f))
		b.assert(call("equal", b.bind(ast.ArrayComprehensionTerm(element, inner.tidy(element)), true), ast.ArrayTerm()))
		return
	}
	switch from := b.source(n); {
	case every:
		b.assert(call("equal", b.countWhere(n, from, f), call("count", from.term)))
	case last:
		b.iterate(n, from)
		b.emit(n.Args[1], f, true)
	default:
		b.assert(call("gt", b.countWhere(n, from, f), number("0")))
	}
}

// collect gives the value of map or filter, which fail if any element does.
func (b *body) collect(n *ir.Node) *ast.Term {
	from, test := b.source(n), n.Args[1]
	canFail := !test.Total || !n.Args[2].Total
	var leftOut, worthwhile *ast.Term
	if canFail && possible(test, isFalse) {
		// Most filters look for problems and find none, and then one pass over the elements is enough.
		leftOut = b.countWhere(n, from, isFalse)
		worthwhile = call("lt", leftOut, call("count", from.term))
	}
	list := b.where(n, from, isTrue, n.Args[2], worthwhile)
	if list == nil {
		// Not [], whose elements OPA's type checker would refuse to let anything read.
		list = call("array.concat", ast.ArrayTerm(), ast.ArrayTerm())
	}
	list = b.bind(list, true)
	if canFail {
		seen := call("count", list)
		if leftOut != nil {
			seen = call("plus", seen, leftOut)
		}
		b.assert(call("equal", seen, call("count", from.term)))
	}
	return list
}
