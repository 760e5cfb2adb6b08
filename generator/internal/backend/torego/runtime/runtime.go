// Package runtime is the only Rego that is not generated: CEL's functions where no builtin of OPA matches them.
// In all of it, undefined stands for CEL's error.
package runtime

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Name is what a module calls the library, after importing data.lib.Name.
const Name = "cel"

const header = "package lib." + Name + "\n"

var comments = regexp.MustCompile(`(?m)^\s*#.*\n`)

//go:embed *.rego
var files embed.FS

// entry is one rule or function, as it is written in the source but for its comments.
type entry struct {
	name, text string
	words      []string
}

var library = sync.OnceValues(func() ([]entry, error) {
	names, err := fs.Glob(files, "*.rego")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, name := range names {
		source, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		module, err := ast.ParseModuleWithOpts(name, string(source), ast.ParserOptions{RegoVersion: ast.RegoV0})
		if err != nil {
			return nil, fmt.Errorf("the Rego runtime: %w", err)
		}
		paragraphs := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(source), "\r\n", "\n")), "\n\n")[1:]
		if len(paragraphs) != len(module.Rules) {
			return nil, fmt.Errorf("the Rego runtime: %s must have one paragraph for each rule", name)
		}
		for i, rule := range module.Rules {
			e := entry{name: rule.Head.Ref().String(), text: comments.ReplaceAllString(paragraphs[i], "")}
			ast.WalkVars(rule, func(v ast.Var) bool {
				e.words = append(e.words, string(v))
				return false
			})
			entries = append(entries, e)
		}
	}
	return entries, nil
})

// Source returns a library of the named rules and all that they use.
func Source(names []string) (string, error) {
	entries, err := library()
	if err != nil {
		return "", err
	}
	byName := map[string]entry{}
	for _, e := range entries {
		byName[e.name] = e
	}
	needed := map[string]bool{}
	var need func(name string)
	need = func(name string) {
		if e, ok := byName[name]; ok && !needed[name] {
			needed[name] = true
			for _, word := range e.words {
				need(word)
			}
		}
	}
	for _, name := range names {
		if need(name); !needed[name] {
			return "", fmt.Errorf("the Rego runtime has no %s", name)
		}
	}
	var text strings.Builder
	text.WriteString(header)
	for _, e := range entries {
		if needed[e.name] {
			text.WriteString(e.text + "\n")
		}
	}
	return text.String(), nil
}
