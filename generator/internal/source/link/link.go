// Package link joins a policy with the shared CEL that it uses, and writes out what the source language leaves
// implicit: the rule's scope, loops, exceptions, and the pass for an update that changes nothing judged. It works on
// syntax trees. The result is one program of plain CEL, from which both backends start.
//
// An author's names have no underscore, so each name made here has one.
package link

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// RequestCondition names the match condition that does for a Constraint what its resource rules do for a VAP, and
// RequestFunction the shared function that it calls.
const (
	RequestCondition = "judged-request"
	RequestFunction  = "isJudgedRequest"
)

// Policy is a linked policy. Its parameters are flat: `params.requests.min` has become `params.requests_min`.
type Policy struct {
	Source *policy.Policy
	// Definitions has what the policy uses, each after all that it uses itself.
	Definitions []Definition
	Validations []Validation
	// Resources has the policy's own, and the subresources of a Pod through which what it reads can change.
	Resources []policy.Resource

	conditions []program.Variable
	matchError program.Expr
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

// Link reports bad syntax and unknown names. Everything else about the CEL is left to the type check.
func Link(p *policy.Policy) (*Policy, error) {
	l := newLinker(p)
	out := &Policy{Source: p, matchError: l.sentence(l.shared("'a match condition could not be evaluated'"))}
	for _, scope := range [][2]string{
		{RequestCondition, RequestFunction + "()"},
		{"lockstep/namespace-patterns", "isInPatterns()"},
		{"lockstep/not-exempt-user", "!isExemptUser()"},
		{"lockstep/not-exempt-group", "!isInExemptGroup()"},
	} {
		out.conditions = append(out.conditions, program.Variable{Name: scope[0], Expr: l.use(l.shared(scope[1])), Origin: program.Origin{Shared: true}})
	}
	for _, condition := range p.MatchConditions {
		condition.Expr = l.use(l.resolve(condition.Expr, l.own))
		l.refuseVariables(condition.Expr)
		out.conditions, l.conditions = append(out.conditions, condition), append(l.conditions, condition.Expr)
	}

	var validations []parts
	for _, v := range p.Validations {
		validations = append(validations, l.partsOf(v))
	}
	outOfScope := l.define("out_of_scope", "", l.shared("isOutOfScope()"), program.Origin{Inline: true})
	skipped, doc := outOfScope, "Whether the object is out of the rule's scope."
	if p.Judges != nil {
		skipped = l.fill("_0 || _1 && _2", skipped, l.harmless(), l.unchanged("to_judge", l.resolve(*p.Judges, l.own)))
		doc = "Whether the object is out of the rule's scope, or an update changes nothing that the policy judges."
	}
	var last []Validation
	if needsReadable(p) {
		check, refused := l.readable(validations)
		last, skipped = append(last, l.validation(check, outOfScope)), l.join("||", skipped, refused)
	}
	skipped = l.use(l.define("is_skipped", doc, skipped, program.Origin{}))
	for _, v := range validations {
		out.Validations = append(out.Validations, l.validation(v, skipped))
	}
	out.Validations = append(out.Validations, last...)

	out.Definitions = slices.Clone(l.used)
	for _, name := range l.ownNames {
		l.require(name)
	}
	out.unused = l.used[len(out.Definitions):]
	out.Resources = l.resources(validations)
	return out, l.problems.Err()
}

// refuseVariables mirrors Kubernetes, which evaluates match conditions before there are any variables.
func (l *linker) refuseVariables(e program.Expr) {
	isVariable := func(node ast.Expr) bool { return node.AsIdent() == program.Variables }
	for node := range nodes(e.Tree) {
		n, found := nameIn(node)
		if d, defined := l.find(n); found && defined && (!d.IsFunction || l.reaches(d.Expr, isVariable)) {
			l.problems.Add(e.Pos(int(node.ID())), "a match condition cannot use variables, nor a function that does",
				"write the expression out, or move the test into the validations")
		}
	}
}
