package link

import (
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/celtext"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Texts gives all the CEL on which a verdict or a message depends.
func (p *Policy) Texts() []string {
	whole := p.Program()
	texts := []string{whole.MatchError.Text}
	for _, condition := range whole.MatchConditions {
		texts = append(texts, condition.Expr.Text)
	}
	for _, d := range p.Definitions {
		texts = append(texts, d.Expr.Text)
	}
	for _, v := range whole.Validations {
		if texts = append(texts, v.Expr.Text, v.Fallback.Text); v.MessageExpr != nil {
			texts = append(texts, v.MessageExpr.Text)
		}
	}
	return texts
}

// Reads lists the flat parameters that the policy reads, in order.
func (p *Policy) Reads() []string {
	names := map[string]bool{}
	for _, text := range p.Texts() {
		tokens := celtext.Lex(text)
		for i := range tokens {
			if name, found := tokens.Field(i, program.Params); found {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Mentions reports whether the policy's CEL has a word anywhere, as a name or in a string.
func (p *Policy) Mentions(word string) bool {
	return slices.ContainsFunc(p.Texts(), func(text string) bool {
		tokens := celtext.Lex(text)
		for i, token := range tokens {
			if strings.Contains(token.Text, word) && !tokens.IsCall(i) {
				return true
			}
		}
		return false
	})
}
