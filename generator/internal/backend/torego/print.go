package torego

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/runtime"
)

// print writes the module, and what it uses of the runtime.
//
// Helm keeps all templates in one Secret, compressed. They are much alike, but gzip looks only 32 KB back, so a template
// that is any longer costs ten times as much. Hence one line for a rule, and short names.
func (m *module) print() (rego string, libs []string, err error) {
	p := &printer{globals: map[string]string{}, reserved: m.names.reserved, used: map[string]bool{}}
	for _, r := range m.rules {
		if p.globals[r.name] = r.name; !r.isSet && len(r.name) > longestName {
			// A digest, unlike a number, is the same in every template.
			p.globals[r.name] = m.names.rule("r" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(r.name))%(36*36*36)), 36))
		}
	}
	for _, r := range m.rules {
		p.rule(r)
	}
	rego = "# Compiled from CEL by lockstep. Do not edit.\npackage " + identifier("lockstep_"+m.program.Name) + "\n"
	if len(p.used) == 0 {
		return rego + p.String(), nil, nil
	}
	needed, err := runtime.Rules(sortedKeys(p.used))
	lib := &printer{globals: map[string]string{}, reserved: m.names.reserved, used: map[string]bool{}}
	for _, r := range needed {
		lib.globals[r.Head.Ref().String()] = r.Head.Ref().String()
	}
	for _, parsed := range needed {
		r := &rule{name: parsed.Head.Ref().String(), params: parsed.Head.Args}
		for ; parsed != nil; parsed = parsed.Else {
			r.branches = append(r.branches, branch{parsed.Body, parsed.Head.Value})
		}
		lib.rule(r)
	}
	return rego + "import data.lib." + runtime.Name + "\n" + p.String(), []string{"package lib." + runtime.Name + "\n" + lib.String()}, err
}

// longestName is the length up to which a rule keeps its name.
const longestName = 7

// printer writes one package in version 0 of Rego, which every Gatekeeper takes.
type printer struct {
	strings.Builder
	globals, locals map[string]string // from a name to its short one
	reserved        map[string]bool
	used            map[string]bool // of the runtime's rules
}

func (p *printer) rule(r *rule) {
	for i, b := range r.branches {
		p.locals = map[string]string{}
		switch params := p.terms(r.params); {
		case i > 0:
			p.WriteString("else")
		case params != "":
			p.WriteString(p.globals[r.name] + "(" + params + ")")
		default:
			p.WriteString(p.globals[r.name])
		}
		hasValue := b.value != nil && b.value.Value != ast.Boolean(true)
		if r.isSet {
			p.WriteString("[" + p.term(b.value) + "]")
		} else if hasValue {
			p.WriteString("=" + p.term(b.value))
		}
		if body := p.body(b.exprs, true); body != "true" || !hasValue || r.isSet || i < len(r.branches)-1 {
			p.WriteString("{" + body + "}")
		}
	}
	if len(r.branches) > 0 {
		p.WriteString("\n")
	}
}

func (p *printer) body(exprs ast.Body, outermost bool) string {
	if len(exprs) == 0 {
		return "true"
	}
	texts := make([]string, len(exprs))
	for i, expr := range exprs {
		terms := termsOf(expr)
		term := ast.CallTerm(terms...)
		if _, single := expr.Terms.(*ast.Term); single {
			term = terms[0]
		} else if outermost && expr.IsAssignment() && p.isLocal(terms[1]) {
			// OPA takes two steps for v := f(x), and one for f(x, v).
			if c, isCall := terms[2].Value.(ast.Call); isCall && !isOperator(c) {
				term = ast.CallTerm(slices.Concat(c, terms[1:2])...)
			}
		}
		if texts[i] = p.term(term); expr.Negated {
			texts[i] = "not " + texts[i]
		}
	}
	return strings.Join(texts, ";")
}

func (p *printer) isLocal(term *ast.Term) bool {
	name, isVar := term.Value.(ast.Var)
	return isVar && p.globals[string(name)] == "" && !p.reserved[string(name)]
}

func (p *printer) terms(terms []*ast.Term) string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = p.term(term)
	}
	return strings.Join(texts, ",")
}

func (p *printer) term(term *ast.Term) string {
	switch v := term.Value.(type) {
	case ast.Var:
		return p.variable(v)
	case ast.String:
		if term.Location != nil {
			return string(term.Location.Text) // as the runtime has it
		}
	case ast.Ref:
		return p.reference(v)
	case ast.Call:
		if !isOperator(v) {
			return p.term(v[0]) + "(" + p.terms(v[1:]) + ")"
		}
		operator := ast.BuiltinMap[v[0].String()].Infix
		if operator == "-" {
			operator = " - " // and not the sign of a number
		}
		isStatement := operator == ":=" || operator == "="
		return p.operand(v[1], isStatement) + operator + p.operand(v[2], isStatement)
	case *ast.Array:
		var items []*ast.Term
		v.Foreach(func(item *ast.Term) { items = append(items, item) })
		return "[" + p.terms(items) + "]"
	case ast.Set:
		if v.Len() > 0 {
			return "{" + p.terms(v.Slice()) + "}"
		}
	case ast.Object:
		var pairs []string
		v.Foreach(func(key, value *ast.Term) { pairs = append(pairs, p.term(key)+":"+p.term(value)) })
		return "{" + strings.Join(pairs, ",") + "}"
	case *ast.ArrayComprehension:
		return "[" + p.operand(v.Term, false) + "|" + p.body(v.Body, false) + "]"
	case *ast.SetComprehension:
		return "{" + p.operand(v.Term, false) + "|" + p.body(v.Body, false) + "}"
	case *ast.ObjectComprehension:
		return "{" + p.term(v.Key) + ":" + p.operand(v.Value, false) + "|" + p.body(v.Body, false) + "}"
	}
	return term.String()
}

func (p *printer) operand(term *ast.Term, bare bool) string {
	if !bare && isComputedByOperator(term) {
		return "(" + p.term(term) + ")"
	}
	return p.term(term)
}

func (p *printer) variable(v ast.Var) string {
	name := string(v)
	switch {
	case name == "_" || v.IsWildcard():
		return "_"
	case p.globals[name] != "":
		return p.globals[name]
	case p.reserved[name]:
		return name
	case p.locals[name] == "":
		// Capitals, since no rule has one.
		n := len(p.locals)
		p.locals[name] = string(rune('A'+n%26)) + strings.TrimPrefix(strconv.Itoa(n/26), "0")
	}
	return p.locals[name]
}

func (p *printer) reference(path ast.Ref) string {
	text := p.operand(path[0], false)
	for i, key := range path[1:] {
		name, isText := key.Value.(ast.String)
		if i == 0 && text == runtime.Name {
			p.used[string(name)] = true
		}
		if isText && ast.IsVarCompatibleString(string(name)) && !slices.Contains(ast.KeywordsForRegoVersion(ast.RegoV1), string(name)) {
			text += "." + string(name)
		} else {
			text += fmt.Sprintf("[%s]", p.term(key))
		}
	}
	return text
}
