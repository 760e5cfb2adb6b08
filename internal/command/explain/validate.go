package explain

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// validate mirrors the parts of Pod validation that compare resources. It runs after the LimitRanges have filled the
// Pod, so their defaults can make a valid Pod invalid.
func (t *podTrial) validate() {
	containers := t.containers()
	for _, container := range containers {
		t.validatePart(container)
	}
	if t.pod.Spec.Resources == nil {
		return
	}
	whole := *t.pod.Spec.Resources
	t.validatePart(part{"the Pod", whole, whole})

	sums := resourcehelper.AggregateContainerRequests(t.pod, resourcehelper.PodResourcesOptions{})
	writtenSums := resourcehelper.AggregateContainerRequests(t.written, resourcehelper.PodResourcesOptions{})
	for _, name := range sortedKeys(whole.Requests) {
		if sum, most, written := sums[name], whole.Requests[name], writtenSums[name]; sum.Cmp(most) > 0 {
			t.invalid(name, request, written.Cmp(most) <= 0, "sum",
				fmt.Sprintf("the containers' %s requests come to %s, above the Pod's own request %s", name, inUnitsOf(sum, most), &most))
		}
	}
	for _, container := range containers[:len(t.pod.Spec.Containers)] {
		for _, name := range sortedKeys(whole.Limits) {
			if own, most := container.resources.Limits[name], whole.Limits[name]; own.Cmp(most) > 0 {
				_, written := container.written.Limits[name]
				t.invalid(name, limit, !written, container.name+" in Pod",
					fmt.Sprintf("%s %s is above the Pod's own limit %s", container.name, container.value(name, limit, inUnitsOf(own, most)), &most))
			}
		}
	}
}

func (t *podTrial) validatePart(p part) {
	for _, name := range sortedKeys(p.resources.Requests) {
		requested := p.resources.Requests[name]
		limited, hasLimit := p.resources.Limits[name]
		_, writtenLimit := p.written.Limits[name]
		_, writtenRequest := p.written.Requests[name]
		exclusive := apiserver.IsHugePages(name) || apiserver.IsExtended(name)
		switch {
		case requested.Sign() < 0:
			t.invalid(name, request, !writtenRequest, p.name, fmt.Sprintf("%s %s is negative", p.name, p.value(name, request, requested.String())))
		case hasLimit && limited.Cmp(requested) < 0:
			t.invalid(name, limit, !writtenLimit, p.name, fmt.Sprintf("%s %s is below its %s",
				p.name, p.value(name, limit, limited.String()), p.value(name, request, inUnitsOf(requested, limited))))
		case exclusive && (hasLimit && limited.Cmp(requested) != 0 || !hasLimit && !t.open):
			t.invalid(name, limit, hasLimit && !writtenLimit, p.name, fmt.Sprintf("%s needs a limit equal to its %s, which cannot be overcommitted",
				p.name, p.value(name, request, requested.String())))
		}
	}
}

// invalid blames the LimitRange that gave a default, if one is to blame, and else the workload.
func (t *podTrial) invalid(name corev1.ResourceName, s side, byDefault bool, subject, message string) {
	switch {
	case t.unreadable[name]:
	case byDefault:
		t.possibility.add(OutOfRange, cmp.Or(t.giver(name, s), t.self()), "valid "+subject+string(name), message)
	default:
		t.possibility.add(Invalid, t.self(), subject+string(name), message)
	}
}
