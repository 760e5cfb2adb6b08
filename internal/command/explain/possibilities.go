package explain

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// breach is a finding that blocks in one possibility.
type breach struct {
	Finding
	subject string // with Source, what makes breaches in two possibilities the same
	// A quota's breach keeps its need, and its message for when that is only the least of several.
	need    resource.Quantity
	atLeast string
}

func (b breach) same(other breach) bool {
	return b.Source == other.Source && b.subject == other.subject
}

// possibility is one answer to each open question, with the breaches that follow from it.
type possibility struct {
	assumptions []string // one for each question; "" where there is no doubt
	breaches    []breach
}

func (p *possibility) add(reason Reason, source, subject, message string) {
	p.breaches = append(p.breaches, breach{Finding: Finding{Reason: reason, Source: source, Message: message}, subject: subject})
}

func (p *possibility) refuse(refusals []Finding) {
	for _, f := range refusals {
		p.add(f.Reason, f.Source, f.Message, f.Message)
	}
}

func (p *possibility) has(b breach) bool { return slices.ContainsFunc(p.breaches, b.same) }

// conclude reports the breaches that hold in every possibility as they are, and the others with what they depend on.
func (e *inquiry) conclude(all []*possibility) {
	var seen []breach
	var uncertain []Finding
	anyCertain := false
	for _, p := range all {
		for _, b := range p.breaches {
			if slices.ContainsFunc(seen, b.same) {
				continue
			}
			seen = append(seen, b)
			if slices.ContainsFunc(all, func(other *possibility) bool { return !other.has(b) }) {
				b.Message = dependsOn(b, p, all) + ": " + b.Message
				uncertain = append(uncertain, b.Finding)
			} else {
				anyCertain = true
				e.add(mildest(b, all))
			}
		}
	}
	// With no one breach certain, there may still be no way through.
	noWayThrough := !slices.ContainsFunc(all, func(p *possibility) bool { return len(p.breaches) == 0 })
	for _, f := range uncertain {
		if anyCertain || !noWayThrough {
			f.Reason = Doubt
		}
		e.add(f)
	}
}

// mildest states a breach that always holds by its smallest need.
func mildest(b breach, all []*possibility) Finding {
	varies := false
	for _, p := range all {
		other := p.breaches[slices.IndexFunc(p.breaches, b.same)]
		order := other.need.Cmp(b.need)
		if varies = varies || order != 0; order < 0 {
			b = other
		}
	}
	if varies {
		b.Message = cmp.Or(b.atLeast, b.Message)
	}
	return b.Finding
}

// dependsOn joins those of p's assumptions without which the breach may go away.
func dependsOn(b breach, p *possibility, all []*possibility) string {
	var needed []string
	for question, assumption := range p.assumptions {
		matters := slices.ContainsFunc(all, func(other *possibility) bool {
			return !other.has(b) && slices.Equal(other.assumptions[:question], p.assumptions[:question]) &&
				slices.Equal(other.assumptions[question+1:], p.assumptions[question+1:])
		})
		if matters {
			needed = append(needed, assumption)
		}
	}
	if needed == nil {
		needed = slices.DeleteFunc(slices.Clone(p.assumptions), func(a string) bool { return a == "" })
	}
	return strings.Join(needed, "; and ")
}
