package link

import (
	"iter"

	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// tree is a copy of an expression that is being edited. Its nodes may come from several files, and each keeps its place.
type tree struct {
	// places is indexed by the nodes' IDs.
	places []place
}

type place struct {
	from program.Expr
	at   int
}

// edit gives a copy of e. change may alter each node, from the top down, and says whether to leave what is below it alone.
func edit(e program.Expr, change func(t *tree, node ast.Expr) (done bool)) program.Expr {
	t := &tree{places: []place{{e, 0}}}
	root := t.adopt(e)
	var visit func(ast.Expr)
	visit = func(node ast.Expr) {
		if !change(t, node) {
			for _, child := range program.Children(node) {
				visit(child)
			}
		}
	}
	visit(root)
	return program.Expr{Text: e.Text, Tree: root, At: t.at}
}

func (t *tree) adopt(e program.Expr) ast.Expr {
	root := ast.NewExprFactory().CopyExpr(e.Tree)
	root.RenumberIDs(func(id int64) int64 {
		t.places = append(t.places, place{e, int(id)})
		return int64(len(t.places) - 1)
	})
	return root
}

func (t *tree) at(id int) diag.Pos { return t.places[id].from.Pos(t.places[id].at) }

func (t *tree) pos(node ast.Expr) diag.Pos { return t.at(int(node.ID())) }

func (t *tree) replace(node ast.Expr, with program.Expr) {
	root := t.adopt(with)
	node.SetKindCase(root)
	t.places[node.ID()] = t.places[root.ID()]
}

// rename gives another name to an identifier, a selected field or a called function.
func (t *tree) rename(node ast.Expr, to string) {
	switch f := ast.NewExprFactory(); node.Kind() {
	case ast.SelectKind:
		t.selectFrom(node, node.AsSelect().Operand(), to)
	case ast.CallKind:
		node.SetKindCase(f.NewCall(0, to, node.AsCall().Args()...))
	default:
		node.SetKindCase(f.NewIdent(0, to))
	}
}

// selectFrom turns a selection into another. One inside has() stays there.
func (*tree) selectFrom(node, operand ast.Expr, field string) {
	if f := ast.NewExprFactory(); node.AsSelect().IsTestOnly() {
		node.SetKindCase(f.NewPresenceTest(0, operand, field))
	} else {
		node.SetKindCase(f.NewSelect(0, operand, field))
	}
}

// nodes goes through a tree from the top down.
func nodes(root ast.Expr) iter.Seq[ast.Expr] {
	return func(yield func(ast.Expr) bool) {
		var visit func(ast.Expr) bool
		visit = func(node ast.Expr) bool {
			more := yield(node)
			for _, child := range program.Children(node) {
				more = more && visit(child)
			}
			return more
		}
		visit(root)
	}
}
