package canary

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// environment is CEL with optionals, string functions and the helpers below. It never runs on an API server.
func environment(fromStored bool) (*cel.Env, error) {
	keys := cel.ListType(cel.StringType)
	options := []cel.EnvOption{
		cel.OptionalTypes(), ext.Strings(), ext.Bindings(), ext.Lists(), ext.TwoVarComprehensions(),
		cel.Variable("params", cel.DynType),
		cel.Variable("quota", cel.MapType(cel.StringType, cel.StringType)),
		cel.Variable("inNamespace", cel.StringType),
		cel.Variable("kinds", cel.ListType(cel.DynType)),
		function("matching", cel.StringType, matching, cel.DynType),
		function("above", cel.StringType, step(1), cel.DynType),
		function("below", cel.StringType, step(-1), cel.DynType),
		function("scale", cel.StringType, scale, cel.DynType, cel.DoubleType),
		function("units", cel.IntType, units, cel.DynType),
		function("deployment", cel.DynType, deployment, cel.IntType, cel.DynType),
		function("get", cel.DynType, get, cel.DynType, keys),
		function("set", cel.DynType, set, cel.DynType, keys, cel.DynType),
	}
	if fromStored {
		options = append(options, cel.Variable("object", cel.DynType))
	}
	return cel.NewEnv(options...)
}

// A helper takes and gives values as an unstructured object holds them. Its arguments are copies.
type helper func(args []any) (any, error)

func function(name string, result *cel.Type, call helper, params ...*cel.Type) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, params, result, cel.FunctionBinding(func(values ...ref.Val) ref.Val {
		args := make([]any, len(values))
		for i, value := range values {
			args[i] = plain(value)
		}
		out, err := call(args)
		if err != nil {
			return types.NewErr("%s: %v", name, err)
		}
		return types.DefaultTypeAdapter.NativeToValue(out)
	})))
}

func quantity(value any) (resource.Quantity, error) {
	q, err := resource.ParseQuantity(fmt.Sprint(value))
	if err != nil {
		return q, fmt.Errorf("%v is not a quantity", value)
	}
	return q, nil
}

// step moves a quantity by one whole unit, which every resource takes, but not below zero.
func step(by int64) helper {
	return func(args []any) (any, error) {
		q, err := quantity(args[0])
		if q.Add(*resource.NewQuantity(by, q.Format)); q.Sign() < 0 {
			return "0", err
		}
		return q.String(), err
	}
}

// scale multiplies a quantity, and rounds down: to thousandths, or from a thousand on to whole units.
func scale(args []any) (any, error) {
	q, err := quantity(args[0])
	factor, _ := args[1].(float64)
	if product := q.AsApproximateFloat64() * factor; product >= 1000 {
		return resource.NewQuantity(int64(product), q.Format).String(), err
	}
	return resource.NewMilliQuantity(int64(float64(q.MilliValue())*factor), resource.DecimalSI).String(), err
}

func units(args []any) (any, error) {
	q, err := quantity(args[0])
	return q.Value(), err
}

// deployment wraps a Pod spec, and gives it a container, and each container a name and an image, where they lack one.
// A Deployment needs no ServiceAccount, takes no defaults from a LimitRange and uses no compute quota.
func deployment(args []any) (any, error) {
	spec, ok := args[1].(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%v is not a Pod spec", args[1])
	}
	containers, _ := spec["containers"].([]any)
	if len(containers) == 0 {
		containers = []any{map[string]any{}}
	}
	for _, item := range containers {
		container, ok := item.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("%v is not a container", item)
		}
		for key, value := range map[string]string{"name": anyName, "image": anyImage} {
			if container[key] == nil {
				container[key] = value
			}
		}
	}
	spec["containers"] = containers
	labels := map[string]any{"lockstep/canary": "true"}
	return map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "spec": map[string]any{
		"replicas": args[0],
		"selector": map[string]any{"matchLabels": labels},
		"template": map[string]any{"metadata": map[string]any{"labels": labels}, "spec": spec},
	}}, nil
}

func objectAndPath(args []any) (map[string]any, []string, error) {
	object, ok := args[0].(map[string]any)
	keys, _ := args[1].([]any)
	if !ok || len(keys) == 0 {
		return nil, nil, fmt.Errorf("it needs an object and at least one key, not %v and %v", args[0], args[1])
	}
	path := make([]string, len(keys))
	for i, key := range keys {
		path[i] = fmt.Sprint(key)
	}
	return object, path, nil
}

// get gives the value at a path, or null.
func get(args []any) (any, error) {
	object, path, err := objectAndPath(args)
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return value, err
}

// set gives the object with a value at a path, whatever stood in its way. Null removes the field.
func set(args []any) (any, error) {
	object, path, err := objectAndPath(args)
	if err != nil {
		return nil, err
	}
	if args[2] == nil {
		unstructured.RemoveNestedField(object, path...)
		return object, nil
	}
	parent := object
	for _, key := range path[:len(path)-1] {
		child, ok := parent[key].(map[string]any)
		if !ok {
			child = map[string]any{}
			parent[key] = child
		}
		parent = child
	}
	parent[path[len(path)-1]] = args[2]
	return object, nil
}
