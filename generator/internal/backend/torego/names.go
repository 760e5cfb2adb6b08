package torego

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/runtime"
)

// names keeps rules and local variables apart from each other, and from Rego's own words.
type names struct {
	reserved, kept, rules, locals map[string]bool
}

func newNames() *names {
	n := &names{reserved: map[string]bool{}, kept: map[string]bool{}, rules: map[string]bool{}, locals: map[string]bool{}}
	for _, word := range append([]string{"input", "data", "violation", "future", "external_data", runtime.Name}, ast.KeywordsForRegoVersion(ast.RegoV1)...) {
		n.reserved[word] = true
	}
	for _, builtin := range ast.DefaultBuiltins {
		root, _, _ := strings.Cut(builtin.Name, ".")
		n.reserved[root] = true
	}
	return n
}

// keepForRule keeps local variables off a name that a rule will want.
func (n *names) keepForRule(name string) { n.kept[identifier(name)] = true }

func (n *names) rule(want string) string {
	name := n.unique(identifier(want), func(name string) bool { return n.locals[name] })
	n.rules[name] = true
	return name
}

// local names a variable that differs from those taken in its rule.
func (n *names) local(want string, taken map[string]bool) string {
	name := n.unique(identifier(strings.TrimLeft(want, "_")), func(name string) bool { return taken[name] || n.kept[name] })
	n.locals[name], taken[name] = true, true
	return name
}

func (n *names) unique(stem string, taken func(string) bool) string {
	name := stem
	for i := 2; n.reserved[name] || n.rules[name] || taken(name); i++ {
		name = stem + "_" + strconv.Itoa(i)
	}
	return name
}

// identifier turns any text into a name in snake case.
func identifier(text string) string {
	var name strings.Builder
	previous := ' '
	for i, c := range text {
		switch {
		case c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c):
			if c = '_'; previous != '_' && (name.Len() > 0 || text[i] == '_') {
				name.WriteRune(c)
			}
		case unicode.IsUpper(c) && (unicode.IsLower(previous) || unicode.IsDigit(previous)):
			name.WriteString("_" + string(unicode.ToLower(c)))
		case unicode.IsDigit(c) && name.Len() == 0:
			name.WriteString("v" + string(c))
		default:
			name.WriteRune(unicode.ToLower(c))
		}
		previous = c
	}
	if trimmed := strings.TrimRight(name.String(), "_"); trimmed != "" {
		return trimmed
	}
	return "v"
}
