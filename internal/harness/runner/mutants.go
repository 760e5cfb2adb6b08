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

	mutex sync.Mutex
	cache *engine.CompileCache
	hunts int
	// grounds has the latest killer's first, as each has its targets: neighbouring mutants mostly fall to the same few.
	grounds []*ground
}

// ground is a group, with its steps once it has been rendered.
type ground struct {
	Group
	targets []*target
}

type target struct {
	title string
	step  cases.Step
}

// Hunter prepares the suite for mutants.
func (s *Suite) Hunter() *Hunter {
	h := &Hunter{suite: s}
	for _, group := range s.Groups {
		h.grounds = append(h.grounds, &ground{Group: group})
	}
	return h
}

// Killer names a step that the charts fail on the CEL engine, or none if they pass every one.
func (h *Hunter) Killer(ctx context.Context, charts map[string][]byte) (string, error) {
	grounds, cache := h.start()
	for _, g := range grounds {
		bundle, err := g.Render(charts, "cel")
		if err != nil {
			return "", err
		}
		cel, err := engine.NewCEL(h.suite.objects(bundle), engine.WithCache(cache))
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrIllTyped, err)
		}
		targets, err := h.targets(ctx, g, bundle)
		if err != nil {
			return "", err
		}
		for _, t := range targets {
			violations, err := cel.Review(t.step.Arrival(ctx))
			if err != nil {
				return "", err
			}
			if !Meets(t.step, violations) {
				h.promote(g, t)
				return t.title, nil
			}
		}
	}
	return "", nil
}

func (h *Hunter) start() ([]*ground, *engine.CompileCache) {
	// Each mutant leaves megabytes in the cache that no other needs.
	const huntsPerCache = 16
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.hunts%huntsPerCache == 0 {
		h.cache = &engine.CompileCache{}
	}
	h.hunts++
	return slices.Clone(h.grounds), h.cache
}

// targets takes the Pod defaults from the first bundle: no mutant changes them.
func (h *Hunter) targets(ctx context.Context, g *ground, bundle *render.Bundle) ([]*target, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if g.targets == nil {
		list, err := h.suite.Defaulted(ctx, g.Group, bundle)
		if err != nil {
			return nil, err
		}
		// A case's first workload kind finds most of what its others would.
		for _, c := range slices.SortedStableFunc(slices.Values(list), func(a, b cases.Case) int { return a.Variant - b.Variant }) {
			for i, step := range c.Steps {
				g.targets = append(g.targets, &target{title: c.Title(i), step: step})
			}
		}
	}
	return slices.Clone(g.targets), nil
}

func (h *Hunter) promote(g *ground, killer *target) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	moveToFront(h.grounds, g)
	moveToFront(g.targets, killer)
}

func moveToFront[T comparable](all []T, one T) {
	copy(all[1:], all[:slices.Index(all, one)])
	all[0] = one
}
