package torego

import (
	"github.com/google/cel-go/common/operators"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
)

// result gives the value of a Call.
func (b *body) result(n *ir.Node) *ast.Term {
	o := n.Overload
	if n.Name == operators.Add && o.Rego == "concat" {
		parts, guarded := b.textParts(n)
		return b.bind(call("concat", text(""), ast.ArrayTerm(parts...)), guarded)
	}
	args, cannotFail := make([]*ast.Term, len(n.Args)), o.Total
	for i, arg := range n.Args {
		if o.Checks && arg.Want == o.Args[i] && unchecked(arg) != arg {
			arg, cannotFail = unchecked(arg), false
		}
		args[i] = b.value(arg)
	}
	switch {
	case n.Name == operators.Negate:
		args = []*ast.Term{number("0"), args[0]}
	case o.Rego == "format_int":
		args = append(args, number("10"))
	case o.Rego == "regex.match" || o.Rego == "concat":
		if list := n.Args[0].Shape; list.Built() && !list.Elem().Kinds.Within(ir.String) {
			// OPA's type checker rejects joining a list in which it can see anything but strings.
			args[0] = call("cel.dyn", args[0])
		}
		args[0], args[1] = args[1], args[0]
	}
	term := call(o.Rego, args...)
	if o.Rego == "cel.replace_all" {
		if old, _ := n.Args[1].Text(); old != "" {
			term = call("replace", args...)
		}
	}
	if o.Then != "" {
		term = call(o.Then, term)
	}
	return b.bind(term, cannotFail)
}

// textParts flattens a + b + c, so that one concat joins it. concat itself is undefined for anything but strings.
func (b *body) textParts(n *ir.Node) (parts []*ast.Term, allText bool) {
	if n.Op == ir.Narrow && n.Want == ir.String {
		n = unchecked(n)
	}
	if n.Op != ir.Call || n.Name != operators.Add || !n.Shape.Kinds.Meets(ir.AsString) {
		return []*ast.Term{b.value(n)}, n.Shape.Kinds.Within(ir.AsString)
	}
	allText = true
	for _, arg := range n.Args {
		if n.Overload.Rego != "concat" {
			arg = unchecked(arg)
		}
		more, isText := b.textParts(arg)
		parts, allText = append(parts, more...), allText && isText
	}
	return parts, allText
}
