package ir

import (
	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Origin is a part of a checked expression.
type Origin struct {
	tree *program.Tree
	expr celast.Expr
}

// Pos is the part's place in its author's file.
func (o *Origin) Pos() diag.Pos {
	if o == nil {
		return diag.Pos{}
	}
	return o.tree.Pos(o.expr.ID())
}

// Text prints the part as CEL. It is empty for the inner workings of a macro, which have no syntax.
func (o *Origin) Text() string {
	if o == nil {
		return ""
	}
	text, err := parser.Unparse(o.expr, o.tree.AST.NativeRep().SourceInfo(), parser.WrapOnColumn(100))
	if err != nil {
		return ""
	}
	return text
}
