package torego

import (
	"slices"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// verdicts writes the rules of the set of violations, and through them everything else. It mirrors Validate in
// k8s.io/apiserver/pkg/admission/plugin/policy/validating, v0.36.
func (m *module) verdicts(set string) {
	p := m.program
	rules := make([]*rule, len(p.Validations))
	for i := range rules {
		rules[i] = m.startViolation(set)
	}
	m.requireParameters(set)
	if !p.Match.Body.Total && !p.IgnoreErrors {
		// A match condition that fails denies, unless another one is false.
		r := m.startViolation(set)
		b := m.newBody(r)
		b.deny(m.definition(p.Match, isTrue).use())
		b.deny(m.definition(p.Match, isFalse).use())
		b.inScope()
		r.add(b, finding("", m.fallback(p.MatchError), true))
	}
	for i, v := range p.Validations {
		m.violation(rules[i], v)
	}
}

// inScope comes last in a violation. Gatekeeper has matched the kind and the namespace, so it nearly always holds, and a
// request that passes need not be asked.
func (b *body) inScope() {
	if scope := b.program.Scope; !scope.Body.IsBool(true) {
		b.deny(b.definition(scope, isFalse).use())
	}
}

// requireParameters denies where a Constraint lacks a parameter. Every other rule takes them for granted, and would
// be undefined, and so admit, without one.
func (m *module) requireParameters(set string) {
	required := m.program.Required()
	if len(required) == 0 {
		return
	}
	r := m.startViolation(set)
	complete := m.start(m.names.rule("has_parameters"))
	b := m.newBody(complete)
	b.assert(call("equal", call("count", call("object.filter", dotted("input.parameters"), stringSet(required))), number(strconv.Itoa(len(required)))))
	complete.add(b, nil)

	b = m.newBody(r)
	b.deny(complete.use())
	name := b.declare("name")
	b.exprs = append(b.exprs, ast.Assign.Expr(name, index(stringSet(required), wildcard())))
	b.assert(call("cel.lacks", call("object.get", dotted("input"), text("parameters"), ast.ObjectTerm()), name))
	problem := text(m.program.Name + ": the Constraint lacks the parameter %s; render it with the release that made the template")
	r.add(b, finding("", b.bind(call("sprintf", problem, ast.ArrayTerm(name)), true), true))
}

func (m *module) startViolation(set string) *rule {
	r := m.start(set)
	r.isSet = true
	return r
}

func (m *module) violation(r *rule, v ir.Validation) {
	b := m.newBody(r)
	test := b.unlessUnconfigured(v.Test)
	if match := m.program.Match; !match.Body.IsBool(true) {
		b.assert(m.definition(match, isTrue).use())
	}
	switch {
	case m.program.IgnoreErrors:
		b.assert(m.definition(test, isFalse).use())
	case v.Holds != nil:
		b.deny(m.definition(b.unlessUnconfigured(v.Holds), isTrue).use())
	default:
		b.deny(m.definition(test, isTrue).use())
	}
	b.inScope()
	if test.Body.Total || m.program.IgnoreErrors {
		r.add(b, finding(v.ID, m.message(v), false))
		return
	}
	// What is not true is either false or an error.
	outcome := m.start(m.names.rule(v.ID + "_finding"))
	outcome.branches = []branch{
		{exprs: ast.NewBody(ast.NewExpr(m.definition(test, isFalse).use())), value: finding(v.ID, m.message(v), false)},
		{value: finding(v.ID, call("concat", text(" "), ast.ArrayTerm(m.fallback(v.Fallback), text("(could not be evaluated)"))), true)},
	}
	result := b.declare("result")
	b.exprs = append(b.exprs, ast.Assign.Expr(result, outcome.use()))
	r.add(b, result)
}

// unlessUnconfigured takes tests such as `params.max == [] ||` off the front of a validation and asks them in the
// violation itself, so that a validation which the rule does not use costs one comparison. It returns the rest.
func (b *body) unlessUnconfigured(test *ir.Def) *ir.Def {
	if test.Body.Op != ir.Or {
		return test
	}
	args := test.Body.Args
	for ; len(args) > 1 && args[0].Total && readsOnlyParameters(args[0]); args = args[1:] {
		b.emit(args[0], isFalse, false)
	}
	rest := *test
	rest.Body = test.Body.With(args...)
	return &rest
}

func readsOnlyParameters(n *ir.Node) bool {
	if n.Op == ir.Input {
		return n.Name == ir.TypedParams
	}
	return (n.Op != ir.Apply || readsOnlyParameters(n.Def.Body)) &&
		!slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !readsOnlyParameters(arg) })
}

func finding(id string, message *ast.Term, errored bool) *ast.Term {
	details := [][2]*ast.Term{ast.Item(text("validation"), text(id))}
	if errored {
		details = append(details, ast.Item(text("error"), ast.BooleanTerm(true)))
	}
	return ast.ObjectTerm(ast.Item(text("msg"), message), ast.Item(text("details"), ast.ObjectTerm(details...)))
}

// message is always defined, so that a message that fails cannot drop its violation.
func (m *module) message(v ir.Validation) *ast.Term {
	if v.Message == nil {
		return m.fallback(v.Fallback)
	}
	r := m.start(m.names.rule(v.Message.Name))
	b := m.newBody(r)
	b.hasElse = true
	r.add(b, b.bind(call("cel.message", b.value(ir.Require(v.Message.Body, ir.String))), false))
	r.branches = append(r.branches, branch{value: m.fallback(v.Fallback)})
	return r.use()
}

func (m *module) fallback(def *ir.Def) *ast.Term {
	if s, ok := def.Body.Text(); ok {
		return text(s)
	}
	key := defForm{def, asValue}
	if m.defs[key] == nil {
		r := m.start(m.names.rule(def.Name))
		b := m.newBody(r)
		value := ir.Require(def.Body, ir.String)
		b.hasElse = !value.Total
		if r.add(b, b.value(value)); b.hasElse {
			r.branches = append(r.branches, branch{value: text("denied by " + m.program.Name)})
		}
		m.defs[key] = r
	}
	return m.defs[key].use()
}
