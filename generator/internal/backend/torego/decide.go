package torego

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// decide emits the form isTrue or isFalse of a node that does not branch.
func (b *body) decide(n *ir.Node, f form, last bool) {
	if subject, ifEmpty := ir.Emptiness(n); subject != nil && b.emptyParameter(subject, ifEmpty == (f == isTrue)) {
		return
	}
	switch n.Op {
	case ir.Const:
	case ir.Not:
		b.emit(n.Args[0], f.opposite(), last)
	case ir.And, ir.Or:
		for i, arg := range n.Args {
			if f == isTrue && i+1 < len(n.Args) && provesQuantity(n.Args[i+1], arg) {
				continue
			}
			b.emit(arg, f, last && i == len(n.Args)-1)
		}
	case ir.Equal:
		b.equal(n, f)
	case ir.Compare:
		b.compare(n, f)
	case ir.Is:
		want := n.Want
		if f == isFalse {
			want = ir.Any &^ want
		}
		b.hasKind(b.value(n.Args[0]), n.Args[0], want)
	case ir.In:
		b.member(n, f, last)
	case ir.All, ir.Exists:
		b.quantify(n, f, last)
	case ir.Apply:
		args := b.values(n.Args)
		if f == isTrue || n.Def.Body.Total {
			b.check(b.definition(n.Def, isTrue).use(args...), f)
		} else {
			b.assert(b.definition(n.Def, isFalse).use(args...))
		}
	case ir.Narrow:
		b.assert(call("equal", b.value(n.Args[0]), ast.BooleanTerm(f == isTrue)))
	default:
		if term := b.value(n); f == isTrue {
			b.assert(term)
		} else {
			b.assert(call("equal", term, ast.BooleanTerm(false)))
		}
	}
}

// emptyParameter asks in one step whether a parameter is empty, or is not, and reports whether n is such a parameter.
// Most of a rule's parameters are empty, and every request asks.
func (b *body) emptyParameter(n *ir.Node, empty bool) bool {
	name, ok := ir.Parameter(n)
	switch {
	case ok && n.Shape.Kinds == ir.List && !n.Shape.Elem().Kinds.Meets(ir.Bool):
		b.test(index(parameter(name), number("0")), empty)
	case ok && n.Shape.Kinds == ir.Map && empty:
		b.assert(call("equal", b.value(n), ast.ObjectTerm()))
	case ok && n.Shape.Kinds == ir.Map:
		b.assert(call("neq", parameter(name), ast.ObjectTerm()))
	default:
		return false
	}
	return true
}

func parameter(name string) *ast.Term { return index(dotted("input."+ir.TypedParams), text(name)) }

// searched is n's value, for a body that holds only if n has some element. A parameter that is left out has none.
func (b *body) searched(n *ir.Node) *ast.Term {
	if name, ok := ir.Parameter(n); ok {
		return parameter(name)
	}
	return b.value(n)
}

// provesQuantity reports whether test is isQuantity(s), and next a comparison of quantity(s), which fails without it.
func provesQuantity(next, test *ir.Node) bool {
	if next.Op == ir.Not {
		next = next.Args[0]
	}
	if test.Op != ir.Call || test.Name != "isQuantity" || next.Op != ir.Compare && next.Op != ir.Equal {
		return false
	}
	parsed := next.Args[0]
	return parsed.Op == ir.Call && parsed.Name == "quantity" && ir.Same(parsed.Args[0], test.Args[0])
}

func (b *body) equal(n *ir.Node, f form) {
	x, y := n.Args[0], n.Args[1]
	if text, ok := y.Text(); ok && x.Op == ir.Input && x.Name == ir.Operation && text != "CREATE" && text != "" {
		b.check(call("equal", dotted("input.review.operation"), b.value(y)), f)
		return
	}
	if text, _ := y.Text(); x.Op == ir.Input && x.Name == ir.Operation && text == "CREATE" {
		b.check(index(stringSet([]string{"", text}), call("object.get", dotted("input.review"), ast.StringTerm("operation"), ast.StringTerm(""))), f)
		return
	}
	if ir.IsFieldOrDefault(x) && !x.Args[0].Args[0].Shape.Built() && y.Op == ir.Const && x.Args[2].Op == ir.Const &&
		(types.Equal(y.Value, x.Args[2].Value) == types.True) == (f == isFalse) {
		// The default would not do, so the field must be there, and Rego reads that without a call.
		b.assert(call(map[form]string{isTrue: "equal", isFalse: "neq"}[f], b.emit(x.Args[0], isSome, false), b.value(y)))
		return
	}
	left, right := b.value(x), b.value(y)
	switch {
	case f == isFalse:
		b.assert(call("neq", left, right))
	case x.Shape.Built() && y.Shape.Built() && (x.Op != ir.Apply || x.Def != y.Def):
		// OPA's type checker rejects == on two lists that it can see are unlike. It does not look at !=.
		b.deny(call("neq", left, right))
	default:
		b.assert(call("equal", left, right))
	}
}

func (b *body) compare(n *ir.Node, f form) {
	left, right := b.value(n.Args[0]), b.value(n.Args[1])
	if kinds := n.Args[0].Shape.Kinds | n.Args[1].Shape.Kinds; len(regoTypes(kinds)) > 1 {
		b.assert(call("cel.comparable", left, right))
	}
	operators := map[string][2]string{"<": {"lt", "gte"}, "<=": {"lte", "gt"}, ">": {"gt", "lte"}, ">=": {"gte", "lt"}}[n.Name]
	operator := operators[f-isTrue]
	if n.Args[0].Op == ir.Const {
		operator, left, right = map[string]string{"lt": "gt", "lte": "gte", "gt": "lt", "gte": "lte"}[operator], right, left
	}
	b.assert(call(operator, left, right))
}

func (b *body) member(n *ir.Node, f form, last bool) {
	x, collection := n.Args[0], n.Args[1]
	item := b.value(x)
	if texts, ok := constantTexts(collection); ok && !x.Shape.Built() {
		b.check(index(stringSet(texts), item), f)
		return
	}
	var from *ast.Term
	if f == isTrue {
		from = b.searched(unchecked(collection))
	} else {
		from = b.value(unchecked(collection))
	}
	isMap := collection.Shape.Kinds == ir.Map && collection.Op != ir.Narrow && (!collection.Shape.Built() || x.Op == ir.Local && !item.IsGround())
	switch {
	case isMap && !collection.Shape.Values().Kinds.Meets(ir.Bool):
		b.check(index(from, item), f)
	case isMap && f == isTrue:
		b.bind(index(from, item), false)
	case f == isTrue && (last || b.depth == 0 && x.Op == ir.Const) && collection.Shape.Kinds == ir.List && collection.Op != ir.Narrow && !collection.Shape.Built():
		b.assert(call("equal", index(from, wildcard()), item))
	case f == isTrue:
		b.assert(call("cel.member", item, from))
	default:
		b.assert(call("equal", call("cel.member", item, from), ast.BooleanTerm(false)))
	}
}

func constantTexts(list *ir.Node) ([]string, bool) {
	texts := make([]string, len(list.Args))
	for i, arg := range list.Args {
		texts[i], _ = arg.Text()
	}
	return texts, list.Op == ir.MakeList && !slices.ContainsFunc(list.Args, func(arg *ir.Node) bool {
		_, ok := arg.Text()
		return !ok
	})
}

// unchecked leaves out a type guard, for a builtin or runtime function that is undefined on other JSON anyway.
func unchecked(n *ir.Node) *ir.Node {
	if n.Op == ir.Narrow && n.Args[0].Shape.Kinds.Within(ir.JSON) && n.Args[0].Op != ir.Narrow {
		return n.Args[0]
	}
	return n
}
