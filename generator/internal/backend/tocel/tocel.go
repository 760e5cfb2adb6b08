// Package tocel lowers a linked policy to the expressions of a ValidatingAdmissionPolicy. It writes out functions and
// milli, and leaves a named gap for each parameter, which the chart fills when it renders a rule.
package tocel

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// parameterPrefix starts the name of the variable that the chart defines for a parameter.
const parameterPrefix = "param_"

// Policy is what the chart needs to render a VAP. Variables are in an order that the API server takes.
type Policy struct {
	// Parameters lists the flat parameters that the policy reads.
	Parameters  []string     `json:"reads"`
	Conditions  []Condition  `json:"matchConditions"`
	Variables   []Variable   `json:"variables"`
	Validations []Validation `json:"validations"`
	// ShortcutScope has the tests that come before the validations' shortcuts, if any has one.
	ShortcutScope []Condition `json:"shortcutScope,omitempty"`
}

// Condition is a match condition. It cannot read variables, so its text is in parts, with parameters between.
type Condition struct {
	Name   string `json:"name"`
	When   string `json:"when,omitempty"`
	Parts  []Part `json:"parts"`
	source program.Expr
}

// Part is text, and then a parameter's value unless it is the last.
type Part struct {
	Text      string `json:"text"`
	Parameter string `json:"parameter,omitempty"`
}

// Variable is a VAP's variable.
type Variable struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
	source     program.Expr
}

// Validation is a VAP's validation.
type Validation struct {
	ID                string `json:"id"`
	When              string `json:"when,omitempty"`
	Expression        string `json:"expression"`
	Message           string `json:"message"`
	MessageExpression string `json:"messageExpression,omitempty"`
	// Shortcut, if there is one, is true of a new Pod only where the validation is.
	Shortcut []Part `json:"shortcut,omitempty"`
	// Uses lists every variable that the validation needs, so that a rule gets no others.
	Uses                  []string `json:"uses"`
	source, messageSource program.Expr
}

// Lower takes a policy that has passed the type check.
func Lower(p *link.Policy) (*Policy, error) {
	l := &lowering{expander: newExpander(p.Definitions), uses: map[string][]string{}, parameters: map[string]bool{}}
	out := &Policy{}
	define := func(name string, e program.Expr) {
		text := l.lower(e)
		l.uses[name] = l.closure(text)
		out.Variables = append(out.Variables, Variable{name, text, e})
	}
	for _, condition := range p.Conditions {
		out.Conditions = append(out.Conditions, Condition{condition.Name, condition.When, l.parts(condition.Expr), condition.Expr})
	}
	for _, d := range p.Definitions {
		if !d.IsFunction {
			define(d.Name, d.Expr)
		}
	}
	forPod := newPodWriter(l.expander, p.Definitions)
	for _, v := range p.Validations {
		define("passes_"+v.Word(), v.Expr)
		passes := p.Skipped + " || variables.passes_" + v.Word()
		lowered := Validation{ID: v.ID, When: v.When, Expression: passes, Message: v.Message, source: v.Expr}
		if v.Unchanged != "" {
			lowered.Expression += "\n  || " + v.Unchanged
		}
		if v.MessageExpr != nil {
			lowered.messageSource = *v.MessageExpr
			// The API server evaluates every message of every request, passed or not. The guard keeps that cheap.
			lowered.MessageExpression = l.lower(celtext.Wrap(passes+" ? '' : params.rule_name + ': ' + (\n", *v.MessageExpr, ")"))
		}
		if v.Shortcut != nil {
			out.ShortcutScope = l.shortcutScope()
			lowered.Shortcut = l.parts(program.Expr{Text: forPod.write(v.Shortcut.Text), At: v.Shortcut.At})
		}
		lowered.Uses = l.closure(lowered.Expression + " " + lowered.MessageExpression)
		out.Validations = append(out.Validations, lowered)
		l.parameters[v.When] = true
	}
	l.parameters["rule_name"] = true
	delete(l.parameters, "")
	out.Parameters = slices.Sorted(maps.Keys(l.parameters))
	return out, l.problems.Err()
}

type lowering struct {
	*expander
	// uses has, for each variable so far, all that it needs.
	uses       map[string][]string
	parameters map[string]bool
	problems   diag.List
}

func (l *lowering) parts(e program.Expr) []Part {
	text := l.expand(e.Text)
	if len(text) > maxLength {
		l.problems.Add(e.Pos(0), fmt.Sprintf("with its functions written out, the expression is over the API server's %d characters", maxLength),
			"move a part of it into a variable")
	}
	tokens := celtext.Lex(text)
	var parts []Part
	at := 0
	for i, token := range tokens {
		if name, found := tokens.Field(i, program.Params); found {
			l.parameters[name] = true
			parts, at = append(parts, Part{text[at:token.Start], name}), tokens[i+2].End
		}
	}
	return append(parts, Part{Text: text[at:]})
}

func (l *lowering) lower(e program.Expr) string {
	text := ""
	for _, part := range l.parts(e) {
		if text += part.Text; part.Parameter != "" {
			text += program.Variables + "." + parameterPrefix + part.Parameter
		}
	}
	return text
}

func (l *lowering) closure(text string) []string {
	var names []string
	tokens := celtext.Lex(text)
	for i := range tokens {
		if name, found := tokens.Field(i, program.Variables); found {
			names = append(append(names, name), l.uses[name]...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Program is the lowered policy again as a program, to check that writing out its functions kept it well typed: a
// function's parameters are dyn, and the arguments in their place need not be.
func (p *Policy) Program(source *link.Policy) *program.Program {
	at := func(text string, written program.Expr) program.Expr {
		return program.Expr{Text: text, At: func(int) diag.Pos { return written.Pos(0) }}
	}
	out := &program.Program{Name: source.Source.Name, Params: source.ParameterTypes()}
	for _, name := range p.Parameters {
		out.Variables = append(out.Variables, program.Variable{Name: parameterPrefix + name, Expr: program.Expr{Text: program.Params + "." + name}})
	}
	addCondition := func(name string, parts []Part, written program.Expr) {
		text := ""
		for _, part := range parts {
			if text += part.Text; part.Parameter != "" {
				text += program.Params + "." + part.Parameter
			}
		}
		out.MatchConditions = append(out.MatchConditions, program.Variable{Name: name, Expr: at(text, written)})
	}
	for _, condition := range slices.Concat(p.Conditions, p.ShortcutScope) {
		addCondition(condition.Name, condition.Parts, condition.source)
	}
	for _, v := range p.Variables {
		out.Variables = append(out.Variables, program.Variable{Name: v.Name, Expr: at(v.Expression, v.source)})
	}
	for _, v := range p.Validations {
		validation := program.Validation{ID: v.ID, Expr: at(v.Expression, v.source), Fallback: program.Expr{Text: "''"}}
		if v.MessageExpression != "" {
			validation.MessageExpr = new(at(v.MessageExpression, v.messageSource))
		}
		out.Validations = append(out.Validations, validation)
		if v.Shortcut != nil {
			addCondition("shortcut/"+v.ID, v.Shortcut, v.source)
		}
	}
	return out
}
