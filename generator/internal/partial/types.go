package partial

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// A function's parameters are dyn, and the arguments that take their place need not be. So the types of what is left
// are not those of the source: each new node is put before the API server's checker, with a sample for each argument,
// and dyn() is added where the checker would refuse it, or believe something untrue.

// dynSample is no part of any other type's sample.
const dynSample = "oldObject"

// checkedTypes has the checker's answer by the text of the sample. It is nil for one that is refused.
var checkedTypes sync.Map

func typeOfSample(sample string) *types.Type {
	known, found := checkedTypes.Load(sample)
	if !found {
		var typ *types.Type
		if env, err := program.Env(); err == nil {
			if checked, issues := env.Compile(sample); issues.Err() == nil {
				typ = checked.OutputType()
			}
		}
		known, _ = checkedTypes.LoadOrStore(sample, typ)
	}
	typ, _ := known.(*types.Type)
	return typ
}

func isOptional(t *types.Type) bool { return t.TypeName() == types.OptionalType.TypeName() }

func isDyn(t *types.Type) bool { return t.Kind() == types.DynKind }

// sampleOf is an expression of that type. It has no literal, which the checker would validate.
func sampleOf(t *types.Type) string {
	parameters := t.Parameters()
	switch name := t.TypeName(); {
	case t.Kind() == types.ListKind:
		return "[" + sampleOf(parameters[0]) + "]"
	case t.Kind() == types.MapKind:
		return "{" + sampleOf(parameters[0]) + ": " + sampleOf(parameters[1]) + "}"
	case isOptional(t):
		return "optional.of(" + sampleOf(parameters[0]) + ")"
	case t.Kind() == types.TypeKind && len(parameters) == 1:
		return "type(" + sampleOf(parameters[0]) + ")"
	case slices.Contains([]string{"bool", "int", "uint", "double", "string", "bytes"}, name):
		return name + "(object)"
	}
	return cmp.Or(otherSamples[t.TypeName()], dynSample)
}

var otherSamples = map[string]string{
	"null_type": "null", "type": "type(type(object))",
	"google.protobuf.Duration": "duration(object)", "google.protobuf.Timestamp": "timestamp(object)",
	"kubernetes.Quantity": "quantity(object)", "kubernetes.URL": "url(object)",
	"kubernetes.AdmissionRequest": "request", "kubernetes.UserInfo": "request.userInfo",
	"kubernetes.GroupVersionKind": "request.kind", "kubernetes.GroupVersionResource": "request.resource",
}

func (n *node) asSample() string {
	if n.sample != "" {
		return n.sample
	}
	return sampleOf(n.typ)
}

// withSamples prints n with a sample for each argument.
func withSamples(n *node) string {
	stand := *n
	stand.args = nil
	for _, arg := range n.args {
		stand.args = append(stand.args, &node{op: opGlobal, name: arg.asSample(), typ: types.DynType})
	}
	// Only a struct's fields differ in type, and fewer samples are checked sooner.
	if selects := n.op == opField || n.op == opMaybe || n.op == opHas; selects && !hasKind(n.args[0].typ, types.StructKind) {
		stand.name = "f"
	}
	return flat(&stand)
}

func hasKind(t *types.Type, kind types.Kind) bool {
	return t.Kind() == kind || slices.ContainsFunc(t.Parameters(), func(inner *types.Type) bool { return hasKind(inner, kind) })
}

// typed finishes a call or a selection, with the fewest arguments made dyn that give it a true type, or the type that
// it had in the source, which is want or nil.
func typed(want *types.Type, n node) *node {
	subsets := make([]uint, 1<<len(n.args))
	for i := range subsets {
		subsets[i] = uint(i)
	}
	// Of equal subsets, one of later arguments comes first: dyn(null) reads better than dyn(object.?spec).
	slices.Reverse(subsets)
	slices.SortStableFunc(subsets, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	for _, subset := range subsets {
		tried := n
		tried.args = slices.Clone(n.args)
		for i := range tried.args {
			if subset&(1<<i) != 0 {
				tried.args[i] = dynamic(tried.args[i])
			}
		}
		sample := withSamples(&tried)
		if tried.typ = typeOfSample(sample); tried.typ == nil {
			continue
		}
		tried.loose = !isDyn(tried.typ) && isLoose(&tried)
		if !tried.loose || want != nil && tried.typ.IsExactType(want) || subset == subsets[len(subsets)-1] {
			tried.keepSample(sample)
			return finish(&tried)
		}
	}
	// The source has passed the check with these arguments, each at most as general as dyn.
	n.typ = types.DynType
	return finish(&n)
}

// keepSample notes a dyn in n's type that is only a type variable, which takes any type that the context suggests.
func (n *node) keepSample(sample string) {
	if !hasKind(n.typ, types.DynKind) {
		return
	}
	suggested := typeOfSample("true ? (" + sample + ") : " + strings.ReplaceAll(sampleOf(n.typ), dynSample, "string(object)"))
	if suggested == nil || !suggested.IsExactType(n.typ) {
		n.sample = "(" + sample + ")"
	}
}

// isLoose reports whether n hands on a value of which its own type says more than is sure.
func isLoose(n *node) bool {
	belied := func(claim *types.Type, arg *node) bool {
		return arg.loose || !covers(claim, arg.typ) && !arg.isEmpty() && !arg.isCall("optional.none")
	}
	if len(n.args) == 0 {
		return false
	}
	first, last := n.args[0], n.args[len(n.args)-1]
	switch {
	case n.isCall(operators.Conditional):
		return belied(n.typ, n.args[1]) || belied(n.typ, last)
	case n.isCall(operators.Add) && n.typ.Kind() == types.ListKind:
		either := func(arg *node) bool { return belied(n.typ, arg) && (!isDyn(arg.typ) || !isDyn(n.typ.Parameters()[0])) }
		return either(first) || either(last)
	case n.isCall("or"):
		return belied(n.typ, first) || belied(n.typ, last)
	case n.isCall("orValue"):
		return belied(types.NewOptionalType(n.typ), first) || belied(n.typ, last)
	case n.isCall(operators.Index), n.isCall(operators.OptIndex), n.op == opField, n.op == opMaybe:
		return first.loose
	case slices.ContainsFunc([]string{"value", "optional.of", "optional.ofNonZeroValue", "min", "max", "sum", "first", "last"}, n.isCall):
		return first.loose
	}
	return false
}

// covers reports whether every value of the type inner has the type outer.
func covers(outer, inner *types.Type) bool {
	return isDyn(outer) || outer.TypeName() == inner.TypeName() && slices.EqualFunc(outer.Parameters(), inner.Parameters(), covers)
}

// dynamic hides n's type from the checker.
func dynamic(n *node) *node {
	if isDyn(n.typ) && n.sample == "" {
		return n
	}
	return finish(&node{op: opCall, name: "dyn", args: []*node{n}, typ: types.DynType})
}

// unbound is for an operand whose overload the source leaves to run time. Where a dyn is only a type variable, the checker
// would bind that to the first overload, and every other type of value would then fail.
func unbound(n *node) *node {
	if isDyn(n.typ) {
		return dynamic(n)
	}
	return n
}

// bare undoes dynamic where the type underneath is true.
func bare(n *node) *node {
	if n.isCall("dyn") && !n.args[0].loose && n.args[0].op != opParameter && n.args[0].op != opVariable {
		return n.args[0]
	}
	return n
}

// standing makes n fit the place of an expression of the type want: a type that may be untrue must be the source's own.
func standing(want *types.Type, n *node) *node {
	if n.loose && !n.typ.IsExactType(want) {
		return dynamic(n)
	}
	return n
}

// alike gives the elements of a literal one type, as Kubernetes demands.
func alike(elements []*node, optional []bool) (typ *types.Type, loose bool) {
	typeAt := func(i int) *types.Type {
		if !optional[i] {
			return elements[i].typ
		}
		if !isOptional(elements[i].typ) {
			elements[i] = dynamicInside(elements[i])
		}
		return elements[i].typ.Parameters()[0]
	}
	typ = typeAt(0)
	for i := range elements {
		if loose = loose || elements[i].loose; !typeAt(i).IsExactType(typ) {
			typ = types.DynType
		}
	}
	for i, element := range elements {
		switch {
		case !isDyn(typ) || isDyn(typeAt(i)) && element.sample == "":
		case optional[i]:
			elements[i] = dynamicInside(element)
		default:
			elements[i] = dynamic(element)
		}
	}
	return typ, loose && !isDyn(typ)
}

// dynamicInside gives an optional the type optional(dyn).
func dynamicInside(optional *node) *node {
	value := &local{name: "value"}
	inside := &node{op: opCall, name: "dyn", args: []*node{finish(&node{op: opLocal, local: value})}, typ: types.DynType}
	return finish(&node{op: opLoop, name: "optMap", local: value, args: []*node{optional, finish(inside)}, typ: types.NewOptionalType(types.DynType)})
}

func list(elements []*node, optional []bool) *node {
	n := &node{op: opList, args: slices.Clone(elements), optional: make([]bool, len(elements)), typ: types.NewListType(types.DynType)}
	if len(elements) == 0 {
		n.total, n.sample = true, "[]"
		return finish(n)
	}
	copy(n.optional, optional)
	var element *types.Type
	element, n.loose = alike(n.args, n.optional)
	n.typ = types.NewListType(element)
	n.keepSample(withSamples(n))
	return finish(n)
}

func mapping(keys, values []*node, optional []bool) *node {
	n := &node{op: opMap, typ: types.NewMapType(types.DynType, types.DynType)}
	if len(keys) == 0 {
		n.total, n.sample = true, "{}"
		return finish(n)
	}
	keys, values, never := slices.Clone(keys), slices.Clone(values), make([]bool, len(keys))
	if optional == nil {
		optional = never
	}
	key, looseKeys := alike(keys, never)
	value, looseValues := alike(values, optional)
	for i := range keys {
		n.args, n.optional = append(n.args, keys[i], values[i]), append(n.optional, optional[i], false)
	}
	n.typ, n.loose = types.NewMapType(key, value), looseKeys || looseValues
	n.keepSample(withSamples(n))
	return finish(n)
}
