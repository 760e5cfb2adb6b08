// Package lint finds the faults that CEL's type check lets through, and that would otherwise show only on a cluster:
// a misspelt field, a sum that changes its own input, a cost over the API server's budget.
package lint

import (
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Sums refuses add and sub on a quantity that anything else can see. Kubernetes' CEL copies the receiver shallowly, so
// for a quantity with a fraction, such as 1.5Gi, the operation changes the receiver too.
func Sums(c *program.Checked) error {
	var problems diag.List
	for _, tree := range trees(c) {
		ast.PreOrderVisit(tree.AST.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
			if isSum(e) && !isFresh(e.AsCall().Target()) {
				problems.Add(tree.Pos(e.ID()), "in Kubernetes, "+e.AsCall().FunctionName()+" can change the quantity that it is called on",
					"start from a new one, as in quantity('0').add(a).add(b)")
			}
		}))
	}
	return problems.Err()
}

func isSum(e ast.Expr) bool {
	call := e.AsCall()
	return e.Kind() == ast.CallKind && call.IsMemberFunction() && (call.FunctionName() == "add" || call.FunctionName() == "sub")
}

// isFresh takes a sum for fresh: its own receiver is checked where it stands.
func isFresh(e ast.Expr) bool {
	return isSum(e) || e.Kind() == ast.CallKind && e.AsCall().FunctionName() == "quantity"
}

// roots lists the expressions that the API server evaluates by themselves.
func roots(c *program.Checked) []program.Tree {
	var all []program.Tree
	for _, condition := range c.MatchConditions {
		all = append(all, condition.Tree)
	}
	for _, v := range c.Validations {
		all = append(all, v.Expr)
		if v.Message != nil {
			all = append(all, *v.Message)
		}
	}
	return all
}

func trees(c *program.Checked) []program.Tree {
	all := roots(c)
	for _, d := range c.Definitions {
		all = append(all, d.Tree)
	}
	return all
}
