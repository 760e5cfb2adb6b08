package ir

import (
	celast "github.com/google/cel-go/common/ast"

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
