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
	// Request is the match condition that does for a Constraint what its resource rules do for a VAP.
	Request    program.Expr
	Conditions []program.Variable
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

// Flat is the name in a linked policy of a parameter with this dotted name.
func Flat(dotted string) string { return strings.ReplaceAll(dotted, ".", "_") }

// Link reports unknown names. Everything else about the CEL is left to the type check.
func Link(p *policy.Policy) (*Policy, error) {
	l := newLinker(p)
	out := &Policy{Source: p}

	out.Request = l.use(l.shared(RequestFunction + "()"))
	for _, scope := range [][2]string{
		{"lockstep/namespace-patterns", "isInPatterns()"},
		{"lockstep/not-exempt-user", "!isExemptUser()"},
		{"lockstep/not-exempt-group", "!isInExemptGroup()"},
	} {
		out.Conditions = append(out.Conditions, program.Variable{Name: scope[0], Expr: l.use(l.shared(scope[1]))})
	}
	for _, condition := range p.MatchConditions {
		condition.Expr = l.use(l.resolve(condition.Expr, l.own))
		l.refuseVariables(condition.Expr)
		out.Conditions = append(out.Conditions, condition)
	}

	skipped := l.shared("variables.outOfScope")
	doc := "Whether the object is out of the rule's scope."
	if p.Judges != nil {
		skipped.Text += "\n  || " + l.unchanged("judged_values", *p.Judges)
		doc = "Whether the object is out of the rule's scope, or an update changes nothing that the policy judges."
	}
	l.add(Definition{Function: program.Function{Name: "is_skipped", Doc: doc, Expr: skipped}})
	out.Skipped = l.use(l.generated("variables.is_skipped")).Text

	for _, v := range p.Validations {
		out.Validations = append(out.Validations, l.validation(v))
	}

	out.Definitions = slices.Clone(l.used)
	for _, name := range l.ownNames {
		l.require(name)
	}
	out.unused = l.used[len(out.Definitions):]
	return out, l.problems.Err()
}

// generated gives text the policy's position, the nearest that an error in it has.
func (l *linker) generated(text string) program.Expr {
	return program.Expr{Text: text, At: func(int) diag.Pos { return l.policy.Pos }}
}

// shared resolves text as the shipped library sees it, whatever names the policy hides.
func (l *linker) shared(text string) program.Expr { return l.resolve(l.generated(text), shipped) }

// unchanged defines the variable name as judges, and gives the test that an update leaves it as it was.
func (l *linker) unchanged(name string, judges program.Expr) string {
	l.add(Definition{Function: program.Function{Name: name, Expr: l.resolve(judges, l.own), Origin: program.Origin{Inline: true}}})
	harmless := "variables.wasInScope"
	if l.policy.RefuseRestarts {
		harmless = "variables.keepsPods"
	}
	return l.shared(harmless).Text + " && variables." + name + " == variables." + oldPrefix + name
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
