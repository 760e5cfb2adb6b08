package compile

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// read is a use of one of a policy's inputs, such as request. field is empty where the input is used whole.
type read struct {
	id          int64
	root, field string
}

func reads(expr ast.NavigableExpr) []read {
	var all []read
	for _, ident := range ast.MatchDescendants(expr, ast.KindMatcher(ast.IdentKind)) {
		if isLoopVariable(ident) {
			continue
		}
		r := read{id: ident.ID(), root: ident.AsIdent()}
		switch parent, ok := ident.Parent(); {
		case !ok:
		case parent.Kind() == ast.SelectKind:
			r.field = parent.AsSelect().FieldName()
		case parent.AsCall().FunctionName() == operators.OptSelect:
			name, _ := parent.AsCall().Args()[1].AsLiteral().(types.String)
			r.field = string(name)
		}
		all = append(all, r)
	}
	return all
}

func isLoopVariable(ident ast.NavigableExpr) bool {
	for child := ident; ; {
		parent, ok := child.Parent()
		if !ok {
			return false
		}
		if loop := parent.AsComprehension(); parent.Kind() == ast.ComprehensionKind && child.ID() != loop.IterRange().ID() && child.ID() != loop.AccuInit().ID() &&
			slices.Contains([]string{loop.IterVar(), loop.IterVar2(), loop.AccuVar()}, ident.AsIdent()) {
			return true
		}
		child = parent
	}
}
