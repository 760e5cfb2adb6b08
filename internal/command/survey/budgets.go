package survey

import (
	"context"
	"maps"
	"slices"

	"github.com/lockstep/lockstep/internal/tenancy"
)

// addBudgets adds the budgets' accounts, and the objects of other tools that override the tiers'.
func (c Cluster) addBudgets(ctx context.Context, p places, report *Report) (err error) {
	report.Budgets, report.Overrides = []tenancy.Account{}, []tenancy.Override{}
	if len(p.values.Tiers) > 0 {
		if report.Overrides, err = tenancy.Overrides(ctx, c.Lister, c.Release, c.Namespace, p.of); err != nil {
			return err
		}
	}
	shown := func(budget string) bool { return c.Namespace == "" || p.values.Budgets[budget].Has(c.Namespace) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(p.values.Budgets)), shown) {
		return nil
	}
	state, err := tenancy.Read(ctx, c.Lister, c.Release, "", tenancy.ResourceQuota)
	if err != nil {
		return err
	}
	report.Budgets = slices.DeleteFunc(tenancy.Accounts(p.values, state), func(a tenancy.Account) bool { return !shown(a.Name) })
	return nil
}
