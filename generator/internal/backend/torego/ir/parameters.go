package ir

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// replicaPaths is the parameter that says where each kind keeps its replica count.
const replicaPaths = "rule_replicas"

// fallback gives the value of a parameter that a Constraint may leave out, and nil for one that it must have.
func (s scope) fallback(name string) *Node {
	if text := s.checked.Program.Fallbacks[name]; text != nil {
		var value any
		_ = kjson.Unmarshal(text, &value) // the chart has checked it against the parameter's schema
		return literalOf(value)
	}
	// An installed Constraint may lack these paths. Nearly every kind has its count at spec.replicas.
	if name != replicaPaths {
		return nil
	}
	kind := Invoke(operators.Add, Invoke(operators.Add, requestKind("group"), Constant(types.String("/"))), requestKind("kind"))
	return Make(MakeMap, kind, literalOf([]any{"spec", "replicas"}))
}

func requestKind(field string) *Node {
	return Make(Index, Make(Index, Read(Review, requestShape()), literalOf("kind")), literalOf(field))
}

// Required lists the parameters that p takes for granted.
func (p *Program) Required() []string {
	names := map[string]bool{}
	for _, def := range p.Defs() {
		def.Body.Walk(func(n *Node) {
			if n.Op == Index && n.Args[0].Op == Input && n.Args[0].Name == TypedParams {
				if name, ok := n.Args[1].Text(); ok {
					names[name] = true
				}
			}
		})
	}
	return slices.Sorted(maps.Keys(names))
}

// parameterOr reads a parameter that a Constraint may leave out.
func (b *builder) parameterOr(name string, fallback *Node) *Node {
	def := b.parameters[name]
	if def == nil {
		given := record(map[string]field{name: {shape: shapeOfType(b.checked.Program.Params[name])}})
		lookup := Make(Lookup, Read(TypedParams, given), Constant(types.String(name)))
		def = &Def{Name: name, Body: unwrap(lookup, func(v *Node) *Node { return v }, fallback)}
		b.parameters[name] = def
	}
	return New(Node{Op: Apply, Def: def})
}

// literalOf takes a scalar, a list of them, or an empty map.
func literalOf(value any) *Node {
	switch value := value.(type) {
	case []any:
		var items []*Node
		for _, item := range value {
			items = append(items, literalOf(item))
		}
		return Make(MakeList, items...)
	case map[string]any:
		return Make(MakeMap)
	}
	return Constant(types.DefaultTypeAdapter.NativeToValue(value))
}
