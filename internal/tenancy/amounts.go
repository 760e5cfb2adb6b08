package tenancy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// amountOf finds an entry in a quota, and gives the name that it has there. To Kubernetes, cpu and requests.cpu are one entry,
// and so for the like. The chart's lockstep.amountOf does the same.
func amountOf(quota corev1.ResourceList, entry corev1.ResourceName) (name corev1.ResourceName, amount resource.Quantity, found bool) {
	if amount, found = quota[entry]; found {
		return entry, amount, true
	}
	alias, isRequest := strings.CutPrefix(string(entry), corev1.DefaultResourceRequestsPrefix)
	if !isRequest {
		alias = corev1.DefaultResourceRequestsPrefix + alias
	}
	if amount, found = quota[corev1.ResourceName(alias)]; found {
		return corev1.ResourceName(alias), amount, true
	}
	return entry, amount, false
}

// addTo adds a quota's amounts to the entries that the sum has.
func addTo(sum, quota corev1.ResourceList) {
	for entry, total := range sum {
		_, amount, _ := amountOf(quota, entry)
		total.Add(amount)
		sum[entry] = total
	}
}

// zeros has every entry of the quotas, at 0.
func zeros(quotas ...corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, quota := range quotas {
		for entry := range quota {
			name, _, _ := amountOf(all, entry)
			if _, own := quotas[0][entry]; own {
				name = entry
			}
			all[name] = resource.Quantity{}
		}
	}
	return all
}

func allZero(quota corev1.ResourceList) bool {
	for _, amount := range quota {
		if !amount.IsZero() {
			return false
		}
	}
	return true
}

func entries(quota corev1.ResourceList) []corev1.ResourceName { return slices.Sorted(maps.Keys(quota)) }

// Amounts writes a quota for people: "pods 5, requests.cpu 2".
func Amounts(quota corev1.ResourceList) string {
	var all []string
	for _, entry := range entries(quota) {
		all = append(all, fmt.Sprintf("%s %s", entry, quota.Name(entry, "")))
	}
	return strings.Join(all, ", ")
}

// Some lists the first few names in order, and counts the rest.
func Some(names []string) string {
	const most = 10
	sorted := slices.Sorted(slices.Values(names))
	if len(sorted) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(sorted[:most], ", "), len(sorted)-most)
	}
	return strings.Join(sorted, ", ")
}
