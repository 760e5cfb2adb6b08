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
	declared            *cases.Equivalent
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

// Selection says which mutants to try: those of the Owners whose place or ID has the text Only.
type Selection struct {
	Owners []string
	Only   string
}

// Run tries mutants on the suites, which must pass unmutated. A mutant in shared CEL is killed if the cases of any policy
// that uses it kill it. One that a suite declares equivalent is tried on that suite alone. progress is called as each
// mutant is done.
func Run(ctx context.Context, set *generator.Set, suites []*runner.Suite, selection Selection, progress func(done, total int)) (*Report, error) {
	all, err := collect(set, suites, selection.Owners)
	if err != nil {
		return nil, err
	}
	report := &Report{}
	for _, suite := range suites {
		for _, declared := range suite.Equivalent {
			if slices.Contains(selection.Owners, ownerOf(declared.Mutant, suite)) && !declare(all, suite, declared) {
				report.refute(declared, noSuchMutant)
			}
		}
	}
	report.Results = slices.DeleteFunc(all, func(r *Result) bool {
		return !strings.Contains(r.Position, selection.Only) && !strings.Contains(r.ID, selection.Only)
	})
	if len(report.Results) == 0 && selection.Only != "" {
		return nil, fmt.Errorf("no mutant has %q in its name or its place", selection.Only)
	}
	if err := tryAll(ctx, report.Results, progress); err != nil {
		return nil, err
	}
	for _, result := range report.Results {
		switch {
		case result.declared == nil:
		case result.Fate == IllTyped:
			report.refute(*result.declared, noSuchMutant)
		case result.Fate == Killed:
			report.refute(*result.declared, fmt.Sprintf("the mutant is not equivalent, because the case %q catches it", result.killer))
		default:
			result.Fate = Equivalent
		}
	}
	return report, nil
}

const noSuchMutant = "there is no such mutant"

func (r *Report) refute(declared cases.Equivalent, why string) {
	r.Refuted = append(r.Refuted, fmt.Sprintf("%s: %s; remove the declaration", declared.Pos, why))
}

// declare reports whether the suite has the mutant.
func declare(results []*Result, suite *runner.Suite, declared cases.Equivalent) bool {
	for _, result := range results {
		if i := slices.IndexFunc(result.trials, func(t trial) bool { return t.suite == suite }); i >= 0 && result.ID == declared.Mutant {
			result.declared, result.trials = &declared, result.trials[i:i+1]
			return true
		}
	}
	return false
}

func tryAll(ctx context.Context, results []*Result, progress func(done, total int)) error {
	var mutex sync.Mutex
	done := 0
	// A suite that has just killed a mutant is the likeliest to kill the next.
	latestKill := map[*runner.Suite]int{}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, result := range results {
		workers.Go(func() error {
			mutex.Lock()
			slices.SortStableFunc(result.trials, func(a, b trial) int { return latestKill[b.suite] - latestKill[a.suite] })
			mutex.Unlock()
			killedIn, err := result.try(ctx)
			if err != nil {
				return fmt.Errorf("%s: mutant %q: %w", result.Position, result.ID, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			done++
			latestKill[killedIn] = done
			progress(done, len(results))
			return nil
		})
	}
	return workers.Wait()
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

// try gives the suite that kills the mutant, or nil.
func (r *Result) try(ctx context.Context) (*runner.Suite, error) {
	for _, t := range r.trials {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		charts, err := t.mutant.Charts(t.suite.Uses...)
		if err != nil {
			return nil, err
		}
		if r.killer, err = t.hunter.Killer(ctx, charts); errors.Is(err, runner.ErrIllTyped) {
			continue
		} else if err != nil {
			return nil, err
		}
		if r.Fate = Survived; r.killer != "" {
			r.Fate = Killed
			return t.suite, nil
		}
	}
	return nil, nil
}
