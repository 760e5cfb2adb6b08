package partial

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// values has what cel-go makes of each constant expression, by its text. It is nil for an error.
var values sync.Map

func valueOf(n *node) ref.Val {
	source := flat(n)
	known, found := values.Load(source)
	if !found {
		known, _ = values.LoadOrStore(source, run(source))
	}
	value, _ := known.(ref.Val)
	return value
}

func run(source string) ref.Val {
	env, err := program.Env()
	if err != nil {
		return nil
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil
	}
	runnable, err := env.Program(checked)
	if err != nil {
		return nil
	}
	value, _, err := runnable.Eval(cel.NoVars())
	if err != nil {
		return nil
	}
	return value
}

// folded gives a constant expression's value as a literal. One that fails, or has no literal, stays.
func folded(n *node) *node {
	if n.open {
		return n
	}
	value := valueOf(n)
	if value == nil {
		return n
	}
	if result := literalOf(value); result != nil {
		return result
	}
	known := *n
	known.total = true
	return &known
}

func none() *node {
	return finish(&node{op: opCall, name: "optional.none", typ: types.NewOptionalType(types.DynType), sample: "optional.none()", total: true})
}

// literalOf gives nil for a value that CEL has no literal for.
func literalOf(value ref.Val) *node {
	switch v := value.(type) {
	case types.Bool, types.Int, types.Uint, types.String, types.Bytes, types.Null:
		return constant(v)
	case types.Double:
		if !math.IsInf(float64(v), 0) && !math.IsNaN(float64(v)) {
			return constant(v)
		}
	case *types.Optional:
		if !v.HasValue() {
			return none()
		}
	case traits.Mapper:
		keys, complete := literalsOf(v)
		slices.SortFunc(keys, func(a, b *node) int { return strings.Compare(flat(a), flat(b)) })
		var entries []*node
		for _, key := range keys {
			entries = append(entries, literalOf(v.Get(key.value)))
		}
		if complete && !slices.Contains(entries, nil) {
			return mapping(keys, entries, nil)
		}
	case traits.Lister:
		if elements, complete := literalsOf(v); complete {
			return list(elements, nil)
		}
	}
	return nil
}

func literalsOf(collection traits.Iterable) (all []*node, complete bool) {
	for it := collection.Iterator(); it.HasNext() == types.True; {
		next := literalOf(it.Next())
		if next == nil {
			return nil, false
		}
		all = append(all, next)
	}
	return all, true
}

// shielded keeps the API server from trying a conversion, or compiling a pattern, while it compiles the policy. It
// would refuse the whole policy for what is an error only if it is reached.
func shielded(n node, trusted map[string]bool) node {
	at := len(n.args) - 1
	switch n.name {
	case "matches", "find", "findAll":
		at = 1
		if pattern, isText := bare(n.args[at]).text(); isText {
			if _, err := regexp.Compile(pattern); err == nil {
				return n
			}
		}
	case "string":
		if n.args[at].surely(types.StringKind, types.IntKind, types.BoolKind) {
			return n
		}
	case "int", "uint", "double", "bool", "bytes", "duration", "timestamp":
	default:
		return n
	}
	arg := n.args[at]
	if !arg.static() || arg.op == opParameter && trusted[arg.name] || !arg.open && at == 0 && folded(typed(nil, n)).total {
		return n
	}
	hidden := typed(arg.typ, node{op: opCall, name: operators.Index, args: []*node{list([]*node{arg}, nil), constant(types.IntZero)}, open: true})
	n.args = slices.Clone(n.args)
	n.args[at] = hidden
	return n
}
