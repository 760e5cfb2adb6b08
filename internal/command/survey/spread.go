package survey

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/render"
)

const boundsPolicy = "worker-bounds"

// tierTally counts each distinct value. A fleet has few of them, so the percentiles are exact and cost no memory for a Pod.
type tierTally struct {
	pods, containers int
	columns          map[corev1.ResourceName]*column
}

type column struct {
	// bins are by magnitude, so that 1Gi and 1073741824 share one.
	bins    map[float64]*Bin
	count   int
	largest resource.Quantity
	holder  Holder
}

func spreadOrder() []corev1.ResourceName {
	return []corev1.ResourceName{corev1.ResourceRequestsCPU, corev1.ResourceLimitsCPU, corev1.ResourceRequestsMemory, corev1.ResourceLimitsMemory}
}

func newTierTally() *tierTally { return &tierTally{columns: map[corev1.ResourceName]*column{}} }

// stated gives a container's values by their names in a quota. The Pod's own stand in for those that it lacks, and a limit
// of zero is none, as in worker-bounds.
func stated(pod *corev1.Pod, container corev1.Container) corev1.ResourceList {
	values := corev1.ResourceList{}
	for _, resources := range []*corev1.ResourceRequirements{pod.Spec.Resources, &container.Resources} {
		if resources == nil {
			continue
		}
		for name, amount := range resources.Requests {
			values["requests."+name] = amount
		}
		for name, amount := range resources.Limits {
			if !amount.IsZero() {
				values["limits."+name] = amount
			}
		}
	}
	return values
}

func containersOf(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

func (t *tierTally) add(pod *corev1.Pod, owner string) {
	t.pods++
	for _, container := range containersOf(pod) {
		t.containers++
		for name, amount := range stated(pod, container) {
			if t.columns[name] == nil {
				t.columns[name] = &column{bins: map[float64]*Bin{}}
			}
			t.columns[name].add(amount, Holder{pod.Namespace, owner, container.Name})
		}
	}
}

func (c *column) add(amount resource.Quantity, holder Holder) {
	if c.count++; c.count == 1 || amount.Cmp(c.largest) > 0 {
		c.largest, c.holder = amount, holder
	}
	magnitude := amount.AsApproximateFloat64()
	if c.bins[magnitude] == nil {
		c.bins[magnitude] = &Bin{Value: amount}
	}
	c.bins[magnitude].Count++
}

func (t *tierTally) result(name string, bounds map[corev1.ResourceName][]Bound) Tier {
	tier := Tier{Name: name, Pods: t.pods, Containers: t.containers}
	names := spreadOrder()
	for _, other := range slices.Sorted(maps.Keys(t.columns)) {
		if !slices.Contains(names, other) {
			names = append(names, other)
		}
	}
	for _, name := range names {
		spread := Spread{Resource: name, Unset: t.containers, Bounds: append([]Bound{}, bounds[name]...)}
		if c := t.columns[name]; c != nil {
			for _, magnitude := range slices.Sorted(maps.Keys(c.bins)) {
				spread.Bins = append(spread.Bins, *c.bins[magnitude])
			}
			spread.Unset -= c.count
			spread.Median, spread.P95 = percentile(spread.Bins, c.count, 50), percentile(spread.Bins, c.count, 95)
			spread.Largest, spread.Holder = &c.largest, &c.holder
		}
		tier.Resources = append(tier.Resources, spread)
	}
	return tier
}

// percentile is by nearest rank, so it is a value that some container has.
func percentile(bins []Bin, count, percent int) *resource.Quantity {
	below := 0
	for i := range bins {
		if below += bins[i].Count; below*100 >= count*percent {
			return &bins[i].Value
		}
	}
	return nil
}

type interval struct {
	Min corev1.ResourceList `json:"min"`
	Max corev1.ResourceList `json:"max"`
}

// boundsIn collects the bounds of the rules that apply in any of the namespaces.
func boundsIn(rules []render.Rule, namespaces []render.Namespace) map[corev1.ResourceName][]Bound {
	bounds := map[corev1.ResourceName][]Bound{}
	for _, rule := range rules {
		var params struct{ Requests, Limits interval }
		if rule.Policy != boundsPolicy || !slices.ContainsFunc(namespaces, rule.AppliesIn) || json.Unmarshal(rule.Params, &params) != nil {
			continue
		}
		note := func(prefix corev1.ResourceName, side string, list corev1.ResourceList) {
			for name, value := range list {
				bounds[prefix+name] = append(bounds[prefix+name], Bound{rule.Name, side, value})
			}
		}
		note("requests.", "min", params.Requests.Min)
		note("requests.", "max", params.Requests.Max)
		note("limits.", "max", params.Limits.Max)
	}
	return bounds
}
