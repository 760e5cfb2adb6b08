package ir

import (
	"fmt"
	"math"
	"slices"

	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// Build translates what the verdict depends on: a variable that nothing uses is left out, whatever it holds.
func Build(checked *program.Checked) (p *Program, warnings diag.List, err error) {
	b := &builder{checked: checked, instances: map[*program.Definition][]*Def{}, parameters: map[string]*Def{}}
	p = &Program{Name: checked.Program.Name, IgnoreErrors: checked.Program.IgnoreErrors}
	var scope, conditions []*Node
	for _, m := range checked.MatchConditions {
		if body := b.define(m.Name, &m.Tree).Body; m.Shared {
			scope = append(scope, body)
		} else {
			conditions = append(conditions, body)
		}
	}
	p.Scope, p.Match = &Def{Name: "in_scope", Body: Make(And, scope...)}, &Def{Name: "applies", Body: Make(And, conditions...)}
	for i := range checked.Validations {
		v := &checked.Validations[i]
		p.Validations = append(p.Validations, Validation{ID: v.ID, Test: b.define(v.ID+"_holds", &v.Expr)})
	}
	b.inMessage = true
	p.MatchError = b.define("match_error", &checked.MatchError)
	for i := range checked.Validations {
		v := &checked.Validations[i]
		p.Validations[i].Fallback = b.define(v.ID+"_summary", &v.Fallback)
		if v.Message != nil {
			p.Validations[i].Message = b.define(v.ID+"_message", v.Message)
		}
	}
	return p, b.warnings, b.errs.Err()
}

type builder struct {
	checked        *program.Checked
	instances      map[*program.Definition][]*Def
	parameters     map[string]*Def
	inMessage      bool
	errs, warnings diag.List
}

// scope is the expression being translated, and its local names, innermost last.
type scope struct {
	*builder
	tree   *program.Tree
	locals []*Var
	// side says which object `object` is, in a Sided definition.
	side *Node
	// narrowed has what the conditions around the expression have shown about local names.
	narrowed map[*Var]*Shape
}

func (s scope) with(vars ...*Var) scope {
	s.locals = slices.Concat(s.locals, vars)
	return s
}

func (s scope) local(name string) *Var {
	for _, v := range slices.Backward(s.locals) {
		if v.Name == name {
			return v
		}
	}
	return nil
}

func (s scope) expr(e celast.Expr) *Node {
	n := s.translate(e)
	if n.Op == Refused && n.Origin != nil {
		return n
	}
	origin := &Origin{tree: s.tree, expr: e}
	if n.Op == Refused {
		s.errs.Merge(Refusal(n.From(origin)))
	}
	return n.From(origin)
}

// Refusal is the error for a Refused node.
func Refusal(n *Node) error {
	return diag.Error{Pos: n.Origin.Pos(), Problem: "cannot be compiled to Rego exactly: " + n.Name}
}

func (s scope) exprs(all []celast.Expr) []*Node {
	nodes := make([]*Node, len(all))
	for i, e := range all {
		nodes[i] = s.expr(e)
	}
	return nodes
}

func (s scope) translate(e celast.Expr) *Node {
	switch e.Kind() {
	case celast.LiteralKind:
		return literal(e.AsLiteral())
	case celast.IdentKind:
		return s.ident(e)
	case celast.SelectKind:
		sel := e.AsSelect()
		key := Constant(types.String(sel.FieldName()))
		if sel.IsTestOnly() {
			return hasValue(s.access(sel.Operand(), key, true))
		}
		return s.access(sel.Operand(), key, false)
	case celast.CallKind:
		return s.call(e)
	case celast.ListKind:
		return s.list(e.AsList())
	case celast.MapKind:
		return s.mapLiteral(e.AsMap())
	case celast.ComprehensionKind:
		return s.comprehension(e.AsComprehension())
	default:
		return refuse("a protobuf message")
	}
}

func literal(v ref.Val) *Node {
	// CEL rounds an int to a double to compare the two, and Rego does not.
	if d, ok := v.(types.Double); ok && math.Abs(float64(d)) >= 1<<53 {
		return refuse("a double of 2^53 or more")
	}
	return Constant(v)
}

func (s scope) ident(e celast.Expr) *Node {
	name := e.AsIdent()
	if v := s.local(name); v != nil {
		return s.use(v)
	}
	switch name {
	case program.Object:
		return s.object()
	case program.OldObject:
		return Read(OldObject, Of(Map|Null))
	case program.Request:
		return Read(Request, requestShape())
	case program.NamespaceObject:
		s.warnings.Add(s.tree.Pos(e.ID()), "namespaceObject needs Gatekeeper 3.22 or later, and is null in gator", "")
		return Read(NamespaceObject, Of(Map|Null))
	case program.Params:
		if s.checked.Program.Params == nil {
			return Read(ParamObject, Of(Map|Null))
		}
		return Read(TypedParams, paramsShape(s.checked.Program.Params))
	case program.Variables:
		return refuse("`variables` as a whole; name one, as in variables.NAME")
	case program.Authorizer, program.Authorizer + ".requestResource":
		return refuse("authorizer, because Gatekeeper cannot ask the API server's authorizer")
	}
	if KindsNamed(name) != 0 {
		return Constant(types.NewOpaqueType(name))
	}
	return refuse(fmt.Sprintf("the name %s", name))
}

func (s scope) isRoot(e celast.Expr, name string) bool {
	return e.Kind() == celast.IdentKind && e.AsIdent() == name && s.local(name) == nil
}

// access is base[key], or base[?key]. Once a chain of them has given an optional, the rest of it is optional too.
func (s scope) access(operand celast.Expr, key *Node, optional bool) *Node {
	present := func(n *Node) *Node {
		if optional {
			return Make(Some, n)
		}
		return n
	}
	name, named := key.Text()
	var base *Node
	switch {
	case named && s.isRoot(operand, program.Variables) && s.checked.Variable(name) != nil:
		return present(s.apply(s.checked.Variable(name), nil))
	case named && s.isRoot(operand, program.Params) && s.fallback(name) != nil:
		return present(s.parameterOr(name, s.fallback(name)))
	case named && s.isRoot(operand, program.Request):
		var value *Node
		if base, value = requestField(name); value != nil {
			return present(value)
		}
	default:
		base = s.expr(operand)
	}
	stored := base.Op == Index || base.Op == Apply && base.Def.IsVariable()
	switch {
	case base.Shape.Kinds == Optional && !stored:
		if key.Total && key.Shape.Kinds == String && base.Op == Lookup && base.Args[len(base.Args)-1].Shape.Kinds == String {
			return Make(Lookup, append(slices.Clone(base.Args), key)...)
		}
		v := &Var{Name: "value", Shape: base.Shape.Elem()}
		return Bind(Match, v, base, Make(Lookup, Use(v), key), Make(None))
	case optional:
		return Make(Lookup, base, key)
	default:
		return Make(Index, base, key)
	}
}

// unwrap is `some` of the optional's value if it has one, and otherwise `none`.
func unwrap(optional *Node, some func(value *Node) *Node, none *Node) *Node {
	v := &Var{Name: "value", Shape: boundShapes(Match, optional, 1)[0]}
	return Bind(Match, v, optional, some(Use(v)), none)
}

func hasValue(optional *Node) *Node {
	return unwrap(optional, func(*Node) *Node { return Boolean(true) }, Boolean(false))
}
