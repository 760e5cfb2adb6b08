package partial

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

type op int

const (
	opConstant  op = iota // value: a scalar or a type
	opGlobal              // name, such as object
	opLocal               // local
	opVariable            // variables.name
	opParameter           // a hole for the value of the parameter name
	opPath                // a hole for the walk from args[0] along the parameter name, or along its entry for args[1]
	opField               // args[0].name
	opMaybe               // args[0].?name
	opHas                 // has(args[0].name)
	opCall                // name(args), or an operator
	opMethod              // args[0].name(args[1:])
	opList                // [args]
	opMap                 // {args[0]: args[1], ...}
	opLoop                // args[0].name(local, args[1:])
)

const (
	and = operators.LogicalAnd
	or  = operators.LogicalOr
)

// node is a residual expression. It is never changed once finish has seen it.
type node struct {
	op    op
	name  string
	value ref.Val
	args  []*node
	local *local
	// optional marks the arguments of a list or a map that are written with a question mark.
	optional []bool
	// word marks a parameter that can stand between quotes.
	word bool
	// asField marks a[?entry.key] that has the type of a.?key, and is written so.
	asField bool

	// typ is the type that the API server's checker will give it. loose means that a value may belie that type, as the
	// elements of a list of strings do after a dyn is added to it.
	typ   *types.Type
	loose bool
	// sample has the same type to the checker. It is set where part of the type is left to the context, as in [].
	sample string
	// total means that it is never an error.
	total bool
	shape *shape
	// open means that it is not a constant expression.
	open bool
	// size is about its length in print.
	size int
}

// local is a macro's variable. It is never an error.
type local struct {
	name string
	// isEntry marks that of a loop over a short parameter, for which the chart may write each entry in its place.
	isEntry bool
	// hasPlainKey asks whether each of those entries has a key that can follow a dot.
	hasPlainKey func() bool
}

func finish(n *node) *node {
	n.size = len(n.name) + 2*len(n.args)
	switch n.op {
	case opConstant:
		n.size, n.total = len(literal(n.value)), true
	case opVariable, opParameter:
		n.size, n.open = n.size+len("variables."), true
	case opLocal:
		n.size, n.open = len(n.local.name), true
	case opGlobal, opPath:
		n.open = true
	}
	for _, arg := range n.args {
		n.size, n.open = n.size+arg.size, n.open || arg.open
	}
	if len(n.args) > 0 {
		n.total, n.shape = isTotal(n), shapeOf(n)
	}
	return n
}

func constant(value ref.Val) *node {
	typ, _ := value.Type().(*types.Type)
	if named, isType := value.(*types.Type); isType {
		typ = types.NewTypeTypeWithParam(named)
	}
	return finish(&node{op: opConstant, value: value, typ: typ})
}

func boolean(b bool) *node { return constant(types.Bool(b)) }

func text(s string) *node { return constant(types.String(s)) }

func null() *node { return constant(types.NullValue) }

// failure stands for an expression whose problem has been reported.
func failure() *node { return global("failure", types.DynType, nil) }

func global(name string, typ *types.Type, known *shape) *node {
	return finish(&node{op: opGlobal, name: name, typ: typ, total: true, shape: known})
}

func (n *node) is(b bool) bool { return n.op == opConstant && n.value == types.Bool(b) }

func (n *node) isCall(name string) bool {
	return (n.op == opCall || n.op == opMethod) && n.name == name
}

func (n *node) text() (string, bool) {
	s, isText := n.value.(types.String)
	return string(s), isText
}

// texts gives the elements of a list of constant strings.
func (n *node) texts() ([]string, bool) {
	var all []string
	for _, arg := range n.args {
		if s, isText := arg.text(); isText {
			all = append(all, s)
		}
	}
	return all, n.op == opList && len(all) == len(n.args)
}

func (n *node) isEmpty() bool { return (n.op == opList || n.op == opMap) && len(n.args) == 0 }

// surely reports whether n, unless it fails, is of one of those kinds.
func (n *node) surely(kinds ...types.Kind) bool {
	if n.isCall("dyn") {
		return n.args[0].surely(kinds...)
	}
	return !n.loose && slices.Contains(kinds, n.typ.Kind())
}

func (n *node) any(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.args, func(arg *node) bool { return arg.any(test) })
}

// static reports whether n is a constant expression once its holes are filled.
func (n *node) static() bool {
	return !n.any(func(m *node) bool {
		return m.op == opGlobal || m.op == opLocal && !m.local.isEntry || m.op == opVariable
	})
}

func (n *node) variables() []string {
	var names []string
	n.any(func(m *node) bool {
		if m.op == opVariable && !slices.Contains(names, m.name) {
			names = append(names, m.name)
		}
		return false
	})
	return names
}

// identity has all that an expression which contains n can tell about it.
func (n *node) identity() string {
	out := fmt.Append(nil, n.typ, n.loose, n.total, n.shape)
	var locals []*local
	n.any(func(m *node) bool {
		out = append(append(out, byte(m.op), byte(len(m.args)), byte(len(m.args)>>8)), m.name...)
		if m.op == opConstant {
			out = append(out, literal(m.value)...)
		}
		if m.op == opLoop {
			locals = append(locals, m.local)
		}
		if m.local != nil || m.asField || slices.Contains(m.optional, true) {
			out = fmt.Append(out, slices.Index(locals, m.local), m.optional, m.local != nil && m.local.isEntry)
		}
		return false
	})
	return string(out)
}
