// Package runner runs a suite of cases on both engines. It sees the policies only as the charts that users install,
// so it shares none of the generator's mistakes.
package runner

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// Suite is one policy's cases, in groups that share their values.
type Suite struct {
	*cases.Suite
	Policy string
	// Uses names every policy that the cases' rules use.
	Uses   []string
	Groups []Group
}

// Group is the cases that run on one rendered bundle.
type Group struct {
	Cases  []cases.Case
	source *cases.Values
	values *values.File
}

// Load reads the cases.yaml of a policy. file is its name in messages.
func Load(policy, file string, data []byte) (*Suite, error) {
	parsed, err := cases.Parse(file, data)
	if err != nil {
		return nil, err
	}
	suite := &Suite{Suite: parsed, Policy: policy}
	var problems diag.List
	for _, c := range parsed.Cases {
		i := slices.IndexFunc(suite.Groups, func(g Group) bool { return g.source == c.Values })
		if i < 0 {
			group := Group{source: c.Values}
			if group.values, err = values.Parse(file, c.Values.YAML); err != nil {
				problems.Merge(c.Values.Locate(err))
			} else {
				suite.Uses = append(suite.Uses, group.values.Policies()...)
			}
			i, suite.Groups = len(suite.Groups), append(suite.Groups, group)
		}
		suite.Groups[i].Cases = append(suite.Groups[i].Cases, c)
	}
	slices.Sort(suite.Uses)
	suite.Uses = slices.Compact(suite.Uses)
	if len(problems) == 0 && !slices.Contains(suite.Uses, policy) {
		problems.Merge(suite.Groups[0].source.Locate(diag.Error{
			Pos:     suite.Groups[0].values.Locate("rules"),
			Problem: fmt.Sprintf("no rule in the values uses the policy %s, only %q", policy, suite.Uses),
			Fix:     "give one policy: " + policy,
		}))
	}
	return suite, problems.Err()
}

// LoadAgainst reads cases that run against a team's own values, from which the bundle was rendered. The suite takes the
// file's name for its Policy.
func LoadAgainst(file string, data []byte, v *values.File, bundle *render.Bundle) (*Suite, error) {
	var rules []string
	for _, rule := range bundle.Rules {
		rules = append(rules, rule.Name)
	}
	parsed, err := cases.ParseAgainst(file, data, rules, len(bundle.Exceptions) > 0)
	if err != nil {
		return nil, err
	}
	group := Group{Cases: parsed.Cases, source: parsed.Cases[0].Values, values: v}
	return &Suite{Suite: parsed, Policy: file, Uses: v.Policies(), Groups: []Group{group}}, nil
}

// Render gives the group's bundle for an engine: cel, rego or both.
func (g Group) Render(charts map[string][]byte, engineName string) (*render.Bundle, error) {
	bundle, err := render.Render(charts, g.values, render.Options{Engine: engineName})
	if err != nil {
		return nil, g.source.Locate(err)
	}
	return bundle, nil
}

// objects gives what a cluster that runs the group's cases would hold.
func (s *Suite) objects(bundle *render.Bundle) []*unstructured.Unstructured {
	return slices.Concat(s.Setup, bundle.Unstructured())
}

// Run puts every step before both engines. An outcome that fails is not an error.
func (s *Suite) Run(ctx context.Context, charts map[string][]byte) ([]Outcome, error) {
	// The loader has already made each case own up to what the stock webhook would miss.
	rego, err := engine.NewRego(ctx, nil, engine.AllRequests())
	if err != nil {
		return nil, err
	}
	var all []Outcome
	for _, group := range s.Groups {
		bundle, err := group.Render(charts, "both")
		if err != nil {
			return nil, err
		}
		objects := s.objects(bundle)
		cel, err := engine.NewCEL(objects, engine.OldestCEL())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Policy, err)
		}
		if err := rego.Load(ctx, objects); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Policy, err)
		}
		list, err := s.Defaulted(ctx, group, bundle)
		if err != nil {
			return nil, err
		}
		outcomes, err := judge(ctx, list, cel, rego)
		if err != nil {
			return nil, err
		}
		all = append(all, outcomes...)
	}
	return all, nil
}

// judge takes the steps in any order: each holds the objects that the steps before it should have left.
func judge(ctx context.Context, list []cases.Case, cel *engine.CEL, rego *engine.Rego) ([]Outcome, error) {
	var outcomes []Outcome
	for _, c := range list {
		for i, step := range c.Steps {
			outcomes = append(outcomes, Outcome{Case: c.Name, Title: c.Title(i), Step: step})
		}
	}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range outcomes {
		workers.Go(func() (err error) {
			outcome, gatekeeper := &outcomes[i], rego
			if outcome.Step.Audit {
				gatekeeper = rego.Auditor()
			}
			ctx, request := outcome.Step.Arrival(ctx)
			if outcome.CEL, err = cel.Review(ctx, request); err == nil {
				outcome.Rego, err = gatekeeper.Review(ctx, request)
			}
			if err != nil {
				return fmt.Errorf("%s: %s: %w", outcome.Step.Pos, outcome.Title, err)
			}
			return nil
		})
	}
	return outcomes, workers.Wait()
}
