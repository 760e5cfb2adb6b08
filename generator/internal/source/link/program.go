package link

import (
	"maps"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Program is the policy as both backends start from it.
func (p *Policy) Program() *program.Program {
	out := &program.Program{
		Name: p.Source.Name, Params: p.ParameterTypes(), Fallbacks: p.Fallbacks(), MatchConditions: p.conditions, MatchError: &p.matchError,
	}
	for _, d := range slices.Concat(p.Definitions, p.unused) {
		if d.IsFunction {
			out.Functions = append(out.Functions, d.Function)
		} else {
			out.Variables = append(out.Variables, program.Variable{Name: d.Name, Doc: d.Doc, Expr: d.Expr, Origin: d.Origin})
		}
	}
	for _, v := range p.Validations {
		out.Validations = append(out.Validations, v.Validation)
	}
	return out
}

// Bare is Program with the author's validations alone: it has no scope, and lets no update pass for being unchanged.
func (p *Policy) Bare() *program.Program {
	out := p.Program()
	out.MatchConditions = nil
	for i, v := range p.Validations {
		out.Validations[i].Expr, out.Validations[i].MessageExpr = v.bare, v.bareMessage
	}
	return out
}

// expressions gives all the CEL on which a verdict or a message depends.
func (p *Policy) expressions() []program.Expr {
	all := []program.Expr{p.matchError}
	for _, condition := range p.conditions {
		all = append(all, condition.Expr)
	}
	for _, d := range p.Definitions {
		all = append(all, d.Expr)
	}
	for _, v := range p.Validations {
		if all = append(all, v.Expr, v.Fallback); v.MessageExpr != nil {
			all = append(all, *v.MessageExpr)
		}
	}
	return all
}

// Texts gives texts of which one changes whenever a verdict or a message can.
func (p *Policy) Texts() []string {
	texts := slices.Sorted(maps.Values(constants(p.Source)))
	for _, e := range p.expressions() {
		texts = append(texts, e.Text)
	}
	return texts
}

// Reads lists the flat parameters that the policy reads, in order.
func (p *Policy) Reads() []string {
	read := map[string]bool{}
	for _, e := range p.expressions() {
		for node := range nodes(e.Tree) {
			if node.AsSelect().Operand().AsIdent() == program.Params {
				read[node.AsSelect().FieldName()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(read))
}
