package link

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// The shared variables at which the search for fields stops, since reading them cannot fail and is short.
var (
	specRoots  = []string{"containers", "allContainers", "appContainers", "initContainers", "podSpec"}
	otherRoots = []string{"podTemplate", "controllers"}
	countRoots = []string{"replicas"}
)

// countFields are those of a workload's spec that say how many Pods it wants.
var countFields = []string{"replicas", "parallelism", "suspend", "paused"}

// bookkeeping has the fields of an object's metadata that change while it is scaled down or deleted. Controllers also keep
// counts in its annotations.
var bookkeeping = []string{"finalizers", "managedFields", "generation", "deletionTimestamp", "deletionGracePeriodSeconds"}

// maxSteps ends the search in functions whose calls multiply, which a later phase refuses.
const maxSteps = 200_000

// inferred has CEL for three lists of values: the ones in the Pod's spec, the workload's count of Pods, and the rest. A list
// with no values is the empty string.
type inferred struct {
	spec, count, rest string
	// stopChangesRest says that the rest has a value which changes when the object is scaled down or deleted.
	stopChangesRest bool
}

// infer works out what a validation reads from the object. It may find more than is read, and never less: where it loses
// track of a value, all of that value counts.
func (l *linker) infer(v parts) inferred {
	s := &search{linker: l, object: &field{}, roots: map[name]*field{}, variables: map[name]value{}}
	for _, root := range slices.Concat(specRoots, otherRoots, countRoots) {
		s.roots[l.sharedVariable(root)] = &field{}
	}
	for _, condition := range l.conditions {
		s.eval(condition.Tree, nil).consume()
	}
	locals := map[string]value{}
	for _, loop := range v.ForEach {
		locals[loop.Name] = s.eval(loop.Expr.Tree, locals).element()
	}
	for _, let := range v.Let {
		locals[let.Name] = s.eval(let.Expr.Tree, locals)
	}
	s.eval(v.test.Tree, locals).consume()
	s.object.whole = s.object.whole || s.steps > maxSteps

	under := func(roots []string) (values []string) {
		for _, root := range roots {
			values = append(values, s.roots[l.sharedVariable(root)].values(access{text: program.Variables + "." + root})...)
		}
		return values
	}
	counts := under(countRoots)
	if l.policy.HasTemplates() && !s.object.whole {
		counts = append(counts, s.object.child(key{text: "'spec'"}).detach(countFields).values(access{text: "object.?spec", optional: true})...)
	}
	return inferred{
		spec: listOf(under(specRoots)), count: listOf(counts), rest: listOf(append(under(otherRoots), s.object.values(access{text: program.Object})...)),
		stopChangesRest: l.policy.HasTemplates() && s.object.readsAllOf("spec") || s.object.readsAllOf("metadata", "annotations") ||
			slices.ContainsFunc(bookkeeping, func(name string) bool { return s.object.reads("metadata", name) }),
	}
}

// value is what an expression may be. The zero value has nothing of the object in it.
type value struct {
	// fields has the places in the object that it may be the value of.
	fields []*field
	// items is for what is inside, if it may be a list or a map that the policy has built.
	items *value
	// key is set if the value is sure to be that constant or parameter.
	key *key
}

// consume notes that all of the value matters. What is computed from it then needs no more tracking.
func (v value) consume() {
	for _, f := range v.fields {
		f.whole = true
	}
	if v.items != nil {
		v.items.consume()
	}
}

// ask notes that only the answer to a question matters.
func (v value) ask(question string) value {
	for _, f := range v.fields {
		f.ask(question)
	}
	return value{}
}

func (v value) or(other value) value {
	out := value{fields: slices.Clone(v.fields), items: v.items}
	for _, f := range other.fields {
		if !slices.Contains(out.fields, f) {
			out.fields = append(out.fields, f)
		}
	}
	if other.items != nil {
		out.items = new(other.items.or(v.inside()))
	}
	return out
}

func (v value) inside() value {
	if v.items == nil {
		return value{}
	}
	return *v.items
}

func (v value) below(step func(*field) *field) value {
	var out value
	for _, f := range v.fields {
		out.fields = append(out.fields, step(f))
	}
	return out.or(v.inside())
}

func (v value) element() value {
	out := v.below((*field).element)
	if v.key != nil && v.key.isParameter && v.key.loop == "" {
		out.key = &key{text: keyLocal, loop: v.key.text, isParameter: true}
	}
	return out
}

func (v value) at(k key) value {
	out := v.below(func(f *field) *field { return f.child(k) })
	if v.key != nil && v.key.loop != "" && (k.text == "'key'" || k.text == "'value'") {
		out.key = &key{text: v.key.text + "." + strings.Trim(k.text, "'"), loop: v.key.loop, isParameter: true}
	}
	return out
}

// search follows the object's values through a validation.
type search struct {
	*linker
	object    *field
	roots     map[name]*field
	variables map[name]value
	// open has the functions that are being followed.
	open  []name
	steps int
}

func (s *search) eval(e ast.Expr, locals map[string]value) value {
	if s.steps++; s.steps > maxSteps {
		return value{}
	}
	if n, isName := nameIn(e); isName && !n.isFunction {
		return s.variable(n)
	}
	if e.AsSelect().Operand().AsIdent() == program.Params {
		return value{key: &key{text: program.Params + "." + strings.ReplaceAll(e.AsSelect().FieldName(), "_", "."), isParameter: true}}
	}
	if field, isSelection := selected(e); isSelection {
		found := s.eval(program.Children(e)[0], locals).at(key{text: program.Quote(field)})
		if e.AsSelect().IsTestOnly() {
			return found.ask(isPresent)
		}
		return found
	}
	switch e.Kind() {
	case ast.LiteralKind:
		if text, isText := e.AsLiteral().Value().(string); isText {
			return value{key: &key{text: program.Quote(text)}}
		}
	case ast.IdentKind:
		if isObject(e) {
			return value{fields: []*field{s.object}}
		}
		return locals[e.AsIdent()]
	case ast.ComprehensionKind:
		return s.loop(e.AsComprehension(), locals)
	case ast.CallKind:
		return s.call(e, locals)
	default:
		return s.literal(e, locals)
	}
	return value{}
}

func (s *search) variable(n name) value {
	if root := s.roots[n]; root != nil {
		return value{fields: []*field{root}}
	}
	if _, known := s.variables[n]; !known {
		// This also ends a cycle, which the type check reports.
		s.variables[n] = value{}
		if d, found := s.find(n); found && !slices.Contains(s.aboutTheRequest(), n) && !slices.Contains(s.besideTheTemplate(), n) {
			s.variables[n] = s.eval(d.Expr.Tree, nil)
		}
	}
	return s.variables[n]
}

func (s *search) literal(e ast.Expr, locals map[string]value) value {
	var items value
	var texts []string
	for i, child := range program.Children(e) {
		item := s.eval(child, locals)
		if e.Kind() == ast.MapKind && i%2 == 0 {
			item.consume()
		} else if items = items.or(item); item.key != nil && !item.key.isParameter {
			texts = append(texts, item.key.text)
		}
	}
	if e.Kind() == ast.MapKind || len(e.AsList().OptionalIndices()) > 0 {
		// An optional entry is there or not, and a loop over a map gives its keys.
		items.ask(isPresent)
	}
	if e.Kind() == ast.ListKind && len(texts) > 0 && len(texts) == e.AsList().Size() {
		return value{key: &key{text: "[" + strings.Join(texts, ", ") + "]", isParameter: true}}
	}
	if items.fields == nil && items.items == nil {
		return value{}
	}
	return value{items: &items}
}

// loop takes one round: every macro only adds to what it has gathered.
func (s *search) loop(c ast.ComprehensionExpr, locals map[string]value) value {
	inner := map[string]value{}
	maps.Copy(inner, locals)
	inner[c.IterVar()], inner[c.AccuVar()] = s.eval(c.IterRange(), locals).element(), s.eval(c.AccuInit(), locals)
	inner[c.AccuVar()] = s.eval(c.LoopStep(), inner).or(inner[c.AccuVar()])
	return s.eval(c.Result(), inner)
}

func (s *search) call(e ast.Expr, locals map[string]value) value {
	operands := program.Children(e)
	args := make([]value, len(operands))
	for i, operand := range operands {
		args[i] = s.eval(operand, locals)
	}
	n, isName := nameIn(e)
	if d, found := s.find(n); isName && found && len(d.Params) == len(args) && !slices.Contains(s.open, n) {
		return s.enter(d, args)
	}
	isNull := func(operand ast.Expr) bool {
		return operand.Kind() == ast.LiteralKind && operand.AsLiteral().Type().TypeName() == "null_type"
	}
	switch function, arity := e.AsCall().FunctionName(), len(args); {
	case arity == 1 && slices.Contains([]string{"dyn", "value"}, function):
		return args[0]
	case arity == 1 && function == "hasValue":
		return args[0].ask(isPresent)
	case arity == 1 && function == "size":
		return args[0].ask(sizeOf)
	case arity == 3 && function == operators.Conditional:
		args[0].consume()
		return args[1].or(args[2])
	case arity != 2:
	case function == operators.Add:
		return args[0].or(args[1])
	case function == "or", function == "orValue":
		if !isNothing(operands[1]) {
			args[0].ask(isPresent)
		}
		return args[0].or(args[1])
	case (function == operators.Equals || function == operators.NotEquals) && (isNull(operands[0]) || isNull(operands[1])):
		return args[0].or(args[1]).ask(isNullQuestion)
	case function == operators.In && args[0].key != nil && args[1].items == nil:
		return args[1].ask(args[0].key.around(args[0].key.text + " in orNone(" + valueHole + ")"))
	case function != operators.Index && function != operators.OptIndex:
	case args[1].key != nil:
		return args[0].at(*args[1].key)
	case operands[1].Kind() == ast.LiteralKind:
		return args[0].below((*field).element)
	}
	for _, arg := range args {
		arg.consume()
	}
	return value{}
}

func (s *search) enter(d Definition, args []value) value {
	if d.Name == s.visible[shipped][name{"valueAt", true}] && args[1].key != nil && args[0].items == nil {
		return args[0].ask(args[1].key.around("valueAt(" + valueHole + ", " + args[1].key.text + ")"))
	}
	if d.Name == s.visible[shipped][name{"baseOf", true}] {
		return value{} // a container of the template, which is judged by itself too
	}
	locals := map[string]value{}
	for i, param := range d.Params {
		locals[param] = args[i]
	}
	s.open = append(s.open, d.name())
	defer func() { s.open = s.open[:len(s.open)-1] }()
	return s.eval(d.Expr.Tree, locals)
}

// selected gives the name in a.name, a.?name or has(a.name).
func selected(e ast.Expr) (field string, found bool) {
	if e.AsCall().FunctionName() == operators.OptSelect {
		return e.AsCall().Args()[1].AsLiteral().Value().(string), true
	}
	return e.AsSelect().FieldName(), e.Kind() == ast.SelectKind
}

// isNothing reports whether e is null, or an empty list or map: a default that has no fields to tell it by.
func isNothing(e ast.Expr) bool {
	if e.AsCall().FunctionName() == "dyn" && len(e.AsCall().Args()) == 1 {
		e = e.AsCall().Args()[0]
	}
	if e.Kind() == ast.LiteralKind {
		return e.AsLiteral().Type().TypeName() == "null_type"
	}
	return (e.Kind() == ast.ListKind || e.Kind() == ast.MapKind) && len(program.Children(e)) == 0
}
