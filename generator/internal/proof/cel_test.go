package proof

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/lazy"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/engine"
)

// reference evaluates a checked program with cel-go, in the API server's environment.
type reference struct {
	checked  *program.Checked
	env      *cel.Env
	programs map[*cel.Ast]cel.Program
	inputs   map[string]any
	// panicked notes that cel-go has panicked. Its cost estimate for the list functions of Kubernetes 1.34 does when it is
	// given an error, which || and && then cannot absorb.
	panicked bool
	// asVAP gives the shared functions the bodies that they have in a VAP.
	asVAP bool
}

func newReference(checked *program.Checked) (*reference, error) {
	r := &reference{checked: checked, env: checked.Env, programs: map[*cel.Ast]cel.Program{}}
	options, err := engine.AsOnServers(checked.Env)
	if err != nil {
		return nil, err
	}
	if !checked.Program.Plain {
		options = append(options, cel.Function(program.Milli,
			cel.Overload("lockstep_milli", []*cel.Type{apiservercel.QuantityType}, cel.IntType, cel.UnaryBinding(milli))))
	}
	for _, d := range checked.Definitions {
		if !d.IsFunction {
			continue
		}
		params := slices.Repeat([]*cel.Type{cel.DynType}, len(d.Params))
		options = append(options, cel.Function(d.Name, cel.Overload("lockstep_function_"+d.Name, params, d.Type,
			cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				inputs := maps.Clone(r.inputs)
				for i, name := range d.Params {
					inputs[name] = args[i]
				}
				if r.asVAP {
					return r.run(program.InVAP(d).AST, inputs)
				}
				return r.run(d.AST, inputs)
			}))))
	}
	r.env, err = checked.Env.Extend(options...)
	return r, err
}

func milli(arg ref.Val) ref.Val {
	q := arg.Value().(*resource.Quantity).DeepCopy()
	value, _ := new(big.Rat).SetString(q.AsDec().String())
	if new(big.Rat).Abs(value).Cmp(big.NewRat(program.MaxMilliUnits, 1)) > 0 {
		return types.NewErr("out of range")
	}
	value.Mul(value, big.NewRat(1000, 1))
	whole, rest := new(big.Int).QuoRem(value.Num(), value.Denom(), new(big.Int))
	return types.Int(whole.Int64() + int64(rest.Sign()))
}

func (r *reference) eval(tree program.Tree, object any) ref.Val {
	variables := lazy.NewMapValue(apiservercel.NewObjectType("kubernetes.variables", nil))
	r.inputs = map[string]any{"object": object, "oldObject": nil, "request": request, "params": params, "variables": variables}
	for _, d := range r.checked.Definitions {
		if !d.IsFunction {
			variables.Append(d.Name, func(*lazy.MapValue) ref.Val { return r.run(d.AST, r.inputs) })
		}
	}
	return r.run(tree.AST, r.inputs)
}

func (r *reference) run(tree *cel.Ast, inputs map[string]any) ref.Val {
	if r.programs[tree] == nil {
		compiled, err := r.env.Program(tree)
		if err != nil {
			return types.WrapErr(err)
		}
		r.programs[tree] = compiled
	}
	value, _, err := r.programs[tree].Eval(inputs)
	if err != nil {
		r.panicked = r.panicked || strings.HasPrefix(err.Error(), "internal error: interface conversion")
		return types.WrapErr(err)
	}
	return value
}

// plans reports whether the API server would take the program: it also refuses a constant conversion that fails.
func (r *reference) plans() bool {
	trees := []*cel.Ast{}
	for _, d := range r.checked.Definitions {
		trees = append(trees, d.AST)
	}
	for _, v := range r.checked.Validations {
		trees = append(trees, v.Expr.AST)
	}
	return !slices.ContainsFunc(trees, func(tree *cel.Ast) bool {
		compiled, err := r.env.Program(tree)
		r.programs[tree] = compiled
		return err != nil
	})
}

// sortedMap ranges over its keys in the order that Rego does, which is one of those that CEL may choose.
type sortedMap struct {
	traits.Mapper
	keys []string
}

func (m sortedMap) Iterator() traits.Iterator {
	return types.NewStringList(types.DefaultTypeAdapter, m.keys).Iterator()
}

func withSortedMaps(value any) ref.Val {
	switch value := value.(type) {
	case map[string]any:
		entries := map[string]any{}
		for key, item := range value {
			entries[key] = withSortedMaps(item)
		}
		return sortedMap{types.NewStringInterfaceMap(types.DefaultTypeAdapter, entries), slices.Sorted(maps.Keys(value))}
	case []any:
		items := make([]ref.Val, len(value))
		for i, item := range value {
			items[i] = withSortedMaps(item)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}
