// Package ir is CEL in the form that the Rego compiler works on: a few operations, each knowing which kinds of value
// it can give and whether it can fail. What Rego cannot compute exactly is refused here, with its position.
package ir

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// Op is an operation. Unless its comment says otherwise, it fails if an argument does.
type Op int

// The operations, with their Args and Vars.
const (
	Const    Op = iota // Value
	Fail               // always an error
	Refused            // cannot be compiled, for the reason in Name
	Input              // the part of the request in Name; EitherObject has its side in Args[0]
	Local              // Vars[0]
	Apply              // Def(Args...); a variable has no arguments
	Let                // Args[1], with Vars[0] = Args[0]
	Narrow             // Args[0], which must have one of the kinds in Want
	Index              // Args[0][Args[1]]
	Lookup             // Args[0][?Args[1]]; further keys are strings that cannot fail
	Some               // optional.of(Args[0])
	None               // optional.none()
	Match              // if the optional Args[0] holds Vars[0] then Args[1], else Args[2]
	Not                // !Args[0]
	And                // false if any argument is, even if another fails
	Or                 // true if any argument is, even if another fails
	Cond               // Args[0] ? Args[1] : Args[2]
	Equal              // Args[0] == Args[1]
	Compare            // Args[0] Name Args[1], where Name is one of < <= > >=
	Is                 // type(Args[0]) is one of the kinds in Want
	In                 // Args[0] in Args[1]
	MakeList           // [Args...]
	MakeMap            // {Args[0]: Args[1], ...}, with distinct keys
	Call               // the CEL function Name, computed by Overload

	// Loops range over Args[0]. Vars is an element or a key; or an index or a key, and its value.

	All     // And of Args[1] over the range
	Exists  // Or of Args[1] over the range
	Collect // the list of Args[2] wherever Args[1] holds
)

// Node is an expression. Make one with New, and never change it.
type Node struct {
	Op       Op
	Args     []*Node
	Vars     []*Var
	Name     string
	Value    ref.Val
	Want     Kind
	Def      *Def
	Overload *Overload
	// Origin is the CEL that the node came from, if there is any.
	Origin *Origin

	Shape *Shape
	// Total means that the node is never an error.
	Total bool
}

// Var is a local name. It is bound in one place, and is never an error.
type Var struct {
	Name  string
	Shape *Shape
}

// Def is a variable, or a function for one set of argument shapes.
type Def struct {
	Name string
	// Inline marks a variable that the linker made for a validation.
	Inline bool
	// Sided marks what is computed for both the new and the old object. Its first parameter says for which.
	Sided  bool
	Params []*Var
	Body   *Node
}

// IsVariable reports whether d takes no argument but its side, so that OPA computes it once for each object.
func (d *Def) IsVariable() bool { return len(d.Params) == 0 || d.Sided && len(d.Params) == 1 }

// Program is a policy.
type Program struct {
	Name string
	// Match is the conjunction of the author's match conditions, and Scope that of lockstep's own. Those cannot fail on
	// anything that an API server sends. If they do, the request is judged.
	Match, Scope *Def
	Validations  []Validation
	// MatchError is the message for a match condition that fails.
	MatchError   *Def
	IgnoreErrors bool
}

// Validation has a nil Message where the policy has no message expression.
type Validation struct {
	ID                      string
	Test, Message, Fallback *Def
	// Holds, if set, is true just where Test is, but need not tell false from an error. That makes it cheaper.
	Holds *Def
}

// Roots lists the definitions that the verdict starts from.
func (p *Program) Roots() []*Def {
	roots := []*Def{p.Match, p.Scope, p.MatchError}
	for _, v := range p.Validations {
		roots = append(roots, v.Holds, v.Test, v.Fallback, v.Message)
	}
	return slices.DeleteFunc(roots, func(d *Def) bool { return d == nil })
}

// Defs lists every definition that is in use, each after those that it uses.
func (p *Program) Defs() []*Def {
	var order []*Def
	seen := map[*Def]bool{}
	var visit func(d *Def)
	visit = func(d *Def) {
		if seen[d] {
			return
		}
		seen[d] = true
		d.Body.Walk(func(n *Node) {
			if n.Op == Apply {
				visit(n.Def)
			}
		})
		order = append(order, d)
	}
	for _, root := range p.Roots() {
		visit(root)
	}
	return order
}

// Make is New for a node that has only arguments.
func Make(op Op, args ...*Node) *Node { return New(Node{Op: op, Args: args}) }

// Constant makes a scalar.
func Constant(v ref.Val) *Node { return New(Node{Op: Const, Value: v}) }

// Boolean makes true or false.
func Boolean(b bool) *Node { return Constant(types.Bool(b)) }

// Use reads v.
func Use(v *Var) *Node { return New(Node{Op: Local, Vars: []*Var{v}}) }

// Bind makes a node that binds v, such as a Let, a Match or a loop.
func Bind(op Op, v *Var, args ...*Node) *Node { return New(Node{Op: op, Vars: []*Var{v}, Args: args}) }

// Invoke calls one of the functions in the table of overloads.
func Invoke(function string, args ...*Node) *Node {
	return New(Node{Op: Call, Name: function, Args: args})
}

// Require fails unless n has one of those kinds.
func Require(n *Node, want Kind) *Node { return New(Node{Op: Narrow, Args: []*Node{n}, Want: want}) }

// After evaluates first only to fail if it does, and then gives result.
func After(first, result *Node) *Node {
	if first.Total {
		return result
	}
	return Bind(Let, &Var{Name: "unused", Shape: first.Shape}, first, result)
}

func refuse(reason string) *Node {
	return &Node{Op: Refused, Name: reason, Shape: Of(JSON)}
}

// With is n with other arguments.
func (n *Node) With(args ...*Node) *Node {
	changed := *n
	changed.Args = args
	return New(changed).From(n.Origin)
}

// From is n as the translation of origin.
func (n *Node) From(origin *Origin) *Node {
	if origin == nil || n.Origin == origin {
		return n
	}
	changed := *n
	changed.Origin = origin
	return &changed
}

// IsBool reports whether n is that constant.
func (n *Node) IsBool(b bool) bool { return n.Op == Const && n.Value == types.Bool(b) }

// Text returns n's value if n is a constant string.
func (n *Node) Text() (string, bool) {
	s, ok := n.Value.(types.String)
	return string(s), ok && n.Op == Const
}

// IsLoop reports whether the arguments after the first run once for each element.
func (n *Node) IsLoop() bool { return n.Op == All || n.Op == Exists || n.Op == Collect }

// Walk visits n and everything in it, but not the definitions that it applies.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, arg := range n.Args {
		arg.Walk(visit)
	}
}

// Size counts n's nodes.
func (n *Node) Size() int {
	size := 0
	n.Walk(func(*Node) { size++ })
	return size
}

// Free lists the variables that n reads and does not bind, in order of first use.
func (n *Node) Free() []*Var {
	var free, bound []*Var
	n.Walk(func(m *Node) {
		if m.Op != Local {
			bound = append(bound, m.Vars...)
		} else if v := m.Vars[0]; !slices.Contains(bound, v) && !slices.Contains(free, v) {
			free = append(free, v)
		}
	})
	return free
}

// Rewrite rebuilds n from the leaves up, passing each node through change.
func (n *Node) Rewrite(change func(*Node) *Node) *Node {
	args := make([]*Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = arg.Rewrite(change)
	}
	// An Apply takes its shape from its definition, which may have been rewritten.
	if !slices.Equal(args, n.Args) || n.Op == Apply {
		n = n.With(args...)
	}
	return change(n).From(n.Origin)
}

// Substitute copies n with the given variables replaced. The copy binds variables of its own.
func (n *Node) Substitute(values map[*Var]*Node) *Node {
	if n.Op == Local {
		if value, ok := values[n.Vars[0]]; ok {
			return value
		}
		return n
	}
	if len(n.Args) == 0 {
		return n
	}
	copied := *n
	copied.Args = []*Node{n.Args[0].Substitute(values)}
	copied.Vars = nil
	for i, v := range n.Vars {
		fresh := &Var{Name: v.Name, Shape: boundShapes(n.Op, copied.Args[0], len(n.Vars))[i]}
		copied.Vars = append(copied.Vars, fresh)
		values[v] = Use(fresh)
	}
	for _, arg := range n.Args[1:] {
		copied.Args = append(copied.Args, arg.Substitute(values))
	}
	return New(copied).From(n.Origin)
}
