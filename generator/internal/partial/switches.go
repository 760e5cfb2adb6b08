package partial

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// Switch is a question about a parameter. With none of the other fields, it asks whether the value is true, or not empty.
type Switch struct {
	Parameter string   `json:"parameter"`
	OneOf     []string `json:"oneOf,omitempty"`
	Has       *string  `json:"has,omitempty"`
	// Short asks whether a list of entries is short enough to write out, and has nothing that needs an escape between quotes.
	Short bool `json:"short,omitempty"`
	// Plain asks whether each key of such a list can follow a dot.
	Plain bool `json:"plain,omitempty"`
}

func (s Switch) String() string {
	switch {
	case s.OneOf != nil:
		return fmt.Sprintf("%s in %q", s.Parameter, s.OneOf)
	case s.Short:
		return s.Parameter + " is short"
	case s.Plain:
		return s.Parameter + " has plain keys"
	case s.Has != nil:
		return fmt.Sprintf("%s has %q", s.Parameter, *s.Has)
	}
	return s.Parameter
}

// Answer is the setting of a switch.
type Answer struct {
	Switch
	On bool
}

// Variant is an expression for some settings of the switches.
type Variant struct {
	// When lists those settings. Of an expression's variants, exactly one has a list whose answers are all right.
	When [][]Answer
	// Holds says that the expression is the constant true.
	Holds bool
	Parts []Part
	// Uses lists the variables that the expression itself reads.
	Uses []string
}

// maxSettings is how often an expression may be evaluated.
const maxSettings = 256

// patience says when an evaluation stops asking: after so many questions, or after a yes to so many features that most
// rules do without. What it has not asked is decided for each request.
type patience struct{ questions, features int }

// patiences lists what to try until the settings are few enough. So the rules that use many features give way first.
func patiences() []patience {
	return []patience{{maxSettings, maxSettings}, {maxSettings, 3}, {maxSettings, 2}, {6, 6}}
}

// setting is the answers of one evaluation. Any question beyond those given is answered with yes.
type setting struct {
	answers []Answer
	asked   int
	patience
	isRare func(parameter string) bool
}

// ask gives a switch's answer, unless it is one too many.
func (s *setting) ask(question Switch) (on, decided bool) {
	if on, follows := s.deduce(question); follows {
		return on, true
	}
	if s.asked == s.questions || s.isRare != nil && s.isRare(question.Parameter) && s.featuresOn() == s.features {
		return false, false
	}
	if s.asked == len(s.answers) {
		s.answers = append(s.answers, Answer{question, true})
	}
	s.asked++
	return s.answers[s.asked-1].On, true
}

func (s *setting) featuresOn() (n int) {
	for _, answer := range s.answers[:s.asked] {
		if answer.On && s.isRare(answer.Parameter) {
			n++
		}
	}
	return n
}

func (s *setting) deduce(question Switch) (on, follows bool) {
	// possible is nil while the parameter could still be any text.
	var possible, excluded []string
	for _, answer := range s.answers[:s.asked] {
		switch {
		case answer.String() == question.String():
			return answer.On, true
		case answer.Parameter != question.Parameter || answer.OneOf == nil:
		case !answer.On:
			excluded = append(excluded, answer.OneOf...)
		case possible == nil:
			possible = answer.OneOf
		default:
			possible = without(possible, without(possible, answer.OneOf))
		}
	}
	possible = without(possible, excluded)
	switch others := without(possible, question.OneOf); {
	case question.OneOf == nil:
		return false, false
	case len(possible) == 0:
		return false, len(without(question.OneOf, excluded)) == 0
	default:
		return len(others) == 0, len(others) == 0 || len(others) == len(possible)
	}
}

func without(texts, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(unwanted, text) })
}

// choice is a decision tree: a result, or a switch with a choice for each answer.
type choice struct {
	result   *node
	question Switch
	on, off  *choice
	// key is equal for choices that no user can tell apart.
	key string
}

func leaf(result *node) *choice { return &choice{result: result, key: result.identity()} }

func fork(question Switch, on, off *choice) *choice {
	if on.key == off.key {
		return on
	}
	return &choice{question: question, on: on, off: off, key: strings.Join([]string{"(" + question.String(), on.key, off.key + ")"}, "\n")}
}

func (c *choice) results() []*node {
	if c.result != nil {
		return []*node{c.result}
	}
	return append(c.on.results(), c.off.results()...)
}

// pick gives nil if a switch on the way is not decided.
func (c *choice) pick(s *setting) *node {
	if c.result != nil {
		return c.result
	}
	switch on, decided := s.ask(c.question); {
	case !decided:
		return nil
	case on:
		return c.on.pick(s)
	}
	return c.off.pick(s)
}

func (c *choice) list() []Variant {
	var variants []Variant
	var visit func(c *choice, when []Answer)
	visit = func(c *choice, when []Answer) {
		if c.result == nil {
			visit(c.on, append(slices.Clip(when), Answer{c.question, true}))
			visit(c.off, append(slices.Clip(when), Answer{c.question, false}))
			return
		}
		parts := layOut(c.result)
		i := slices.IndexFunc(variants, func(v Variant) bool { return reflect.DeepEqual(v.Parts, parts) })
		if i < 0 {
			i, variants = len(variants), append(variants, Variant{Holds: c.result.is(true), Parts: parts, Uses: c.result.variables()})
		}
		variants[i].When = append(variants[i].When, when)
	}
	visit(c, nil)
	return variants
}

// explore evaluates a tree for every setting of the switches that it asks about.
func (p *Program) explore(tree program.Tree, run func(*evaluator) *node) *choice {
	return p.exploreWith(patiences(), tree, run)
}

func (p *Program) exploreWith(tries []patience, tree program.Tree, run func(*evaluator) *node) *choice {
	var left int
	var from func(given []Answer, limit patience) *choice
	from = func(given []Answer, limit patience) *choice {
		if left--; left < 0 {
			return nil
		}
		e := &evaluator{Program: p, setting: &setting{answers: slices.Clip(given), patience: limit, isRare: p.options.IsRare}}
		result := run(e)
		if e.steps > maxSteps || result.size > maxLength {
			p.tooLong(tree)
			return leaf(failure())
		}
		c, answers := leaf(result), e.setting.answers
		for i := len(answers) - 1; i >= len(given); i-- {
			off := from(append(slices.Clone(answers[:i]), Answer{answers[i].Switch, false}), limit)
			if off == nil {
				return nil
			}
			c = fork(answers[i].Switch, c, off)
		}
		return c
	}
	if p.options.Generic {
		tries = []patience{{}}
	}
	var all *choice
	for i := 0; all == nil; i++ {
		left = maxSettings
		all = from(nil, tries[i])
	}
	return all
}
