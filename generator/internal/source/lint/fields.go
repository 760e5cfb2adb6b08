package lint

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/workload"
)

// Fields refuses a field that none of the policy's built-in kinds has. `object` is dyn, so such a field compiles, and
// under has() or `.?` it is always absent: the policy would admit everything.
func Fields(p *policy.Policy, c *program.Checked) error {
	f := &fieldCheck{checked: c, variables: map[string]shape{}, library: map[string]bool{}}
	f.object, f.custom = objectShape(p)
	for _, v := range p.Scopes[0].Variables {
		f.library[v.Expr.Pos(0).File] = true
	}
	for _, d := range c.Definitions {
		if d.IsFunction {
			continue
		}
		f.variables[d.Name] = f.tree(d.Tree, nil, nil)
		// The path to the template is a parameter, so no walk can follow it.
		if d.Shared && strings.HasSuffix(d.Name, "podTemplate") {
			f.variables[d.Name] = shapeOf(reflect.TypeFor[corev1.PodTemplateSpec]())
		}
	}
	for _, tree := range roots(c) {
		f.tree(tree, nil, nil)
	}
	return f.problems.Err()
}

// objectShape is the shape of `object`, and whether it may be of a kind of which only the metadata is known.
func objectShape(p *policy.Policy) (object shape, custom bool) {
	var kinds []schema.GroupKind
	for _, r := range p.Resources {
		kinds = append(kinds, schema.GroupKind{Group: r.KindGroup, Kind: r.Kind})
	}
	switch p.Kinds {
	case policy.ScalableWorkloads:
		object = shapeOf(reflect.TypeFor[autoscalingv1.Scale]())
		fallthrough
	case policy.Workloads, policy.WorkloadsOrFromRule:
		for _, k := range workload.Builtin() {
			kinds = append(kinds, schema.GroupKind{Group: k.Group, Kind: k.Kind})
		}
	}
	custom = p.Kinds == policy.FromRule || p.Kinds == policy.WorkloadsOrFromRule
	for _, name := range kinds {
		kind, found := builtin.ByKind(name)
		custom = custom || !found
		for _, t := range kind.Types {
			object = object.or(shapeOf(t))
		}
	}
	return object, custom
}

// customObject is any object: its metadata is Kubernetes' own, and its other fields could be anything.
type customObject struct{}

type fieldCheck struct {
	checked   *program.Checked
	object    shape
	custom    bool
	variables map[string]shape
	// library has the files of the shipped library, which reads fields of kinds that this policy may never see.
	library  map[string]bool
	problems diag.List
}

// walk follows one expression. site is the call that led into it from another file, where its problems are reported.
type walk struct {
	*fieldCheck
	tree   program.Tree
	locals map[string]shape
	site   *diag.Pos
}

func (f *fieldCheck) tree(tree program.Tree, locals map[string]shape, site *diag.Pos) shape {
	return walk{f, tree, locals, site}.shape(tree.AST.NativeRep().Expr())
}

func (w walk) pos(e ast.Expr) diag.Pos {
	if w.site != nil {
		return *w.site
	}
	return w.tree.Pos(e.ID())
}

func (w walk) shape(e ast.Expr) shape {
	switch e.Kind() {
	case ast.LiteralKind:
		if text, isText := e.AsLiteral().Value().(string); isText {
			return shape{text: &text}
		}
		return shape{}
	case ast.IdentKind:
		return w.ident(e.AsIdent())
	case ast.SelectKind:
		operand, name := e.AsSelect().Operand(), e.AsSelect().FieldName()
		if operand.AsIdent() == program.Variables {
			return w.variables[name]
		}
		return w.field(e, w.shape(operand), name)
	case ast.ListKind:
		var elements shape
		for _, element := range e.AsList().Elements() {
			elements = elements.or(w.shape(element))
		}
		return elements.list()
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			w.shape(entry.AsMapEntry().Key())
			w.shape(entry.AsMapEntry().Value())
		}
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		w = w.with(loop.IterVar(), w.shape(loop.IterRange()).element(false)).with(loop.AccuVar(), w.shape(loop.AccuInit()))
		return w.with(loop.AccuVar(), w.shape(loop.LoopStep())).shape(loop.Result())
	case ast.CallKind:
		return w.call(e)
	}
	return unknown()
}

func (w walk) with(name string, s shape) walk {
	locals := map[string]shape{}
	maps.Copy(locals, w.locals)
	locals[name], w.locals = s, locals
	return w
}

func (w walk) ident(name string) shape {
	local, isLocal := w.locals[name]
	switch {
	case isLocal:
		return local
	case name != program.Object && name != program.OldObject:
		return unknown()
	case w.custom:
		return shapeOf(reflect.TypeFor[customObject]())
	default:
		return w.object
	}
}

func (w walk) field(e ast.Expr, operand shape, name string) shape {
	if slices.Contains(operand.types, reflect.TypeFor[customObject]()) {
		if name == "metadata" {
			return shapeOf(reflect.TypeFor[metav1.ObjectMeta]())
		}
		return unknown()
	}
	result, fix, ok := operand.field(name)
	if pos := w.pos(e); !ok && !w.library[pos.File] {
		if fix == "" {
			fix = "read a custom kind's own field with valueAt"
		}
		w.problems.Add(pos, fmt.Sprintf("no kind that the policy matches has a field %q here", name), fix)
	}
	return result
}

func (w walk) call(e ast.Expr) shape {
	call := e.AsCall()
	var arguments []shape
	if call.IsMemberFunction() {
		arguments = append(arguments, w.shape(call.Target()))
	}
	for _, argument := range call.Args() {
		arguments = append(arguments, w.shape(argument))
	}
	switch name := call.FunctionName(); name {
	case operators.OptSelect, operators.OptIndex, operators.Index:
		if key := arguments[1].text; key != nil {
			return w.field(e, arguments[0], *key)
		}
		return arguments[0].element(true)
	case operators.Conditional:
		return arguments[1].or(arguments[2])
	case operators.Add, "orValue", "or":
		return arguments[0].or(arguments[1])
	case "dyn", "value", "optional.of", "optional.ofNonZeroValue":
		return arguments[0]
	case "optional.none":
		return shape{}
	default:
		if f := w.checked.Function(name); f != nil && !call.IsMemberFunction() {
			return w.enter(e, f, arguments)
		}
		return unknown()
	}
}

func (w walk) enter(call ast.Expr, f *program.Definition, arguments []shape) shape {
	locals := map[string]shape{}
	for i, param := range f.Params {
		locals[param] = arguments[i]
	}
	site := w.site
	if pos := w.pos(call); f.Source.Pos(0).File != pos.File {
		site = &pos
	}
	return w.fieldCheck.tree(f.Tree, locals, site)
}
