// Package mutation measures cases by the mistakes that they catch. The generator makes the mutants and the runner judges
// their charts; this package only brings the two together.
package mutation

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/harness/runner"
)

// Shared is the owner of the mutants in shared CEL. No policy can have that name.
const Shared = "lib"

// Fate is what became of a mutant.
type Fate int

// A mutant is IllTyped if it does not compile, and so tests nothing.
const (
	IllTyped Fate = iota
	Survived
	Equivalent
	Killed
)

// Result is one mutant's fate.
type Result struct {
	// Owner is a policy, or Shared.
	Owner, ID, Position string
	Fate                Fate
	killer              string
	trials              []trial
}

// trial is the mutant as one policy has it.
type trial struct {
	mutant generator.Mutant
	suite  *runner.Suite
	hunter *runner.Hunter
}

// Report has every mutant, in the order of the sources.
type Report struct {
	Results []*Result
	// Refuted has a line for each declared equivalent that is no mutant, or that a case kills.
	Refuted []string
}

// Run tries the mutants of the owners on the suites, which must pass unmutated. A mutant in shared CEL is killed if the
// cases of any policy that uses it kill it. progress is called as each mutant is done.
func Run(ctx context.Context, set *generator.Set, suites []*runner.Suite, owners []string, progress func(done, total int)) (*Report, error) {
	results, err := collect(set, suites, owners)
	if err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	done := 0
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, result := range results {
		workers.Go(func() error {
			if err := result.try(ctx); err != nil {
				return fmt.Errorf("%s: mutant %q: %w", result.Position, result.ID, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			done++
			progress(done, len(results))
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}

	report := &Report{Results: results}
	for _, suite := range suites {
		for _, declared := range suite.Equivalent {
			report.declare(suite, declared, owners)
		}
	}
	return report, nil
}

func collect(set *generator.Set, suites []*runner.Suite, owners []string) ([]*Result, error) {
	var results []*Result
	byPlace := map[[2]string]*Result{}
	for _, suite := range suites {
		mutants, err := set.Mutants(suite.Policy)
		if err != nil {
			return nil, err
		}
		hunter := suite.Hunter()
		for _, mutant := range mutants {
			owner, place := ownerOf(mutant.ID, suite), [2]string{mutant.Position, mutant.ID}
			if !slices.Contains(owners, owner) {
				continue
			}
			if byPlace[place] == nil {
				byPlace[place] = &Result{Owner: owner, ID: mutant.ID, Position: mutant.Position}
				results = append(results, byPlace[place])
			}
			byPlace[place].trials = append(byPlace[place].trials, trial{mutant, suite, hunter})
		}
	}
	return results, nil
}

func ownerOf(id string, suite *runner.Suite) string {
	if strings.HasPrefix(id, Shared+"/") {
		return Shared
	}
	return suite.Policy
}

func (r *Result) try(ctx context.Context) error {
	for _, t := range r.trials {
		if err := ctx.Err(); err != nil {
			return err
		}
		charts, err := t.mutant.Charts(t.suite.Uses...)
		if err != nil {
			return err
		}
		if r.killer, err = t.hunter.Killer(ctx, charts); errors.Is(err, runner.ErrIllTyped) {
			continue
		} else if err != nil {
			return err
		}
		if r.Fate = Survived; r.killer != "" {
			r.Fate = Killed
			break
		}
	}
	return nil
}

func (r *Report) declare(suite *runner.Suite, declared cases.Equivalent, owners []string) {
	owner := ownerOf(declared.Mutant, suite)
	if !slices.Contains(owners, owner) {
		return
	}
	i := slices.IndexFunc(r.Results, func(result *Result) bool {
		return result.ID == declared.Mutant && slices.ContainsFunc(result.trials, func(t trial) bool { return t.suite == suite })
	})
	switch {
	case i < 0 || r.Results[i].Fate == IllTyped:
		r.Refuted = append(r.Refuted, fmt.Sprintf("%s: there is no such mutant; remove the declaration", declared.Pos))
	case r.Results[i].Fate == Killed:
		r.Refuted = append(r.Refuted, fmt.Sprintf("%s: the mutant is not equivalent, because the case %q catches it; remove the declaration", declared.Pos, r.Results[i].killer))
	default:
		r.Results[i].Fate = Equivalent
	}
}
