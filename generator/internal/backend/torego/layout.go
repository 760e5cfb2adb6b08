package torego

import (
	"bytes"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/runtime"
)

// longestOneLine is the length, in characters, of the longest comprehension with a test that stays on one line.
const longestOneLine = 100

// layout copies rules into OPA's syntax tree with line numbers, which is how its formatter learns where to break.
type layout struct {
	row  int
	used map[string]bool
}

func (l *layout) here() *ast.Location { return &ast.Location{Row: l.row, Col: 1, Text: []byte(" ")} }

func (l *layout) rule(r *rule) *ast.Rule {
	l.row = 0
	var rules []*ast.Rule
	for _, b := range r.branches {
		l.row++
		next := &ast.Rule{Head: ast.NewHead(ast.Var(r.name)), Location: l.here()}
		next.Head.Location, next.Head.Args = l.here(), l.terms(r.params)
		switch {
		case r.isSet:
			next.Head.Key = l.term(b.value)
		case b.value != nil:
			next.Head.Value = l.term(b.value)
		case len(b.exprs) == 0:
			next.Head.Value = l.term(ast.BooleanTerm(true))
		default:
			// The formatter leaves out a `true` that shares its location with the head.
			next.Head.Value = ast.BooleanTerm(true).SetLocation(next.Head.Location)
		}
		next.Body = l.body(b.exprs, true)
		if len(rules) > 0 {
			rules[len(rules)-1].Else = next
		}
		rules = append(rules, next)
	}
	for _, each := range rules {
		// The formatter keeps `} else` on one line if the source had it so.
		each.Location.Text = bytes.Repeat([]byte("}\n"), l.row+1)
	}
	return rules[0]
}

func (l *layout) body(exprs ast.Body, onLines bool) ast.Body {
	if len(exprs) == 0 {
		exprs = ast.NewBody(ast.NewExpr(ast.BooleanTerm(true)))
	}
	var out ast.Body
	for _, expr := range exprs {
		if onLines {
			l.row++
		}
		copied := &ast.Expr{Negated: expr.Negated, Location: l.here()}
		terms := l.terms(termsOf(expr))
		protectSign(terms)
		copied.Terms = terms
		if _, single := expr.Terms.(*ast.Term); single {
			copied.Terms = terms[0]
			if c, isCall := terms[0].Value.(ast.Call); isCall {
				copied.Terms = []*ast.Term(c)
			}
		}
		out.Append(copied)
	}
	return out
}

// protectSign keeps a line from starting with a minus, which would subtract it from the line above.
func protectSign(expr []*ast.Term) {
	if len(expr) == 3 && isOperator(expr) {
		expr = expr[1:]
	}
	switch first := expr[0].Value.(type) {
	case ast.Call:
		protectSign(first)
	case ast.Number:
		if strings.HasPrefix(string(first), "-") {
			expr[0].Value = (&layout{row: expr[0].Location.Row}).term(call("to_number", ast.NewTerm(first))).Value
		}
	}
}

func (l *layout) terms(terms []*ast.Term) []*ast.Term {
	var out []*ast.Term
	for _, term := range terms {
		out = append(out, l.term(term))
	}
	return out
}

func (l *layout) term(term *ast.Term) *ast.Term {
	location, out := l.here(), ast.NewTerm(term.Value)
	switch v := term.Value.(type) {
	case ast.Ref:
		out = index(l.term(v[0]), l.terms(v[1:])...)
		if name, ok := v[len(v)-1].Value.(ast.String); ok && len(v) == 2 && v[0].Value == ast.Var(runtime.Name) {
			l.used[string(name)] = true
		} else if len(v) > 2 && v[0].Value == ast.Var(runtime.Name) {
			l.term(ast.NewTerm(v[:2]))
		}
	case ast.Call:
		out = ast.CallTerm(l.terms(v)...)
	case *ast.Array:
		var items []*ast.Term
		v.Foreach(func(item *ast.Term) { items = append(items, l.term(item)) })
		out = ast.ArrayTerm(items...)
	case ast.Set:
		out = ast.SetTerm(l.terms(v.Slice())...)
	case ast.Object:
		var pairs [][2]*ast.Term
		v.Foreach(func(key, value *ast.Term) { pairs = append(pairs, ast.Item(l.term(key), l.term(value))) })
		out = ast.ObjectTerm(pairs...)
	case *ast.ArrayComprehension:
		out = ast.ArrayComprehensionTerm(l.term(v.Term), l.body(v.Body, len(v.Body) > 2 || len(v.Body) == 2 && len(v.String()) > longestOneLine))
	}
	return out.SetLocation(location)
}
