package link

import (
	"slices"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// judgedRequest does in CEL what a VAP's resource rules do, since a Constraint can match only on the kind.
const judgedRequest = `(request.?subResource.orValue('') == ''
  ? request.kind.group + '/' + request.kind.kind
  : request.?resource.group.orValue('') + '/' + request.?resource.resource.orValue('') + '/' + request.?subResource.orValue('')
) in params.rule_requests[?request.operation].orValue('').split(' ')`

// Program is the policy with its parameters read at run time, as Gatekeeper needs it.
func (p *Policy) Program() *program.Program {
	out := &program.Program{Name: p.Source.Name, Params: p.ParameterTypes(), Fallbacks: p.Fallbacks()}
	if p.Source.JudgesWorkloads() {
		out.UsualKind, out.Rare = &schema.GroupKind{Kind: "Pod"}, []string{"is_skipped"}
	}
	out.MatchError = &program.Expr{Text: "params.rule_name + ': a match condition could not be evaluated'"}
	out.MatchConditions = []program.Variable{{Name: "judged-request", Expr: program.Expr{Text: judgedRequest}}}
	for _, condition := range p.Conditions {
		condition.Expr = celtext.Wrap(unless(condition.When, out.Params), condition.Expr, "")
		out.MatchConditions = append(out.MatchConditions, condition.Variable)
	}
	for _, d := range slices.Concat(p.Definitions, p.unused) {
		if d.IsFunction {
			out.Functions = append(out.Functions, d.Function)
		} else {
			out.Variables = append(out.Variables, program.Variable{Name: d.Name, Doc: d.Doc, Expr: d.Expr, Origin: d.Origin})
		}
	}
	for _, v := range p.Validations {
		after := ")"
		if v.Unchanged != "" {
			after += "\n|| " + v.Unchanged
		}
		validation := program.Validation{
			ID:       v.ID,
			Expr:     celtext.Wrap(unless(v.When, out.Params)+p.Skipped+"\n|| (", v.Expr, after),
			Fallback: program.Expr{Text: "params.rule_name + " + celtext.Quote(": "+v.Message)},
		}
		if v.MessageExpr != nil {
			validation.MessageExpr = new(celtext.Wrap("params.rule_name + ': ' + (", *v.MessageExpr, ")"))
		}
		out.Validations = append(out.Validations, validation)
	}
	return out
}

// unless starts a disjunction that holds if the parameter is empty or false.
func unless(parameter string, types map[string]*cel.Type) string {
	switch {
	case parameter == "":
		return ""
	case types[parameter] == cel.BoolType:
		return "!params." + parameter + " || "
	default:
		return "size(params." + parameter + ") == 0 || "
	}
}
