package apiserver

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	resourcehelper "k8s.io/component-helpers/resource"
)

// defaultPod mirrors SetDefaults_Pod in Kubernetes 1.34. These defaults go to Pods only, never to templates, and come
// before a LimitRange's.
func defaultPod(pod object) {
	spec := at(pod, "spec")
	fill(spec, "enableServiceLinks", true)
	for container := range containers(spec) {
		resources := at(container, "resources")
		fillFrom(resources, "requests", at(resources, "limits"))
		if spec["hostNetwork"] == true {
			for port := range each(container, "ports") {
				fill(port, "hostPort", port["containerPort"])
			}
		}
	}
	if len(at(spec, "resources")) > 0 {
		defaultPodLevelResources(spec)
	}
}

// defaultPodLevelResources mirrors defaultHugePagePodLimits and defaultPodRequests.
func defaultPodLevelResources(spec object) {
	var pod corev1.Pod
	if runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &pod.Spec) != nil {
		// The walk has checked every field but the opaque ones, which have no bearing on resources.
		return
	}
	resources := at(spec, "resources")
	for name, sum := range resourcehelper.AggregateContainerLimits(&pod, resourcehelper.PodResourcesOptions{}) {
		if _, requested := at(resources, "requests")[string(name)]; IsHugePages(name) && !requested {
			fill(ensure(resources, "limits"), string(name), sum.String())
		}
	}
	if resources["limits"] == nil {
		return
	}
	for name, sum := range resourcehelper.AggregateContainerRequests(&pod, resourcehelper.PodResourcesOptions{}) {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory {
			fill(ensure(resources, "requests"), string(name), sum.String())
		}
	}
	for name, limit := range at(resources, "limits") {
		if resourcehelper.IsSupportedPodLevelResource(corev1.ResourceName(name)) {
			fill(ensure(resources, "requests"), name, limit)
		}
	}
}

// IsHugePages reports whether a resource is a size of huge pages.
func IsHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// IsExtended reports whether a resource is defined outside Kubernetes, as a GPU is.
func IsExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}
