// Package survey is `lockstep survey`: what runs in a cluster, and values that fit it. It keeps sums and counts, and no Pod.
package survey

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/tenancy"
)

// Report is what runs. Pods that have finished are in no figure.
type Report struct {
	// Cluster is the kubeconfig's context.
	Cluster string `json:"cluster"`
	Pods    int    `json:"pods"`
	// Tiers are in order of name. The last, with no name, has the namespaces that are in none.
	Tiers   []Tier   `json:"tiers"`
	Tenants []Tenant `json:"tenants"`
	// Uncovered names the namespaces that have Pods, and no rule that judges Pods.
	Uncovered []string `json:"uncovered"`
	// UnknownKinds are in order of group and kind.
	UnknownKinds []UnknownKind `json:"unknownKinds"`

	Budgets   []tenancy.Account  `json:"budgets"`
	Overrides []tenancy.Override `json:"overrides"`
}

// Tier is the containers of a tier's namespaces, init containers and sidecars among them.
type Tier struct {
	Name       string   `json:"name"`
	Namespaces int      `json:"namespaces"`
	Pods       int      `json:"pods"`
	Containers int      `json:"containers"`
	Resources  []Spread `json:"resources"`
}

// Spread is how one request or limit varies between containers.
type Spread struct {
	// Resource is named as in a quota: limits.memory.
	Resource corev1.ResourceName `json:"resource"`
	// Unset counts the containers that have no such value. The other figures leave them out.
	Unset   int                `json:"unset"`
	Median  *resource.Quantity `json:"median,omitempty"`
	P95     *resource.Quantity `json:"p95,omitempty"`
	Largest *resource.Quantity `json:"largest,omitempty"`
	Holder  *Holder            `json:"holder,omitempty"`
	Bounds  []Bound            `json:"bounds"`
	// Bins are the distinct values, in ascending order.
	Bins []Bin `json:"-"`
}

// Holder is a container that has the largest value: of several, the first that the cluster lists.
type Holder struct {
	Namespace string `json:"namespace"`
	Owner     string `json:"owner"` // KIND/NAME of the topmost workload
	Container string `json:"container"`
}

// Bound is a limit that a worker-bounds rule sets in some of a tier's namespaces.
type Bound struct {
	Rule  string            `json:"rule"`
	Side  string            `json:"side"` // min or max
	Value resource.Quantity `json:"value"`
}

// Bin counts the containers with one value.
type Bin struct {
	Value resource.Quantity
	Count int
}

// Tenant is a namespace that has Pods, or is in a tier.
type Tenant struct {
	Namespace string `json:"namespace"`
	Tier      string `json:"tier"`
	Pods      int    `json:"pods"`
	Use       []Use  `json:"use"`
}

// Use is what a ResourceQuota would count.
type Use struct {
	Resource corev1.ResourceName `json:"resource"`
	Used     resource.Quantity   `json:"used"`
	// Hard is the values' quota. For a namespace in no tier it is that of the cluster's ResourceQuotas, if there is one.
	Hard *resource.Quantity `json:"hard,omitempty"`
}

// Share is the part of the quota that is used. Any use of a quota of zero counts as twice the quota.
func (u Use) Share() float64 {
	switch {
	case u.Hard == nil || u.Used.IsZero():
		return 0
	case u.Hard.IsZero():
		return 2
	}
	return u.Used.AsApproximateFloat64() / u.Hard.AsApproximateFloat64()
}

// Over reports whether more is used than the quota allows.
func (u Use) Over() bool { return u.Hard != nil && u.Used.Cmp(*u.Hard) > 0 }

// Headline lists what is given for every tenant, whatever its quota.
func Headline() []corev1.ResourceName {
	return []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory, corev1.ResourceLimitsMemory}
}
