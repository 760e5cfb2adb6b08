// Package tocel lowers a policy to the expressions of a ValidatingAdmissionPolicy: each in the variants that the partial
// evaluator finds. The chart picks among them, and fills their holes.
package tocel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/partial"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Policy is what the chart needs to render a VAP. Each variable comes after those that it uses.
type Policy struct {
	// Switches has, by name, the questions that decide between variants.
	Switches    map[string]partial.Switch `json:"switches"`
	Subsets     map[string]partial.Subset `json:"subsets,omitempty"`
	Conditions  []Expression              `json:"matchConditions"`
	Variables   []Expression              `json:"variables"`
	Validations []Validation              `json:"validations"`
}

// Expression is a match condition or a variable.
type Expression struct {
	Name     string    `json:"name"`
	Comment  string    `json:"comment,omitempty"`
	Variants []Variant `json:"variants"`
	source   program.Expr
}

// Variant is an expression for some rules.
type Variant struct {
	// When has lists of switches, with spaces between and a ! before those that are off. One list must be right, unless
	// there is none.
	When []string `json:"when,omitempty"`
	// Holds says that the expression is true, and can be left out if it is a test.
	Holds bool           `json:"holds,omitempty"`
	Parts []partial.Part `json:"parts"`
	Uses  []string       `json:"uses,omitempty"`
}

// Validation is a VAP's validation.
type Validation struct {
	ID                    string    `json:"id"`
	When                  string    `json:"when,omitempty"`
	Off                   string    `json:"off,omitempty"`
	ByContainer           bool      `json:"byContainer,omitempty"`
	Comment               string    `json:"comment,omitempty"`
	Variants              []Variant `json:"variants"`
	Offenders             []Variant `json:"offenders,omitempty"`
	Message               string    `json:"message"`
	Messages              []Variant `json:"messages,omitempty"`
	source, messageSource program.Expr
}

// Lower takes the policy's checked Program.
func Lower(p *link.Policy, checked *program.Checked) (*Policy, error) {
	return lower(p, checked, partial.Options{Words: p.Words(), Patterns: link.Patterns(), IsRare: link.IsRare})
}

// LowerGeneric gives one variant of each expression, which serves every rule. That is quicker, and leaves every shared
// function as it is written.
func LowerGeneric(p *link.Policy, checked *program.Checked) (*Policy, error) {
	return lower(p, checked, partial.Options{Generic: true, Patterns: link.Patterns()})
}

func lower(p *link.Policy, checked *program.Checked, options partial.Options) (*Policy, error) {
	evaluated := partial.New(checked, options)
	l := &lowering{Policy: &Policy{Switches: map[string]partial.Switch{}}, used: map[string]bool{}}
	for _, condition := range checked.MatchConditions {
		if condition.Name != link.RequestCondition {
			l.Conditions = append(l.Conditions, Expression{Name: condition.Name, Variants: l.variants(evaluated.Test(condition.Tree)), source: condition.Source})
		}
	}
	for i, v := range checked.Validations {
		written := p.Validations[i]
		lowered := Validation{
			ID: v.ID, When: written.When, Off: written.Off, ByContainer: written.ByContainer, Comment: comment(written.Description), Message: written.Message,
			Variants: l.variants(evaluated.Test(v.Expr)), source: written.Source,
		}
		if v.Message != nil {
			lowered.Messages, lowered.messageSource = l.variants(evaluated.Message(*v.Quiet, *v.Message)), v.Message.Source
		}
		if !options.Generic && v.Offenders != nil {
			lowered.Offenders = l.variants(evaluated.Value(*v.Offenders))
		}
		l.Validations = append(l.Validations, lowered)
	}
	for _, d := range slices.Backward(checked.Definitions) {
		if !d.IsFunction && l.used[d.Name] {
			variable := Expression{Name: d.Name, Variants: l.variants(evaluated.Variable(d.Name)), source: d.Source}
			if !d.Inline {
				variable.Comment = comment(d.Doc)
			}
			l.Variables = append(l.Variables, variable)
		}
	}
	slices.Reverse(l.Variables)
	l.Subsets = evaluated.Subsets()
	return l.Policy, evaluated.Err()
}

type lowering struct {
	*Policy
	used map[string]bool
}

func (l *lowering) variants(all []partial.Variant) []Variant {
	var out []Variant
	for _, v := range all {
		lowered := Variant{Holds: v.Holds, Parts: v.Parts, Uses: v.Uses}
		for _, answers := range v.When {
			var words []string
			for _, answer := range answers {
				words = append(words, l.word(answer))
			}
			if len(all) > 1 {
				lowered.When = append(lowered.When, strings.Join(words, " "))
			}
		}
		for _, name := range v.Uses {
			l.used[name] = true
		}
		out = append(out, lowered)
	}
	return out
}

// word names a switch after its parameter. An author's text may be in the question, so a number stands for that.
func (l *lowering) word(answer partial.Answer) string {
	name := answer.Parameter
	for i := 1; answer.OneOf != nil || answer.Has != nil || answer.Short || answer.Plain; i++ {
		name = fmt.Sprintf("%s#%d", answer.Parameter, i)
		if known, taken := l.Switches[name]; !taken || known.String() == answer.String() {
			break
		}
	}
	l.Switches[name] = answer.Switch
	if !answer.On {
		return "!" + name
	}
	return name
}

// comment gives a description on one line, in the characters that any YAML comment can hold.
func comment(description string) string {
	return strings.Join(strings.FieldsFunc(description, func(c rune) bool { return c == ' ' || !strconv.IsPrint(c) }), " ")
}
