package torego

import (
	"fmt"
	"maps"
	"strings"
	"unicode"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/runtime"
)

// sharedName is what a module calls the library that is compiled from the shared CEL.
const sharedName = "lockstep"

// print formats the module and its libraries.
func (m *module) print() (rego string, libs []string, err error) {
	shared := m.sharedRules()
	used := map[string]bool{}
	rego, err = m.printPackage(&layout{elsewhere: shared}, false, used,
		"Compiled from CEL by lockstep. Do not edit.\nEach rule has its CEL above it, and is undefined where that CEL is an error.")
	if err != nil {
		return "", nil, err
	}
	if len(shared) > 0 {
		lib, err := m.printPackage(&layout{}, true, used, "What this template uses of lockstep's shared CEL: a rule's scope and exceptions, and the Pod in a workload.")
		if err != nil {
			return "", nil, err
		}
		libs = append(libs, lib)
	}
	if len(used) > 0 {
		lib, err := runtime.Source(sortedKeys(used))
		if err != nil {
			return "", nil, err
		}
		libs = append(libs, untab(lib))
	}
	return rego, libs, nil
}

// sharedRules names the library's rules. It takes in all that they use, since a library cannot import its template.
func (m *module) sharedRules() map[string]bool {
	byName, shared := map[string]*rule{}, map[string]bool{}
	for _, r := range m.rules {
		byName[r.name] = r
	}
	var take func(r *rule)
	take = func(r *rule) {
		if r == nil || shared[r.name] {
			return
		}
		r.shared, shared[r.name] = true, true
		for _, b := range r.branches {
			walk(b.whole(), false, func(t *ast.Term, _ bool) {
				if name, ok := t.Value.(ast.Var); ok {
					take(byName[string(name)])
				}
			})
		}
	}
	for _, r := range m.rules {
		if r.shared {
			take(r)
		}
	}
	return shared
}

// printPackage formats the library's rules or the template's own, and adds to used the runtime's rules that they need.
func (m *module) printPackage(l *layout, library bool, used map[string]bool, about string) (string, error) {
	var rules strings.Builder
	l.used = map[string]bool{}
	for _, r := range m.rules {
		if len(r.branches) == 0 || r.shared != library {
			continue
		}
		// Every Gatekeeper takes version 0 with no later feature, such as a keyword for a field's name.
		text, err := format.AstWithOpts(l.rule(r), format.Opts{RegoVersion: ast.RegoV0, Capabilities: &ast.Capabilities{}})
		if err != nil {
			return "", fmt.Errorf("printing the Rego rule %s: %w", r.name, err)
		}
		rules.WriteString("\n" + comment(r.comment) + strings.TrimSpace(string(text)) + "\n")
	}
	maps.Copy(used, l.used)
	name, imports := "lib."+sharedName, ""
	if !library {
		name = newNames().rule("lockstep_" + m.program.Name)
	}
	if len(l.used) > 0 {
		imports += "import data.lib." + runtime.Name + "\n"
	}
	if len(l.elsewhere) > 0 {
		imports += "import data.lib." + sharedName + "\n"
	}
	return strings.TrimSpace(comment(about)+"package "+name+"\n\n"+imports) + "\n" + untab(rules.String()), nil
}

// untab indents with spaces, because YAML writers quote a text that has tabs instead of showing its lines.
// A tab in a Rego string is always printed as an escape.
func untab(rego string) string { return strings.ReplaceAll(rego, "\t", "  ") }

// comment keeps every line of text inside a comment, whatever characters it has.
func comment(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		line = strings.Map(func(c rune) rune {
			if !unicode.IsPrint(c) {
				return ' '
			}
			return c
		}, line)
		out.WriteString(strings.TrimRight("# "+line, " ") + "\n")
	}
	return out.String()
}

func indent(source string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(source), "\n", "\n  ")
}

// shorten keeps a helper's comment to its first lines: the whole of its CEL is above the rule that it helps.
func shorten(text string) string {
	const longest = 200
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + " ..."
	}
	return strings.ReplaceAll(text, "\n", "\n  ")
}
