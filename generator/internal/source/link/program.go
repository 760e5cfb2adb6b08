package link

import (
	"slices"

	"github.com/google/cel-go/cel"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// help ends every message.
const help = " + (params.rule_help == '' ? '' : '; ' + params.rule_help)"

// RequestCondition names the match condition that is Policy.Request, and RequestFunction the shared function that it calls.
const (
	RequestCondition = "judged-request"
	RequestFunction  = "isJudgedRequest"
)

// Program is the policy as both backends start from it.
func (p *Policy) Program() *program.Program {
	out := &program.Program{Name: p.Source.Name, Params: p.ParameterTypes(), Fallbacks: p.Fallbacks()}
	out.MatchError = &program.Expr{Text: "params.rule_name + ': a match condition could not be evaluated'" + help}
	out.MatchConditions = append([]program.Variable{{Name: RequestCondition, Expr: p.Request}}, p.Conditions...)
	for _, d := range slices.Concat(p.Definitions, p.unused) {
		if d.IsFunction {
			out.Functions = append(out.Functions, d.Function)
		} else {
			out.Variables = append(out.Variables, program.Variable{Name: d.Name, Doc: d.Doc, Expr: d.Expr, Origin: d.Origin})
		}
	}
	for _, v := range p.Validations {
		after := ""
		if v.Unchanged != "" {
			after = "\n|| " + v.Unchanged
		}
		after += "\n|| " + v.Excused
		quiet := celtext.Wrap(unless(v, out.Params)+p.Skipped+" || ", v.Passes, "")
		validation := program.Validation{
			ID:        v.ID,
			Expr:      celtext.Wrap("", quiet, after),
			Quiet:     &quiet,
			Fallback:  program.Expr{Text: "params.rule_name + " + celtext.Quote(": "+v.Message) + help},
			Offenders: v.Offenders,
		}
		if v.MessageExpr != nil {
			validation.MessageExpr = new(celtext.Wrap("params.rule_name + ': ' + (", *v.MessageExpr, ")"+help))
		}
		out.Validations = append(out.Validations, validation)
	}
	return out
}

// unless starts a disjunction that holds if the parameter is empty, false or off.
func unless(v Validation, types map[string]*cel.Type) string {
	switch parameter := v.When; {
	case parameter == "":
		return ""
	case v.Off != "":
		return "params." + parameter + " == " + celtext.Quote(v.Off) + " || "
	case types[parameter] == cel.BoolType:
		return "!params." + parameter + " || "
	default:
		return "size(params." + parameter + ") == 0 || "
	}
}
