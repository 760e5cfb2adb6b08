// Package partial evaluates a checked program as far as a rule's shape allows, and prints what is left as plain
// Kubernetes CEL: with no functions, and no code for what the rule does not use. What is left gives the source's result
// for every request, and fails where the source does.
//
// The generator never sees values. So evaluation asks yes-or-no questions about the parameters, the switches, as it
// meets them, and is repeated for each answer. An expression gets a variant for each setting of the switches that
// change it, and a hole wherever a parameter's value is needed.
package partial

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// maxLength is the API server's limit on an expression.
const maxLength = 100_000

// Options say what is known about the parameters beyond their types.
type Options struct {
	// Generic asks about no switch and opens no path, so that each expression has one variant.
	Generic bool
	// Words are the parameters whose values can stand between quotes as they are, and Patterns those that are sure to be
	// regular expressions.
	Words, Patterns map[string]bool
	// IsRare reports whether a parameter is empty in most rules. It may be nil.
	IsRare func(parameter string) bool
}

// Program specialises the expressions of one checked program. It is not safe for concurrent use.
type Program struct {
	checked   *program.Checked
	options   Options
	variables map[string]*variable
	subsets   map[string]Subset
	problems  diag.List
}

// variable is what evaluation made of a variable, and the little of that which its users can tell apart.
type variable struct {
	variants, uses *choice
}

// New takes a program that has typed parameters.
func New(checked *program.Checked, options Options) *Program {
	return &Program{checked: checked, options: options, variables: map[string]*variable{}, subsets: map[string]Subset{}}
}

// Err reports the expressions that grew too long.
func (p *Program) Err() error { return p.problems.Err() }

// Variable gives the variants of a variable.
func (p *Program) Variable(name string) []Variant { return p.variable(name).variants.list() }

// Value gives a few variants of an expression of any type, for one that no cluster evaluates.
func (p *Program) Value(tree program.Tree) []Variant {
	const questions = 3
	return p.exploreWith([]patience{{questions, questions}}, tree, func(e *evaluator) *node { return e.root(tree) }).list()
}

// Test gives the variants of a validation or a match condition.
func (p *Program) Test(tree program.Tree) []Variant {
	return p.explore(tree, func(e *evaluator) *node { return asBool(e.root(tree)) }).list()
}

// Message gives the variants of a message that is not built while quiet holds. The API server evaluates every message of
// every request, passed or not.
func (p *Program) Message(quiet, message program.Tree) []Variant {
	return p.explore(message, func(e *evaluator) *node {
		passes := e.root(quiet)
		if passes.is(true) {
			return text("")
		}
		words := e.root(message)
		if !words.typ.IsExactType(types.StringType) {
			words = call(nil, "string", words)
		}
		if words.static() {
			return words
		}
		return conditional(types.StringType, passes, text(""), words)
	}).list()
}

// asBool gives n the static type that the API server demands of a test.
func asBool(n *node) *node {
	if n.typ.IsExactType(types.BoolType) {
		return n
	}
	return junction(or, n, boolean(false))
}

func (p *Program) variable(name string) *variable {
	if p.variables[name] == nil {
		d := p.checked.Variable(name)
		variants := p.explore(d.Tree, func(e *evaluator) *node {
			if d.OnlyFirst {
				return concatenated(e.root(d.Tree))
			}
			return e.root(d.Tree)
		})
		p.variables[name] = &variable{variants, p.uses(d, variants)}
	}
	return p.variables[name]
}

// uses gives what stands for a variable, by the switches that its users must ask about. Those would multiply. So past the
// first yes to a feature that most rules lack, they are told nothing more, and just read the variable.
func (p *Program) uses(d *program.Definition, variants *choice) *choice {
	if variants.result != nil {
		return leaf(p.use(d, variants.result))
	}
	on := p.uses(d, variants.on)
	if on.result == nil && p.options.IsRare != nil && p.options.IsRare(variants.question.Parameter) {
		on = leaf(anyOf(d, variants.on.results()))
	}
	return fork(variants.question, on, p.uses(d, variants.off))
}

// anyOf reads a variable that has one of those bodies.
func anyOf(d *program.Definition, bodies []*node) *node {
	n := read(d, bodies[0])
	for _, body := range bodies[1:] {
		if !program.Declared(body.typ).IsExactType(n.typ) {
			return untyped(d.Name)
		}
		n.loose, n.total, n.shape = n.loose || body.loose, n.total && body.total, common(n.shape, body.shape)
	}
	return n
}

// untyped reads a variable whose type may differ between its variants.
func untyped(name string) *node {
	return dynamic(finish(&node{op: opVariable, name: name, typ: types.AnyType}))
}

// The sizes up to which a variable is not worth its name: any that is a constant, one of the shared CEL, such a one that
// few others read, and one that the linker made. The API server takes as long to look a variable up as to evaluate a few operators.
const (
	shortConstant = 40
	shortShared   = 60
	shortSeldom   = 80
	shortInline   = 120
)

func (p *Program) isShortShared(d *program.Definition, body *node) bool {
	readers := 0
	for _, other := range p.checked.Definitions {
		if slices.Contains(other.Uses.Variables, d.Name) {
			readers++
		}
	}
	return d.Shared && !body.any(isLoop) && (body.size <= shortShared || body.size <= shortSeldom && readers <= 2)
}

// use is what stands for a variable in the expressions that read it.
func (p *Program) use(d *program.Definition, body *node) *node {
	switch {
	case body.op == opVariable, body.op == opGlobal, body.op == opParameter:
		return body
	case !body.open && body.total && body.size <= shortConstant, p.isShortShared(d, body), d.Inline && body.size <= shortInline:
		return body
	}
	return read(d, body)
}

func read(d *program.Definition, body *node) *node {
	return finish(&node{op: opVariable, name: d.Name, typ: program.Declared(body.typ), loose: body.loose, total: body.total, shape: body.shape})
}

func (p *Program) tooLong(tree program.Tree) {
	p.problems.Add(tree.Source.Pos(0), fmt.Sprintf("with its functions written out, the expression is over the API server's %d characters", maxLength),
		"move a part of it into a variable")
}
