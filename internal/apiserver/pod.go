package apiserver

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// defaultPod mirrors SetDefaults_Pod in Kubernetes 1.34. These defaults go to Pods only, never to templates, and come
// before a LimitRange's.
func (d *Decoder) defaultPod(pod *corev1.Pod) {
	setOptional(&pod.Spec.EnableServiceLinks, true)
	for _, list := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i, container := range list {
			setEntries(&list[i].Resources.Requests, container.Resources.Limits)
			for j, port := range container.Ports {
				if pod.Spec.HostNetwork {
					set(&container.Ports[j].HostPort, port.ContainerPort)
				}
			}
		}
	}
	if resources := pod.Spec.Resources; resources != nil && len(resources.Limits)+len(resources.Requests) > 0 {
		defaultPodLevelResources(pod)
	}
}

// defaultPodLevelResources mirrors defaultHugePagePodLimits and defaultPodRequests.
func defaultPodLevelResources(pod *corev1.Pod) {
	resources := pod.Spec.Resources
	for name, sum := range resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if _, requested := resources.Requests[name]; IsHugePages(name) && !requested {
			setEntries(&resources.Limits, corev1.ResourceList{name: sum})
		}
	}
	if len(resources.Limits) == 0 {
		return
	}
	for name, sum := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory {
			setEntries(&resources.Requests, corev1.ResourceList{name: sum})
		}
	}
	for name, limit := range resources.Limits {
		if resourcehelper.IsSupportedPodLevelResource(name) {
			setEntries(&resources.Requests, corev1.ResourceList{name: limit})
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
