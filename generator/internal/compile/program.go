package compile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// program is the policy's CEL, after one more match condition. A validation's ID is its index.
func (c *compiler) program(p *policy, condition string) *program.Program {
	expr := func(text, list string, i int, field string) program.Expr {
		path := []string{"spec", list, strconv.Itoa(i), field}
		return program.Expr{Text: text, At: func(offset int) diag.Pos { return c.locate(p.doc, path, offset) }}
	}
	written := func(text string) program.Expr {
		return program.Expr{Text: text, At: func(int) diag.Pos { return p.doc.Pos }}
	}
	out := &program.Program{
		Name: p.Name, Plain: true, IgnoreErrors: p.ignoresErrors(),
		MatchConditions: []program.Variable{{Name: "resourceRules", Expr: written(condition)}},
		MatchError:      new(written(strconv.Quote("a match condition of " + p.Name + " could not be evaluated"))),
	}
	for i, m := range p.Spec.MatchConditions {
		out.MatchConditions = append(out.MatchConditions, program.Variable{Name: m.Name, Expr: expr(m.Expression, "matchConditions", i, "expression")})
	}
	for i, v := range p.Spec.Variables {
		out.Variables = append(out.Variables, program.Variable{Name: v.Name, Expr: expr(v.Expression, "variables", i, "expression")})
	}
	for i, v := range p.Spec.Validations {
		validation := program.Validation{
			ID:       strconv.Itoa(i),
			Expr:     expr(v.Expression, "validations", i, "expression"),
			Fallback: written(strconv.Quote(cmp.Or(strings.TrimSpace(v.Message), "failed expression: "+strings.TrimSpace(v.Expression)))),
		}
		if v.MessageExpression != "" {
			validation.MessageExpr = new(expr(v.MessageExpression, "validations", i, "messageExpression"))
		}
		out.Validations = append(out.Validations, validation)
	}
	return out
}
