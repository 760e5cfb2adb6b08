package link

import (
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Validation passes if the author's expression holds, the policy is skipped, an update leaves alone what the validation
// reads, or an exception excuses it.
type Validation struct {
	program.Validation
	Description, Message string
	// When is a flat parameter. If that is empty, false or Off, the validation is left out.
	When, Off string
	// ByContainer says that an exception can excuse single containers.
	ByContainer bool
	// Source is the author's expression.
	Source program.Expr

	// bare is the author's expression, unless the validation is left out.
	bare program.Expr
	// bareMessage is the author's message expression, if there is one, with no word of exceptions.
	bareMessage *program.Expr
}

// parts is a validation's CEL, resolved. Its pointers are nil for what the author has left out.
type parts struct {
	policy.Validation
	// word is the ID as part of an identifier.
	word                              string
	test                              program.Expr
	message, container, field, judges *program.Expr
}

func (l *linker) partsOf(v policy.Validation) parts {
	resolved := func(e *program.Expr) *program.Expr {
		if e == nil {
			return nil
		}
		return new(l.resolve(*e, l.own))
	}
	v.ForEach, v.Let = slices.Clone(v.ForEach), slices.Clone(v.Let)
	for _, named := range [][]program.Variable{v.ForEach, v.Let} {
		for i, local := range named {
			l.checkLocal(local.Expr.Pos(0), local.Name, "a loop's variable")
			named[i].Expr = l.resolve(local.Expr, l.own)
		}
	}
	return parts{
		Validation: v, word: strings.ReplaceAll(v.ID, "-", "_"), test: l.resolve(v.Expression, l.own),
		message: resolved(v.MessageExpression), container: resolved(v.Container), field: resolved(v.Field), judges: resolved(v.Judges),
	}
}

// deciding gives the expressions on which the verdict depends.
func (v parts) deciding() []program.Expr {
	all := []program.Expr{v.test}
	for _, local := range slices.Concat(v.ForEach, v.Let) {
		all = append(all, local.Expr)
	}
	return all
}

// orElse gives one of a validation's parts, or CEL in its place.
func (l *linker) orElse(part *program.Expr, otherwise string) program.Expr {
	if part == nil {
		return l.shared(otherwise)
	}
	return *part
}

func (l *linker) validation(v parts, skipped program.Expr) Validation {
	id := program.Quote(v.ID)
	out := Validation{Description: v.Description, Message: v.Message, When: Flat(v.When), ByContainer: v.container != nil, Source: v.test}
	out.ID, out.Fallback = v.ID, l.sentence(l.shared(program.Quote(v.Message)))

	read := l.readBy(v)
	asIs := l.define("as_is_"+v.word, "Whether the request leaves what the validation reads as it is.",
		l.fill("_0 || _1", l.shared("request.operation != 'UPDATE'"), l.join("&&", read.same(l), l.samePatches(v))), program.Origin{Inline: true})

	hasEnds, refusal := l.shared("hasEnds()"), l.refusal(v, asIs)

	test := v.test
	if v.ForEach != nil {
		fails := l.fill("!_0", v.test)
		if v.container != nil {
			excused := l.define("excused_in_"+v.word, "The containers that an exception excuses.", l.fill("_0 ? _1 : []",
				l.shared("'containers' in params.rule.exceptionKeys"), l.withAsIs("excusedContainers", v, asIs)), program.Origin{})
			// The tests of size keep the container's name out of a rule that has no use for it.
			fails = l.fill("_0 && !(size(_2) > 0 && _1 in _2) && (size(_3) == 0 || _1 in _3)", fails, *v.container, excused, l.shared("params.rule.onlyContainers"))
		}
		all, index := l.failures(v, fails, l.fill("string(_0)", l.orElse(v.message, program.Quote(v.Message))))
		problems := l.define("problems_"+v.word, "", all, program.Origin{OnlyFirst: true})
		first := l.fill("_0"+index, problems)
		test, out.MessageExpr, out.bareMessage = l.fill("size(_0) == 0", problems), new(refusal(first)), new(l.sentence(first))
		out.Offenders = new(l.offenders(v, fails, refusal))
	} else {
		// An empty message gives way to the static one.
		out.MessageExpr = new(l.fill("_0 ? _1 : ''", hasEnds, refusal(l.shared(program.Quote(v.Message)))))
		if v.message != nil {
			out.MessageExpr, out.bareMessage = new(refusal(*v.message)), new(l.sentence(*v.message))
		}
		if v.field != nil {
			out.Offenders = new(l.offender(v, l.shared("''")))
		}
	}
	passes := l.define("passes_"+v.word, v.Description, test, program.Origin{Inline: true})

	var unless []program.Expr
	if parameter, _ := l.policy.Parameter(v.When); v.When != "" {
		out.Off, unless = parameter.Off, append(unless, l.shared(isOff("params."+v.When, parameter.Schema)))
	}
	out.bare = l.join("||", append(slices.Clip(unless), passes)...)
	reasons := append(slices.Clip(unless), skipped, passes)
	// Asking for the first of no problems fails at once, and the server minds no failure in the message of a pass. It would
	// still look for ended exceptions.
	if out.Quiet = new(l.join("||", reasons...)); v.ForEach != nil {
		out.Quiet = new(l.join("||", append(slices.Clone(reasons[:len(reasons)-1]), l.join("&&", hasEnds, passes))...))
	}
	if read.passesUnchanged {
		reasons = append(reasons, l.fill("_0 && _1", l.harmless(), read.sameOrStopping(l, passes)))
	}
	out.Expr = l.join("||", append(reasons, l.fill("_0 || _1 && _2", l.shared("isExcused("+id+")"), l.shared("hasAsIs() && isExcusedAsIs("+id+")"), asIs))...)
	for _, e := range []*program.Expr{&out.Expr, out.MessageExpr, out.Offenders} {
		if e != nil {
			l.use(*e)
		}
	}
	return out
}

// sentence puts the rule's name before a message, and its help after.
func (l *linker) sentence(message program.Expr) program.Expr {
	return l.fill("params.rule_name + ': ' + _0 + (params.rule_help == '' ? '' : '; ' + params.rule_help)", message)
}

func isOff(value string, parameter policy.Schema) string {
	switch {
	case parameter.Off != "":
		return value + " == " + program.Quote(parameter.Off)
	case parameter.Type == policy.Boolean:
		return "!" + value
	default:
		return "size(" + value + ") == 0"
	}
}

// round is a loop. That of a `let` goes over a list of one, since Kubernetes' CEL cannot name a value.
type round struct {
	program.Variable
	isLet bool
}

// rounds gives a validation's loops, with each `let` as far out as the names that it reads allow.
func (l *linker) rounds(v parts) []round {
	var all []round
	for _, loop := range v.ForEach {
		all = append(all, round{Variable: loop})
	}
	for _, let := range v.Let {
		at := len(all)
		for at > 1 && !all[at-1].isLet && all[at-1].Name != let.Name && !mentions(let.Expr, all[at-1].Name) && !mentions(all[at-1].Expr, let.Name) {
			at--
		}
		all = slices.Insert(all, at, round{program.Variable{Name: let.Name, Expr: l.fill("[_0]", let.Expr)}, true})
	}
	return all
}

func mentions(e program.Expr, local string) bool {
	for node := range nodes(e.Tree) {
		if node.AsIdent() == local {
			return true
		}
	}
	return false
}

// failures lists results of the rounds that fail, in nested lists of which none is empty, and gives the indexes of the first.
// The outermost loop keeps only the first of each round, which lets a VAP write it out as a sum.
func (l *linker) failures(v parts, fails, result program.Expr) (all program.Expr, first string) {
	for i, loop := range slices.Backward(l.rounds(v)) {
		switch each := "_0.map(" + loop.Name; {
		case first == "":
			all, first = l.fill(each+", _1, _2)", loop.Expr, fails, result), "[0]"
		case loop.isLet:
			all = l.fill(each+", _1)[0]", loop.Expr, all)
		case i == 0:
			all = l.fill(each+", _1).map(found, size(found) > 0, found[0])", loop.Expr, all)
		default:
			all, first = l.fill(each+", _1).filter(found, found != [])", loop.Expr, all), first+"[0]"
		}
	}
	return all, first
}

// offenders gives a record of each round that fails, in lists nested as the loops are.
func (l *linker) offenders(v parts, fails program.Expr, refusal wording) program.Expr {
	all := l.offender(v, refusal(l.fill("string(_0)", l.orElse(v.message, program.Quote(v.Message)))))
	for _, loop := range slices.Backward(l.rounds(v)) {
		all, fails = l.fill("_0.map("+loop.Name+", _1, _2)", loop.Expr, fails, all), l.shared("true")
	}
	return all
}

// offender is the record that engine.Offender reads.
func (l *linker) offender(v parts, message program.Expr) program.Expr {
	return l.fill("{'container': dyn(string(_0)), 'message': dyn(_1), 'field': dyn(_2.map(step, string(step)))}",
		l.orElse(v.container, "''"), message, l.orElse(v.field, "[]"))
}
