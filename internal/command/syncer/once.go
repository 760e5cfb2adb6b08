package syncer

import (
	"context"
	"fmt"

	"github.com/lockstep/lockstep/internal/tenancy"
)

// attempts bounds the passes of one run. A quota's status changes with each Pod, so a busy namespace can need several.
const attempts = 5

// Once makes one pass, and gives the plan that it has carried out.
func (s *Syncer) Once(ctx context.Context) (plan *tenancy.Plan, err error) {
	if len(s.Values.Budgets) == 0 {
		return s.settle(ctx)
	}
	// With nothing to write there is no need for the Lease, which a controller may hold.
	if plan, err = s.Preview(ctx); err != nil || len(plan.Changes) == 0 {
		return plan, err
	}
	err = s.whileLeading(ctx, func(ctx context.Context) error {
		plan, err = s.settle(ctx)
		return err
	})
	return plan, err
}

func (s *Syncer) settle(ctx context.Context) (*tenancy.Plan, error) {
	for attempt := 1; ; attempt++ {
		state, err := s.read(ctx)
		if err != nil {
			return nil, err
		}
		o, err := s.pass(ctx, state)
		switch {
		case err != nil:
			return nil, err
		case len(o.failures) == 0:
			return o.plan, nil
		case !o.onlyConflicts() || attempt == attempts:
			return nil, fmt.Errorf("%w\nThe other changes are written. Fix the cause, and run sync again", o.err())
		}
	}
}
