package link

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/workload"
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

// constants read as parameters, but are the same for every rule of a policy, and so are written into the program.
func constants(p *policy.Policy) map[string]string {
	var ids []string
	for _, v := range p.Validations {
		ids = append(ids, v.ID)
	}
	return map[string]string{
		"rule.validations":      celtext.Quote(strings.Join(ids, " ")),
		"rule.judgesWorkloads":  strconv.FormatBool(p.JudgesWorkloads()),
		"rule.builtInTemplates": templatePaths(p),
	}
}

// templatePaths is a CEL map from GROUP/KIND to the path of the Pod template, for the built-in workloads that p judges.
func templatePaths(p *policy.Policy) string {
	var paths []string
	for _, kind := range workload.Builtin() {
		if p.JudgesWorkloads() && kind.PodTemplate != nil {
			paths = append(paths, fmt.Sprintf("'%s/%s': ['%s']", kind.Group, kind.Kind, strings.Join(kind.PodTemplate, "', '")))
		}
	}
	return "{" + strings.Join(paths, ",\n  ") + "}"
}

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

func (l *linker) flattenParameters(e program.Expr) program.Expr {
	if !strings.Contains(e.Text, program.Params) {
		return e
	}
	types, constants := l.parameters, constants(l.policy)
	tokens := celtext.Lex(e.Text)
	var edits []celtext.Edit
	for i := range tokens {
		dotted, found := tokens.Field(i, program.Params)
		if !found {
			continue
		}
		last := i + 2
		for types[dotted] == nil && constants[dotted] == "" && tokens.Is(last+1, ".") && last+2 < len(tokens) && !tokens.Is(last+3, "(") {
			last += 2
			dotted += "." + tokens[last].Text
		}
		if constant := constants[dotted]; constant != "" {
			edits = append(edits, celtext.Edit{Start: tokens[i].Start, End: tokens[last].End, Text: constant})
			continue
		}
		if types[dotted] == nil {
			choices := slices.DeleteFunc(slices.Collect(maps.Keys(types)), func(name string) bool {
				return strings.HasPrefix(name, policy.RuleParameter+".") != strings.HasPrefix(dotted, policy.RuleParameter+".")
			})
			l.problems.Add(celtext.Pos(e, tokens[i+2]), fmt.Sprintf("there is no parameter %q", dotted), diag.Suggest(dotted, choices))
		}
		edits = append(edits, celtext.Edit{Start: tokens[i+2].Start, End: tokens[last].End, Text: Flat(dotted)})
	}
	return celtext.Apply(e, edits)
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
		if parameter.AddedLater {
			fallbacks[Flat(parameter.Name())] = parameter.DefaultJSON
			if celType(parameter.Schema).IsExactType(entries()) {
				fallbacks[Flat(parameter.Name())] = none
			}
		}
	}
	return fallbacks
}

// Words lists the flat parameters whose values need no escapes between quotes.
func (p *Policy) Words() map[string]bool {
	words := map[string]bool{"rule_name": true}
	for _, parameter := range p.Source.Parameters {
		words[Flat(parameter.Name())] = slices.Contains([]policy.Type{policy.LabelKey, policy.LabelValue, policy.Quantity}, parameter.Type)
	}
	return words
}
