package torego

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/ir"
	"github.com/lockstep/lockstep/internal/diag"
)

// module collects rules, in the order in which they are first needed, so that it reads from the top down.
type module struct {
	program *ir.Program
	rules   []*rule
	names   *names
	defs    map[defForm]*rule
	helpers map[nodeForm]*rule
	byText  map[string]*rule
	errs    diag.List
}

type defForm struct {
	def  *ir.Def
	form form
}

type nodeForm struct {
	node *ir.Node
	form form
}

// rule is a Rego rule or function. The first branch that is defined gives its value.
type rule struct {
	name string
	// owner is the name that the rule's helpers are named after.
	owner    string
	params   []*ast.Term
	branches []branch
	// isSet marks `violation`, whose value is one element of a set.
	isSet bool
}

// branch has a nil value where it only has to be defined.
type branch struct {
	exprs ast.Body
	value *ast.Term
}

func newModule(p *ir.Program) *module {
	m := &module{program: p, names: newNames(), defs: map[defForm]*rule{}, helpers: map[nodeForm]*rule{}, byText: map[string]*rule{}}
	for _, def := range p.Defs() {
		m.names.keepForRule(def.Name)
	}
	return m
}

// start reserves a rule's place in the output.
func (m *module) start(name string) *rule {
	r := &rule{name: name, owner: name}
	m.rules = append(m.rules, r)
	return r
}

// definition returns the rule for one form of a variable or function.
func (m *module) definition(def *ir.Def, f form) *rule {
	key := defForm{def, f}
	if r := m.defs[key]; r != nil {
		return r
	}
	name := def.Name
	if f == isFalse {
		name = "not_" + name
	}
	r := m.start(m.names.rule(name))
	m.fill(r, def.Params, def.Body, f)
	// A function that is translated for several shapes of argument often comes out the same.
	m.defs[key] = m.share(r, name)
	return m.defs[key]
}

// share returns an earlier rule of the same family and text in r's place, if there is one.
func (m *module) share(r *rule, family string) *rule {
	text := fmt.Sprint(family, r.params, r.branches)
	if m.byText[text] == nil {
		m.byText[text] = r
		return r
	}
	m.rules = slices.DeleteFunc(m.rules, func(other *rule) bool { return other == r })
	return m.byText[text]
}

// helper returns a rule for a node that needs alternative bodies. It is numbered after its owner, and equal helpers are shared.
func (m *module) helper(user *rule, n *ir.Node, f form) *rule {
	key := nodeForm{n, f}
	if r := m.helpers[key]; r != nil {
		return r
	}
	r := m.start("")
	r.owner = user.owner
	m.fill(r, n.Free(), n, f)
	if r = m.share(r, ""); r.name == "" {
		r.name = m.names.rule(r.owner)
	}
	m.helpers[key] = r
	return r
}

func (b branch) String() string {
	if b.value == nil {
		return b.exprs.String()
	}
	return b.value.String() + " if " + b.exprs.String()
}

// fill gives r one branch for each way in which n can have that form.
func (m *module) fill(r *rule, params []*ir.Var, n *ir.Node, f form) {
	outer := m.newBody(r)
	for _, v := range params {
		outer.locals[v] = outer.declare(v.Name)
		r.params = append(r.params, outer.locals[v])
	}
	ways, branching := paths(n, f)
	if !branching {
		ways = []path{{node: n, form: f}}
	}
	for i, way := range ways {
		b := outer.fork()
		b.hasElse = i < len(ways)-1
		r.add(b, b.follow(way, true))
	}
	if len(r.branches) == 0 {
		// A rule needs a body, and its value a type that passes OPA's check wherever it is used.
		never := branch{exprs: ast.NewBody(ast.NewExpr(ast.BooleanTerm(false)))}
		if f.hasValue() {
			never.value = ast.NewTerm(ast.InputRootRef.Append(ast.StringTerm("review")).Append(ast.StringTerm("object")))
		}
		r.branches = []branch{never}
	}
}

// add makes b a branch of r, unless b can never hold.
func (r *rule) add(b *body, value *ast.Term) {
	if !b.dead {
		r.branches = append(r.branches, branch{exprs: b.tidy(value), value: value})
	}
}

// use is a reference to r, or a call of it.
func (r *rule) use(args ...*ast.Term) *ast.Term {
	if len(r.params) == 0 {
		return ast.VarTerm(r.name)
	}
	return call(r.name, args...)
}
