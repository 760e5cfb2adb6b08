package ir

import (
	"slices"
	"strings"
	"time"

	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	celoverloads "github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

func (s scope) call(e celast.Expr) *Node {
	call := e.AsCall()
	name := call.FunctionName()
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = append([]celast.Expr{call.Target()}, operands...)
	}
	switch name {
	case operators.Index:
		return s.access(operands[0], s.expr(operands[1]), false)
	case operators.OptIndex, operators.OptSelect:
		return s.access(operands[0], s.expr(operands[1]), true)
	case operators.Conditional:
		if n := s.optionalMacro(operands); n != nil {
			return n
		}
		if slices.ContainsFunc(operands[1:], s.isHasOfOptional) {
			return refuse("in Kubernetes, has() of an optional gives no bool when it is a branch of ?:; use hasValue()")
		}
		test := s.expr(operands[0])
		return Make(Cond, test, s.given(test, true).expr(operands[1]), s.given(test, false).expr(operands[2]))
	}
	args := s.exprs(operands)
	if function := s.checked.Function(name); function != nil && !call.IsMemberFunction() {
		return s.apply(function, args)
	}
	overloadIDs := s.tree.AST.NativeRep().GetOverloadIDs(e.ID())
	// cel-go answers `x in []` without looking at x.
	if slices.Equal(overloadIDs, []string{celoverloads.InList}) && operands[1].Kind() == celast.ListKind && operands[1].AsList().Size() == 0 {
		return Boolean(false)
	}
	args = s.narrowToOverload(name, overloadIDs, args)
	for _, translate := range []func(string, []*Node) *Node{operator, optionalCall, versionCall, timeCall, quantityCall} {
		if n := translate(name, args); n != nil {
			return n
		}
	}
	return s.libraryCall(e, name, args)
}

func (s scope) isHasOfOptional(e celast.Expr) bool {
	return e.Kind() == celast.SelectKind && e.AsSelect().IsTestOnly() && !s.isRoot(e.AsSelect().Operand(), program.Variables) &&
		s.expr(e.AsSelect().Operand()).Shape.Kinds.Meets(Optional)
}

// narrowToOverload mirrors cel-go: where the type check left one overload of a conversion, other kinds fail.
func (s scope) narrowToOverload(name string, ids []string, args []*Node) []*Node {
	if len(ids) != 1 || KindsNamed(name) == 0 && name != "timestamp" && name != "ip" || name == "type" {
		return args
	}
	for _, overload := range s.checked.Env.Functions()[name].OverloadDecls() {
		if want := KindsNamed(overload.ArgTypes()[0].TypeName()); overload.ID() == ids[0] && want != 0 {
			return []*Node{Require(args[0], want)}
		}
	}
	return args
}

func operator(name string, args []*Node) *Node {
	switch name {
	case operators.LogicalAnd:
		return Make(And, args...)
	case operators.LogicalOr:
		return Make(Or, args...)
	case operators.LogicalNot:
		return Make(Not, args...)
	case operators.Equals:
		return Make(Equal, args...)
	case operators.NotEquals:
		return Make(Not, Make(Equal, args...))
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return New(Node{Op: Compare, Name: strings.Trim(name, "_"), Args: args})
	case operators.In:
		return Make(In, args...)
	case "dyn":
		return args[0]
	case program.Now:
		return Read(Now, Of(String))
	case "type":
		for typeName, kinds := range typeNames() {
			if args[0].Op != Fail && args[0].Shape.Kinds.Within(kinds) {
				return After(args[0], Constant(types.NewOpaqueType(typeName)))
			}
		}
	}
	return nil
}

func optionalCall(name string, args []*Node) *Node {
	itself := func(value *Node) *Node { return value }
	switch name {
	case "optional.of":
		return Make(Some, args...)
	case "optional.none":
		return Make(None)
	case "optional.ofNonZeroValue":
		return nonZero(args[0])
	case "hasValue":
		return hasValue(args[0])
	case "value":
		return unwrap(args[0], itself, Make(Fail))
	case "orValue":
		return unwrap(args[0], itself, args[1])
	case "or":
		return unwrap(args[0], func(value *Node) *Node { return Make(Some, value) }, args[1])
	case "optional.unwrap", "unwrapOpt":
		v := &Var{Name: "optional", Shape: boundShapes(Collect, args[0], 1)[0]}
		return Bind(Collect, v, Require(args[0], List), hasValue(Use(v)), unwrap(Use(v), itself, Make(Fail)))
	}
	return nil
}

func nonZero(n *Node) *Node {
	if !n.Shape.Kinds.Within(JSON | Uint | Double) {
		return refuse("optional.ofNonZeroValue of this type")
	}
	v := &Var{Name: "value", Shape: n.Shape}
	zeros := Make(MakeList, Constant(types.NullValue), Boolean(false), Constant(types.IntZero), Constant(types.String("")), Make(MakeList), Make(MakeMap))
	return Bind(Let, v, n, Make(Cond, Make(In, Use(v), zeros), Make(None), Make(Some, Use(v))))
}

func quantityCall(name string, args []*Node) *Node {
	switch name {
	case "isLessThan":
		return New(Node{Op: Compare, Name: "<", Want: Quantity, Args: args})
	case "isGreaterThan":
		return New(Node{Op: Compare, Name: ">", Want: Quantity, Args: args})
	case "add", "sub":
		if receiver := args[0]; receiver.Op != Call && receiver.Op != Fail && receiver.Op != Refused {
			return refuse("in Kubernetes, " + name + " can change the quantity that it is called on; start from quantity('0')")
		}
	case "asInteger", "isInteger":
		if args[0].Op == Fail || args[0].Op == Refused {
			return args[0]
		}
		if args[0].Op != Call || args[0].Name != "quantity" {
			return refuse(name + " depends on how the quantity was spelt and used; call it directly on quantity(...)")
		}
		return Invoke(map[string]string{"asInteger": asInteger, "isInteger": isInteger}[name], args[0].Args[0])
	}
	return nil
}

// libraryCall translates every call that is left.
func (s scope) libraryCall(e celast.Expr, name string, args []*Node) *Node {
	units := map[string]time.Duration{"getHours": time.Hour, "getMinutes": time.Minute, "getSeconds": time.Second, "getMilliseconds": time.Millisecond}
	switch {
	case units[name] != 0 && len(args) == 1:
		return Invoke(operators.Divide, Invoke("int", Require(args[0], Duration)), Constant(types.Int(units[name])))
	case name == "format" && len(args) == 2:
		return s.format(e, args[0], args[1])
	case name != "join":
		return Invoke(name, args...)
	case len(args) == 1:
		args = append(args, Constant(types.String("")))
	}
	// A message may list a map's keys in any order, as it does in CEL.
	if list := args[0]; s.inMessage && list.Shape.unordered {
		s.warnings.Add(s.tree.Pos(e.ID()), "this message lists a map's keys, which Rego sorts and CEL does not", "")
		return Invoke(name, Invoke(anyOrder, list), args[1])
	}
	return Invoke(name, args...)
}

// format covers a literal format string with a literal list, for %d of ints and %s of what string() prints alike.
func (s scope) format(e celast.Expr, pattern, list *Node) *Node {
	const reason = "format(), but for %s and %d of strings, ints and bools; use + and string()"
	const plain = String | Int | Bool
	text, ok := pattern.Text()
	if list.Op == Fail || list.Op == Refused {
		return list
	}
	if !ok || list.Op != MakeList {
		return refuse(reason)
	}
	result, args := Constant(types.String("")), list.Args
	for {
		before, after, found := strings.Cut(text, "%")
		result = Invoke(operators.Add, result, Constant(types.String(before)))
		switch {
		case !found && len(args) == 0:
			return result
		case strings.HasPrefix(after, "%"):
			result = Invoke(operators.Add, result, Constant(types.String("%")))
		case len(args) > 0 && strings.HasPrefix(after, "d") && args[0].Shape.Kinds.Within(JSON|Uint):
			result, args = Invoke(operators.Add, result, Invoke("string", Require(args[0], Int|Uint))), args[1:]
		case len(args) > 0 && strings.HasPrefix(after, "s") && args[0].Shape.Kinds.Within(JSON) && (s.inMessage || args[0].Shape.Kinds.Within(plain)):
			if !args[0].Shape.Kinds.Within(plain) {
				s.warnings.Add(s.tree.Pos(e.ID()), "Rego gives the static message instead if %s gets anything but a string, an int or a bool", "")
			}
			result, args = Invoke(operators.Add, result, Invoke("string", Require(args[0], plain))), args[1:]
		default:
			return refuse(reason)
		}
		text = after[1:]
	}
}
