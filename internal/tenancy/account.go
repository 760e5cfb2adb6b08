package tenancy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/lockstep/lockstep/internal/render"
)

// Account is the standing of a budget in a cluster. Its three quotas have the same entries.
type Account struct {
	Name  string              `json:"name"`
	Quota corev1.ResourceList `json:"quota"`
	// Granted is the sum of the quotas that are in the cluster, and Used the sum of what Kubernetes has counted against them.
	Granted corev1.ResourceList `json:"granted"`
	Used    corev1.ResourceList `json:"used"`
	// Waiting has the namespaces that have no share, oldest first.
	Waiting []string `json:"waiting"`
	// Short has those that keep an earlier share, because there is no room for their tier's quota.
	Short []string `json:"short"`
	// Uncapped has those that the budget does not hold, because they have no quota for one of its entries.
	Uncapped []string `json:"uncapped"`
}

// Accounts gives each budget's, in order of name.
func Accounts(values *render.Resolved, state *State) []Account {
	accounts, grants := []Account{}, Share(values, state).Grants
	namespaces := slices.SortedFunc(maps.Values(state.Namespaces), byAge)
	for _, name := range slices.Sorted(maps.Keys(values.Budgets)) {
		budget := values.Budgets[name]
		a := Account{name, budget.Quota, zeros(budget.Quota), zeros(budget.Quota), []string{}, []string{}, []string{}}
		for _, namespace := range namespaces {
			if !budget.Has(namespace.Name) {
				continue
			}
			quota, grant := state.Objects[Key{namespace.Name, ResourceQuota}], grants[namespace.Name]
			addTo(a.Granted, quota.Hard)
			addTo(a.Used, quota.Used)
			switch {
			case namespace.Ending:
			case grant.Waiting, quota.Waiting != "" && !quota.Edited:
				a.Waiting = append(a.Waiting, namespace.Name)
			case !capsAll(quota.Hard, budget.Quota):
				a.Uncapped = append(a.Uncapped, namespace.Name)
			case grant.Reason != "":
				a.Short = append(a.Short, namespace.Name)
			}
		}
		accounts = append(accounts, a)
	}
	return accounts
}

func capsAll(quota, budget corev1.ResourceList) bool {
	for entry := range budget {
		if _, _, found := amountOf(quota, entry); !found {
			return false
		}
	}
	return true
}

// Summary is the account in one line, which names no namespace.
func (a Account) Summary() string {
	var parts []string
	for _, entry := range entries(a.Quota) {
		parts = append(parts, fmt.Sprintf("%s %s granted of %s, %s used", entry, a.Granted.Name(entry, ""), a.Quota.Name(entry, ""), a.Used.Name(entry, "")))
	}
	return fmt.Sprintf("%s; %d waiting", strings.Join(parts, "; "), len(a.Waiting))
}

// Remarks say what an administrator may want to act on.
func (a Account) Remarks() []string {
	remarks := Overdrawn(a.Name, a.Quota, a.Granted)
	add := func(names []string, format string) {
		if len(names) > 0 {
			remarks = append(remarks, fmt.Sprintf(format, a.Name, Some(names)))
		}
	}
	add(a.Waiting, "waiting for the budget %s: %s; raise the budget, or delete a namespace that has a share")
	add(a.Short, "left at an earlier quota, because the budget %s has no room for their tier's: %s; raise the budget")
	add(a.Uncapped, "not counted by the budget %s, because they lack a quota on something that it caps: %s; put them in a tier that has one, and run `lockstep sync`")
	return remarks
}

// Overdrawn has a remark for each entry of which more is granted than a budget has. Sync never does that, but it takes no share
// away when a budget is lowered or a tenant is added.
func Overdrawn(name string, budget, granted corev1.ResourceList) (remarks []string) {
	for _, entry := range entries(budget) {
		if sum := granted[entry]; sum.Cmp(budget[entry]) > 0 {
			remarks = append(remarks, fmt.Sprintf("the quotas in the budget %s add up to %s of %s, which is more than its %s; no namespace loses its share, so lower a quota or delete a namespace",
				name, &sum, entry, budget.Name(entry, "")))
		}
	}
	return remarks
}
