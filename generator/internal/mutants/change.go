package mutants

import (
	"errors"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
)

// change is an expression with one mistake.
type change struct {
	text, summary string
	// offset is where the mistake is in the original, in runes.
	offset int
}

// changesOf lists the changes to an expression, from the outside in. whole are replacements for all of it.
func changesOf(text string, whole []string) ([]change, error) {
	// Without macros, `all` and `map` stay calls, which print as they were written.
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
	if err != nil {
		return nil, err
	}
	tree, problems := p.Parse(common.NewTextSource(text))
	if len(problems.GetErrors()) > 0 {
		return nil, errors.New(problems.ToDisplayString())
	}

	m := &mutator{tree: tree, factory: ast.NewExprFactory()}
	for _, replacement := range whole {
		m.changes = append(m.changes, change{text: replacement, summary: "all => " + replacement})
	}
	var calls []ast.Expr
	ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.CallKind {
			calls = append(calls, e)
		}
	}))
	for _, call := range calls {
		m.flip(call)
		m.dropGuards(call)
	}
	return m.changes, m.err
}

type mutator struct {
	tree    *ast.AST
	factory ast.ExprFactory
	changes []change
	err     error
}

// flips gives the functions that one may be mistaken for. An ordering has two: off by one, and the wrong way round.
func flips(function string) []string {
	return map[string][]string{
		operators.Less:          {operators.LessEquals, operators.Greater},
		operators.LessEquals:    {operators.Less, operators.GreaterEquals},
		operators.Greater:       {operators.GreaterEquals, operators.Less},
		operators.GreaterEquals: {operators.Greater, operators.LessEquals},
		operators.Equals:        {operators.NotEquals},
		operators.NotEquals:     {operators.Equals},
		operators.LogicalAnd:    {operators.LogicalOr},
		operators.LogicalOr:     {operators.LogicalAnd},
		operators.Add:           {operators.Subtract},
		operators.Subtract:      {operators.Add},
		operators.Multiply:      {operators.Divide},
		operators.Divide:        {operators.Multiply},
		operators.Modulo:        {operators.Divide},
		"isLessThan":            {"isGreaterThan"},
		"isGreaterThan":         {"isLessThan"},
		"all":                   {"exists"},
		"exists":                {"all"},
		"exists_one":            {"exists"},
		"min":                   {"max"},
		"max":                   {"min"},
		"sum":                   {"max"},
		"startsWith":            {"contains"},
		"endsWith":              {"contains"},
	}[function]
}

func (m *mutator) flip(e ast.Expr) {
	call, f := e.AsCall(), m.factory
	function := call.FunctionName()
	if isConcatenation(e) {
		return
	}
	for _, other := range flips(function) {
		flipped := f.NewCall(0, other, call.Args()...)
		if call.IsMemberFunction() {
			flipped = f.NewMemberCall(0, other, call.Target(), call.Args()...)
		}
		m.replace(e, flipped, symbol(function)+" to "+symbol(other))
	}
	switch function {
	case operators.LogicalNot:
		m.replace(e, call.Args()[0], "no !")
	case operators.In:
		m.replace(e, f.NewCall(0, operators.LogicalNot, f.CopyExpr(e)), "not in")
	case "isLessThan", "isGreaterThan":
		orEqual := map[string]string{"isLessThan": operators.LessEquals, "isGreaterThan": operators.GreaterEquals}[function]
		comparison := f.NewMemberCall(0, "compareTo", call.Target(), call.Args()...)
		m.replace(e, f.NewCall(0, orEqual, comparison, f.NewLiteral(0, types.IntZero)), "or equal")
	}
}

// dropGuards takes each condition of the call out of play.
func (m *mutator) dropGuards(e ast.Expr) {
	function, args := e.AsCall().FunctionName(), e.AsCall().Args()
	force := func(guard ast.Expr, value types.Bool) {
		m.replace(guard, m.factory.NewLiteral(0, value), map[types.Bool]string{true: "true", false: "false"}[value])
	}
	switch {
	case function == operators.LogicalAnd, function == operators.LogicalOr:
		for _, operand := range args {
			// In a chain, the links are dropped one by one.
			if operand.AsCall().FunctionName() != function {
				force(operand, function == operators.LogicalAnd)
			}
		}
	case function == operators.Conditional:
		force(args[0], true)
		force(args[0], false)
	case function == "filter" && len(args) == 2, function == "map" && len(args) == 3:
		force(args[1], true)
	}
}

// isConcatenation spots a + that has no -, which spares building a mutant only to find it ill typed.
func isConcatenation(e ast.Expr) bool {
	return e.AsCall().FunctionName() == operators.Add && slices.ContainsFunc(e.AsCall().Args(), func(operand ast.Expr) bool {
		return operand.Kind() == ast.ListKind || operand.Kind() == ast.LiteralKind && operand.AsLiteral().Type() == types.StringType ||
			isConcatenation(operand)
	})
}

// replace records the tree with another node in place of e, and puts e back.
func (m *mutator) replace(e, with ast.Expr, how string) {
	span, _ := m.tree.SourceInfo().GetOffsetRange(e.ID())
	summary := abbreviate(m.print(e)) + " => " + how
	// A shallow copy, since the calls that are still to be changed point into the original's children.
	original := m.factory.NewUnspecifiedExpr(e.ID())
	original.SetKindCase(e)
	e.SetKindCase(with)
	m.changes = append(m.changes, change{text: m.print(m.tree.Expr()), summary: summary, offset: int(span.Start)})
	e.SetKindCase(original)
}

func (m *mutator) print(e ast.Expr) string {
	text, err := parser.Unparse(e, m.tree.SourceInfo(), parser.WrapOnOperators())
	m.err = errors.Join(m.err, err)
	return text
}

func symbol(function string) string {
	if operator, found := operators.FindReverse(function); found {
		return operator
	}
	return function
}

// abbreviate keeps both ends of a long text: one has the receiver, the other the argument.
func abbreviate(text string) string {
	const end = 36
	runes := []rune(strings.ReplaceAll(text, "variables.", ""))
	if len(runes) <= 2*end+8 {
		return string(runes)
	}
	return string(runes[:end]) + " ... " + string(runes[len(runes)-end:])
}
