package program

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/internal/diag"
)

// Parse gives e in the form that cel-go's checker takes, and may change. Its error is a diag.List.
func Parse(env *cel.Env, e Expr) (*cel.Ast, error) {
	if e.Tree != nil {
		// cel-go makes an Ast only from text or from a protobuf message.
		parsed, issues := env.Parse("null")
		parsed.NativeRep().Expr().SetKindCase(ast.NewExprFactory().CopyExpr(e.Tree))
		return parsed, issues.Err()
	}
	var problems diag.List
	if strings.TrimSpace(e.Text) == "" {
		problems.Add(e.Pos(0), "the expression is empty", "")
		return nil, problems.Err()
	}
	parsed, issues := env.Parse(e.Text)
	for _, issue := range issues.Errors() {
		problems.Add(e.placeOf(issue), issue.Message, "")
	}
	return parsed, problems.Err()
}

func (e Expr) placeOf(issue *cel.Error) diag.Pos {
	if e.Tree != nil {
		return e.Pos(int(issue.ExprID))
	}
	return e.Pos(runeOffset(e.Text, issue.Location.Line(), issue.Location.Column()))
}

// runeOffset takes cel-go's location: lines count from 1, and columns from 0.
func runeOffset(text string, line, column int) int {
	offset := 0
	for _, r := range text {
		if line <= 1 {
			break
		}
		offset++
		if r == '\n' {
			line--
		}
	}
	return offset + max(column, 0)
}
