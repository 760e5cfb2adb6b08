package explain

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// mostOrdered is the most LimitRanges whose orders are all tried.
const mostOrdered = 5

// candidate is a Pod as it may reach the quota.
type candidate struct {
	pod     *corev1.Pod
	object  *unstructured.Unstructured    // the same Pod, for the rules; nil if it is open
	written *corev1.Pod                   // before the LimitRanges
	order   []apiserver.ContainerDefaults // the LimitRanges, as they were applied
	// open stands for every Pod that unknown defaults could make of this one: its values are lower bounds, and nothing
	// can be said to be missing.
	open bool
}

// candidates applies the namespace's LimitRanges in every order that makes a difference, since the server's own is that
// of a map.
func (e *inquiry) candidates(pod *unstructured.Unstructured) ([]choice[candidate], error) {
	written := &corev1.Pod{}
	if err := fromUnstructured(pod, written); err != nil {
		return nil, err
	}
	ranges := slices.DeleteFunc(slices.Clone(e.environment.ContainerDefaults(e.namespace)), func(d apiserver.ContainerDefaults) bool {
		return len(d.Requests)+len(d.Limits) == 0
	})
	unseen := ""
	orders := [][]apiserver.ContainerDefaults{ranges}
	switch {
	case !conflict(ranges):
	case len(ranges) <= mostOrdered:
		orders = permutations(ranges)
	default:
		unseen = fmt.Sprintf("conflicting defaults: %d LimitRanges are too many to try in every order", len(ranges))
		e.doubt(apiserver.LimitRange+"/"+ranges[0].Name, unseen)
	}

	var results []*unstructured.Unstructured
	var choices []choice[candidate]
	for _, order := range orders {
		result := pod.DeepCopy()
		for _, defaults := range order {
			defaults.Apply(result)
		}
		e.decoder.Release.DefaultPodResources(result)
		if slices.ContainsFunc(results, func(earlier *unstructured.Unstructured) bool { return reflect.DeepEqual(earlier, result) }) {
			continue
		}
		c := candidate{pod: &corev1.Pod{}, object: result, written: written, order: order}
		if err := fromUnstructured(result, c.pod); err != nil {
			return nil, err
		}
		results = append(results, result)
		choices = append(choices, choice[candidate]{c, "conflicting defaults: LimitRanges apply in no fixed order; if it is " + names(order)})
	}
	if len(choices) == 1 {
		choices[0].assumption = "unless another LimitRange gives defaults"
	}
	if unseen != "" || e.hasGap(apiserver.LimitRange, e.namespace) {
		choices = append(choices, choice[candidate]{candidate{pod: written, written: written, open: true}, "whatever the defaults"})
	}
	return choices, nil
}

func conflict(ranges []apiserver.ContainerDefaults) bool {
	first := map[[2]string]any{}
	for _, r := range ranges {
		for s, values := range map[side]map[string]any{request: r.Requests, limit: r.Limits} {
			for name, value := range values {
				key := [2]string{string(s), name}
				if earlier, set := first[key]; set && earlier != value {
					return true
				}
				first[key] = value
			}
		}
	}
	return false
}

func permutations[T any](items []T) [][]T {
	if len(items) <= 1 {
		return [][]T{items}
	}
	var all [][]T
	for i, first := range items {
		for _, rest := range permutations(slices.Concat(items[:i], items[i+1:])) {
			all = append(all, append([]T{first}, rest...))
		}
	}
	return all
}

func names(order []apiserver.ContainerDefaults) string {
	quoted := make([]string, len(order))
	for i, defaults := range order {
		quoted[i] = fmt.Sprintf("%q", defaults.Name)
	}
	return strings.Join(quoted, ", then ")
}

// giver names the LimitRange whose default for a resource was applied.
func (c candidate) giver(name corev1.ResourceName, s side) string {
	for _, defaults := range c.order {
		values := defaults.Requests
		if s == limit {
			values = defaults.Limits
		}
		if _, gives := values[string(name)]; gives {
			return apiserver.LimitRange + "/" + defaults.Name
		}
	}
	return ""
}

// part is a container, a Pod or a claim, as something that has bounds.
type part struct {
	name      string
	resources corev1.ResourceRequirements
	written   corev1.ResourceRequirements
}

func (c candidate) containers() []part {
	var parts []part
	written := allContainers(c.written)
	for i, container := range allContainers(c.pod) {
		name := fmt.Sprintf("container %q", container.Name)
		if i >= len(c.pod.Spec.Containers) {
			name = "init " + name
		}
		parts = append(parts, part{name, container.Resources, written[i].Resources})
	}
	return parts
}

// value reads "memory limit 512Mi", or "default memory limit 512Mi" if the user did not write it.
func (p part) value(name corev1.ResourceName, s side, amount string) string {
	if _, written := s.of(p.written)[name]; !written {
		return fmt.Sprintf("default %s %s %s", name, s, amount)
	}
	return fmt.Sprintf("%s %s %s", name, s, amount)
}
