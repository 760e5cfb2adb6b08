package link

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// entries is how a mapping reaches CEL: as {key, value} pairs in order of key, since a map's order is random.
func entries() *cel.Type { return cel.ListType(cel.MapType(cel.StringType, cel.StringType)) }

// parameterTypes has every parameter by its dotted name: the policy's, and those that the chart supplies for a rule.
func parameterTypes(p *policy.Policy) map[string]*cel.Type {
	types := ruleTypes()
	for _, parameter := range p.Parameters {
		types[parameter.Name()] = celType(parameter.Schema)
	}
	return types
}

// constants read as parameters, but follow from the policy alone, and so are written into the program.
func constants(p *policy.Policy) map[string]string {
	var ids []string
	for _, v := range p.Validations {
		ids = append(ids, v.ID)
	}
	if needsReadable(p) {
		ids = append(ids, readable)
	}
	templates := "true"
	if parameter, _ := p.Parameter("templates"); parameter.Type == policy.Boolean {
		templates = "params.templates"
	}
	known := map[string]string{
		"rule.validations":     program.Quote(strings.Join(ids, " ")),
		"rule.isShipped":       strconv.FormatBool(p.Shipped),
		"rule.templates":       templates,
		"rule.judgesWorkloads": strconv.FormatBool(p.JudgesWorkloads()),
		"rule.hasTemplates":    strconv.FormatBool(p.HasTemplates()),
		"rule.judgesScale":     strconv.FormatBool(p.Kinds == policy.ScalableWorkloads || slices.ContainsFunc(p.Resources, isKind("Scale"))),
		"rule.onlyWorkloads":   strconv.FormatBool(p.JudgesWorkloads() && !slices.ContainsFunc(p.Resources, isOtherKind)),
	}
	if p.Kinds != policy.WorkloadsOrFromRule {
		known["rule.listedOnly"] = "false"
	}
	return known
}

func isKind(kind string) func(policy.Resource) bool {
	return func(r policy.Resource) bool { return r.Kind == kind }
}

func isOtherKind(r policy.Resource) bool { return r.KindGroup != "" || r.Kind != "Pod" }

func celType(s policy.Schema) *cel.Type {
	switch s.Type {
	case policy.Integer:
		return cel.IntType
	case policy.Boolean:
		return cel.BoolType
	case policy.Array:
		return cel.ListType(celType(*s.Items))
	case policy.Resources, policy.Ratios, policy.Patterns, policy.Map:
		return entries()
	default:
		return cel.StringType
	}
}

// resolveParameter turns a chain of selections from `params` into a flat parameter or a constant. It reports whether it
// has dealt with the node, which is not so for one that only starts with a parameter.
func (l *linker) resolveParameter(t *tree, node ast.Expr) bool {
	var path []string
	first := node
	for at := node; at.AsIdent() != program.Params; at = at.AsSelect().Operand() {
		if at.Kind() != ast.SelectKind {
			return false
		}
		first, path = at, slices.Insert(path, 0, at.AsSelect().FieldName())
	}
	known := func(dotted string) bool { return l.parameters[dotted] != nil || l.constants[dotted] != "" }
	for i := range path {
		if known(strings.Join(path[:i], ".")) {
			return false
		}
	}
	switch dotted := strings.Join(path, "."); {
	case len(path) == 0:
		return false
	case l.constants[dotted] != "":
		t.replace(node, l.generated(t.pos(node), l.constants[dotted]))
	case known(dotted):
		t.selectFrom(node, first.AsSelect().Operand(), Flat(dotted))
	default:
		choices := slices.DeleteFunc(slices.Collect(maps.Keys(l.parameters)), func(name string) bool {
			return strings.HasPrefix(name, policy.RuleParameter+".") != strings.HasPrefix(dotted, policy.RuleParameter+".")
		})
		l.problems.Add(t.pos(first), fmt.Sprintf("there is no parameter %q", dotted), diag.Suggest(dotted, choices))
	}
	return true
}

// ParameterTypes has the type of each flat parameter.
func (p *Policy) ParameterTypes() map[string]*cel.Type {
	types := map[string]*cel.Type{}
	for dotted, t := range parameterTypes(p.Source) {
		types[Flat(dotted)] = t
	}
	return types
}

// Fallbacks has the value of each flat parameter in a Constraint from before it was added.
func (p *Policy) Fallbacks() map[string]json.RawMessage {
	none := json.RawMessage("[]")
	fallbacks := ruleFallbacks()
	for _, parameter := range p.Source.Parameters {
		if parameter.FallbackJSON != nil {
			fallbacks[Flat(parameter.Name())] = parameter.FallbackJSON
			if celType(parameter.Schema).IsExactType(entries()) {
				fallbacks[Flat(parameter.Name())] = none
			}
		}
	}
	return fallbacks
}

// IsRare reports whether a flat parameter is one that the chart supplies for a feature that most rules do without.
func IsRare(flat string) bool {
	return flat == "rule_podTemplates" || strings.HasPrefix(flat, "rule_") && ruleFallbacks()[flat] != nil
}

// Words lists the flat parameters whose values need no escapes between quotes.
func (p *Policy) Words() map[string]bool {
	words := map[string]bool{"rule_name": true}
	for _, parameter := range p.Source.Parameters {
		words[Flat(parameter.Name())] = slices.Contains([]policy.Type{policy.LabelKey, policy.LabelValue, policy.Quantity}, parameter.Type)
	}
	return words
}
