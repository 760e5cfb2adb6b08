package tocel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// maxLength is the API server's limit on an expression.
const maxLength = 100_000

// milliBody is program.Milli in Kubernetes' CEL, which cannot multiply a quantity. A float gets within a few thousand
// milli-units; the rest is found by exact subtraction, and is small enough for a float to hold to the nano-unit. The
// constant shifts it above zero and rounds it away from zero. Indexing past the end is how CEL spells an error.
const milliBody = `[int(q.asApproximateFloat() * 1000.0)].map(near,
  near + (int(quantity(string(-near) + 'm').add(q).asApproximateFloat() * 1000.0
    + (q.asApproximateFloat() > 0.0 ? 100000.9999995 : 100000.0000005)) - 100000)
)[q.isGreaterThan(quantity('9P')) || q.isLessThan(quantity('-9P')) ? 1 : 0]`

// expander writes out calls of functions, which Kubernetes' CEL does not have.
type expander struct {
	// functions holds bodies that are expanded already.
	functions map[string]program.Function
}

func newExpander(definitions []link.Definition) *expander {
	x := &expander{functions: map[string]program.Function{
		program.Milli: {Params: []string{"q"}, Expr: program.Expr{Text: milliBody}},
	}}
	for _, d := range definitions {
		if d.IsFunction {
			d.Expr.Text = x.expand(d.Expr.Text)
			x.functions[d.Name] = d.Function
		}
	}
	return x
}

// expand stops early once the text is too long to be of use, which the caller reports.
func (x *expander) expand(text string) string {
	tokens := celtext.Lex(text)
	var out strings.Builder
	at := 0
	for i := 0; i < len(tokens) && out.Len() <= maxLength; i++ {
		f, defined := x.functions[tokens[i].Text]
		if !defined || !tokens.IsCall(i) {
			continue
		}
		spans, closing := tokens.Arguments(i)
		arguments := make([]string, len(spans))
		for n, span := range spans {
			arguments[n] = x.expand(text[span[0].Start:span[len(span)-1].End])
		}
		out.WriteString(text[at:tokens[i].Start])
		out.WriteString(celtext.Indent(call(f, arguments), indentAt(text, tokens[i].Start)+"  "))
		at, i = tokens[closing].End, closing
	}
	return out.String() + text[at:]
}

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

// call gives f's body for these arguments. One that is cheap and cannot err takes its parameter's place. Any other is
// evaluated once and first, as in the Rego, through `[argument].map(name, body)[0]`.
func call(f program.Function, arguments []string) string {
	body := celtext.Lex(f.Expr.Text)
	taken := map[string]bool{}
	for i, token := range body {
		if body.IsName(i) && !slices.Contains(f.Params, token.Text) {
			taken[token.Text] = true
		}
	}
	plain := make([]bool, len(arguments))
	for n, argument := range arguments {
		tokens := celtext.Lex(argument)
		plain[n] = isPlain(tokens) && !bindsAny(body, argument)
		for i, token := range tokens {
			if tokens.IsName(i) {
				taken[token.Text] = true
			}
		}
	}

	replacements := map[string]string{}
	before, after := "", ""
	for n, param := range f.Params {
		if plain[n] {
			replacements[param] = arguments[n]
			continue
		}
		bound := param
		for suffix := 2; taken[bound]; suffix++ {
			bound = fmt.Sprintf("%s_%d", param, suffix)
		}
		taken[bound], replacements[param] = true, bound
		before += "[" + arguments[n] + "].map(" + bound + ",\n"
		after += ")[0]"
	}

	var edits []celtext.Edit
	for i, token := range body {
		if replacement, found := replacements[token.Text]; found && body.IsName(i) && !body.IsCall(i) {
			edits = append(edits, celtext.Edit{Start: token.Start, End: token.End, Text: replacement})
		}
	}
	text := celtext.Apply(f.Expr, edits).Text
	if before == "" && !isOperand(body) {
		return "(" + text + ")"
	}
	return before + text + after
}

// isOperand reports whether an expression has no operator outside brackets, and so needs none around it.
func isOperand(tokens celtext.Tokens) bool {
	depth := 0
	for i, token := range tokens {
		switch {
		case token.Text == "(", token.Text == "[", token.Text == "{":
			depth++
		case token.Text == ")", token.Text == "]", token.Text == "}":
			depth--
		case depth > 0, token.Text == ".", token.Text == "?" && tokens.Is(i-1, "."):
		case token.Kind != celtext.Word, token.Text == "in":
			return false
		}
	}
	return true
}

// isPlain reports whether an argument is a name, a literal or a parameter. A null would not be of type dyn in its place.
func isPlain(tokens celtext.Tokens) bool {
	if _, isParameter := tokens.Field(0, program.Params); isParameter {
		return len(tokens) == 3
	}
	return len(tokens) == 1 && !tokens.Is(0, "null")
}

func bindsAny(body celtext.Tokens, name string) bool {
	for i := range body {
		if body.Is(i, name) && body.Binds(i) {
			return true
		}
	}
	return false
}

// Expander gives a function that writes out the policy's functions in any of its expressions.
func Expander(p *link.Policy) func(text string) string { return newExpander(p.Definitions).expand }
