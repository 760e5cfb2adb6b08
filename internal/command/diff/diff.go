// Package diff is `lockstep diff`: what a change of values does to each rule, and to what namespaces get.
//
// It works in two steps. Comparing the resolved values gives findings, each with the ways in which it may move a verdict.
// That rules directions out, and rests on what the policies declare. The engine then judges candidate objects by both
// sides' rendered rules, which shows that a direction is real. A direction is given only where the two steps agree.
package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// Unknown is the direction of a change that is not proved to be one of chartmeta's three.
const Unknown = "unknown"

// Report is all that differs between two sides.
type Report struct {
	Changes []Change `json:"changes"`
	// Notes are about differences that change no verdict, and about what hampered the search for witnesses.
	Notes []string `json:"notes"`
}

// Change is what happens to one Rule, or else to one Subject, such as the quotas.
type Change struct {
	Rule      string `json:"rule,omitempty"`
	Subject   string `json:"subject,omitempty"`
	Direction string `json:"direction"`
	// Summary is the first of the Details and the Doubt, as one paragraph.
	Summary string   `json:"summary"`
	Details []string `json:"details"`
	// Doubt says why a rule's direction is Unknown, where the Details do not.
	Doubt string `json:"doubt,omitempty"`
	// Verdicts has an entry for each of the Witnesses.
	Witnesses []*unstructured.Unstructured `json:"witnesses"`
	Verdicts  []Verdict                    `json:"verdicts"`
}

// Verdict is what the two sides of a rule do with a witness, and what else its request needs.
type Verdict struct {
	// Before and After are allow, audit, warn or deny. Message is that of the stricter one.
	Before  string `json:"before"`
	After   string `json:"after"`
	Message string `json:"message"`
	// AlsoRefusedBy has the other rules that refuse the witness on the milder side.
	AlsoRefusedBy []string `json:"alsoRefusedBy,omitempty"`

	OldObject       *unstructured.Unstructured `json:"oldObject,omitempty"`
	Subresource     string                     `json:"subresource,omitempty"`
	User            string                     `json:"user,omitempty"`
	Group           string                     `json:"group,omitempty"`
	NamespaceLabels map[string]string          `json:"namespaceLabels,omitempty"`
	Time            time.Time                  `json:"time,omitzero"`
}

type comparison struct {
	before, after *Side
	now           time.Time
	places        []*place
	// namespaces and cache are shared by all engines.
	namespaces engine.Namespaces
	cache      *engine.CompileCache
	notes      []string
}

func (c *comparison) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// Compare says what changes from one side to the other. An exception that has expired by now counts for nothing.
func Compare(ctx context.Context, before, after *Side, now time.Time) (*Report, error) {
	c := &comparison{before: before, after: after, now: now, namespaces: engine.Namespaces{}, cache: &engine.CompileCache{}}
	var err error
	if c.places, err = placesOf(before, after); err != nil {
		return nil, err
	}
	report := &Report{Changes: []Change{}}
	for _, p := range c.pairRules() {
		if p.before != nil && p.after != nil && p.before.Help != p.after.Help {
			c.note("The rule %s has another help text, which changes no verdict.", p.after.Name)
		}
		found := c.compareRule(p)
		if len(found.list) == 0 {
			continue
		}
		witnesses, err := c.findWitnesses(ctx, p, found)
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", p.either().Name, err)
		}
		if len(witnesses) > 0 || slices.ContainsFunc(found.list, func(f *finding) bool { return !f.tentative }) {
			report.Changes = append(report.Changes, ruleChange(p.either().Name, found, witnesses))
		}
	}
	report.Changes, report.Notes = append(report.Changes, c.compareSubjects()...), append([]string{}, c.notes...)
	return report, nil
}

// pair is a rule before and after. One of the two is nil if the rule is added or removed.
type pair struct{ before, after *render.Rule }

func (p pair) either() *render.Rule {
	if p.after != nil {
		return p.after
	}
	return p.before
}

// pairRules pairs the rules by name. It leaves out, with a note, each rule that has only been renamed.
func (c *comparison) pairRules() (pairs []pair) {
	byName := map[string]pair{}
	for i, rule := range c.before.Rules {
		byName[rule.Name] = pair{before: &c.before.Rules[i]}
	}
	for i, rule := range c.after.Rules {
		byName[rule.Name] = pair{byName[rule.Name].before, &c.after.Rules[i]}
	}
	for _, old := range c.before.Rules {
		for _, renamed := range c.after.Rules {
			gone, come := byName[old.Name], byName[renamed.Name]
			if gone.before != nil && gone.after == nil && come.before == nil && come.after != nil && old.Policy == renamed.Policy &&
				len(c.compareRule(pair{gone.before, come.after}).list) == 0 {
				c.note("The rule %s is now named %s, and judges as before.", old.Name, renamed.Name)
				delete(byName, old.Name)
				delete(byName, renamed.Name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		pairs = append(pairs, byName[name])
	}
	return pairs
}

func ruleChange(rule string, found *findings, witnesses map[ways]*witness) Change {
	change := Change{Rule: rule, Direction: Unknown, Details: found.sentences(), Witnesses: []*unstructured.Unstructured{}, Verdicts: []Verdict{}}
	var shown ways
	for _, way := range []ways{looser, tighter} {
		if w := witnesses[way]; w != nil {
			shown |= way
			change.Witnesses, change.Verdicts = append(change.Witnesses, w.object), append(change.Verdicts, w.Verdict)
		}
	}
	switch may := found.ways(); {
	case may&opaque != 0:
	case may == shown:
		change.Direction = may.direction()
	case shown&^may != 0:
		change.Doubt = "The witness contradicts a direction that the policy declares; correct its policy.yaml."
	case shown != 0:
		change.Doubt = fmt.Sprintf("The change %s the rule. It may also %s it, but no object was found that shows that.", shown.direction(), shown.reversed().verb())
	case may == either:
		change.Doubt = "The change may tighten or loosen the rule, but no object was found that shows either."
	default:
		change.Doubt = fmt.Sprintf("The change cannot %s the rule. It may %s it, but no object was found that shows that.", may.reversed().verb(), may.verb())
	}
	return change.summarised()
}

func (c Change) summarised() Change {
	c.Summary = strings.Join(c.lines(), " ")
	return c
}

// mostLines keeps a change to thousands of tenants within what a pull request takes as a comment.
const mostLines = 20

func (c Change) lines() []string {
	lines := slices.Clone(c.Details[:min(len(c.Details), mostLines)])
	if more := len(c.Details) - mostLines; more > 0 {
		lines = append(lines, fmt.Sprintf("With -o json, the details have %d more.", more))
	}
	if c.Doubt != "" {
		lines = append(lines, c.Doubt)
	}
	return lines
}
