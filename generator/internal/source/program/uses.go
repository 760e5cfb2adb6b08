package program

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// reference is a use of a name that the program defines: variables.NAME, params.NAME, or a call of NAME.
type reference struct {
	root string // Variables, Params, or empty for a call
	name string
	id   int64
}

// references lists e's references in source order. The names in hidden are bound closer to e than the program's are.
func references(e ast.Expr, hidden []string) []reference {
	var found []reference
	field := func(operand ast.Expr, name string) {
		if root := operand.AsIdent(); (root == Variables || root == Params) && !slices.Contains(hidden, root) {
			found = append(found, reference{root: root, name: name, id: e.ID()})
		}
	}
	switch e.Kind() {
	case ast.SelectKind:
		field(e.AsSelect().Operand(), e.AsSelect().FieldName())
	case ast.CallKind:
		call := e.AsCall()
		if call.FunctionName() == operators.OptSelect {
			name, _ := call.Args()[1].AsLiteral().(types.String)
			field(call.Args()[0], string(name))
		} else if !call.IsMemberFunction() {
			found = append(found, reference{name: call.FunctionName(), id: e.ID()})
		}
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		inner := slices.Concat(hidden, []string{loop.IterVar(), loop.IterVar2(), loop.AccuVar()})
		return slices.Concat(references(loop.IterRange(), hidden), references(loop.AccuInit(), hidden),
			references(loop.LoopStep(), inner), references(loop.Result(), inner))
	}
	for _, child := range Children(e) {
		found = append(found, references(child, hidden)...)
	}
	return found
}

// Children gives the expressions right below e.
func Children(e ast.Expr) []ast.Expr {
	var all []ast.Expr
	switch e.Kind() {
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		all = append(all, loop.IterRange(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result())
	case ast.SelectKind:
		all = append(all, e.AsSelect().Operand())
	case ast.CallKind:
		if e.AsCall().IsMemberFunction() {
			all = append(all, e.AsCall().Target())
		}
		all = append(all, e.AsCall().Args()...)
	case ast.ListKind:
		all = e.AsList().Elements()
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			all = append(all, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			all = append(all, field.AsStructField().Value())
		}
	}
	return all
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
