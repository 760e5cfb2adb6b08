package partial

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// maxSteps ends functions whose calls multiply. No expression within the API server's limit takes as many.
const maxSteps = 2 * maxLength

// evaluator evaluates one expression for one setting of the switches.
type evaluator struct {
	*Program
	setting *setting
	// given is set where the parameters' values are known, and the objects are not read as a VAP reads them.
	given *Given
	steps int
	err   error
}

// scope is the tree that is being evaluated, and what its local names stand for.
type scope struct {
	*evaluator
	tree   *ast.AST
	name   string
	value  *node
	parent *scope
}

func (e *evaluator) root(tree program.Tree) *node {
	s := &scope{evaluator: e, tree: tree.AST.NativeRep()}
	return s.eval(s.tree.Expr())
}

func (s *scope) with(name string, value *node) *scope {
	return &scope{s.evaluator, s.tree, name, value, s}
}

func (s *scope) lookup(name string) *node {
	for ; s != nil; s = s.parent {
		if s.name == name {
			return s.value
		}
	}
	return nil
}

func (s *scope) eval(e ast.Expr) *node {
	if s.steps++; s.steps > maxSteps {
		return failure()
	}
	want := s.tree.GetType(e.ID())
	return standing(want, s.evalAs(want, e))
}

func (s *scope) evalAll(all []ast.Expr) []*node {
	nodes := make([]*node, len(all))
	for i, e := range all {
		nodes[i] = s.eval(e)
	}
	return nodes
}

func (s *scope) evalAs(want *types.Type, e ast.Expr) *node {
	switch e.Kind() {
	case ast.LiteralKind:
		return constant(e.AsLiteral())
	case ast.IdentKind:
		return s.ident(want, e.AsIdent())
	case ast.SelectKind:
		if e.AsSelect().IsTestOnly() {
			return s.selection(want, opHas, e.AsSelect().Operand(), e.AsSelect().FieldName())
		}
		return s.selection(want, opField, e.AsSelect().Operand(), e.AsSelect().FieldName())
	case ast.ListKind:
		optional := make([]bool, e.AsList().Size())
		for _, i := range e.AsList().OptionalIndices() {
			optional[i] = true
		}
		return list(s.evalAll(e.AsList().Elements()), optional)
	case ast.MapKind:
		var keys, values []*node
		var optional []bool
		for _, item := range e.AsMap().Entries() {
			entry := item.AsMapEntry()
			keys, values, optional = append(keys, s.eval(entry.Key())), append(values, s.eval(entry.Value())), append(optional, entry.IsOptional())
		}
		return mapping(keys, values, optional)
	case ast.ComprehensionKind:
		return s.macro(e.AsComprehension())
	case ast.CallKind:
		return s.call(want, e)
	default:
		// A protobuf message, which the Rego compiler refuses.
		return failure()
	}
}

func (s *scope) ident(want *types.Type, name string) *node {
	if value := s.lookup(name); value != nil {
		return value
	}
	switch name {
	case program.Object, program.OldObject:
		return global(name, want, &shape{root: true})
	case program.Request:
		return global(name, want, requestShape())
	}
	if want.Kind() == types.TypeKind && len(want.Parameters()) == 1 {
		return constant(want.Parameters()[0])
	}
	return global(name, want, nil)
}

func (s *scope) selection(want *types.Type, how op, operand ast.Expr, name string) *node {
	var value *node
	switch root := operand.AsIdent(); {
	case root != program.Variables && root != program.Params:
		return apply(want, node{op: how, name: name, args: []*node{s.eval(operand)}})
	case root == program.Params:
		value = s.parameter(name)
	default:
		value = s.useOf(name)
	}
	// Each is always there, but a variable may fail.
	switch how {
	case opHas:
		return bind("value", value, func(*node) *node { return boolean(true) })
	case opMaybe:
		return call(want, "optional.of", value)
	}
	return value
}

func (e *evaluator) useOf(name string) *node {
	if e.given != nil {
		return e.root(e.checked.Variable(name).Tree)
	}
	if use := e.variable(name).uses.pick(e.setting); use != nil {
		return use
	}
	return untyped(name)
}

func (s *scope) call(want *types.Type, e ast.Expr) *node {
	c := e.AsCall()
	name, operands, how := c.FunctionName(), c.Args(), opCall
	if c.IsMemberFunction() {
		operands, how = append([]ast.Expr{c.Target()}, operands...), opMethod
	}
	// What is not evaluated asks about no switch.
	switch name {
	case and, or:
		if first := s.eval(operands[0]); !first.is(name == or) {
			return junction(name, first, s.eval(operands[1]))
		}
		return boolean(name == or)
	case operators.Conditional:
		switch test := s.eval(operands[0]); {
		case test.is(true):
			return s.eval(operands[1])
		case test.is(false):
			return s.eval(operands[2])
		default:
			return conditional(want, test, s.eval(operands[1]), s.eval(operands[2]))
		}
	case operators.OptSelect:
		field, _ := operands[1].AsLiteral().(types.String)
		return s.selection(want, opMaybe, operands[0], string(field))
	case operators.In:
		// cel-go answers this without looking at the item.
		if operands[1].Kind() == ast.ListKind && operands[1].AsList().Size() == 0 && slices.Equal(s.tree.GetOverloadIDs(e.ID()), []string{overloads.InList}) {
			return boolean(false)
		}
	case "dyn":
		return standing(types.DynType, s.eval(operands[0]))
	case "optional.none":
		return none()
	}
	if how == opCall {
		if value := s.function(name, operands); value != nil {
			return value
		}
	}
	n := node{op: how, name: name, args: s.evalAll(operands)}
	if len(s.tree.GetOverloadIDs(e.ID())) > 1 {
		for i, arg := range n.args {
			n.args[i] = unbound(arg)
		}
	}
	if answer := s.aboutParameter(n); answer != nil {
		return answer
	}
	return apply(want, shielded(n, s.options.Patterns))
}

// function writes out a call of one of the program's functions, or of lockstep's own. It gives nil for CEL's.
func (s *scope) function(name string, operands []ast.Expr) *node {
	d := s.checked.Function(name)
	if d == nil {
		d = program.Intrinsic(name)
	} else {
		d = program.InVAP(d)
	}
	if d == nil {
		return nil
	}
	if d.Shared && strings.HasSuffix(name, valueAt) && !s.options.Generic {
		if value := s.valueAt(operands[0], operands[1]); value != nil {
			return value
		}
	}
	args := s.evalAll(operands)
	var from func(i int, inner *scope) *node
	from = func(i int, inner *scope) *node {
		if i == len(args) {
			return inner.eval(inner.tree.Expr())
		}
		return bind(d.Params[i], args[i], func(value *node) *node { return from(i+1, inner.with(d.Params[i], value)) })
	}
	return from(0, &scope{evaluator: s.evaluator, tree: d.AST.NativeRep()})
}

// macro recognises a macro by what cel-go's parser expanded it to.
func (s *scope) macro(c ast.ComprehensionExpr) *node {
	if c.LoopStep().Kind() != ast.CallKind {
		// optMap and optFlatMap name a value with a loop that has no rounds.
		return bind(strings.TrimLeft(c.AccuVar(), "@"), s.eval(c.AccuInit()), func(value *node) *node {
			return s.with(c.AccuVar(), value).eval(c.Result())
		})
	}
	step := c.LoopStep().AsCall()
	var guard ast.Expr
	if step.FunctionName() == operators.Conditional {
		guard, step = step.Args()[0], step.Args()[1].AsCall()
	}
	body := step.Args()[1]
	collects := step.FunctionName() == operators.Add && body.Kind() == ast.ListKind
	over := s.eval(c.IterRange())
	switch {
	case over.isEmpty() && collects:
		return list(nil, nil)
	case over.isEmpty():
		return boolean(step.FunctionName() == and)
	}
	over, each := element(c.IterVar(), over)
	each.local.isEntry, each.local.hasPlainKey = s.isShort(over), func() bool {
		// Only a map with no test is sure to be unrolled.
		return collects && guard == nil && s.answer(Switch{Parameter: over.name, Plain: true})
	}
	inner, keep := s.with(c.IterVar(), each), boolean(true)
	if guard != nil {
		keep = inner.eval(guard)
	}
	switch {
	case collects && keep.is(false):
		return collect(over, each, keep, each)
	case collects:
		result := inner.eval(body.AsList().Elements()[0])
		if pattern, isSubset := s.matching(over, each, keep); isSubset && result == each {
			return s.subset(Subset{Of: over.name, Pattern: pattern}, over.typ)
		}
		if records, isSubset := s.records(over, each, keep, result); isSubset {
			return s.subset(records, types.NewListType(result.typ))
		}
		return collect(over, each, keep, result)
	case step.FunctionName() == and:
		return quantify("all", over, each, inner.eval(body))
	case step.FunctionName() == or:
		return quantify("exists", over, each, inner.eval(body))
	default:
		return quantify("exists_one", over, each, keep)
	}
}
