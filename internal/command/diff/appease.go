package diff

import (
	"context"
	"slices"

	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
)

// appease gives a witness what the milder side's other rules ask for, so that this side admits it as a whole.
func (s *search) appease(ctx context.Context, t trial) (trial, error) {
	others, err := s.refusing(ctx, t)
	if err != nil {
		return t, err
	}
	for _, other := range slices.Clone(others) {
		models := s.hatch(half{t.milder.Side, other, t.milder.namespace}, other.Params).admit
		for _, model := range models[:min(len(models), mostModels)] {
			if !slices.Contains(others, other) {
				break
			}
			next := t
			next.request.Object = canary.Like(t.request.Object, convert(model, kindOf(other, model), t.kind))
			if next, err = s.judge(ctx, next); err != nil {
				return t, err
			} else if next.way != t.way {
				continue
			}
			if left, err := s.refusing(ctx, next); err != nil {
				return t, err
			} else if len(left) < len(others) {
				t, others = next, left
			}
		}
	}
	for _, other := range others {
		t.AlsoRefusedBy = append(t.AlsoRefusedBy, other.Name)
	}
	return t, nil
}

// refusing lists the other rules that refuse a witness on its milder side.
func (s *search) refusing(ctx context.Context, t trial) (rules []*render.Rule, err error) {
	for i := range t.milder.Rules {
		rule := &t.milder.Rules[i]
		// Compiling a rule costs far more than asking whether it can object.
		if rule == t.milder.rule || rule.Action != engine.Deny || !rule.Judges(t.request.Resource.GroupResource()) ||
			!rule.AppliesIn(t.milder.namespace) && t.request.Object.GetNamespace() != "" {
			continue
		}
		violations, err := s.review(ctx, t.milder.Side, rule, t, t.request)
		if err != nil {
			return nil, err
		}
		if cases.Verdict(violations) == engine.Deny {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}
