package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
)

// ErrIllTyped says that an API server would not take the mutant.
var ErrIllTyped = errors.New("the mutant does not compile")

// Hunter tries a suite on one mutant after another. It is safe for concurrent use.
type Hunter struct {
	suite *Suite
	cache *engine.CompileCache

	mutex sync.Mutex
	// order has each group's steps, the latest killers first: neighbouring mutants mostly fall to the same few.
	order [][]*target
}

type target struct {
	title string
	step  cases.Step
}

// Hunter prepares the suite for mutants.
func (s *Suite) Hunter() *Hunter {
	return &Hunter{suite: s, cache: &engine.CompileCache{}, order: make([][]*target, len(s.Groups))}
}

// Killer names a step that the charts fail on the CEL engine, or none if they pass every one.
func (h *Hunter) Killer(ctx context.Context, charts map[string][]byte) (string, error) {
	for i, group := range h.suite.Groups {
		bundle, err := group.Render(charts, "cel")
		if err != nil {
			return "", err
		}
		cel, err := engine.NewCEL(h.suite.objects(bundle), engine.WithCache(h.cache))
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrIllTyped, err)
		}
		targets, err := h.targets(ctx, i, bundle)
		if err != nil {
			return "", err
		}
		for _, t := range targets {
			violations, err := cel.Review(t.step.Arrival(ctx))
			if err != nil {
				return "", err
			}
			if !Meets(t.step, violations) {
				h.promote(i, t)
				return t.title, nil
			}
		}
	}
	return "", nil
}

// targets takes the Pod defaults from the first bundle: no mutant changes them.
func (h *Hunter) targets(ctx context.Context, group int, bundle *render.Bundle) ([]*target, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.order[group] == nil {
		list, err := h.suite.Defaulted(ctx, h.suite.Groups[group], bundle)
		if err != nil {
			return nil, err
		}
		// A case's first workload kind finds most of what its others would.
		for _, c := range slices.SortedStableFunc(slices.Values(list), func(a, b cases.Case) int { return a.Variant - b.Variant }) {
			for i, step := range c.Steps {
				h.order[group] = append(h.order[group], &target{title: c.Title(i), step: step})
			}
		}
	}
	return slices.Clone(h.order[group]), nil
}

func (h *Hunter) promote(group int, killer *target) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	order := h.order[group]
	copy(order[1:], order[:slices.Index(order, killer)])
	order[0] = killer
}
