package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/lockstep/lockstep/internal/diag"
)

// Check type-checks every expression as the API server would. It reports all problems, as a diag.List.
func Check(p *Program) (*Checked, error) {
	env, variables, err := programEnv(p)
	if err != nil {
		return nil, err
	}
	c := &checker{
		out:           &Checked{Program: p, Env: env},
		variablesType: variables,
		variables:     map[string]*pending{},
		functions:     map[string]*pending{},
	}
	for _, d := range c.declare(p) {
		c.define(d)
	}
	for _, m := range p.MatchConditions {
		tree := c.expect(m.Expr, cel.BoolType, "a match condition")
		if p.Plain && len(tree.Uses.Variables) > 0 {
			c.errs.Add(m.Expr.Pos(0), "a match condition cannot use variables", "write the variable's expression in its place")
		}
		c.out.MatchConditions = append(c.out.MatchConditions, &Definition{Tree: tree, Name: m.Name, Doc: m.Doc, Origin: m.Origin, Type: cel.BoolType})
	}
	for _, v := range p.Validations {
		checked := CheckedValidation{
			ID:       v.ID,
			Expr:     c.expect(v.Expr, cel.BoolType, "a validation"),
			Fallback: c.expect(v.Fallback, cel.StringType, "a message"),
		}
		if v.MessageExpr != nil {
			checked.Message = new(c.expect(*v.MessageExpr, cel.StringType, "a message expression"))
		}
		if v.Quiet != nil {
			checked.Quiet = new(c.expect(*v.Quiet, cel.BoolType, "a validation"))
		}
		if v.Offenders != nil {
			checked.Offenders = new(c.check(*v.Offenders, nil))
		}
		c.out.Validations = append(c.out.Validations, checked)
	}
	matchError := cmp.Or(p.MatchError, &Expr{Text: "'a match condition could not be evaluated'"})
	c.out.MatchError = c.expect(*matchError, cel.StringType, "a message")
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	return c.out, nil
}

type checker struct {
	out                  *Checked
	variablesType        *apiservercel.DeclType
	variables, functions map[string]*pending
	open                 []*pending // the definitions being checked, outermost first
	errs                 diag.List
}

type pending struct {
	*Definition
	done bool
}

func (c *checker) declare(p *Program) []*pending {
	var all []*pending
	add := func(scope map[string]*pending, what string, d *Definition) {
		if scope[d.Name] != nil {
			c.errs.Add(d.Source.Pos(0), fmt.Sprintf("%s %q is defined twice", what, d.Name), "rename or remove one")
			return
		}
		scope[d.Name] = &pending{Definition: d}
		all = append(all, scope[d.Name])
	}
	for _, v := range p.Variables {
		add(c.variables, "variable", &Definition{Name: v.Name, Doc: v.Doc, Origin: v.Origin, Tree: Tree{Source: v.Expr}})
	}
	for _, f := range p.Functions {
		if c.out.Env.HasFunction(f.Name) {
			c.errs.Add(f.Expr.Pos(0), fmt.Sprintf("CEL already has a function %q", f.Name), "choose another name")
			continue
		}
		add(c.functions, "function", &Definition{Name: f.Name, Doc: f.Doc, Origin: f.Origin, IsFunction: true, Params: f.Params, Tree: Tree{Source: f.Expr}})
	}
	return all
}

// define checks d and declares it. One that fails is declared as dyn, so that its users are not blamed too.
func (c *checker) define(d *pending) {
	if d.done {
		return
	}
	c.open = append(c.open, d)
	d.Tree = c.check(d.Source, d.Params)
	c.open = c.open[:len(c.open)-1]
	d.done, d.Type = true, cel.DynType
	if d.AST != nil {
		d.Type = d.AST.OutputType()
	}
	c.out.Definitions = append(c.out.Definitions, d.Definition)
	if !d.IsFunction {
		d.Type = addField(c.variablesType, d.Name, d.Type)
		return
	}
	params := slices.Repeat([]*cel.Type{cel.DynType}, len(d.Params))
	env, err := c.out.Env.Extend(cel.Function(d.Name, cel.Overload("lockstep_function_"+d.Name, params, d.Type)))
	if err != nil {
		c.errs.Add(d.Source.Pos(0), err.Error(), "")
		return
	}
	c.out.Env = env
}

func (c *checker) expect(e Expr, want *cel.Type, what string) Tree {
	tree := c.check(e, nil)
	if tree.AST != nil && !tree.AST.OutputType().IsExactType(want) {
		fix := ""
		if tree.AST.OutputType().IsExactType(cel.DynType) {
			fix = fmt.Sprintf("wrap it in %s()", want)
		}
		c.errs.Add(e.Pos(0), fmt.Sprintf("%s must have type %s, not %s", what, want, tree.AST.OutputType()), fix)
	}
	return tree
}

// check returns a Tree without an AST if e has an error.
func (c *checker) check(e Expr, params []string) (tree Tree) {
	// cel-go's check of literals panics on an optional element of type dyn, as in [?object.x].
	defer func() {
		if cause := recover(); cause != nil {
			c.errs.Add(e.Pos(0), fmt.Sprintf("Kubernetes' type checker fails on this expression (%v)", cause), "")
			tree = Tree{Source: e}
		}
	}()
	parsed, err := Parse(c.out.Env, e)
	if c.errs.Merge(err); err != nil {
		return Tree{Source: e}
	}
	uses, ok := c.resolve(Tree{Source: e, AST: parsed}, params)
	if !ok {
		return Tree{Source: e}
	}
	env, err := withParams(c.out.Env, params)
	if err != nil {
		c.errs.Add(e.Pos(0), err.Error(), "rename the parameter")
		return Tree{Source: e}
	}
	checked, issues := env.Check(parsed)
	if c.report(e, issues) {
		return Tree{Source: e}
	}
	return Tree{Source: e, AST: checked, Uses: uses}
}

func withParams(env *cel.Env, params []string) (*cel.Env, error) {
	if len(params) == 0 {
		return env, nil
	}
	options := make([]cel.EnvOption, len(params))
	for i, name := range params {
		taken := []string{Object, OldObject, Request, NamespaceObject, Params, Variables}
		if slices.Contains(taken, name) || slices.Contains(params[:i], name) {
			return nil, fmt.Errorf("the name %q is taken", name)
		}
		options[i] = cel.Variable(name, cel.DynType)
	}
	return env.Extend(options...)
}

// resolve defines everything that the parsed tree uses, and reports unknown names and cycles.
func (c *checker) resolve(tree Tree, params []string) (uses Uses, ok bool) {
	ok = true
	unknown := func(ref reference, what string, choices []string) {
		c.errs.Add(tree.Pos(ref.id), fmt.Sprintf("there is no %s %q", what, ref.name), diag.Suggest(ref.name, choices))
		ok = false
	}
	for _, ref := range references(tree.AST.NativeRep().Expr(), params) {
		var target *pending
		switch ref.root {
		case Params:
			if known := c.out.Program.Params; known != nil && known[ref.name] == nil {
				unknown(ref, "parameter", slices.Collect(maps.Keys(known)))
			}
			uses.Params = appendNew(uses.Params, ref.name)
		case Variables:
			if target = c.variables[ref.name]; target == nil {
				unknown(ref, "variable", slices.Collect(maps.Keys(c.variables)))
			}
			uses.Variables = appendNew(uses.Variables, ref.name)
		default:
			if target = c.functions[ref.name]; target != nil {
				uses.Functions = appendNew(uses.Functions, ref.name)
			}
		}
		if start := slices.Index(c.open, target); start >= 0 {
			var names []string
			for _, d := range c.open[start:] {
				names = append(names, d.Name)
			}
			c.errs.Add(tree.Pos(ref.id), fmt.Sprintf("%s depends on itself: %s -> %[1]s", ref.name, strings.Join(names, " -> ")), "")
			ok = false
		} else if target != nil {
			c.define(target)
		}
	}
	return uses, ok
}

func (c *checker) report(e Expr, issues *cel.Issues) bool {
	for _, issue := range issues.Errors() {
		problem := strings.TrimSuffix(issue.Message, " (in container '')")
		c.errs.Add(e.placeOf(issue), problem, c.fix(problem))
	}
	return issues.Err() != nil
}

func (c *checker) fix(problem string) string {
	if strings.HasPrefix(problem, "expected type") {
		return "wrap the elements of a mixed list or map in dyn()"
	}
	name, undeclared := strings.CutPrefix(problem, "undeclared reference to '")
	if !undeclared {
		return ""
	}
	name = strings.TrimSuffix(name, "'")
	newest, err := newestEnv()
	if err == nil && !c.out.Program.Plain && (newest.HasFunction(name) || name == "sets" || name == "strings" || name == "quote") {
		return "Kubernetes 1.29 does not have it"
	}
	choices := slices.Concat(slices.Collect(maps.Keys(c.out.Env.Functions())), slices.Collect(maps.Keys(c.functions)),
		[]string{Object, OldObject, Request, NamespaceObject, Params, Variables})
	return diag.Suggest(name, choices)
}
