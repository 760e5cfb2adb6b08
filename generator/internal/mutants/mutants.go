// Package mutants makes small, deliberate mistakes in a policy's CEL. A mistake that no case notices shows a case that is
// missing, or logic that does nothing.
package mutants

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Mutant is a policy with one mistake. It need not be well typed.
type Mutant struct {
	// ID names the expression and the change, and no line, so that it outlives edits elsewhere.
	ID     string
	Pos    diag.Pos
	Policy *policy.Policy
}

// All gives the mutants of a policy's own expressions, and of the shared ones that it uses.
func All(p *policy.Policy) ([]Mutant, error) {
	linked, err := link.Link(p)
	if err != nil {
		return nil, err
	}
	used := map[diag.Pos]bool{}
	for _, d := range linked.Definitions {
		used[line(d.Expr)] = true
	}

	var mutants []Mutant
	for i, s := range sites(p) {
		// Mutants run as VAPs, which have resource rules in the place of those functions.
		if s.shared && (!used[line(*s.expr)] || s.name == "lib/"+link.RequestFunction+"()" || s.name == "lib/isExpanded()") {
			continue
		}
		changes, err := changesOf(s.expr.Text, s.whole)
		if err != nil {
			return nil, diag.Error{Pos: s.expr.Pos(0), Problem: err.Error()}
		}
		seen := map[string]int{}
		for _, c := range changes {
			id := s.name + ": " + c.summary
			if seen[id]++; seen[id] > 1 {
				id = fmt.Sprintf("%s (%d)", id, seen[id])
			}
			mutant := Mutant{ID: id, Pos: s.expr.Pos(c.offset), Policy: clone(p)}
			*sites(mutant.Policy)[i].expr = program.Expr{Text: c.text, At: func(int) diag.Pos { return mutant.Pos }}
			mutants = append(mutants, mutant)
		}
	}
	return mutants, nil
}

func line(e program.Expr) diag.Pos {
	pos := e.Pos(0)
	pos.Col = 0
	return pos
}

// site is one expression of a policy.
type site struct {
	name   string
	expr   *program.Expr
	shared bool
	// whole lists what the whole expression is replaced by, besides the changes inside it.
	whole []string
}

func sites(p *policy.Policy) []site {
	var all []site
	for i, scope := range p.Scopes {
		prefix, shared := "", i < len(p.Scopes)-1
		if shared {
			prefix = "lib/"
		}
		for j := range scope.Variables {
			all = append(all, site{name: prefix + scope.Variables[j].Name, expr: &scope.Variables[j].Expr, shared: shared})
		}
		for j := range scope.Functions {
			all = append(all, site{name: prefix + scope.Functions[j].Name + "()", expr: &scope.Functions[j].Expr, shared: shared})
		}
	}
	for i := range p.MatchConditions {
		all = append(all, site{name: p.MatchConditions[i].Name, expr: &p.MatchConditions[i].Expr, whole: []string{"true"}})
	}
	// With a constant, every update looks unchanged. With the object, any edit looks like a change.
	judges := []string{"true", program.Object}
	if p.Judges != nil {
		all = append(all, site{name: "judges", expr: p.Judges, whole: judges})
	}
	for i := range p.Validations {
		v := &p.Validations[i]
		all = append(all, site{name: v.ID, expr: &v.Expression, whole: []string{"true"}})
		for j := range v.ForEach {
			all = append(all, site{name: v.ID + " " + v.ForEach[j].Name, expr: &v.ForEach[j].Expr})
		}
		for j := range v.Let {
			all = append(all, site{name: v.ID + " " + v.Let[j].Name, expr: &v.Let[j].Expr})
		}
		if v.Judges != nil {
			all = append(all, site{name: v.ID + " judges", expr: v.Judges, whole: judges})
		}
		if v.MessageExpression != nil {
			all = append(all, site{name: v.ID + " message", expr: v.MessageExpression})
		}
	}
	return all
}

// clone copies all that sites points into.
func clone(p *policy.Policy) *policy.Policy {
	c := *p
	c.Scopes, c.MatchConditions, c.Validations = slices.Clone(p.Scopes), slices.Clone(p.MatchConditions), slices.Clone(p.Validations)
	for i, scope := range c.Scopes {
		c.Scopes[i].Variables, c.Scopes[i].Functions = slices.Clone(scope.Variables), slices.Clone(scope.Functions)
	}
	c.Judges = cloneExpr(p.Judges)
	for i, v := range c.Validations {
		c.Validations[i].Judges, c.Validations[i].MessageExpression = cloneExpr(v.Judges), cloneExpr(v.MessageExpression)
		c.Validations[i].ForEach, c.Validations[i].Let = slices.Clone(v.ForEach), slices.Clone(v.Let)
	}
	return &c
}

func cloneExpr(e *program.Expr) *program.Expr {
	if e == nil {
		return nil
	}
	return new(*e)
}
