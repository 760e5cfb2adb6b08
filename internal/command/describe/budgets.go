package describe

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// Standing is what a cluster adds to the values. It is zero if no cluster was asked.
type Standing struct {
	Accounts  []tenancy.Account
	Overrides []tenancy.Override
}

// ReadStanding gives as much as the caller may list, beside the reasons why the rest is missing.
func ReadStanding(ctx context.Context, lister *listing.Lister, values *render.Resolved, release string, namespace render.Namespace) (s Standing, missing []error) {
	var err error
	if namespace.Tier != "" {
		ours := func(string) render.Namespace { return namespace }
		if s.Overrides, err = tenancy.Overrides(ctx, lister, release, namespace.Name, ours); err != nil {
			missing = append(missing, err)
		}
	}
	if budgetsOf(values, namespace.Name) == nil {
		return s, missing
	}
	state, err := tenancy.Read(ctx, lister, release, "", tenancy.ResourceQuota)
	if err != nil {
		return s, append(missing, err)
	}
	s.Accounts = tenancy.Accounts(values, state)
	return s, missing
}

func budgetsOf(values *render.Resolved, namespace string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(values.Budgets)) {
		if values.Budgets[name].Has(namespace) {
			names = append(names, name)
		}
	}
	return names
}

func (p *page) tenancy(values *render.Resolved, namespace render.Namespace, standing Standing) {
	if spec := values.Rendered(namespace).NetworkPolicy; spec != "" {
		p.networkPolicy(spec, values.Create.NetworkPolicies)
	}
	for _, o := range standing.Overrides {
		p.add("  Overridden by another tool's %s %s, which %s.", o.Kind, o.Name, o.Effect)
	}
	for _, name := range budgetsOf(values, namespace.Name) {
		p.add("")
		p.add("Budget %s (shared with other namespaces)", name)
		p.detail("Their quotas add up to at most: ", amounts(values.Budgets[name].Quota)...)
		if i := slices.IndexFunc(standing.Accounts, func(a tenancy.Account) bool { return a.Name == name }); i >= 0 {
			p.account(standing.Accounts[i], namespace.Name)
		}
	}
}

func (p *page) networkPolicy(spec string, created bool) {
	p.add("  NetworkPolicy%s:", heldBack(created))
	for line := range strings.SplitSeq(spec, "\n") {
		p.add("    %s", line)
	}
}

func (p *page) account(a tenancy.Account, namespace string) {
	p.detail("Now: ", a.Summary())
	switch place := slices.Index(a.Waiting, namespace); {
	case place >= 0:
		p.add("  This namespace waits with a quota of 0, as number %d in line.", place+1)
	case slices.Contains(a.Short, namespace):
		p.add("  This namespace keeps an earlier quota until there is room for its tier's.")
	case slices.Contains(a.Uncapped, namespace):
		p.add("  This namespace has no quota that the budget could count.")
	}
}
