// Package runtime is the only Rego that is not generated: CEL's functions where no builtin of OPA matches them.
// In all of it, undefined stands for CEL's error.
package runtime

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Name is what a module calls the library, after importing data.lib.Name.
const Name = "cel"

//go:embed *.rego
var files embed.FS

var library = sync.OnceValues(func() ([]*ast.Rule, error) {
	names, err := fs.Glob(files, "*.rego")
	if err != nil {
		return nil, err
	}
	var rules []*ast.Rule
	for _, name := range names {
		source, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		module, err := ast.ParseModuleWithOpts(name, string(source), ast.ParserOptions{RegoVersion: ast.RegoV0})
		if err != nil {
			return nil, fmt.Errorf("the Rego runtime: %w", err)
		}
		rules = append(rules, module.Rules...)
	}
	return rules, nil
})

// Rules returns the named rules and all that they use. The caller must not change them.
func Rules(names []string) ([]*ast.Rule, error) {
	rules, err := library()
	if err != nil {
		return nil, err
	}
	byName := map[ast.Var]*ast.Rule{}
	for _, rule := range rules {
		byName[rule.Head.Name] = rule
	}
	needed := map[*ast.Rule]bool{}
	var need func(name ast.Var) bool
	need = func(name ast.Var) bool {
		if rule := byName[name]; rule != nil && !needed[rule] {
			needed[rule] = true
			ast.WalkVars(rule, need)
		}
		return false
	}
	for _, name := range names {
		if need(ast.Var(name)); byName[ast.Var(name)] == nil {
			return nil, fmt.Errorf("the Rego runtime has no %s", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(rules), func(rule *ast.Rule) bool { return !needed[rule] }), nil
}
