// Package link joins a policy with the shared CEL that it uses, and writes out what the source language leaves
// implicit: the rule's scope, the old object's side of a variable, and the pass for an update that changes nothing
// judged. The result is one program of plain CEL, from which both backends start.
//
// An author's names have no underscore, so each name made here has one.
package link

import (
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Policy is a linked policy. Its parameters are flat: `params.requests.min` has become `params.requests_min`.
type Policy struct {
	Source *policy.Policy
	// Definitions has what the policy uses, each after all that it uses itself.
	Definitions []Definition
	Conditions  []Condition
	// Skipped is a CEL test under which every validation passes.
	Skipped     string
	Validations []Validation

	// unused has the policy's own definitions that nothing uses. They are only checked.
	unused []Definition
}

// Definition is a variable or a function.
type Definition struct {
	program.Function
	IsFunction bool
}

// Condition is a match condition.
type Condition struct {
	program.Variable
	// When is a flat parameter. If that is empty, the condition always holds.
	When string
}

// Validation passes if the policy is skipped, Expr holds, or Unchanged does.
type Validation struct {
	ID string
	// When is a flat parameter. If that is empty or false, the validation is left out.
	When string
	Expr program.Expr
	// Shortcut, if not nil, is true only where Expr is, and an error only where Expr is one.
	Shortcut *program.Expr
	// Unchanged is a CEL test, or empty.
	Unchanged   string
	Message     string
	MessageExpr *program.Expr
}

// Flat is the name in a linked policy of a parameter with this dotted name.
func Flat(dotted string) string { return strings.ReplaceAll(dotted, ".", "_") }

// Link reports unknown names. Everything else about the CEL is left to the type check.
func Link(p *policy.Policy) (*Policy, error) {
	l := newLinker(p)
	out := &Policy{Source: p}

	for _, exempt := range []struct{ name, parameter, text string }{
		{"lockstep/not-exempt-user", "rule_exemptUsers",
			"!has(request.userInfo.username) || !(request.userInfo.username in params.rule.exemptUsers)"},
		{"lockstep/not-exempt-group", "rule_exemptGroups",
			"!has(request.userInfo.groups) || !request.userInfo.groups.exists(group, group in params.rule.exemptGroups)"},
	} {
		expr := l.use(l.resolve(l.generated(exempt.text), shipped))
		out.Conditions = append(out.Conditions, Condition{program.Variable{Name: exempt.name, Expr: expr}, exempt.parameter})
	}
	for _, condition := range p.MatchConditions {
		condition.Expr = l.use(l.resolve(condition.Expr, l.own))
		l.refuseVariables(condition.Expr)
		out.Conditions = append(out.Conditions, Condition{Variable: condition})
	}

	// As with a Kubernetes selector, an update is in scope if either side has the labels.
	skipped := l.resolve(l.generated(
		"size(params.rule.labels) > 0 && !variables.hasLabels && (oldObject == null || !variables.old_hasLabels)"), shipped)
	doc := "Whether the rule's labels leave the object out."
	if p.Judges != nil {
		skipped.Text += "\n  || " + l.unchanged("judged_values", *p.Judges)
		doc = "Whether the rule's labels leave the object out, or an update changes nothing that the policy judges."
	}
	l.add(Definition{Function: program.Function{Name: "is_skipped", Doc: doc, Expr: skipped}})
	out.Skipped = l.use(l.generated("variables.is_skipped")).Text

	for _, v := range p.Validations {
		linked := Validation{ID: v.ID, When: Flat(v.When), Expr: l.resolve(v.Expression, l.own), Message: v.Message}
		if v.Shortcut {
			shortcut, whole := l.splitShortcut("shortcut_"+linked.Word(), linked.Expr)
			linked.Shortcut, linked.Expr = &shortcut, whole
		}
		l.use(linked.Expr)
		if v.Judges != nil {
			linked.Unchanged = l.use(l.generated(l.unchanged("judged_by_"+linked.Word(), *v.Judges))).Text
		}
		if v.MessageExpression != nil {
			linked.MessageExpr = new(l.use(l.resolve(*v.MessageExpression, l.own)))
		}
		out.Validations = append(out.Validations, linked)
	}

	out.Definitions = slices.Clone(l.used)
	for _, name := range l.ownNames {
		l.require(name)
	}
	out.unused = l.used[len(out.Definitions):]
	return out, l.problems.Err()
}

// Word is the ID as part of an identifier.
func (v Validation) Word() string { return strings.ReplaceAll(v.ID, "-", "_") }

// generated gives text the policy's position, the nearest that an error in it has.
func (l *linker) generated(text string) program.Expr {
	return program.Expr{Text: text, At: func(int) diag.Pos { return l.policy.Pos }}
}

// unchanged defines the variable name as judges, and gives the test that an update leaves it as it was.
func (l *linker) unchanged(name string, judges program.Expr) string {
	l.add(Definition{Function: program.Function{Name: name, Expr: l.resolve(judges, l.own)}})
	wasInScope := l.resolve(l.generated("variables.wasInScope"), shipped).Text
	return wasInScope + " && variables." + name + " == variables." + oldPrefix + name
}

// refuseVariables mirrors Kubernetes, which evaluates match conditions before there are any variables.
func (l *linker) refuseVariables(e program.Expr) {
	for _, ref := range references(celtext.Lex(e.Text)) {
		if l.reaches(ref.name, func(d Definition) bool { return !d.IsFunction }) {
			l.problems.Add(celtext.Pos(e, ref.token), "a match condition cannot use variables, nor a function that does",
				"write the expression out, or move the test into the validations")
		}
	}
}
