package link

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/diag"
)

// shipped is the index of the scope that holds lockstep's own library.
const shipped = 0

// name identifies a definition. Variables and functions have separate names.
type name struct {
	text       string
	isFunction bool
}

// nameIn gives the variable that a node reads or the function that it calls, which may be one of CEL's own.
func nameIn(node ast.Expr) (n name, found bool) {
	if node.Kind() == ast.SelectKind {
		return name{node.AsSelect().FieldName(), false}, node.AsSelect().Operand().AsIdent() == program.Variables
	}
	return name{node.AsCall().FunctionName(), true}, node.Kind() == ast.CallKind && !node.AsCall().IsMemberFunction()
}

func names(e program.Expr) []name {
	var all []name
	for node := range nodes(e.Tree) {
		if n, found := nameIn(node); found {
			all = append(all, n)
		}
	}
	return all
}

type linker struct {
	policy *policy.Policy
	// own is the index of the policy's scope, and ownNames lists what it defines.
	own      int
	ownNames []name
	// visible gives, for each scope, the linked name of everything that it can see.
	visible []map[name]string
	// pending holds definitions as written; they are resolved on first use, so that an unused library costs nothing.
	pending       map[name]func() Definition
	definitions   map[name]Definition
	seen          map[name]bool
	objectReaders map[name]bool
	parameters    map[string]*cel.Type
	constants     map[string]string
	// conditions has the policy's own match conditions.
	conditions []program.Expr
	used       []Definition
	problems   diag.List
}

func newLinker(p *policy.Policy) *linker {
	l := &linker{
		policy:        p,
		own:           len(p.Scopes) - 1,
		pending:       map[name]func() Definition{},
		definitions:   map[name]Definition{},
		seen:          map[name]bool{},
		objectReaders: map[name]bool{},
		parameters:    parameterTypes(p),
		constants:     constants(p),
	}
	copies, last := l.copies(p.Scopes), map[name]int{}
	for i, scope := range p.Scopes {
		for _, d := range definitionsOf(scope) {
			if !copies[i][d.name()] {
				last[d.name()] = i
			}
		}
	}
	visible, private := map[name]string{}, map[name]bool{}
	for i, scope := range p.Scopes {
		visible = maps.Clone(visible)
		maps.DeleteFunc(visible, func(n name, _ string) bool { return private[n] })
		l.visible = append(l.visible, visible)
		for _, d := range definitionsOf(scope) {
			written := d.name()
			if copies[i][written] {
				visible[written], private[written] = l.visible[shipped][written], d.Private
				continue
			}
			d.Shared = i == shipped
			// A hidden definition lives on under another name, for the library code that uses it.
			if last[written] != i {
				d.Name = fmt.Sprintf("lib%d_%s", i, d.Name)
			}
			if l.pending[d.name()] != nil {
				l.problems.Add(d.Expr.Pos(0), fmt.Sprintf("%q is defined twice", written.text), "rename or remove one")
			}
			visible[written], private[written] = d.Name, d.Private
			l.pending[d.name()] = func() Definition {
				d.Expr = l.resolve(d.Expr, i)
				return d
			}
			if i == l.own {
				l.ownNames = append(l.ownNames, written)
			}
		}
	}
	return l
}

func definitionsOf(scope policy.Scope) []Definition {
	var all []Definition
	for _, v := range scope.Variables {
		all = append(all, Definition{Function: program.Function{Name: v.Name, Doc: v.Doc, Expr: v.Expr, Origin: v.Origin}})
	}
	for _, f := range scope.Functions {
		all = append(all, Definition{Function: f, IsFunction: true})
	}
	return all
}

func (d Definition) name() name { return name{d.Name, d.IsFunction} }

func (l *linker) add(d Definition) { l.definitions[d.name()] = d }

// find gives the resolved definition with a linked name.
func (l *linker) find(n name) (Definition, bool) {
	if d, found := l.definitions[n]; found {
		return d, true
	}
	if resolve := l.pending[n]; resolve != nil {
		l.add(resolve())
	} else if current, isOld := strings.CutPrefix(n.text, oldPrefix); isOld {
		if d, found := l.find(name{current, n.isFunction}); found {
			l.add(l.oldTwin(d))
		}
	}
	d, found := l.definitions[n]
	return d, found
}

// use records everything that e needs, and returns it.
func (l *linker) use(e program.Expr) program.Expr {
	for _, n := range names(e) {
		l.require(n)
	}
	return e
}

func (l *linker) require(n name) {
	if d, found := l.find(n); found && !l.seen[n] {
		l.seen[n] = true
		l.use(d.Expr)
		l.used = append(l.used, d)
	}
}

// reaches reports whether any node passes the test, in e or in what e uses. It does not enter the definitions to skip.
func (l *linker) reaches(e program.Expr, test func(ast.Expr) bool, skip ...name) bool {
	visited := map[name]bool{}
	var visit func(program.Expr) bool
	visit = func(e program.Expr) bool {
		for node := range nodes(e.Tree) {
			if test(node) {
				return true
			}
			if n, found := nameIn(node); found && !visited[n] && !slices.Contains(skip, n) {
				visited[n] = true
				if d, defined := l.find(n); defined && visit(d.Expr) {
					return true
				}
			}
		}
		return false
	}
	return visit(e)
}

// resolve parses e, and turns its names, as a scope sees them, into linked names.
func (l *linker) resolve(e program.Expr, scope int) program.Expr {
	return edit(l.parse(e), func(t *tree, node ast.Expr) (done bool) {
		if l.resolveParameter(t, node) {
			return true
		}
		switch ident := node.AsIdent(); ident {
		case program.Params, program.Variables:
			l.problems.Add(t.pos(node), fmt.Sprintf("%s can only be read as %[1]s.NAME", ident), "every one of them is always present")
		case program.NamespaceObject:
			l.problems.Add(t.pos(node), "Gatekeeper has no namespaceObject before 3.22, nor in gator", "choose namespaces in the rule's match")
		}
		n, found := nameIn(node)
		if !found {
			return false
		}
		current := strings.TrimPrefix(n.text, oldPrefix)
		if linked, known := l.visible[scope][name{current, n.isFunction}]; known {
			t.rename(node, strings.TrimSuffix(n.text, current)+linked)
		} else if !n.isFunction {
			l.problems.Add(t.pos(node), fmt.Sprintf("there is no variable %q", current), diag.Suggest(current, l.variableNames(scope)))
		}
		return !n.isFunction
	})
}

func (l *linker) variableNames(scope int) []string {
	var all []string
	for n := range l.visible[scope] {
		if !n.isFunction {
			all = append(all, n.text)
		}
	}
	return all
}

// sharedVariable is the linked name of one of the shipped library's variables.
func (l *linker) sharedVariable(written string) name {
	return name{l.visible[shipped][name{written, false}], false}
}

func (l *linker) sharedVariables(written ...string) []name {
	all := make([]name, len(written))
	for i, one := range written {
		all[i] = l.sharedVariable(one)
	}
	return all
}
