package torego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// longestInlined is the length, in characters, of the longest term that goes inside another.
const longestInlined = 70

// tidy returns the body without the temporaries that only pass a value along: one that is used once goes into its
// use, and one that is unused stays only as a test that it is defined. head is the rule's value, or nil.
func (b *body) tidy(head *ast.Term) ast.Body {
	type usage struct {
		count int
		// pinned means that a use is negated or in a comprehension, where undefined would not fail the body.
		pinned bool
	}
	uses := map[*ast.Term]usage{}
	note := func(term *ast.Term, pinned bool, by int) {
		walk(term, pinned, func(t *ast.Term, pinned bool) { uses[t] = usage{uses[t].count + by, uses[t].pinned || pinned} })
	}
	if head != nil {
		note(head, false, 1)
	}
	var kept ast.Body
	for _, expr := range slices.Backward(b.exprs) {
		t, isTemporary := b.temporaries[expr]
		switch {
		case !isTemporary:
			for _, term := range termsOf(expr) {
				note(term, expr.Negated, 1)
			}
		case uses[t.name].count == 0 && t.cannotFail:
			continue
		default:
			note(t.value, false, 1)
		}
		kept = append(kept, expr)
	}
	slices.Reverse(kept)
	tidied := ast.Body{}
	for _, expr := range kept {
		t, isTemporary := b.temporaries[expr]
		switch use := uses[t.name]; {
		case isTemporary && use.count == 0:
			tidied = append(tidied, ast.Equality.Expr(wildcard(), t.value))
		case isTemporary && use.count == 1 && !use.pinned && fitsInside(t.value, t.name == head):
			t.name.Value = t.value.Value
		default:
			tidied = append(tidied, expr)
		}
	}
	return tidied
}

func fitsInside(term *ast.Term, isHead bool) bool {
	switch v := term.Value.(type) {
	case *ast.ArrayComprehension:
		return false
	case ast.Call:
		// An operator needs parentheses at the head of a comprehension, and old Gatekeepers drop them.
		if isHead && isOperator(v) {
			return false
		}
	}
	return len(term.String()) <= longestInlined
}

func termsOf(expr *ast.Expr) []*ast.Term {
	if term, ok := expr.Terms.(*ast.Term); ok {
		return []*ast.Term{term}
	}
	terms, _ := expr.Terms.([]*ast.Term)
	return terms
}

// walk visits term and every term in it. inside turns true within a comprehension.
func walk(term *ast.Term, inside bool, visit func(t *ast.Term, inside bool)) {
	visit(term, inside)
	each := func(terms ...*ast.Term) {
		for _, t := range terms {
			walk(t, inside, visit)
		}
	}
	switch v := term.Value.(type) {
	case ast.Ref:
		each(v...)
	case ast.Call:
		each(v...)
	case *ast.Array:
		v.Foreach(func(t *ast.Term) { each(t) })
	case ast.Object:
		v.Foreach(func(key, value *ast.Term) { each(key, value) })
	case *ast.ArrayComprehension:
		inside = true
		each(v.Term)
		for _, expr := range v.Body {
			each(termsOf(expr)...)
		}
	}
}
