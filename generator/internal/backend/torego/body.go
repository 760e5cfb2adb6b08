package torego

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// body is a Rego body being written. Every term that its methods return is defined wherever the body holds: a
// constant, a variable, or a reference that cannot fail. That makes negation safe, which Rego's is not in general:
// `not f(x.missing)` is undefined.
type body struct {
	*module
	rule  *rule
	exprs ast.Body
	// depth counts the comprehensions around the body.
	depth int
	// dead means that the body can never hold.
	dead bool
	// hasElse means that another branch follows, so that the body cannot be left out.
	hasElse bool

	locals map[*ir.Var]*ast.Term
	// known maps what has been computed or tested to its variable, so that nothing is done twice.
	known map[string]*ast.Term
	// kinds holds what tests so far have shown about a term.
	kinds map[string]ir.Kind
	// These are shared with the comprehensions inside the body.
	taken       map[string]bool
	temporaries map[*ast.Expr]temporary
	iterations  map[*ast.Expr]bool
}

// temporary is a variable that the compiler introduced. Every use shares its one *ast.Term.
type temporary struct {
	name, value *ast.Term
	cannotFail  bool
}

func (m *module) newBody(r *rule) *body {
	return &body{
		module: m, rule: r, locals: map[*ir.Var]*ast.Term{}, known: map[string]*ast.Term{}, kinds: map[string]ir.Kind{},
		taken: map[string]bool{}, temporaries: map[*ast.Expr]temporary{}, iterations: map[*ast.Expr]bool{},
	}
}

// nested starts the body of a comprehension, which sees all that b has established.
func (b *body) nested() *body {
	inner := *b
	inner.exprs, inner.dead, inner.hasElse, inner.depth = nil, false, false, b.depth+1
	inner.locals, inner.known, inner.kinds = maps.Clone(b.locals), maps.Clone(b.known), maps.Clone(b.kinds)
	return &inner
}

// fork starts another branch of b's rule.
func (b *body) fork() *body {
	other := b.nested()
	other.taken, other.depth = maps.Clone(b.taken), b.depth
	return other
}

func (b *body) declare(name string) *ast.Term { return ast.VarTerm(b.names.local(name, b.taken)) }

// bind makes the body fail unless the term is defined, and returns a name for it.
func (b *body) bind(term *ast.Term, cannotFail bool) *ast.Term {
	key := term.String()
	if v := b.known[key]; v != nil {
		return v
	}
	t := temporary{name: b.declare("v"), value: term, cannotFail: cannotFail}
	expr := ast.Assign.Expr(t.name, term)
	b.exprs, b.known[key], b.temporaries[expr] = append(b.exprs, expr), t.name, t
	return t.name
}

// assert makes the body fail if the term is false or undefined.
func (b *body) assert(term *ast.Term) { b.test(term, false) }

// deny is the opposite of assert. The term's arguments must be defined.
func (b *body) deny(term *ast.Term) { b.test(term, true) }

func (b *body) check(term *ast.Term, f form) { b.test(term, f == isFalse) }

func (b *body) test(term *ast.Term, negated bool) {
	expr := ast.NewExpr(term)
	if c, ok := term.Value.(ast.Call); ok {
		expr = ast.NewExpr([]*ast.Term(c))
	}
	expr.Negated = negated
	if key := "holds: " + expr.String(); b.known[key] == nil {
		b.exprs, b.known[key] = append(b.exprs, expr), term
	}
}

// fail ends the body. The term that it returns is never printed.
func (b *body) fail() *ast.Term {
	b.dead = true
	return ast.NullTerm()
}

// kindsOf is what term, the value of n, can be at this point.
func (b *body) kindsOf(term *ast.Term, n *ir.Node) ir.Kind {
	if shown, ok := b.kinds[term.String()]; ok {
		return n.Shape.Kinds & shown
	}
	return n.Shape.Kinds
}

func (b *body) learn(term *ast.Term, kinds ir.Kind) { b.kinds[term.String()] = kinds }

// hasKind makes the body hold only if term, the value of n, has one of the wanted kinds. Where that is already
// certain it adds nothing.
func (b *body) hasKind(term *ast.Term, n *ir.Node, want ir.Kind) {
	have := b.kindsOf(term, n)
	keep, drop := have&want, have&^want
	switch {
	case keep == 0:
		b.fail()
	case drop == 0:
	case keep == ir.Int && drop.Meets(ir.Fraction):
		b.assert(call("cel.is_int", term))
	default:
		kept := regoTypes(keep)
		dropped := slices.DeleteFunc(regoTypes(drop), func(name string) bool { return slices.Contains(kept, name) })
		switch {
		case len(dropped) == 0:
		case len(kept) == 1:
			b.assert(call("is_"+kept[0], term))
		case len(dropped) == 1:
			b.deny(call("is_"+dropped[0], term))
		default:
			b.assert(index(stringSet(kept), call("type_name", term)))
		}
		if drop.Meets(ir.Int) && keep.Meets(ir.Fraction) {
			b.deny(call("cel.is_int", term))
		}
		if drop.Meets(ir.Fraction) && keep.Meets(ir.Int) {
			b.deny(call("cel.is_fraction", term))
		}
	}
	b.learn(term, keep)
}

// regoTypes gives the names that type_name has for the kinds.
func regoTypes(kinds ir.Kind) []string {
	var found []string
	for _, t := range []struct {
		name  string
		kinds ir.Kind
	}{{"array", ir.AsArray}, {"boolean", ir.Bool}, {"null", ir.Null}, {"number", ir.AsNumber}, {"object", ir.Map}, {"string", ir.AsString}} {
		if kinds.Meets(t.kinds) {
			found = append(found, t.name)
		}
	}
	return found
}
