package partial

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Given is a whole rule, for a place that has no variables and reads objects in its own way.
type Given struct {
	Parameters map[string]ref.Val
	// Field says what valueAt finds in object or oldObject.
	Field func(root string, path []string) (Field, error)
}

// Field is a constant Value, or else the CEL that reads a value which is there. Its Type is dyn for a scalar of unknown type.
type Field struct {
	Value  ref.Val
	Access string
	Type   *types.Type
}

// Residue is what is left of an expression: a constant Value, or else Text.
type Residue struct {
	Value ref.Val
	Text  string
	// Compound says that Text needs brackets as an operand.
	Compound bool
	// Plain says that it has only constants, fields, comparisons, logic and string().
	Plain bool
}

// Evaluate writes out every variable and parameter. Its error is the first that Field gave.
func (g *Given) Evaluate(checked *program.Checked, tree program.Tree) (Residue, error) {
	e := &evaluator{Program: New(checked, Options{}), setting: &setting{}, given: g}
	n := e.root(tree)
	plain := []string{and, or, operators.LogicalNot, operators.Equals, operators.NotEquals, operators.In, "string", "dyn"}
	return Residue{Value: n.value, Text: flat(n), Compound: precedence(n) < unary, Plain: !n.any(func(m *node) bool {
		isField := m.op == opGlobal && !slices.Contains([]string{program.Object, program.OldObject, program.Request}, m.name)
		return m.op != opConstant && m.op != opList && !isField && !slices.ContainsFunc(plain, m.isCall)
	})}, e.err
}

func (e *evaluator) givenParameter(name string) *node {
	if value := literalOf(e.given.Parameters[name]); value != nil {
		return value
	}
	return e.fail(fmt.Errorf("the parameter %s is missing", name))
}

func (e *evaluator) givenField(root string, path []string) *node {
	field, err := e.given.Field(root, path)
	switch {
	case err != nil:
		return e.fail(err)
	case field.Value != nil:
		return constant(field.Value)
	}
	return global(field.Access, field.Type, &shape{scalar: isDyn(field.Type)})
}

func (e *evaluator) fail(err error) *node {
	if e.err == nil {
		e.err = err
	}
	return failure()
}
