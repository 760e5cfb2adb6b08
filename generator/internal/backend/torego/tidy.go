package torego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// longestInlined is the length, in characters, of the longest term that goes inside another.
const longestInlined = 80

// tidy returns the body without the temporaries that only pass a value along: one that is used once goes into its
// use, and one that is unused stays only as a test that it is defined. head is the rule's value, or nil.
func (b *body) tidy(head *ast.Term) ast.Body {
	type usage struct {
		count int
		// pinned means that a use is negated or in a comprehension, where undefined would not fail the body,
		// or that it runs more often than the definition.
		pinned bool
		// tested means that some use does fail the body if the value is undefined.
		tested bool
	}
	uses := map[*ast.Term]usage{}
	note := func(term *ast.Term, pinned bool) {
		walk(term, pinned, func(t *ast.Term, pinned bool) {
			uses[t] = usage{uses[t].count + 1, uses[t].pinned || pinned, uses[t].tested || !pinned}
		})
	}
	if head != nil {
		note(head, false)
	}
	var kept ast.Body
	settled := map[*ast.Expr]usage{}
	for _, expr := range slices.Backward(b.exprs) {
		if b.iterations[expr] {
			// What is computed before an iteration must not move into it.
			for term, use := range uses {
				uses[term] = usage{use.count, true, use.tested}
			}
		}
		t, isTemporary := b.temporaries[expr]
		switch {
		case !isTemporary && isImplied(expr, kept):
			continue
		case !isTemporary:
			for _, term := range termsOf(expr) {
				note(term, expr.Negated)
			}
		case uses[t.name].count == 0 && t.cannotFail:
			continue
		default:
			settled[expr] = uses[t.name]
			note(t.value, false)
		}
		kept = append(kept, expr)
	}
	slices.Reverse(kept)
	tidied := ast.Body{}
	for i, expr := range kept {
		t, isTemporary := b.temporaries[expr]
		isWholeBody := isTemporary && t.name == head && len(tidied) == 0 && i == len(kept)-1
		switch use := settled[expr]; {
		case isTemporary && use.count == 0:
			tidied = append(tidied, ast.Equality.Expr(wildcard(), t.value))
		case isWholeBody && b.hasElse:
			tidied = append(tidied, expr)
		case isWholeBody && b.depth == 0 && !isComputedByOperator(t.value),
			isTemporary && use.tested && isRuleName(t.value),
			isTemporary && use.count == 1 && !use.pinned && (fitsInside(t.value, t.name == head) || isTest(kept[i+1:], t)):
			t.name.Value = t.value.Value
		default:
			tidied = append(tidied, expr)
		}
	}
	for _, expr := range tidied {
		if terms, isCall := expr.Terms.([]*ast.Term); isCall {
			expr.Terms = []*ast.Term(withoutLeadingMinus(terms))
		}
	}
	return tidied
}

// withoutLeadingMinus keeps an expression from starting with a negative number. Gatekeeper prints each expression on a line of
// its own and parses that again, which would subtract the number from the line before.
func withoutLeadingMinus(c ast.Call) ast.Call {
	if !isOperator(c) {
		return c
	}
	c = slices.Clone(c)
	switch left := c[1].Value.(type) {
	case ast.Call:
		c[1] = ast.NewTerm(withoutLeadingMinus(left))
	case ast.Number:
		if left[0] == '-' {
			c[1] = call("to_number", c[1])
		}
	}
	return c
}

// isImplied reports whether expr is a type guard on a value that one of the later expressions hands straight to a
// builtin, which is undefined for any other type.
func isImplied(expr *ast.Expr, later ast.Body) bool {
	if !expr.IsCall() {
		return false
	}
	builtins := map[string][]string{
		"is_string": {"regex.match", "trim_left", "startswith", "endswith", "contains", "split"},
		"is_array":  {"array.concat"},
	}[expr.Operator().String()]
	if builtins == nil || expr.Negated {
		return false
	}
	return slices.ContainsFunc(later, func(use *ast.Expr) bool {
		if !use.IsAssignment() {
			return false
		}
		c, _ := use.Operand(1).Value.(ast.Call)
		return c != nil && slices.Contains(builtins, c[0].String()) && slices.Contains(c[1:], expr.Operand(0))
	})
}

func fitsInside(term *ast.Term, isHead bool) bool {
	_, isList := term.Value.(*ast.ArrayComprehension)
	// An operator needs parentheses at the head of a comprehension, and old Gatekeepers drop them.
	return !isList && (!isHead || !isComputedByOperator(term)) && len(term.String()) <= longestInlined
}

// isTest reports whether the next expression only asks that the temporary, a call, is true or that it is false.
func isTest(later ast.Body, t temporary) bool {
	_, isCall := t.value.Value.(ast.Call)
	if !isCall || len(later) == 0 {
		return false
	}
	terms := termsOf(later[0])
	return terms[0] == t.name || len(terms) == 3 && terms[1] == t.name && terms[2].Equal(ast.BooleanTerm(false))
}

func isComputedByOperator(term *ast.Term) bool {
	c, isCall := term.Value.(ast.Call)
	return isCall && isOperator(c)
}

// isRuleName reports whether a temporary's value is a rule, which OPA evaluates once however often it is read.
func isRuleName(term *ast.Term) bool {
	_, ok := term.Value.(ast.Var)
	return ok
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
