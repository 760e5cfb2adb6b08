package link

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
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

// reference is a token that names a variable or calls a function, which may be one of CEL's own.
type reference struct {
	name  name
	token celtext.Token
}

func references(tokens celtext.Tokens) []reference {
	var found []reference
	for i, token := range tokens {
		if variable, ok := tokens.Field(i, program.Variables); ok {
			found = append(found, reference{name{variable, false}, tokens[i+2]})
		} else if tokens.IsCall(i) {
			found = append(found, reference{name{token.Text, true}, token})
		}
	}
	return found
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
	used          []Definition
	problems      diag.List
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
	}
	last := map[name]int{}
	for i, scope := range p.Scopes {
		for _, d := range definitionsOf(scope) {
			last[d.name()] = i
		}
	}
	visible := map[name]string{}
	for i, scope := range p.Scopes {
		visible = maps.Clone(visible)
		l.visible = append(l.visible, visible)
		for _, d := range definitionsOf(scope) {
			written := d.name()
			d.Shared = i == shipped
			// A hidden definition lives on under another name, for the library code that uses it.
			if last[written] != i {
				d.Name = fmt.Sprintf("lib%d_%s", i, d.Name)
			}
			if l.pending[d.name()] != nil {
				l.problems.Add(d.Expr.Pos(0), fmt.Sprintf("%q is defined twice", written.text), "rename or remove one")
			}
			visible[written] = d.Name
			l.pending[d.name()] = func() Definition {
				d.Expr = l.resolve(d.Expr, i, d.Params...)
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
		all = append(all, Definition{Function: program.Function{Name: v.Name, Doc: v.Doc, Expr: v.Expr}})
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
	for _, ref := range references(celtext.Lex(e.Text)) {
		l.require(ref.name)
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

// reaches reports whether n, or anything that it uses, passes the test.
func (l *linker) reaches(n name, test func(Definition) bool) bool {
	visited := map[name]bool{}
	var visit func(name) bool
	visit = func(n name) bool {
		d, found := l.find(n)
		if !found || visited[n] {
			return false
		}
		visited[n] = true
		return test(d) || slices.ContainsFunc(references(celtext.Lex(d.Expr.Text)), func(r reference) bool { return visit(r.name) })
	}
	return visit(n)
}

// resolve rewrites the names in e, as seen from a scope, to linked names. params are those of the function that e is.
func (l *linker) resolve(e program.Expr, scope int, params ...string) program.Expr {
	e = l.flattenParameters(celtext.Trim(e))
	tokens := celtext.Lex(e.Text)
	l.checkBindings(e, tokens, params)
	var edits []celtext.Edit
	for _, ref := range references(tokens) {
		current, isOld := strings.CutPrefix(ref.name.text, oldPrefix)
		linked, found := l.visible[scope][name{current, ref.name.isFunction}]
		if isOld {
			linked = oldPrefix + linked
		}
		if found {
			edits = append(edits, celtext.Edit{Start: ref.token.Start, End: ref.token.End, Text: linked})
		} else if !ref.name.isFunction {
			l.problems.Add(celtext.Pos(e, ref.token), fmt.Sprintf("there is no variable %q", current), diag.Suggest(current, l.variableNames(scope)))
		}
	}
	return celtext.Apply(e, edits)
}

func (l *linker) variableNames(scope int) []string {
	var names []string
	for n := range l.visible[scope] {
		if !n.isFunction {
			names = append(names, n.text)
		}
	}
	return names
}

func reserved() []string {
	return []string{program.Object, program.OldObject, program.Request, program.Params, program.Variables}
}

// checkBindings refuses what would make editing by name go wrong: a macro variable that hides a global or a function's
// parameter, and `variables` or `params` taken as a whole.
func (l *linker) checkBindings(e program.Expr, tokens celtext.Tokens, params []string) {
	taken := append(reserved(), params...)
	for i, token := range tokens {
		_, selects := tokens.Field(i, token.Text)
		switch {
		case tokens.Binds(i) && (slices.Contains(taken, token.Text) || !policy.IsWord(token.Text) && token.Text != "_"):
			l.problems.Add(celtext.Pos(e, token), fmt.Sprintf("%q cannot name a macro's variable here", token.Text),
				"choose a name of letters and digits that is not in use")
		case tokens.IsName(i) && !selects && (token.Text == program.Params || token.Text == program.Variables):
			l.problems.Add(celtext.Pos(e, token), fmt.Sprintf("%s can only be read as %[1]s.NAME", token.Text), "every one of them is always present")
		case tokens.IsName(i) && token.Text == program.NamespaceObject:
			l.problems.Add(celtext.Pos(e, token), "Gatekeeper has no namespaceObject before 3.22, nor in gator",
				"choose namespaces in the rule's match")
		}
	}
}
