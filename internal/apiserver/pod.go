package apiserver

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	resourcehelper "k8s.io/component-helpers/resource"
)

// defaultPod mirrors SetDefaults_Pod. These defaults go to Pods only, never to templates, and come before a LimitRange's.
func (d *Decoder) defaultPod(pod *corev1.Pod) {
	setOptional(&pod.Spec.EnableServiceLinks, true)
	for _, list := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range list {
			setEntries(&list[i].Resources.Requests, list[i].Resources.Limits)
		}
	}
	defaultHostPorts(&pod.Spec)
	if d.Release.before(37) && resourcehelper.IsPodLevelResourcesSet(pod) {
		if defaultHugePageLimits(pod); len(pod.Spec.Resources.Limits) > 0 {
			defaultPodRequests(pod)
		}
	}
}

func defaultHostPorts(spec *corev1.PodSpec) {
	if !spec.HostNetwork {
		return
	}
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		for i, port := range container.Ports {
			set(&container.Ports[i].HostPort, port.ContainerPort)
		}
	}
}

// DefaultPodResources mirrors DefaultPodLevelResources, which from Kubernetes 1.37 gives a new Pod its own requests and
// limits after mutation. An earlier release gives it only requests, and does so as it decodes the Pod.
func (r Release) DefaultPodResources(u *unstructured.Unstructured) {
	spec := at(u.Object, "spec")
	if r.before(37) || len(at(spec, "resources", "requests"))+len(at(spec, "resources", "limits")) == 0 {
		return
	}
	pod := &corev1.Pod{}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &pod.Spec) != nil {
		return // Decode has reported it
	}
	defaultHugePageLimits(pod)
	defaultPodRequests(pod)
	sums := resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{})
	for name, request := range pod.Spec.Resources.Requests {
		fill(ensure(spec, "resources", "requests"), string(name), request.String())
		unlimited := func(c corev1.Container) bool {
			_, limited := c.Resources.Limits[name]
			return !limited
		}
		limit, stated := pod.Spec.Resources.Limits[name]
		if !stated {
			if slices.ContainsFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), unlimited) {
				continue
			}
			if limit = sums[name]; request.Cmp(limit) > 0 {
				limit = request
			}
		}
		fill(ensure(spec, "resources", "limits"), string(name), limit.String())
	}
}

func defaultHugePageLimits(pod *corev1.Pod) {
	for name, sum := range resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if _, requested := pod.Spec.Resources.Requests[name]; IsHugePages(name) && !requested {
			setEntries(&pod.Spec.Resources.Limits, corev1.ResourceList{name: sum})
		}
	}
}

func defaultPodRequests(pod *corev1.Pod) {
	resources := pod.Spec.Resources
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
