package doctor

import (
	"context"
	"fmt"

	lists "github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// examineBudgets adds the budgets' accounts, and the objects of other tools that override the tiers'. It gives the grants by
// namespace, which say what a quota in a budget should be.
func (e *exam) examineBudgets(ctx context.Context, report *Report) (map[string]tenancy.Grant, error) {
	values := &e.plan.bundle.Resolved
	if len(values.Tiers)+len(values.Budgets) == 0 {
		return nil, nil
	}
	lister, err := lists.New(e.client)
	if err != nil {
		return nil, err
	}
	if overrides, err := tenancy.Overrides(ctx, lister, e.release, "", e.place); err != nil {
		report.Gaps = append(report.Gaps, fmt.Sprintf("not checked: other tools' quotas and defaults, because %v", err))
	} else {
		report.Overrides = overrides
	}
	for _, override := range report.Overrides {
		report.Gaps = append(report.Gaps, override.String())
	}
	if len(values.Budgets) == 0 {
		return nil, nil
	}
	state, err := tenancy.Read(ctx, lister, e.release, "", tenancy.ResourceQuota)
	if err != nil {
		fault := fmt.Sprintf("not checked: the budgets, because %v", err)
		report.fail(fault)
		return nil, ctx.Err()
	}
	report.Budgets = tenancy.Accounts(values, state)
	for _, account := range report.Budgets {
		report.Gaps = append(report.Gaps, account.Remarks()...)
	}
	return tenancy.Share(values, state).Grants, nil
}
