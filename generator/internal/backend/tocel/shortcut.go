package tocel

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// The API server converts a request for CEL once for the match conditions and three times more for the rest, and
// evaluates every message whatever the verdict. A false match condition spares all of that. So the chart joins the
// tests made here into one condition, which is false for a new Pod that plainly passes every validation.

// shortcutScope is where the shortcut is tried. There an error in it denies as it would in its validation: nothing is
// skipped for its labels, or passes for being unchanged.
func (l *lowering) shortcutScope() []Condition {
	const (
		newPod   = "request.operation == 'CREATE' && request.kind.kind == 'Pod' && request.kind.group == ''"
		labelled = "params.rule_labels.all(l, object.?metadata.?labels[?l.key].orValue(dyn(null)) == l.value)"
	)
	return []Condition{
		{Name: "new-pod", Parts: l.parts(program.Expr{Text: newPod})},
		{Name: "labelled", When: "rule_labels", Parts: l.parts(program.Expr{Text: labelled})},
	}
}

// podWriter writes expressions as they are for a Pod, without the variables that a match condition cannot use.
type podWriter struct {
	*expander
	// variables has each one's source, and written its text once that is known.
	variables, written map[string]string
}

func newPodWriter(x *expander, definitions []link.Definition) *podWriter {
	w := &podWriter{expander: x, variables: map[string]string{}, written: map[string]string{}}
	for _, d := range definitions {
		if !d.IsFunction {
			w.variables[d.Name] = d.Expr.Text
		}
	}
	return w
}

// write stops early once the text is too long to be of use, which the caller reports.
func (w *podWriter) write(text string) string {
	tokens := celtext.Lex(text)
	if question := tokens.Outermost("?"); question > 0 {
		colon := question + tokens[question:].Outermost(":")
		switch w.write(text[:tokens[question-1].End]) {
		case "true":
			return w.write(text[tokens[question+1].Start:tokens[colon-1].End])
		case "false":
			return w.write(text[tokens[colon+1].Start:])
		}
	}
	text = w.expand(text)
	tokens = celtext.Lex(text)
	var out strings.Builder
	at := 0
	for i := 0; i < len(tokens) && out.Len() <= maxLength; i++ {
		if value, length := w.valueAt(tokens, i); length > 0 {
			out.WriteString(text[at:tokens[i].Start])
			out.WriteString(celtext.Indent(value, indentAt(text, tokens[i].Start)+"  "))
			at = tokens[i+length-1].End
		}
	}
	return folded(out.String() + text[at:])
}

// valueAt gives the text that stands for a variable or a field of request.kind at i, and how many tokens it replaces.
func (w *podWriter) valueAt(tokens celtext.Tokens, i int) (text string, length int) {
	if name, found := tokens.Field(i, program.Variables); found {
		if w.written[name] == "" {
			if text = w.write(w.variables[name]); !isOperand(celtext.Lex(text)) && !isLiteral(text) {
				text = "(" + text + ")"
			}
			w.written[name] = text
		}
		return w.written[name], 3
	}
	if name, _ := tokens.Field(i, program.Request); name == "kind" && tokens.Is(i+3, ".") && !tokens.Is(i-2, "has") {
		switch {
		case tokens.Is(i+4, "kind"):
			return "'Pod'", 5
		case tokens.Is(i+4, "group"):
			return "''", 5
		}
	}
	return "", 0
}

func isLiteral(text string) bool {
	tokens := celtext.Lex(text)
	return len(tokens) == 1 && tokens[0].Kind == celtext.Literal
}

var constantsEnv = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv() })

// folded gives true or false for a test among literals, and any other text as it is.
func folded(text string) string {
	if slices.ContainsFunc(celtext.Lex(text), func(t celtext.Token) bool { return t.Kind == celtext.Word && t.Text != "in" }) {
		return text
	}
	env, err := constantsEnv()
	if err != nil {
		return text
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return text
	}
	test, err := env.Program(parsed)
	if err != nil {
		return text
	}
	if value, _, err := test.Eval(cel.NoVars()); err == nil {
		if holds, isBool := value.Value().(bool); isBool {
			return strconv.FormatBool(holds)
		}
	}
	return text
}
