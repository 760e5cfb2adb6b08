package ir

import (
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// The sides of a request. A Sided definition takes one of these words and not the object, because OPA remembers a
// function's results by its arguments, and would compare whole objects.
const (
	NewSide = "new"
	OldSide = "old"
)

func (b *builder) define(name string, tree *program.Tree) *Def {
	s := scope{builder: b, tree: tree}
	return &Def{Name: name, Body: s.expr(tree.AST.NativeRep().Expr())}
}

// apply uses a variable or a function. One with a twin for the old object becomes a single definition with a side.
func (s scope) apply(d *program.Definition, args []*Node) *Node {
	if i := slices.IndexFunc(args, func(arg *Node) bool { return arg.Op == Fail || arg.Op == Refused }); i >= 0 {
		return args[i]
	}
	var side *Node
	if original := s.original(d); original != nil {
		d, side = original, Constant(types.String(OldSide))
	} else if slices.ContainsFunc(s.checked.Definitions, func(twin *program.Definition) bool { return s.original(twin) == d }) {
		if side = s.side; side == nil {
			side = Constant(types.String(NewSide))
		}
	}
	if side != nil {
		args = append([]*Node{side}, args...)
	}
	def := s.instance(d, side != nil, args)
	if def.Body.Op == Refused {
		return def.Body
	}
	return New(Node{Op: Apply, Def: def, Args: args})
}

// original is the definition that d repeats for the old object, if the program has it.
func (b *builder) original(d *program.Definition) *program.Definition {
	switch {
	case d.OldOf == "":
		return nil
	case d.IsFunction:
		return b.checked.Function(d.OldOf)
	}
	return b.checked.Variable(d.OldOf)
}

// instance translates a function once for each set of argument shapes, so that it can take quantities and optionals.
func (b *builder) instance(d *program.Definition, sided bool, args []*Node) *Def {
	for _, def := range b.instances[d] {
		if slices.EqualFunc(def.Params, args, func(p *Var, arg *Node) bool { return reflect.DeepEqual(p.Shape, general(arg.Shape)) }) {
			return def
		}
	}
	def := &Def{Name: d.Name, Inline: d.Inline, Sided: sided}
	s, names := scope{builder: b, tree: &d.Tree}, d.Params
	if sided {
		names = append([]string{"which"}, names...)
	}
	for i, arg := range args {
		def.Params = append(def.Params, &Var{Name: names[i], Shape: general(arg.Shape)})
	}
	if s.locals = def.Params; sided {
		s.side, s.locals = Use(def.Params[0]), def.Params[1:]
	}
	def.Body = s.expr(d.AST.NativeRep().Expr())
	b.instances[d] = append(b.instances[d], def)
	return def
}

// general forgets details of an argument that would give a function another, much alike, translation.
func general(s *Shape) *Shape {
	switch {
	case reflect.DeepEqual(s, Of(Map|Null)):
		return Of(JSON)
	case s.Kinds == List && s.Elem().Kinds == String && !s.unordered:
		return &Shape{Kinds: List, elem: Of(String)}
	}
	return s
}

func (s scope) object() *Node {
	if s.side == nil {
		return Read(NewObject, Of(Map|Null))
	}
	return New(Node{Op: Input, Name: EitherObject, Shape: Of(Map | Null), Args: []*Node{s.side}})
}
