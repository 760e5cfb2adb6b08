package tocel

import (
	"strings"

	"github.com/lockstep/lockstep/generator/internal/partial"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Program is a policy from LowerGeneric as a program again, to check what the API server will be given.
func (p *Policy) Program(source *link.Policy) *program.Program {
	joined := func(variants []Variant, written program.Expr) program.Expr {
		var text strings.Builder
		for _, part := range variants[0].Parts {
			switch {
			case part.Literal != "":
				text.WriteString(program.Params + "." + part.Literal)
			case part.Variable != "":
				text.WriteString(program.Variables + "." + part.Variable)
			case part.Word != "":
				text.WriteString("0")
			}
			text.WriteString(part.Text)
		}
		return program.Expr{Text: text.String(), At: func(int) diag.Pos { return written.Pos(0) }}
	}
	out := &program.Program{Name: source.Source.Name, Params: source.ParameterTypes()}
	for _, condition := range p.Conditions {
		out.MatchConditions = append(out.MatchConditions, program.Variable{Name: condition.Name, Expr: joined(condition.Variants, condition.source)})
	}
	for _, v := range p.Variables {
		out.Variables = append(out.Variables, program.Variable{Name: v.Name, Expr: joined(v.Variants, v.source)})
	}
	for _, v := range p.Validations {
		validation := program.Validation{ID: v.ID, Expr: joined(v.Variants, v.source), Fallback: program.Expr{Text: "''"}}
		if v.Messages != nil {
			validation.MessageExpr = new(joined(v.Messages, v.messageSource))
		}
		out.Validations = append(out.Validations, validation)
	}
	return out
}

// IllTyped stands for a policy that fails the type check. No API server compiles it either.
func IllTyped(p *link.Policy) *Policy {
	out := &Policy{}
	for _, v := range p.Validations {
		undeclared := []Variant{{Parts: []partial.Part{{Text: "the_policy_is_ill_typed"}}}}
		out.Validations = append(out.Validations, Validation{ID: v.ID, When: v.When, Off: v.Off, ByContainer: v.ByContainer, Message: v.Message, Variants: undeclared})
	}
	return out
}
