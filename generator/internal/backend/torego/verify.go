package torego

import (
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Verify has OPA compile the module, with only the builtins of the oldest supported Gatekeeper. It costs more than
// Compile does, and fails only on a fault in the compiler.
func (m *Module) Verify() error {
	capabilities, err := ast.LoadCapabilitiesVersion("v0.29.4")
	if err != nil {
		return err
	}
	modules := map[string]*ast.Module{}
	for i, source := range append([]string{m.Rego}, m.Libs...) {
		name := fmt.Sprint("module", i)
		if modules[name], err = ast.ParseModuleWithOpts(name, source, ast.ParserOptions{RegoVersion: ast.RegoV0}); err != nil {
			return fmt.Errorf("a fault in lockstep: OPA cannot parse the Rego: %w", err)
		}
	}
	compiler := ast.NewCompiler().WithCapabilities(capabilities).WithDefaultRegoVersion(ast.RegoV0)
	if compiler.Compile(modules); compiler.Failed() {
		return fmt.Errorf("a fault in lockstep: OPA refuses the Rego: %w", compiler.Errors)
	}
	return nil
}
