package torego

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/runtime"
)

// print formats the module, and what it uses of the runtime.
func (m *module) print() (rego string, libs []string, err error) {
	var rules strings.Builder
	l := &layout{used: map[string]bool{}}
	for _, r := range m.rules {
		if len(r.branches) == 0 {
			continue
		}
		// Every Gatekeeper takes version 0 with no later feature, such as a keyword for a field's name.
		text, err := format.AstWithOpts(l.rule(r), format.Opts{RegoVersion: ast.RegoV0, Capabilities: &ast.Capabilities{}})
		if err != nil {
			return "", nil, fmt.Errorf("printing the Rego rule %s: %w", r.name, err)
		}
		rules.WriteString("\n" + strings.TrimSpace(string(text)) + "\n")
	}
	rego = "# Compiled from CEL by lockstep. Do not edit.\npackage " + identifier("lockstep_"+m.program.Name) + "\n"
	if len(l.used) > 0 {
		lib, err := runtime.Source(sortedKeys(l.used))
		if err != nil {
			return "", nil, err
		}
		rego, libs = rego+"\nimport data.lib."+runtime.Name+"\n", []string{untab(lib)}
	}
	return rego + untab(rules.String()), libs, nil
}

// untab indents with spaces, because YAML writers quote a text that has tabs instead of showing its lines.
// A tab in a Rego string is always printed as an escape.
func untab(rego string) string { return strings.ReplaceAll(rego, "\t", "  ") }
