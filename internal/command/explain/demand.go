package explain

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/lockstep/lockstep/internal/apiserver"
)

const podCount corev1.ResourceName = "count/pods"

// side is the half of a container's resources that a bound is about.
type side string

const (
	request side = "request"
	limit   side = "limit"
)

func (s side) of(resources corev1.ResourceRequirements) corev1.ResourceList {
	if s == limit {
		return resources.Limits
	}
	return resources.Requests
}

// computeResource says which of a Pod's values a quota's entry counts, if any. Kubernetes ignores limits.hugepages-* and
// the limits of extended resources.
func computeResource(entry corev1.ResourceName) (name corev1.ResourceName, s side, counts bool) {
	standard := func(name corev1.ResourceName) bool {
		return isCPUOrMemory(name) || name == corev1.ResourceEphemeralStorage
	}
	if rest, found := strings.CutPrefix(string(entry), "limits."); found {
		return corev1.ResourceName(rest), limit, standard(corev1.ResourceName(rest))
	}
	rest, prefixed := strings.CutPrefix(string(entry), corev1.DefaultResourceRequestsPrefix)
	name = corev1.ResourceName(rest)
	return name, request, standard(name) || apiserver.IsHugePages(name) || prefixed && apiserver.IsExtended(name)
}

func isCPUOrMemory(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory
}

// demandOf is what a quota charges for a Pod, overhead included.
func demandOf(pod *corev1.Pod) corev1.ResourceRequirements {
	options := resourcehelper.PodResourcesOptions{}
	return corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options), Limits: resourcehelper.PodLimits(pod, options)}
}

func byQuotaName(demand corev1.ResourceRequirements) corev1.ResourceList {
	named := corev1.ResourceList{}
	for _, s := range []side{request, limit} {
		for name, amount := range s.of(demand) {
			named[corev1.ResourceName(s)+"s."+name] = amount
		}
	}
	return named
}

func one() resource.Quantity { return *resource.NewQuantity(1, resource.DecimalSI) }

func allContainers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

// qosClass mirrors ComputePodQOS: Pod-level resources, where there are any, decide alone.
func qosClass(pod *corev1.Pod) corev1.PodQOSClass {
	var parts []corev1.ResourceRequirements
	if pod.Spec.Resources != nil {
		parts = append(parts, *pod.Spec.Resources)
	} else {
		for _, container := range allContainers(pod) {
			parts = append(parts, container.Resources)
		}
	}
	anything, guaranteed := false, true
	for _, part := range parts {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			requested, limited := part.Requests[name], part.Limits[name]
			anything = anything || requested.Sign() > 0 || limited.Sign() > 0
			guaranteed = guaranteed && limited.Sign() > 0 && requested.Cmp(limited) == 0
		}
	}
	switch {
	case !anything:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}
