package ir

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/generator/internal/source/program"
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
	// An earlier release gave these paths only to a policy that counts replicas itself. The others ask only whether a
	// workload stops or grows, and look where nearly every kind has its count.
	if name != replicaPaths || readsBesides(s.checked, name, "wantedPods") {
		return nil
	}
	kind := Invoke(operators.Add, Invoke(operators.Add, requestKind("group"), Constant(types.String("/"))), requestKind("kind"))
	return Make(MakeMap, kind, literalOf([]any{"spec", "replicas"}))
}

func requestKind(field string) *Node {
	return Make(Index, Make(Index, Read(Review, requestShape()), literalOf("kind")), literalOf(field))
}

// readsBesides reports whether a validation reads the parameter other than through that variable.
func readsBesides(checked *program.Checked, parameter, variable string) bool {
	seen := map[*program.Definition]bool{}
	var reads func(tree *program.Tree) bool
	through := func(d *program.Definition) bool {
		if seen[d] || d.Name == variable || d.OldOf == variable {
			return false
		}
		seen[d] = true
		return reads(&d.Tree)
	}
	reads = func(tree *program.Tree) bool {
		return slices.Contains(tree.Uses.Params, parameter) ||
			slices.ContainsFunc(tree.Uses.Variables, func(name string) bool { return through(checked.Variable(name)) }) ||
			slices.ContainsFunc(tree.Uses.Functions, func(name string) bool { return through(checked.Function(name)) })
	}
	return slices.ContainsFunc(checked.Validations, func(v program.CheckedValidation) bool { return reads(&v.Expr) })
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
		def = &Def{Name: name, Shared: strings.HasPrefix(name, "rule_"), Body: unwrap(lookup, func(v *Node) *Node { return v }, fallback)}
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
