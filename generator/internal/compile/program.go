package compile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/backend/torego"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// ownConditions is the index of the policy's first match condition, after the one for its resource rules.
const ownConditions = 1

// program is the policy's CEL, after one more match condition. A validation's ID is its index.
func (c *compiler) program(p *policy, condition string) *program.Program {
	expr := func(text, list string, i int, field string) program.Expr {
		path := []string{"spec", list, strconv.Itoa(i), field}
		return program.Expr{Text: text, At: func(offset int) diag.Pos { return c.locate(p.doc, path, offset) }}
	}
	written := func(text string) program.Expr { return writtenAt(p.doc.Pos, text) }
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

func writtenAt(pos diag.Pos, text string) program.Expr {
	return program.Expr{Text: text, At: func(int) diag.Pos { return pos }}
}

// clone gives a program whose expressions can be replaced.
func clone(p *program.Program) *program.Program {
	copied := *p
	copied.MatchConditions, copied.Variables = slices.Clone(p.MatchConditions), slices.Clone(p.Variables)
	copied.Functions, copied.Validations = slices.Clone(p.Functions), slices.Clone(p.Validations)
	return &copied
}

// module compiles the policy as it is written, so that errors and warnings have their exact places. If Gatekeeper gives
// its expressions other inputs than the API server does, it then compiles a copy that makes up for that.
func (c *compiler) module(p *policy, m matching) (*torego.Module, error) {
	written, err := program.Check(c.program(p, m.condition))
	if err != nil {
		return nil, err
	}
	c.checkParams(p, written)
	module, err := torego.Compile(written)
	if err != nil {
		return nil, err
	}
	c.out.Warnings = append(c.out.Warnings, module.Warnings...)

	adapted := written
	if restored := restoreInputs(written, m.match.covers("", "Namespace"), &c.out.Warnings); restored != nil {
		if adapted, err = program.Check(restored); err != nil {
			return nil, err
		}
	}
	excused, err := excuseGaps(adapted, &c.out.Warnings)
	if err == nil && excused != nil {
		adapted, err = program.Check(excused)
	}
	if err != nil || adapted == written {
		return module, err
	}
	return torego.Compile(adapted)
}
