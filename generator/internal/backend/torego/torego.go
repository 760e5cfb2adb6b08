// Package torego compiles a checked CEL program to a Gatekeeper template's Rego.
//
// Rego has no errors, only undefined. So each expression is compiled to up to five forms, as they are needed: its
// value, "is true", "is false", and for optionals "holds this" and "is empty". Every form of an expression that
// fails is undefined. A violation is "not is-true", so an error denies; `!` swaps two forms, `&&` is true in one
// body and false in alternative bodies, and CEL's rule that false absorbs an error follows by itself.
//
// The phases are ir (translate, and refuse what cannot be exact), passes (optimise), this package (lower to OPA's
// syntax tree, and print), and runtime (the few functions that are written in Rego).
package torego

import (
	"maps"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Module is what goes into a ConstraintTemplate's `rego` and `libs`.
type Module struct {
	Rego     string
	Libs     []string
	Warnings diag.List
}

// Compile reports everything that it cannot compile exactly, as a diag.List.
func Compile(checked *program.Checked) (*Module, error) {
	return CompileWith(checked, passes.All())
}

// CompileWith is Compile with only the given optimisations.
func CompileWith(checked *program.Checked, optimisations []passes.Pass) (*Module, error) {
	p, warnings, err := ir.Build(checked)
	if err != nil {
		return nil, err
	}
	for _, pass := range optimisations {
		pass.Run(p)
	}
	m := newModule(p)
	set, ending := m.violations(checked.Program)
	m.verdicts(set)
	if err := m.errs.Err(); err != nil {
		return nil, err
	}
	out := &Module{Warnings: warnings}
	if out.Rego, out.Libs, err = m.print(); err != nil {
		return nil, err
	}
	out.Rego += ending
	return out, nil
}

func sortedKeys(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }
