package program

import (
	"github.com/google/cel-go/cel"

	"github.com/lockstep/lockstep/internal/diag"
)

// Checked is a program whose every expression has passed the type check.
type Checked struct {
	Program *Program
	// Env declares everything that the expressions use. Functions and milli have no implementation in it.
	Env *cel.Env

	MatchConditions []*Definition
	// Definitions holds the variables and the functions, each after all that it uses.
	Definitions []*Definition
	Validations []CheckedValidation
	MatchError  Tree
}

// Tree is a checked expression. One that was parsed from text keeps its macro calls, so cel.AstToString can print it.
type Tree struct {
	Source Expr
	AST    *cel.Ast
	// Uses lists what the expression names itself, in order of first use.
	Uses Uses
}

// Uses names variables, functions and parameters.
type Uses struct {
	Variables, Functions, Params []string
}

// Definition is a checked variable, function or match condition.
type Definition struct {
	Tree
	Origin
	Name, Doc  string
	IsFunction bool
	Params     []string
	// Type is what a use of the definition has. For a variable that is less than its expression's type: the API
	// server turns quantities and optionals into dyn.
	Type *cel.Type
}

// CheckedValidation is a checked Validation. Its pointers are nil where its source has none.
type CheckedValidation struct {
	ID        string
	Expr      Tree
	Message   *Tree
	Quiet     *Tree
	Offenders *Tree
	Fallback  Tree
}

// Variable returns the variable of that name, or nil.
func (c *Checked) Variable(name string) *Definition { return c.definition(name, false) }

// Function returns the function of that name, or nil.
func (c *Checked) Function(name string) *Definition { return c.definition(name, true) }

func (c *Checked) definition(name string, isFunction bool) *Definition {
	for _, d := range c.Definitions {
		if d.Name == name && d.IsFunction == isFunction {
			return d
		}
	}
	return nil
}

// Pos is the place of the node with that ID.
func (t Tree) Pos(id int64) diag.Pos {
	if t.Source.Tree != nil {
		return t.Source.Pos(int(id))
	}
	span, _ := t.AST.NativeRep().SourceInfo().GetOffsetRange(id)
	return t.Source.Pos(int(span.Start))
}
