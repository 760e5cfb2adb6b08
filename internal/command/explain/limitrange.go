package explain

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/lockstep/lockstep/internal/apiserver"
)

type limitRange struct {
	corev1.LimitRange
	unreadable map[corev1.ResourceName]string
}

func (r limitRange) source() string { return apiserver.LimitRange + "/" + r.Name }

func (e *inquiry) namespaceRanges() []limitRange {
	var all []limitRange
	for _, name := range sortedKeys(e.ranges[e.namespace]) {
		all = append(all, e.ranges[e.namespace][name])
	}
	return all
}

// checkRanges mirrors PodValidateLimitFunc.
func (t *podTrial) checkRanges() {
	for _, r := range t.namespaceRanges() {
		for _, item := range r.Spec.Limits {
			check := rangeCheck{t.possibility, r, item, t.inexact}
			switch item.Type {
			case corev1.LimitTypeContainer:
				for _, container := range t.containers() {
					check.part(container, limit)
				}
			case corev1.LimitTypePod:
				total := podTotal(t.pod)
				check.part(part{"the Pod", total, total}, limit)
			default:
				continue
			}
			t.constrained = true
		}
	}
}

// podTotal is not what a quota charges: it has no overhead, and of the Pod's own values only CPU and memory.
func podTotal(pod *corev1.Pod) corev1.ResourceRequirements {
	total := corev1.ResourceRequirements{
		Requests: resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}),
		Limits:   resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}),
	}
	if pod.Spec.Resources != nil {
		for _, s := range []side{request, limit} {
			own := maps.Clone(s.of(*pod.Spec.Resources))
			maps.DeleteFunc(own, func(name corev1.ResourceName, _ resource.Quantity) bool { return !isCPUOrMemory(name) })
			maps.Copy(s.of(total), own)
		}
	}
	return total
}

// rangeCheck holds things against one item of a LimitRange.
type rangeCheck struct {
	possibility *possibility
	limitRange
	item    corev1.LimitRangeItem
	inexact func(corev1.ResourceName) bool // the values are only lower bounds
}

// part checks every bound. A maximum requires one side to be set: a container's limit, but a claim's request.
func (c rangeCheck) part(p part, capped side) {
	c.each(p, "min", c.item.Min, func(name corev1.ResourceName, least resource.Quantity) string {
		if c.inexact(name) {
			return ""
		}
		return c.outside(p, name, least, -1, request)
	})
	c.each(p, "max", c.item.Max, func(name corev1.ResourceName, most resource.Quantity) string {
		return c.outside(p, name, most, +1, capped)
	})
	if capped == limit {
		c.each(p, "ratio", c.item.MaxLimitRequestRatio, func(name corev1.ResourceName, most resource.Quantity) string {
			return c.ratio(p, name, most)
		})
	}
}

func (c rangeCheck) each(p part, what string, bounds corev1.ResourceList, fault func(corev1.ResourceName, resource.Quantity) string) {
	for _, name := range sortedKeys(bounds) {
		if _, unreadable := c.unreadable[name]; unreadable {
			continue
		}
		if message := fault(name, bounds[name]); message != "" {
			c.possibility.add(OutOfRange, c.source(), fmt.Sprintf("%s %s %s", p.name, what, name), p.name+" "+message)
		}
	}
}

// outside finds a value beyond a bound, in the direction of sign.
func (c rangeCheck) outside(p part, name corev1.ResourceName, bound resource.Quantity, sign int, required side) string {
	relation, word := "below", "minimum"
	if sign > 0 {
		relation, word = "above", "maximum"
	}
	if _, set := required.of(p.resources)[name]; !set && !c.inexact(name) {
		return fmt.Sprintf("has no %s %s, which the %s of %s per %s requires", name, required, word, &bound, c.item.Type)
	}
	for _, s := range []side{required, request, limit} {
		if value, set := s.of(p.resources)[name]; set && value.Cmp(bound) == sign {
			amount := inUnitsOf(value, bound)
			if c.inexact(name) && c.item.Type == corev1.LimitTypePod {
				amount = "of at least " + amount
			}
			return fmt.Sprintf("%s is %s the %s of %s per %s", p.value(name, s, amount), relation, word, &bound, c.item.Type)
		}
	}
	return ""
}

func (c rangeCheck) ratio(p part, name corev1.ResourceName, most resource.Quantity) string {
	if c.inexact(name) {
		return ""
	}
	requested, limited := p.resources.Requests[name], p.resources.Limits[name]
	for _, s := range []side{request, limit} {
		if value := s.of(p.resources)[name]; value.IsZero() {
			return fmt.Sprintf("has no %s %s above zero, which the limit-to-request ratio of %s per %s requires", name, s, &most, c.item.Type)
		}
	}
	// The server divides floats, and so refuses a few ratios that are exactly at the bound.
	scale := resource.Milli
	if max(requested.Value(), limited.Value(), most.Value()) > resource.MaxMilliValue {
		scale = 0
	}
	if ratio := float64(limited.ScaledValue(scale)) / float64(requested.ScaledValue(scale)); ratio*1000 <= float64(most.MilliValue()) {
		return ""
	}
	return fmt.Sprintf("%s is more than %g times its %s, the highest ratio per %s",
		p.value(name, limit, limited.String()), float64(most.MilliValue())/1000, p.value(name, request, inUnitsOf(requested, limited)), c.item.Type)
}
